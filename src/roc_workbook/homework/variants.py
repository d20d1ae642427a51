"""Homework: many exercises of equal difficulty, with the keys in a folder apart."""

import glob
import shlex
import signal
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import loky
import numpy as np

from roc_workbook.cases.scale import round_scores
from roc_workbook.cases.table import Cases, ScoreTable, Source
from roc_workbook.errors import InputError
from roc_workbook.homework.exercise import Exercise, exercise_of
from roc_workbook.homework.lists import csv_bytes, listed_names
from roc_workbook.homework.roster import Student, file_stems, read_roster
from roc_workbook.homework.sampling import draw_variants, made_up_pool
from roc_workbook.layout.template import load_template
from roc_workbook.options import Homework, Options, ReadOptions, given, refuse_beside
from roc_workbook.output import FileSet, key_path, refuse_piped_input
from roc_workbook.progress import Counting, uncounted
from roc_workbook.stats.confusion import COUNTS
from roc_workbook.workbook import inputs
from roc_workbook.workbook.plan import Plan, plan_workbook

_ANSWERS = ("roc_auc", "threshold", *COUNTS, "best_cutoff", "youden_j")
_UNFIT = ("fold", "spare_rows", "baseline_auc", "claimed_auc", "claimed_gini")
# Scores with more digits than this are hard to compare by eye.
_HANDY_DIGITS = 4
# Fewer would not pay for the start of a process.
_VARIANTS_PER_WORKER = 8
_MOST_WORKERS = 8


def write_variants(
    pool: Cases | None,
    homework: Homework,
    folder: Path,
    options: Options,
    force: bool,
    reading: ReadOptions,
    counting: Counting = uncounted,
) -> dict[str, Any]:
    """`reading` is for the class list."""
    asked = "--roster" if homework.roster else "--variants"
    refuse_beside(asked, given(options), _UNFIT)
    if pool and (len(pool.tables) > 1 or pool.tables[0].tally.weighted):
        raise InputError(
            f"{asked} cannot go together with --one-vs-rest, --weight-column or more than one --score-column."
        )
    class_list = read_roster(homework.roster, reading) if homework.roster else []
    count = homework.variants or len(class_list)
    numbered = [f"variant-{number:0{max(2, len(str(count)))}}" for number in range(1, count + 1)]
    names = [f"{stem}.xlsx" for stem in file_stems(s.id or s.name for s in class_list) or numbered]
    students, keys = folder / "students", folder / "keys"
    index = keys / "answers.csv"

    def paths(names: Sequence[str]) -> list[Path]:
        return [path for name in names for path in (students / name, key_path(keys / name))]

    earlier = listed_names(index, "file")
    ours = FileSet(
        folder,
        ["students/variant-*[0-9].xlsx", "keys/*-key.xlsx", *(f"students/{glob.escape(n)}" for n in earlier)],
        index,
        paths(earlier),
        [pool.source.path if pool else None, options.template, homework.roster],
        force,
    )
    stale = ours.refuse_unsafe([*paths(names), index])
    if pool:
        refuse_piped_input([*paths(names), index, *stale], pool.source)

    template = load_template(options.template)
    title = template.text("tasks.title") if options.title is None else options.title
    drawn = _drawn(pool, homework, count, options)
    source = _drawn_source(pool, homework, count)

    plans = []
    for number, (table, threshold) in enumerate(drawn, 1):
        own_title = template.text("variants.title").format_map(defaultdict(str, title=title, number=number))
        own = replace(options, exercise=True, title=own_title, threshold=table.scale.show(threshold))
        plans.append(plan_workbook(Cases((table,), source), own, template))
    with closing(_exercises(plans, class_list or [None] * count)) as made:
        exercises = [*counting("Writing variants", count, made)]
    files = dict(
        zip(paths(names), (part for e in exercises for part in (e.students_copy, e.key)), strict=True)
    )
    ours.replace(files | {index: csv_bytes(_answer_rows(names, exercises, class_list))})
    aucs = [exercise.values["roc_auc"] for exercise in exercises]
    return {
        "variants": count,
        "cases": homework.cases,
        "seed": homework.seed,
        "lowest_auc": min(aucs),
        "highest_auc": max(aucs),
        "students": str(students),
        "keys": str(keys),
        "notes": [
            *(note.text for note in (pool.source.notes if pool else ())),
            *template.notes,
            *_notes(drawn, exercises),
        ],
    }


