"""The tabs that check a workbook, and that make and mark homework."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from htmltools import Tag, TagChild, tags
from shiny import Inputs, Session, reactive, render, ui

from roc_workbook import limits
from roc_workbook.cli.report import check_text
from roc_workbook.layout.template import Template
from roc_workbook.options import Homework, RosterOptions, names_of
from roc_workbook.questions import answered, open_choices
from roc_workbook.reading.formats.load import FILE_OPTIONS
from roc_workbook.web import parts, work
from roc_workbook.web.job import Job
from roc_workbook.web.processes import Refusal, Reporter
from roc_workbook.web.visitor import Visitor
from roc_workbook.web.work import Chosen, Made

_ANSWERABLE = (*FILE_OPTIONS, *names_of(RosterOptions))
_ABOUT = {
    "students.zip": "A file for each student, with no answers in it.",
    "keys.zip": "Keep it to yourself: you need it for marking, and this page does not keep it.",
    "handout.zip": "Upload it to Moodle as feedback files, and each student gets their own.",
    "upload.csv": "Your list with the points, for your learning platform.",
    "gradebook.xlsx": "Points per task, and how often each mistake occurred.",
    "marks.csv": "A row for each student.",
    "feedback.zip": "A text for each student, in the folders in which the files came back.",
}


def check_layout() -> Tag:
    return tags.section(
        tags.h2("Has anyone typed over a formula?"),
        tags.p("A workbook of ours is calculated again, and compared with Python. Edited data is fine."),
        parts.file_box("workbook", "Drop a workbook here"),
        ui.output_ui("verdict", role="status"),
        class_="narrow",
    )


def homework_layout() -> Tag:
    cases = {"type": "number", "min": str(limits.LEAST_VARIANT_CASES), "max": str(limits.MOST_VARIANT_CASES)}
    handing_out = tags.section(
        tags.h2("1. Hand it out"),
        tags.p("Each student gets an exercise of their own. Export the list from your learning platform."),
        parts.file_box("class_list", "Class list"),
        tags.div(
            parts.select("homework", "language", "Language of the homework", parts.LANGUAGES),
            parts.text_box("homework", "cases", "Cases in each exercise", value=str(Homework.cases), **cases),
            parts.text_box("homework", "seed", "Seed, to make a set again", type="number", min="0"),
            class_="pairs",
        ),
        parts.button("homework", "start", "Make the homework", style="primary"),
        ui.output_ui("homework_made", role="status"),
    )
    marking = tags.section(
        tags.h2("2. Mark it"),
        tags.p("Download the submissions from your platform as one zip."),
        parts.file_box("returned", "Returned zip"),
        parts.file_box("keys", "Keys"),
        parts.file_box("marks_list", "The platform's list, to get it back with the points (optional)"),
        parts.button("marking", "start", "Mark", style="primary"),
    )
    return tags.div(
        tags.div(handing_out, marking, class_="halves"), ui.output_ui("marks_made", role="status")
    )


class _Form:
    """Files and options that a button starts work with. The work's questions are answered by buttons."""

    def __init__(self, name: str, job: Job, function: Callable[[Chosen, Reporter], Made]) -> None:
        self._name = name
        self._job = job
        self._function = function
        self._chosen: Chosen = {}
        self._problem = reactive.Value("")
        self._is_current = reactive.Value(False)

    def start(self, chosen: Chosen, lacking: Sequence[str] = ()) -> None:
        self._problem.set(f"Choose {' and '.join(lacking)} first." if lacking else "")
        if not lacking:
            self._chosen = chosen
            self._is_current.set(True)
            self._job.start(partial(self._function, chosen))

    def clear(self) -> None:
        """What was made must not pass for the outcome of other files or options."""
        self._problem.set("")
        self._is_current.set(False)

    def answer(self, number: int) -> None:
        if isinstance(outcome := self._job.outcome(), Refusal):
            self.start(answered(self._chosen, self._question(outcome).choices[number]))

    def _question(self, refused: Refusal) -> Refusal:
        return Refusal(refused.message, open_choices(refused.choices, self._chosen, _ANSWERABLE))

    def shown(self, describe: Callable[[Any], TagChild]) -> TagChild:
        if self._problem():
            return parts.refusal(self._name, Refusal(self._problem()))
        outcome = self._job.outcome() if self._is_current() else None
        if isinstance(outcome, Refusal):
            return parts.refusal(self._name, self._question(outcome))
        if outcome is None:
            return None
        links = parts.downloads(self._job.links(outcome), _ABOUT)
        return [links, parts.notes(outcome.values["notes"]), describe(outcome.values)]


