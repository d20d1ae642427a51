"""The tab that makes and marks homework."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from htmltools import Tag, TagChild, tags

from roc_workbook import limits
from roc_workbook.jobs import Refusal, Reporter, Request, Template, answered
from roc_workbook.options import Homework
from roc_workbook.web import parts, work
from roc_workbook.web.job import Job
from roc_workbook.web.visitor import Visitor

_ABOUT = {
    "students.zip": "A file for each student, with no answers in it.",
    "keys.zip": "Keep it to yourself: you need it for marking, and this page does not keep it.",
    "handout.zip": "Upload it to Moodle as feedback files, and each student gets their own.",
    "upload.csv": "Your list with the points, for your learning platform.",
    "gradebook.xlsx": "Points per task, and how often each mistake occurred.",
    "marks.csv": "A row for each student.",
    "feedback.zip": "A text for each student, in the folders in which the files came back.",
}
# A reload warns until these have been saved.
_TO_SAVE = ("keys.zip", "gradebook.xlsx")


class _Half:
    """Work that a button starts. Its questions are answered by buttons."""

    def __init__(
        self,
        name: str,
        visitor: Visitor,
        function: Callable[[Request, Reporter], Any],
        describe: Callable[[Any], TagChild],
    ) -> None:
        self._name = name
        self._visitor = visitor
        self._function = function
        self._describe = describe
        self._request: Request = {}
        self.job = Job(visitor, self.show)

    def start(self, request: Request, lacking: Sequence[str] = ()) -> None:
        self._request = request
        if lacking:
            self.job.outcome = Refusal(f"Choose {' and '.join(lacking)} first.")
        else:
            self.job.start(partial(self._function, request))

    def answer(self, number: int) -> None:
        if isinstance(refusal := self.job.outcome, Refusal) and number < len(refusal.choices):
            self.start(answered(self._request, refusal.choices[number]))

    def show(self) -> None:
        outcome = self.job.outcome
        shown: TagChild = (
            parts.refusal(outcome, f"{self._name}_answer") if isinstance(outcome, Refusal) else None
        )
        boxes = {}
        if isinstance(outcome, work.Made):
            links = parts.downloads(self.job.links, _ABOUT, _TO_SAVE)
            shown = [links, parts.notes(outcome.values["notes"]), self._describe(outcome.values)]
            # The controls must say all that it takes to make the same homework again.
            boxes = {"seed": str(outcome.values["seed"])} if "seed" in outcome.values else {}
        self._visitor.show({f"{self._name}_made": shown}, boxes=boxes)


class HomeworkTab:
    @staticmethod
    def layout() -> Tag:
        least, most = str(limits.LEAST_VARIANT_CASES), str(limits.MOST_VARIANT_CASES)
        handing_out = tags.section(
            tags.h2("1. Hand it out"),
            tags.p(
                "Each student gets an exercise of their own. Export the list from your learning platform."
            ),
            parts.file_box("class_list", parts.LABELS["roster"]),
            tags.div(
                parts.select("homework_language", parts.LANGUAGES, label="Language of the homework"),
                parts.text_box("cases", value=str(Homework.cases), type="number", min=least, max=most),
                parts.text_box("seed", type="number", min="0", placeholder="A fresh one"),
                class_="pairs",
                data_group="settings",
            ),
            parts.button("homework", "Make the homework", style="primary"),
            tags.div(id="homework_made", role="status"),
        )
        marking = tags.section(
            tags.h2("2. Mark it"),
            tags.p("Give the zip that your platform makes of the submissions, or the workbooks themselves."),
            parts.file_box("returned", parts.LABELS["mark"], several=True),
            parts.file_box("keys", parts.LABELS["keys"], several=True),
            parts.file_box("marks_list", "The platform's list, to get it back with the points (optional)"),
            parts.button("marking", "Mark", style="primary"),
        )
        return tags.div(
            tags.div(handing_out, marking, class_="halves"), tags.div(id="marking_made", role="status")
        )

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._settings: dict[str, Any] = {}
        self._handing_out = _Half("homework", visitor, work.make_homework, _variants)
        self._marking = _Half("marking", visitor, work.mark, _marks)

    def handle(self, name: str, value: Any) -> None:
        is_first_half = name in ("settings", "class_list", "homework", "homework_answer")
        half = self._handing_out if is_first_half else self._marking
        uploads = self._visitor.uploads
        if isinstance(made := self._handing_out.job.outcome, work.Made):
            # The box has been filled with it.
            self._settings["seed"] = made.values["seed"]
        if name.endswith("_answer"):
            half.answer(int(value))
        else:
            half.job.clear()
        if name == "settings":
            self._settings = {"language": value["homework_language"]}
            # Anything but a whole number is passed on as it is, and is refused there.
            typed = {box: str(value[box]) for box in ("cases", "seed") if value[box]}
            self._settings |= {box: int(text) if text.isdecimal() else text for box, text in typed.items()}
        elif name in ("class_list", "returned", "keys", "marks_list"):
            self._visitor.choose(name, value)
        elif name == "homework":
            roster = self._roster("class_list")
            half.start(self._settings | roster, [] if roster else ["a class list"])
        elif name == "marking":
            request: dict[str, Any] = {"mark": uploads.get("returned"), "keys": uploads.get("keys")}
            needed = {"mark": "the returned files", "keys": "the keys"}
            lacking = [words for option, words in needed.items() if not request[option]]
            half.start(request | self._roster("marks_list"), lacking)
        half.show()

    def _roster(self, place: str) -> dict[str, Any]:
        uploads = self._visitor.uploads.get(place)
        return {"roster": uploads[0]} if uploads else {}


def _variants(values: Any) -> Tag:
    return tags.p(
        f"{values['variants']} exercises of {values['cases']} cases. "
        f"Keep their seed, {values['seed']}, secret. With it and the same settings, you can add a student."
    )


def _marks(values: Any) -> Tag:
    word = Template().word

    def in_words(flags: Sequence[str]) -> Tag:
        return tags.b(
            " ".join(
                word(f"flags.{flag}", owner="another student", copied="see the gradebook") for flag in flags
            )
        )

    rows: list[list[TagChild]] = [
        [
            row["student"],
            f"{row['points']} of {row['out_of']}" if row["variant"] else "not marked",
            "yes" if row["counts"] else tags.b("no"),
            ", ".join(word(f"mistakes.{name}.name") for name in row["mistakes"]),
            in_words(row["flags"]),
            row["file"],
        ]
        for row in values["submissions"]
    ]
    rows += [[name, "", "", "", in_words(["missing"]), ""] for name in values["missing"]]
    return parts.table(
        ["Student", "Points", "Counts?", "Mistakes", "Flags", "File"], rows, "Marks", id="marks"
    )