def _exercises(plans: Sequence[Plan], students: Sequence[Student | None]) -> Generator[Exercise, None, None]:
    """In order, and on every core if there are enough of them."""
    workers = min(loky.cpu_count(), _MOST_WORKERS, len(plans) // _VARIANTS_PER_WORKER)
    if workers < 2:
        yield from map(exercise_of, plans, students)
        return
    # The standard library's pool would run a caller's script again in each process, and loky's does not.
    ignore_ctrl_c = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    futures = []
    with loky.ProcessPoolExecutor(workers, **ignore_ctrl_c) as pool:
        try:
            for plan, student in zip(plans, students, strict=True):
                futures.append(pool.submit(exercise_of, plan, student))
            yield from (future.result() for future in futures)
        except BrokenProcessPool:
            raise InputError(
                "A process that was writing variants was stopped. Nothing was written."
            ) from None
        finally:
            # After Ctrl-C or a failure, the pool then waits only for the variants that it has begun.
            for future in futures:
                future.cancel()


def _drawn(
    pool: Cases | None, homework: Homework, count: int, options: Options
) -> list[tuple[ScoreTable, float]]:
    rng = np.random.default_rng(homework.seed)
    lower = inputs.for_each(options.directions, 1, "--direction", "higher") == ["lower"]
    table = pool.tables[0] if pool else made_up_pool(homework.cases, rng, lower)
    table = replace(table, scale=replace(table.scale, lower_is_positive=lower))
    if options.round_scores is not None and not table.scale.grades:
        table = replace(table, scores=round_scores(table.scores, options.round_scores))
    (typed,) = inputs.for_each(options.thresholds, 1, "--threshold", None)
    threshold = None if typed is None else inputs.given_threshold(table, typed).level
    return [*draw_variants(table, count, homework.cases, threshold, rng)]


def _drawn_source(pool: Cases | None, homework: Homework, count: int) -> Source:
    source = pool.source if pool else Source(name="made-up cases")
    how_many = (
        f"--roster {shlex.quote(Path(homework.roster).name)}" if homework.roster else f"--variants {count}"
    )
    return Source(
        name=source.name,
        path=source.path,
        sha256=source.sha256,
        columns={role: name for role, name in source.columns.items() if role in ("label", "score")},
        rows_read=homework.cases,
        conditions=source.conditions,
        options=(*source.options, f"{how_many} --seed {homework.seed} --cases {homework.cases}"),
    )


def _answer_rows(
    names: Sequence[str], exercises: Sequence[Exercise], class_list: Sequence[Student]
) -> Iterator[list[object]]:
    yield [
        "variant",
        "file",
        *_ANSWERS,
        "accepted_cutoffs",
        "pairs_won",
        "pairs_tied",
        *["student", "id"] * bool(class_list),
    ]
    for number, (name, exercise) in enumerate(zip(names, exercises, strict=True)):
        values, best = exercise.values, [*compress(exercise.problem.scores, exercise.problem.best_rows)]
        yield [
            number + 1,
            name,
            *(values[key] for key in _ANSWERS),
            best[0] if len(best) == 1 else " or ".join(map(str, best)),
            values["pairs_won"],
            values["pairs_tied"],
            *((class_list[number].name, class_list[number].id) if class_list else ()),
        ]


def _notes(drawn: Sequence[tuple[ScoreTable, float]], exercises: Sequence[Exercise]) -> Iterator[str]:
    scores = np.concatenate([table.scores for table, _ in drawn])
    tied = all(exercise.values["pairs_tied"] for exercise in exercises)
    magnitude = int(np.ceil(np.log10(np.ptp(scores) or 1)))
    handy = np.array_equal(round_scores(scores, min(max(_HANDY_DIGITS - 1 - magnitude, 0), 15)), scores)
    remedy = f"Add --round-scores {min(max(2 - magnitude, 0), 15)}"
    if not handy:
        yield f"The scores have too many digits for work by hand. {remedy}, which also makes ties."
    elif not tied and not drawn[0][0].scale.grades:
        yield "No score is shared by both classes, so the variants have no tie. Try --round-scores."
    if any(threshold not in table.scores for table, threshold in drawn):
        yield "No score lies on the threshold, so > passes for ≥. Leave out --threshold to get one that does."
