"""The same table in each format, and from each library."""

import gzip
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from support import BASIC, command, refusal

from roc_workbook import InputError, limits, read_cases

COLUMNS = {"label": [1, 0, 1, 0, 1], "score": [0.7, 0.75, None, 0.1, 0.3], "site": list("aabba")}
FRAME = pd.DataFrame(COLUMNS)
WRITERS = {
    "csv.gz": FRAME.to_csv,
    "json": lambda path: FRAME.to_json(path, orient="records", indent=2),
    "columns.json": FRAME.to_json,
    "index.json": lambda path: FRAME.to_json(path, orient="index"),
    "table.json": lambda path: FRAME.to_json(path, orient="table"),
    "lists.json": lambda path: Path(path).write_text(json.dumps(COLUMNS), "utf-16"),
    "jsonl.gz": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "parquet": FRAME.astype({"score": "float32", "site": "category"}).to_parquet,
    "sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "dta": FRAME.astype({"score": "float32"}).to_stata,
}


def assert_is_the_table(source):
    """The file or frame must give the cases of COLUMNS."""
    cases = read_cases(source, drop_missing=True, group_column="site")
    table = cases.tables[0]
    assert (table.positives.tolist(), table.scores.tolist()) == ([1, 0, 0, 1], [0.7, 0.75, 0.1, 0.3])
    assert (table.groups, cases.source.dropped_by_class) == (("a", "b"), {"1": 1})


@pytest.mark.parametrize("ending", WRITERS)
def test_each_format_is_known_by_its_content_and_refused_when_cut_short(file, ending):
    name = f"table.{ending}"
    WRITERS[ending](name)
    content = Path(name).read_bytes()
    assert_is_the_table(name)
    assert_is_the_table(file(content, "nameless"))
    with pytest.raises(InputError, match=r"^cut\."):
        read_cases(file(content[: len(content) // 2], f"cut.{ending}"))


@pytest.mark.parametrize("ending", WRITERS)
def test_each_format_has_the_limit_on_cases(monkeypatch, ending):
    name = f"table.{ending}"
    WRITERS[ending](name)
    monkeypatch.setattr(limits, "ROWS_READ", 4)
    with pytest.raises(InputError, match="more than 4 cases"):
        read_cases(name)


@pytest.mark.parametrize(
    "table",
    [
        FRAME,
        FRAME.convert_dtypes().astype({"score": "Float32"}).set_index("site"),
        pl.DataFrame(COLUMNS, schema_overrides={"score": pl.Float32}),
        pa.table(COLUMNS | {"score": pa.array(COLUMNS["score"], pa.float32())}),
    ],
)
def test_tables_are_read_like_files(table):
    assert_is_the_table(table)


@pytest.mark.parametrize("ending", ["parquet", "sav", "dta", "sas7bdat"])
def test_without_the_extra_the_message_gives_the_command(file, monkeypatch, ending):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    assert 'pip install ".[formats]"' in refusal(file(b"\0\1", f"data.{ending}"))


def test_a_packed_file_is_bounded_when_unpacked_and_names_its_workbook(file, monkeypatch):
    path = file(gzip.compress(BASIC.read_bytes() + b" " * 9000), "data.csv.gz")
    assert (command(path).exit_code, path.with_name("data-roc.xlsx").exists()) == (0, True)
    monkeypatch.setattr(limits, "FILE_BYTES", 5000)
    assert "larger than" in refusal(path, "--force")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"label": 1, "score": 2}\n{"label": 0, "score": }', "line 2: this is not valid JSON"),
        ('[{"label": 1, "score": 2}, {"label": 0}]', "no score in record 2"),
        ('[{"label": 1, "score": 2, "score": 1}]', "'score' twice"),
        ('{"label": [1, 0], "score": [1]}', "from 1 to 2 values"),
        ("[1, 2]", "holds no table"),
        ("[]", "no cases"),
        ("[" * 100_000, "cannot be read as JSON"),
    ],
    ids=range(7),
)
def test_json_that_is_no_table(file, text, words):
    assert words in refusal(file(text, "data.json"))


def test_large_integers_of_a_table_never_tie_in_silence():
    with pytest.raises(InputError, match="would tie"):
        read_cases(pd.DataFrame({"label": [1, 0], "score": np.array([2**60 + 1, 2**60])}))
