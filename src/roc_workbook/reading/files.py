"""A file, or standard input, to cases."""

import hashlib
import sys
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np

from roc_workbook import limits
from roc_workbook.arrays import Flags
from roc_workbook.cases import COUNT_ROLES, Cases, Source
from roc_workbook.errors import InputError, listing
from roc_workbook.options import ReadOptions, given, refuse_beside
from roc_workbook.reading.assemble import assemble
from roc_workbook.reading.body import Body, Extract
from roc_workbook.reading.columns import Chosen, choose_columns, columns_by_class, named_columns
from roc_workbook.reading.delimited import text_grid
from roc_workbook.reading.grades import grade_order
from roc_workbook.reading.header import find_start
from roc_workbook.reading.labels import Labels, label_key, missing_labels
from roc_workbook.reading.raw import Grid, RawColumn
from roc_workbook.reading.totals import ends_in_sums, marked_totals
from roc_workbook.reading.workbooks import is_workbook, workbook_grid
from roc_workbook.text import printable

STANDARD_INPUT = "-"
# Room for titles, a header and empty lines; the cases themselves are counted later.
_SPARE_LINES = 1_000


def read_file(path: str | Path, options: ReadOptions) -> Cases:
    piped = str(path) == STANDARD_INPUT
    name = "standard input" if piped else printable(Path(path).name)
    data = _bounded(sys.stdin.buffer, name) if piped else file_bytes(path)
    grid = _grid(name, data, options)
    start = find_start(grid, options.header_line, named_columns(options))
    body = Body(grid, start)
    chosen = choose_columns(body, options)

    found = body.extract([*chosen.roles.values(), *([] if options.one_vs_rest else chosen.scores)])
    class_keys: list[str] = []
    if options.one_vs_rest:
        label = found.columns[chosen.roles["label"]]
        keep = _cases_among(found, Chosen(chosen.roles, [], ()), options) & ~missing_labels(label, None)
        by_class = columns_by_class(body, chosen.scores, list(Labels.of(label.keep(keep)).classes))
        class_keys, chosen = list(by_class), Chosen(chosen.roles, list(by_class.values()), ())
        found = body.extract([*chosen.roles.values(), *chosen.scores])

    keep = _cases_among(found, chosen, options)
    lines = next(iter(found.columns.values())).lines
    dropped = {"totals_row": lines[~keep].tolist(), "repeated_header": found.repeated_headers}
    notes = chosen.notes
    if start.skipped_lines:
        unit = grid.origin.unit + "s" * (len(start.skipped_lines) > 1)
        notes += (f"Not read, as it stands above the table: {unit} {listing(start.skipped_lines)}.",)
    source = Source(
        name=grid.origin.name,
        path=None if piped else str(Path(path).resolve()),
        sha256=hashlib.sha256(data).hexdigest(),
        dropped={reason: at for reason, at in dropped.items() if at},
        notes=notes,
    )
    columns = {role: found.columns[column].keep(keep) for role, column in chosen.roles.items()}
    return assemble(
        columns, [found.columns[c].keep(keep) for c in chosen.scores], options, source, class_keys
    )


def file_bytes(path: str | Path) -> bytes:
    try:
        if Path(path).stat().st_size > limits.TEXT_BYTES:
            raise _too_large(str(path))
        with Path(path).open("rb") as stream:
            return _bounded(stream, str(path))
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read: {error.strerror}. Check the name and the folder."
        ) from None


def _bounded(stream: BinaryIO, name: str) -> bytes:
    data, feeds, returns = BytesIO(), 0, 0
    for chunk in iter(partial(stream.read, 1 << 20), b""):
        data.write(chunk)
        feeds, returns = feeds + chunk.count(b"\n"), returns + chunk.count(b"\r")
        if data.tell() > limits.TEXT_BYTES:
            raise _too_large(name)
        if max(feeds, returns) > limits.ROWS_READ + _SPARE_LINES:
            raise InputError(f"{name}: more than {limits.ROWS_READ:,} cases. {limits.COUNTS_REMEDY}")
    return data.getvalue()


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name}: larger than {limits.TEXT_BYTES >> 30} GB. Export only the labels and scores. Or: "
        f"{limits.COUNTS_REMEDY}"
    )


def _grid(name: str, data: bytes, options: ReadOptions) -> Grid:
    if is_workbook(data):
        refuse_beside(f"{name} is a workbook, and", given(options), ["encoding", "delimiter"])
        return workbook_grid(name, data, options.sheet)
    refuse_beside(f"{name} is a text file, and", given(options), ["sheet"])
    return text_grid(name, data, options.encoding, options.delimiter)


def _cases_among(found: Extract, chosen: Chosen, options: ReadOptions) -> Flags:
    """Which rows are not totals."""
    keep = np.ones(len(next(iter(found.columns.values())).cells), dtype=bool)
    place = chosen.roles.get("label")
    label = None if place is None else (place, found.columns[place])
    grades = grade_order(options.score_order, found.columns[chosen.scores[0]]) if chosen.scores else ()
    named = {label_key(str(word)) for word in (options.positive, *grades) if word is not None}
    keep[marked_totals(found.marks, len(keep), label, named)] = False

    counts = [column for role, column in chosen.roles.items() if role in COUNT_ROLES]
    numeric: list[RawColumn] = [found.columns[column] for column in (*counts, *chosen.scores)]
    if keep.all() and ends_in_sums(label[1] if label else None, numeric, options.decimal):
        keep[-1] = False
    return keep
