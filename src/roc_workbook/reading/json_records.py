"""JSON and JSON Lines to columns."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from roc_workbook import limits
from roc_workbook.errors import listing, quoted
from roc_workbook.reading.body import ColumnBody
from roc_workbook.reading.frames import columns_body
from roc_workbook.reading.raw import Origin

_START = re.compile(rb'\s*(\[\s*)?\{\s*"')
_SPACE = re.compile(r"[\s\ufeff]*")
_SHAPE = 'It needs one record for each case, such as {"label": 1, "score": 0.9}.'


def is_json(name: str, data: bytes) -> bool:
    start = data[:200].translate(None, b"\0\xef\xbb\xbf\xfe\xff")
    return name.lower().endswith((".json", ".jsonl", ".ndjson")) or bool(_START.match(start))


def json_body(name: str, text: str) -> ColumnBody:
    origin = Origin(name, "record")
    documents = _documents(text, origin)
    first = list(islice(documents, 2))
    if len(first) == 1:
        return columns_body(origin, _table(first[0], origin))
    return columns_body(origin, _columns(chain(first, documents), origin))


def _documents(text: str, origin: Origin) -> Iterator[Any]:
    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(record := dict(pairs)) < len(pairs):
            keys = [key for key, _ in pairs]
            raise ValueError(f"a record has the key {quoted(Counter(keys).most_common(1)[0][0])} twice")
        return record

    decode, end = json.JSONDecoder(object_pairs_hook=unrepeated).raw_decode, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        try:
            document, end = decode(text, space.end())
        except json.JSONDecodeError as error:
            raise Origin(origin.name, "line").error(
                f"this is not valid JSON: {error.msg}, at character {error.colno}.", error.lineno
            ) from None
        except (RecursionError, ValueError) as error:
            raise origin.error(f"cannot be read as JSON: {error}.") from None
        yield document


def _table(document: Any, origin: Origin) -> list[tuple[str, Any]]:
    """Records, alone or under one key; or a list or an object for each column, as pandas writes them."""
    if not isinstance(document, dict):
        return _columns(document if isinstance(document, list) else [document], origin)
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    records = [key for key, value in lists.items() if value and isinstance(value[0], dict)]
    if len(records) > 1:
        raise origin.error(f"several keys hold records: {listing([*map(quoted, records)])}. Save one alone.")
    if records:
        return _columns(lists[records[0]], origin)
    if lists:
        return list(lists.items())
    if document and all(isinstance(value, dict) for value in document.values()):
        if all(key.isdigit() for key in document):
            return _columns(document.values(), origin)
        rows = dict.fromkeys(chain.from_iterable(document.values()))
        if len(document) <= limits.COLUMNS:
            return [(name, [*map(column.get, rows)]) for name, column in document.items()]
    raise origin.error(f"this JSON holds no table. {_SHAPE}")


def _columns(records: Iterable[Any], origin: Origin) -> list[tuple[str, Any]]:
    columns: dict[str, list[Any]] = defaultdict(list)
    count = 0
    for count, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise origin.error(f"this JSON holds no table. {_SHAPE}", count)
        for key, value in record.items():
            column = columns[key]
            if len(column) < count - 1:
                column += [None] * (count - 1 - len(column))
            column.append(value)
        if len(columns) > limits.COLUMNS:
            raise origin.too_many_columns()
    return [(key, column + [None] * (count - len(column))) for key, column in columns.items()]
