"""The tab that makes a workbook: the data and its options, the results at once, and the downloads."""

from functools import partial
from typing import Any

from htmltools import HTML, Tag, TagChild, tags
from shiny import Inputs, Session, reactive, render, ui
from shiny.types import SilentException

from roc_workbook.cli.asking import command_line
from roc_workbook.errors import Choice, InputError
from roc_workbook.examples import EXAMPLES
from roc_workbook.layout.template import Template
from roc_workbook.questions import answered
from roc_workbook.reading.cells.raw import as_text
from roc_workbook.reading.reader import read_example
from roc_workbook.web import parts, work
from roc_workbook.web.controls import (
    SETTINGS,
    changed,
    further_controls,
    main_controls,
    open_question,
    undo_buttons,
    undone,
)
from roc_workbook.web.job import Job
from roc_workbook.web.processes import Refusal
from roc_workbook.web.results import details_of, headline_of
from roc_workbook.web.stage import Stage
from roc_workbook.web.visitor import Visitor
from roc_workbook.web.work import Analysis, Chosen, Made

_BASIC = read_example("basic").tables[0]
_OPENING = {
    "labels": " ".join(map(str, _BASIC.positives)),
    "scores": " ".join(map(as_text, _BASIC.scores.tolist())),
}
_FIGURES = {"png": ".png", "svg": ".svg"}


def layout() -> Tag:
    lessons = {"": parts.CHOOSE} | {name: Template().word(f"examples.{name}.title") for name in EXAMPLES}
    more = tags.details(
        tags.summary("More"),
        ui.output_ui("more_columns", aria_live="off"),
        parts.text_box("option", "claimed_auc", "Another tool's AUC, to confirm or explain"),
        parts.select("option", "language", "Language", parts.LANGUAGES),
        parts.check_box("option", "bands", "Add the decile table (bands)"),
        parts.check_box("option", "lesson", "Add a lesson on this data"),
        parts.check_box("option", "exercise", "Make it an exercise, with a key"),
    )
    data = tags.section(
        {"class": "data", "aria-label": "Data and options"},
        parts.list_box("labels", "Labels", _OPENING["labels"]),
        parts.list_box("scores", "Scores", _OPENING["scores"]),
        tags.div(id="lists-state", role="status"),
        parts.file_box("data", "Or drop a file here"),
        parts.select("option", "example", "Or pick a lesson", lessons),
        ui.output_ui("columns", aria_live="off"),
        more,
    )
    slider = tags.div(
        parts.text_box("threshold", "typed", "Threshold"),
        tags.input(
            {"aria-label": "Threshold slider", "data-send": "threshold"},
            id="slider",
            name="stop",
            type="range",
        ),
        class_="slider",
    )
    stage = tags.div(
        tags.div(
            ui.output_ui("dots", aria_live="off"),
            slider,
            tags.div(id="threshold-state", role="status"),
            ui.output_ui("matrix"),
        ),
        ui.output_ui("roc", aria_live="off"),
        class_="stage",
    )
    downloads = tags.div(
        parts.button("download", "workbook", "Download the workbook", style="primary"),
        [parts.button("download", name, f"Figure as {name.upper()}") for name in _FIGURES],
        ui.output_ui("made", role="status"),
        class_="actions",
    )
    results = tags.section(
        {"id": "results", "aria-label": "Results", "aria-busy": "true"},
        ui.output_ui("question"),
        tags.div(ui.output_ui("headline"), stage, downloads, class_="when-ready"),
        ui.output_ui("details", aria_live="off"),
        tags.div(
            tags.h2("The same with the command"),
            tags.pre(ui.output_text("command", inline=True), tabindex="0"),
            class_="when-ready",
        ),
    )
    return tags.div(data, results, class_="make")


