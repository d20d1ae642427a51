"""Homework: many exercises of equal difficulty, with the keys in a folder apart."""

import csv
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np

from roc_workbook.build import build
from roc_workbook.cases import Cases, ScoreTable, Source, shown_scores
from roc_workbook.drawing import draw_tables, made_up_pool
from roc_workbook.errors import InputError
from roc_workbook.options import Homework, Options, given, refuse_beside
from roc_workbook.output import FileSet, key_path, refuse_piped_input
from roc_workbook.progress import SAVING, Progress
from roc_workbook.stats.analysis import Analysis
from roc_workbook.stats.cutoffs import best_points
from roc_workbook.stats.headlines import COUNTS
from roc_workbook.stats.shrinking import round_scores
from roc_workbook.template import load_template

_ANSWERS = ("roc_auc", "threshold", *COUNTS, "best_cutoff", "youden_j")


def write_variants(
    pool: Cases | None,
    homework: Homework,
    folder: Path,
    options: Options,
    force: bool,
    advance: Callable[[], None],
    progress: Progress,
) -> dict[str, object]:
    unfit = ["fold", "spare_rows", "baseline_auc", "claimed_auc", "claimed_gini"]
    refuse_beside("--variants", given(options), unfit)
    if pool and len(pool.tables) > 1:
        raise InputError("--variants cannot go together with --one-vs-rest or more than one --score-column.")
    digits = max(2, len(str(homework.variants)))
    names = [f"variant-{number:0{digits}}.xlsx" for number in range(1, homework.variants + 1)]
    students, keys = folder / "students", folder / "keys"
    index = keys / "answers.csv"
    targets = [*(students / name for name in names), *(key_path(keys / name) for name in names), index]
    ours = FileSet(
        folder,
        patterns=["students/variant-*[0-9].xlsx", "keys/variant-*[0-9]-key.xlsx"],
        index=index,
        listed=_listed_files(index),
        inputs=[pool.source.path if pool else None, options.template],
        force=force,
    )
    stale = ours.refuse_unsafe(targets)
    if pool:
        refuse_piped_input([*targets, *stale], pool.source)

    template, rng = load_template(options.template), np.random.default_rng(homework.seed)
    table = pool.tables[0] if pool else made_up_pool(homework.cases, rng, options.lower_is_positive)
    if options.round_scores is not None and not table.grades:
        table = table.with_scores(round_scores(table.scores, options.round_scores))
    source = _drawn_source(pool, homework)
    title = template.text("tasks.title") if options.title is None else options.title
    files: dict[Path, bytes] = {}
    answers: list[list[Any]] = []
    drawn = draw_tables(table, homework.variants, homework.cases, options.lower_is_positive, rng)
    for number, (name, cases) in enumerate(zip(names, drawn, strict=True), 1):
        numbered = template.text("variants.title").format_map(defaultdict(str, title=title, number=number))
        checked = build(Cases((cases,), source), replace(options, exercise=True, title=numbered), template)
        assert checked.students_copy
        files |= {students / name: checked.students_copy, key_path(keys / name): checked.workbook}
        answers.append([number, name, *(checked.values[key] for key in _ANSWERS), _all_best(cases, options)])
        advance()
    files[index] = _csv([["variant", "file", *_ANSWERS, "accepted_cutoffs"], *answers])
    progress(SAVING)
    ours.replace(files)
    aucs = [row[2] for row in answers]
    return {
        "variants": homework.variants,
        "cases": homework.cases,
        "seed": homework.seed,
        "lowest_auc": min(aucs),
        "highest_auc": max(aucs),
        "students": str(students),
        "keys": str(keys),
    }


def _drawn_source(pool: Cases | None, homework: Homework) -> Source:
    source = pool.source if pool else Source(name="made-up cases")
    typed = f"--variants {homework.variants} --seed {homework.seed} --cases {homework.cases}"
    return Source(
        name=source.name,
        path=source.path,
        sha256=source.sha256,
        columns=source.columns,
        rows_read=homework.cases,
        conditions=source.conditions,
        options=(*source.options, typed),
    )


def _all_best(table: ScoreTable, options: Options) -> str:
    curve = Analysis(table, options.lower_is_positive).curve
    return " or ".join(map(str, shown_scores(curve.cutoffs[best_points(curve)], table.grades).tolist()))


def _csv(rows: Sequence[Sequence[object]]) -> bytes:
    text = StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _listed_files(index: Path) -> list[Path]:
    """The workbooks that an earlier run wrote, by its answers.csv."""
    try:
        with index.open(encoding="utf-8", newline="") as text:
            names = [row.get("file") or "" for row in csv.DictReader(text)]
    except (OSError, UnicodeError, csv.Error):
        return []
    students, keys = index.parent.parent / "students", index.parent
    return [path for name in names if name for path in (students / name, key_path(keys / name))]