def serve(input: Inputs, session: Session, visitor: Visitor) -> None:
    checking = Job(session, visitor)
    handing_out = _Form("homework", Job(session, visitor), work.make_homework)
    marking = _Form("marking", Job(session, visitor), work.mark)
    uploads = visitor.uploads
    settings: dict[str, Any] = {}

    @reactive.effect
    @reactive.event(input.workbook)
    def _check() -> None:
        checking.start(partial(work.check, uploads["workbook"]))

    @render.ui
    def verdict() -> TagChild:
        outcome = checking.outcome()
        if outcome is None or isinstance(outcome, Refusal):
            return outcome and parts.refusal("check", outcome)
        words = "Sound: its formulas are intact." if outcome.sound else "Not sound: do not trust its figures."
        return [
            tags.p(words, class_="sound" if outcome.sound else "refusal"),
            tags.pre(check_text(uploads["workbook"].name, outcome)),
        ]

    @reactive.effect
    @reactive.event(input.homework)
    def _hand_out() -> None:
        name, value = input.homework()["name"], str(input.homework()["value"])
        if name == "answer":
            handing_out.answer(int(value))
        elif name == "start":
            lacking = [] if "class_list" in uploads else ["a class list"]
            handing_out.start({**settings, "roster": uploads.get("class_list")}, lacking)
        elif name in ("language", "cases", "seed"):
            handing_out.clear()
            # Anything but a whole number is passed on as it is, and gets the command's message.
            settings[name] = int(value) if value.isdecimal() else value
            if name == "seed" and not value:
                del settings[name]

    reactive.effect(reactive.event(input.class_list)(handing_out.clear))
    for slot in ("returned", "keys", "marks_list"):
        reactive.effect(reactive.event(input[slot])(marking.clear))

    @render.ui
    def homework_made() -> TagChild:
        return handing_out.shown(
            lambda values: tags.p(
                f"{values['variants']} exercises of {values['cases']} cases. Their seed is {values['seed']}: "
                "keep it secret, and give it above to add a student."
            )
        )

    @reactive.effect
    @reactive.event(input.marking)
    def _mark() -> None:
        if input.marking()["name"] == "answer":
            marking.answer(int(input.marking()["value"]))
            return
        slots = {"returned": "returned", "keys": "keys", "roster": "marks_list"}
        needed = {"returned": "the returned zip", "keys": "the keys"}
        marking.start(
            {option: uploads[slot] for option, slot in slots.items() if slot in uploads},
            [words for slot, words in needed.items() if slot not in uploads],
        )

    @render.ui
    def marks_made() -> TagChild:
        return marking.shown(_marks)


def _marks(values: Any) -> Tag:
    def in_words(flags: Sequence[str]) -> str:
        unnamed = "another student"
        return " ".join(
            Template().word(f"flags.{flag}", owner=unnamed, copied="see the gradebook") for flag in flags
        )

    rows = [
        [
            row["student"],
            f"{row['points']} of {row['out_of']}" if row["variant"] else "not marked",
            "yes" if row["counts"] else tags.b("no"),
            ", ".join(Template().word(f"mistakes.{name}.name") for name in row["mistakes"]),
            tags.b(in_words(row["flags"])),
            row["file"],
        ]
        for row in values["submissions"]
    ]
    rows += [[name, "", "", "", tags.b(in_words(["missing"])), ""] for name in values["missing"]]
    return parts.table(
        ["Student", "Points", "Counts?", "Mistakes", "Flags", "File"], rows, "Marks", id="marks"
    )