def serve(input: Inputs, session: Session, visitor: Visitor) -> None:
    chosen: reactive.Value[Chosen] = reactive.Value(_OPENING)
    # As it would be typed. It is empty until the visitor sets it, and needs no new analysis.
    threshold = reactive.Value("")
    # The last one stays on show while the next is worked out.
    analysis: reactive.Value[Analysis] = reactive.Value()
    looking, making = Job(session, visitor, is_long=False), Job(session, visitor)
    # The name and the grades of the scores that the threshold is for.
    scale: reactive.Value[object] = reactive.Value(None)
    answers: list[Choice] = []
    made_from: reactive.Value[Chosen] = reactive.Value({})

    def take(**source: Any) -> None:
        threshold.set("")
        answers.clear()
        chosen.set(source | {name: value for name, value in chosen().items() if name in SETTINGS})

    @reactive.effect
    @reactive.event(input.lists)
    def _paste() -> None:
        lists = {name: str(input.lists()[name]) for name in ("labels", "scores")}
        if "labels" in chosen():
            # What was said about the lists still holds after an edit, but a doubt must be raised anew.
            chosen.set({name: value for name, value in chosen().items() if name != "as_is"} | lists)
        else:
            take(**lists)

    @reactive.effect
    @reactive.event(input.data)
    def _upload() -> None:
        take(file=visitor.uploads["data"])

    @reactive.effect
    @reactive.event(input.option)
    def _change() -> None:
        name, value = input.option()["name"], input.option()["value"]
        if name == "example" and value in EXAMPLES:
            take(example=value)
        elif name == "answer":
            # A second click on a button must not answer the next question.
            if not looking.is_running:
                answers.append(open_question(analysis(), chosen()).choices[int(value)])
                chosen.set(answered(chosen(), answers[-1]))
        elif name == "undo" and int(value) < len(answers):
            chosen.set(undone(chosen(), answers[int(value)]))
            answers[int(value)] = Choice("", {})
        else:
            chosen.set(changed(chosen(), analysis(), name, value))

    @reactive.effect
    def _look() -> None:
        looking.start(partial(work.analyse, chosen()))

    def drop_unfit_threshold(score_column: str, new: Stage) -> None:
        """A threshold is for one column, and for scores that it lies among."""
        is_same = scale() == (score_column, new.scale.grades)
        scale.set((score_column, new.scale.grades))
        if not is_same or (threshold() and not new.suits(threshold())):
            threshold.set("")

    @reactive.effect(priority=1)
    async def _show() -> None:
        outcome = looking.outcome()
        if outcome is not None:
            analysis.set(Analysis(work.Preview(), outcome) if isinstance(outcome, Refusal) else outcome)
        is_ready = isinstance(outcome, Analysis) and outcome.stage is not None
        if is_ready:
            with reactive.isolate():
                drop_unfit_threshold(outcome.score_columns[0], outcome.stage)
        await session.send_custom_message("state", {"busy": outcome is None, "ready": is_ready})

    @reactive.calc
    def stage() -> Stage:
        """While there is none, whatever needs it waits."""
        shown = analysis().stage
        if shown is None:
            raise SilentException
        return shown

    @reactive.calc
    def level() -> float:
        return stage().level_of(threshold()) if threshold() else stage().start

    @reactive.effect
    @reactive.event(input.threshold)
    async def _move() -> None:
        name, value = input.threshold()["name"], str(input.threshold()["value"]).strip()
        stops = stage().stops
        text = stage().threshold_of(stops[min(int(value), len(stops) - 1)]) if name == "stop" else value
        try:
            stage().level_of(text or stage().threshold_of(stops[0]))
        except InputError as error:
            await session.send_custom_message("threshold", {"problem": str(error)})
        else:
            threshold.set(text)
            await session.send_custom_message("threshold", {"problem": ""})

    @reactive.effect
    async def _follow() -> None:
        place: dict[str, object] = {"stop": stage().stop_at(level()), "last": len(stage().stops) - 1}
        place["text"] = threshold() or stage().start_as_typed
        await session.send_custom_message("threshold", place)

    @reactive.calc
    def in_full() -> Chosen:
        """With the threshold. The slider is the first predictor's, and the others keep their own."""
        return (
            {**chosen(), "threshold": [threshold(), *analysis().thresholds[1:]]} if threshold() else chosen()
        )

    @reactive.effect
    @reactive.event(input.download)
    def _download() -> None:
        made_from.set(in_full())
        extension = _FIGURES.get(input.download()["name"])
        making.start(
            partial(work.draw, in_full(), extension) if extension else partial(work.write, in_full())
        )

    @reactive.effect
    async def _save() -> None:
        if isinstance(outcome := making.outcome(), Made):
            await session.send_custom_message("save", {"address": next(iter(making.links(outcome).values()))})

    @render.ui
    def made() -> TagChild:
        outcome = making.outcome()
        if outcome is None or made_from() != in_full():
            return None
        if isinstance(outcome, Refusal):
            return parts.refusal("download", Refusal(outcome.message))
        checked = outcome.values.get("formulas_checked")
        about = f"{checked:,} formulas agree with Python." if checked else " ".join(outcome.values["notes"])
        if len(outcome.files) > 1:
            about = "The key has not been saved yet: click its name."
        return [parts.downloads(making.links(outcome), {}), tags.span(about)]

    @render.ui
    def columns() -> TagChild:
        with reactive.isolate():
            options = chosen()
        return [main_controls(analysis(), options), *undo_buttons(options, answers)]

    @render.ui
    def more_columns() -> TagChild:
        with reactive.isolate():
            options = chosen()
        return list(further_controls(analysis(), options))

    @render.ui
    def question() -> TagChild:
        with reactive.isolate():
            options = chosen()
        return parts.refusal("option", open_question(analysis(), options)) if analysis().refusal else None

    @render.ui
    def headline() -> TagChild:
        return headline_of(analysis(), stage())

    @render.ui
    def dots() -> HTML:
        return stage().dots(level())

    @render.ui
    def matrix() -> Tag:
        return stage().matrix(level())

    @render.ui
    def roc() -> HTML:
        return stage().roc(level())

    @render.ui
    def details() -> TagChild:
        return list(details_of(analysis()))

    @render.text
    def command() -> str:
        options = in_full()
        return command_line({**options, "file": options["file"].name} if "file" in options else options)
