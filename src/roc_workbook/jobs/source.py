"""The cases that a request names: in a file, in pasted text, in Python's values, or in a lesson."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from roc_workbook.cases.table import Cases, no_cases
from roc_workbook.errors import InputError
from roc_workbook.jobs.request import Request, source_of
from roc_workbook.messages import Option, Remedy
from roc_workbook.options import ReadOptions, names_of, refuse_beside
from roc_workbook.reading.examples import example_name, read_example
from roc_workbook.reading.formats.load import STANDARD_INPUT, Pasted, Upload
from roc_workbook.reading.lists import read_sequences
from roc_workbook.reading.pasted import read_pasted, table_among
from roc_workbook.reading.reader import Reader


class Sequences(NamedTuple):
    """Python's lists, arrays or Series. The `extras` are given by their roles, such as "weight"."""

    labels: object
    scores: object
    extras: Mapping[str, object]


@dataclass
class InputFile:
    """A path, an `Upload` or a frame. Between the answers to questions, it keeps what was read of it."""

    given: object
    _read: tuple[ReadOptions, Cases] | None = None

    def __str__(self) -> str:
        return self.given.name if isinstance(self.given, Upload) else str(self.given)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.given)

    def cases(self, options: ReadOptions) -> Cases:
        if self._read is None or self._read[0] != options:
            self._read = (options, self.reader.read(options))
            # The file's cells can take more memory than the workbook, and later questions are about that.
            del self.reader
        return self._read[1]


def table_in(request: Request) -> InputFile | None:
    """The file that the request names, or the table that was pasted in place of its two lists."""
    pasted = table_among(request.get("labels", ""), request.get("scores", ""))
    if pasted is None:
        return request.get("file")
    table, other = pasted
    if other.strip():
        raise InputError(
            "One list is a table with several columns. Paste the labels with it, as one of its "
            "columns, and leave the other list empty."
        )
    return InputFile(Pasted(table))


def cases_of(request: Request) -> Cases:
    source = source_of(request)
    if source is None:
        raise InputError(
            "There are no cases."
            + Remedy("Name an input file, or use {labels} and {scores}, {example} or {blank}.")
        )
    if source == "data":
        cases: Cases = request["data"]
        return cases
    options = ReadOptions.among(request)
    if table := table_in(request):
        return table.cases(options)
    if source == "labels":
        return read_pasted(request.get("labels", ""), request.get("scores", ""), options)
    if source == "sequences":
        labels, scores, extras = request["sequences"]
        return read_sequences(labels, scores, extras, options)
    refuse_beside(Option(source), request, names_of(ReadOptions))
    return no_cases() if source == "blank" else read_example(example_of(request))


def example_of(request: Request) -> str:
    return example_name(request["example"]) if "example" in request else ""


def named_after_source(request: Request, ending: str) -> Path:
    """A place to write to, such as data-roc.xlsx beside data.csv."""
    if "file" in request and str(request["file"]) != STANDARD_INPUT:
        file = Path(str(request["file"]).removesuffix(".gz"))
        return file.parent / f"{file.stem}-{ending}"
    start = "blank" if "blank" in request else example_of(request)
    return Path(f"{start}-{ending}" if start else ending)
