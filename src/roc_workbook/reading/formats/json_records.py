"""JSON and JSON Lines to named columns."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from roc_workbook import limits
from roc_workbook.errors import listing
from roc_workbook.messages import quoted
from roc_workbook.reading.cells.raw import NamedColumns, Origin
from roc_workbook.reading.formats.frames import as_named_columns

# A table in JSON starts with {" or with [{".
_START = re.compile(rb'\s*(\[\s*)?\{\s*"')
_START_BYTES = 200
# Without the byte order marks and the zeros of UTF-16, the start is the same in every usual encoding.
_ENCODING_BYTES = b"\0\xef\xbb\xbf\xfe\xff"
_NEXT_DOCUMENT = re.compile(r"[^\s\ufeff]")
_NO_TABLE = 'this JSON holds no table. It needs one record for each case, such as {"label": 1, "score": 0.9}.'


def is_json(name: str, data: bytes) -> bool:
    start = data[:_START_BYTES].translate(None, delete=_ENCODING_BYTES)
    return name.lower().endswith((".json", ".jsonl", ".ndjson")) or bool(_START.match(start))


def json_columns(name: str, text: str) -> NamedColumns:
    """A single document holds the entire table. Of several, as in JSON Lines, each is one record."""
    origin = Origin(name, "record")
    documents = _documents(text, origin)
    first_two = list(islice(documents, 2))
    if len(first_two) == 1:
        return as_named_columns(origin, _columns_of_document(first_two[0], origin))
    return as_named_columns(origin, _columns_of_records(chain(first_two, documents), origin))


def _documents(text: str, origin: Origin) -> Iterator[Any]:
    """The JSON values that follow each other in the text."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeated_keys)
    end = 0
    while start := _NEXT_DOCUMENT.search(text, end):
        try:
            document, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise Origin(origin.name, "line").error(
                f"this is not valid JSON: {error.msg}, at character {error.colno}.", error.lineno
            ) from None
        except (RecursionError, ValueError) as error:
            raise origin.error(f"cannot be read as JSON: {error}.") from None
        yield document


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An object as a dict. Left alone, the json module would keep the last of two values in silence."""
    record = dict(pairs)
    if len(record) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"a record has the key {quoted(repeated)} twice")
    return record


def _columns_of_document(document: Any, origin: Origin) -> list[tuple[str, Any]]:
    """The name and values of each column, in any of the layouts that pandas and web services write."""
    # [{"label": 1, "score": 0.9}, ...]
    if isinstance(document, list):
        return _columns_of_records(document, origin)
    if not isinstance(document, dict):
        raise origin.error(_NO_TABLE, 1)

    # {"data": [{"label": 1, "score": 0.9}, ...]}
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    keys_of_records = [key for key, value in lists.items() if value and isinstance(value[0], dict)]
    if len(keys_of_records) > 1:
        keys = listing([quoted(key) for key in keys_of_records])
        raise origin.error(f"several keys hold records: {keys}. Save one alone.")
    if keys_of_records:
        return _columns_of_records(lists[keys_of_records[0]], origin)

    # {"label": [1, ...], "score": [0.9, ...]}
    if lists:
        return list(lists.items())

    if document and all(isinstance(value, dict) for value in document.values()):
        # {"0": {"label": 1, "score": 0.9}, ...}
        if all(key.isdigit() for key in document):
            return _columns_of_records(document.values(), origin)
        # {"label": {"0": 1, ...}, "score": {"0": 0.9, ...}}
        if len(document) <= limits.COLUMNS:
            rows = dict.fromkeys(chain.from_iterable(document.values()))
            return [(name, list(map(column.get, rows))) for name, column in document.items()]
    raise origin.error(_NO_TABLE)


def _columns_of_records(records: Iterable[Any], origin: Origin) -> list[tuple[str, Any]]:
    """The name and values of each column, with None where a record lacks its key."""
    columns: dict[str, list[Any]] = defaultdict(list)
    records_read = 0
    for record in records:
        if not isinstance(record, dict):
            raise origin.error(_NO_TABLE, records_read + 1)
        for key, value in record.items():
            column = columns[key]
            if len(column) < records_read:
                column += [None] * (records_read - len(column))
            column.append(value)
        if len(columns) > limits.COLUMNS:
            raise origin.too_many_columns()
        records_read += 1
    return [(key, column + [None] * (records_read - len(column))) for key, column in columns.items()]
