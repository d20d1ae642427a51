"""The options of `make-workbook`. Nothing heavy is imported here, so that --help is quick."""

from pathlib import Path
from typing import Annotated, Any

import typer

from roc_workbook import __version__
from roc_workbook.cli.grouped_help import GroupedHelp
from roc_workbook.examples import EXAMPLES

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

_EXAMPLES = """\b
Examples:
  make-workbook data.csv
  make-workbook data.csv --label-column diagnosis --positive malignant
  make-workbook --labels "1 0 1 0" --scores "0.9 0.4 0.6 0.7"
  make-workbook --example basic --exercise
  make-workbook data.csv --claimed-auc 0.84
  make-workbook --check data-roc.xlsx

\b
Exit codes: 0 done, 1 a check failed, 2 bad input."""


def _in(group: str) -> Any:
    def option(about: str, metavar: str | None = None, *names: str) -> Any:
        return typer.Option(*names, help=about, metavar=metavar, rich_help_panel=group, show_default=False)

    return option


_output, _data, _reading = _in("Output"), _in("Which data"), _in("How to read it")
_analysis, _teaching, _auditing, _large = _in("Analysis"), _in("Teaching"), _in("Auditing"), _in("Large data")
Text = str | None
Whole = int | None


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"roc-workbook {__version__}")
        raise typer.Exit


@app.command(
    cls=GroupedHelp,
    epilog=_EXAMPLES,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
def make_workbook(
    context: typer.Context,
    file: Annotated[
        Text,
        typer.Argument(metavar="FILE", help="CSV or other text, .xlsx, .xls, .ods, or - for standard input."),
    ] = None,
    output: Annotated[
        Path | None,
        _output("Where to write. Default: FILE-roc.xlsx beside the input.", "PATH", "-o", "--output"),
    ] = None,
    force: Annotated[bool, _output("Replace an existing file.", None, "--force")] = False,
    title: Annotated[Text, _output("The workbook's title.", "TEXT")] = None,
    template: Annotated[Path | None, _output("A TOML file with your own words and styles.", "FILE")] = None,
    paper: Annotated[Text, _output("The paper to print on. Default: a4.", "a4|letter")] = None,
    json: Annotated[bool, _output("Print the results as one JSON object.", None, "--json")] = False,
    label_column: Annotated[Text, _data("The column of true classes.", "NAME")] = None,
    score_column: Annotated[
        list[str] | None, _data("The column of scores. Repeat it to compare up to six.", "NAME")
    ] = None,
    positive: Annotated[Text, _data("The label of the positive class.", "VALUE")] = None,
    id_column: Annotated[Text, _data("An identifier to show beside each case.", "NAME")] = None,
    count_column: Annotated[Text, _data("How many cases each row stands for.", "NAME")] = None,
    positives_column: Annotated[Text, _data("The count of positives at each score.", "NAME")] = None,
    negatives_column: Annotated[Text, _data("The count of negatives at each score.", "NAME")] = None,
    total_column: Annotated[Text, _data("The count of all cases at each score.", "NAME")] = None,
    labels: Annotated[Text, _data("Pasted labels, in place of a file.", "LIST")] = None,
    scores: Annotated[Text, _data("Pasted scores, one for each label.", "LIST")] = None,
    score_order: Annotated[Text, _reading("Grades in words, from least to most positive.", "LIST")] = None,
    drop_missing: Annotated[
        bool, _reading("Leave out rows without a label or score.", None, "--drop-missing")
    ] = False,
    sheet: Annotated[Text, _reading("The sheet of an input workbook.", "NAME")] = None,
    encoding: Annotated[Text, _reading("If not UTF-8, UTF-16 or Windows-1252.", "NAME")] = None,
    delimiter: Annotated[Text, _reading("The separator, if it is in doubt.", "MARK")] = None,
    decimal: Annotated[Text, _reading("The decimal mark, if it is in doubt.", "point|comma")] = None,
    header_line: Annotated[Whole, _reading("The line of the header; 0 for none.", "N")] = None,
    lower_is_positive: Annotated[
        bool, _analysis("A lower score means more likely positive.", None, "--lower-is-positive")
    ] = False,
    threshold: Annotated[
        Text, _analysis("For the confusion matrix. Default: 0.5, or on other scales the best cutoff.", "X")
    ] = None,
    confidence: Annotated[Text, _analysis("The level of the intervals. Default: 0.95.", "X")] = None,
    example: Annotated[Text, _teaching(f"A ready lesson: {', '.join(EXAMPLES)}.", "NAME")] = None,
    lesson: Annotated[bool, _teaching("Add a sheet that teaches from this data.", None, "--lesson")] = False,
    exercise: Annotated[
        bool, _teaching("Write a self-marking exercise, and its key beside it.", None, "--exercise")
    ] = False,
    variants: Annotated[Whole, _teaching("Write this many different exercises into a folder.", "N")] = None,
    seed: Annotated[Whole, _teaching("The same seed gives the same variants. Default: 0.", "S")] = None,
    cases: Annotated[Whole, _teaching("Cases in each variant. Default: 20.", "N")] = None,
    blank: Annotated[
        bool, _teaching("An empty calculator with room for 1,000 cases.", None, "--blank")
    ] = False,
    spare_rows: Annotated[Whole, _teaching("Leave room for this many more cases.", "N")] = None,
    curves: Annotated[
        bool, _auditing("Add precision-recall, gains, lift and cutoff charts.", None, "--curves")
    ] = False,
    one_vs_rest: Annotated[
        bool, _auditing("Several classes, each with its own score column.", None, "--one-vs-rest")
    ] = False,
    baseline_auc: Annotated[Text, _auditing("Test whether the AUC has fallen from this.", "X")] = None,
    claimed_auc: Annotated[Text, _auditing("Confirm another tool's AUC, or explain it.", "X")] = None,
    claimed_gini: Annotated[Text, _auditing("The same for a Gini.", "X")] = None,
    check: Annotated[Path | None, _auditing("Check a workbook of ours after edits or saves.", "BOOK")] = None,
    fold: Annotated[
        bool,
        _large("Merge rows without changing the results. Automatic above 100,000 cases.", None, "--fold"),
    ] = False,
    round_scores: Annotated[
        Whole, _large("Round the scores, and report the AUC before and after.", "DIGITS")
    ] = None,
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version and exit.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Turn labels and scores into an Excel workbook that shows, in live and checked formulas,
    how the ROC curve and its AUC come about.
    """
    from roc_workbook.cli.run import run

    typed = {
        name: value
        for name, value in context.params.items()
        if value is not None and value is not False and value not in ((), [])
    }
    raise typer.Exit(run(typed))
