"""An exercise that marks each entry as it is typed, by fingerprints, so that the file holds no answer.

A fingerprint deters looking. It is no secret from someone who tries every value.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from roc_workbook.arrays import Array, Ints, Value, objects
from roc_workbook.errors import CheckError
from roc_workbook.homework.mistakes import MISTAKES, Range, mistake_ranges, right_range
from roc_workbook.homework.problem import COLUMNS, RATES, REACH, SINGLES, TASKS
from roc_workbook.homework.worksheet import Worksheet
from roc_workbook.layout.blocks import Cell, Column, Formula, Highlight, PrintEnd, Sheet, Term
from roc_workbook.layout.placement import Placement
from roc_workbook.layout.terms import NOTHING, Test, first_of
from roc_workbook.workbook.page import Page, Spans
from roc_workbook.xlsx.engine import Calculation

# An entry's verdict. The known mistakes follow, in their order.
_EMPTY, _RIGHT, _WRONG = 0, 1, 2
# The square of this prime is still exact in a spreadsheet.
_PRIME, _FACTOR = 999_983, 48_271
# Every stored number has seven digits or more, so none can be taken for an answer.
_LEAST = 1_000_000
# Beyond this, thousandths of a count would lose their last digits.
_LARGEST_COUNT = 1e11


def _fingerprint(numbers: Ints) -> Ints:
    return np.asarray(_LEAST + (numbers % _PRIME * _FACTOR % _PRIME) ** 2 % _PRIME)


def _fingerprint_of(number: str) -> str:
    return f"{_LEAST}+MOD(MOD(MOD({number},{_PRIME})*{_FACTOR},{_PRIME})^2,{_PRIME})"


def _code(mistake: str) -> int:
    return _WRONG + 1 + MISTAKES.index(mistake)


class SelfMarking(Worksheet):
    def _status(self, task: str) -> list[Cell]:
        rows, correct = len(self.problem.scores), self.predictor.mark("correct")
        right = [
            f"COUNTIF([marks.{step}],{_RIGHT})={rows}" if step in COLUMNS else f"{_verdict(step)}={_RIGHT}"
            for step in TASKS[task]
        ]
        verdicts = (f"[marks.{step}]" if step in COLUMNS else _verdict(step) for step in TASKS[task])
        term = first_of(
            # Nothing until the task is begun, so that a fresh copy prints as a worksheet.
            (Test(f"MAX({','.join(verdicts)})={_EMPTY}", True), NOTHING),
            (Test(f"AND({','.join(right)})", False), correct),
            otherwise=self.predictor.mark("not_yet"),
        )
        return [
            Cell(
                term,
                "word unruled",
                name=f"task_{task}",
                highlights=(Highlight(f"[.]={correct.text}", "pass"),),
            )
        ]

    def _mark(self, step: str) -> Cell:
        return Cell(Formula(self._sign(_verdict(step)), ""), "mark", highlights=self._colours())

    def _remark(self) -> Term:
        tasks = ([step for step in steps if step in SINGLES] for steps in TASKS.values())
        hints = '&" "&'.join(_hint(map(_verdict, steps)) for steps in tasks if steps)
        return Formula(f"TRIM({hints})", "")

    def _marks(self, step: str) -> Formula[Array]:
        return Formula(self._sign(_verdict(step)), self._empty)

    def _hints(self) -> Formula[Array]:
        return Formula(_hint(map(_verdict, COLUMNS)), self._empty)

    def _highlights(self) -> tuple[Highlight, ...]:
        return tuple(colour for step in COLUMNS for colour in self._colours(f"{step}_mark"))

    def _sign(self, verdict: str) -> str:
        right, wrong = self.predictor.mark("right").text, self.predictor.mark("wrong").text
        return f'IF({verdict}={_EMPTY},"",IF({verdict}={_RIGHT},{right},{wrong}))'

    def _colours(self, *columns: str) -> tuple[Highlight, ...]:
        return (Highlight(f"[.]={self.predictor.mark('wrong').text}", "fail", columns),)

    # The Marking sheet

    def marking_sheet(self) -> Sheet:
        page = Page(self.predictor, "marking", [12] * 8, Spans.text_only(8), [PrintEnd()])
        page.open(with_notice=False)
        hints = objects([self.predictor.word(f"mistakes.{name}.hint") for name in MISTAKES])
        page.table("hints", [Column("text", hints, "working")])
        typed = {
            step: f"INDEX([column_{column}],ROW([given_threshold:cell]))"
            for step, column in zip(SINGLES, COLUMNS, strict=True)
        }
        cutoff = typed.pop("best_cutoff")
        picked = f"IF(COUNTIF([marks.picked],1)>0,{_RIGHT},{_WRONG})"
        if not self.predictor.scale.grades:
            picked = f"IF(ISTEXT({cutoff}),{_code('text')},{picked})"
        singles = [
            *(column for step, cell in typed.items() for column in self._judge(step, cell)),
            _working("best_cutoff", f'IFERROR(IF(TRIM({cutoff})="",{_EMPTY},{picked}),{_WRONG})', [_EMPTY]),
            _working("nearest", "MIN([marks.distance])", [1]),
        ]
        cells = {step: f"INDEX([column_{step}],ROW([working.score:same]))" for step in COLUMNS}
        columns = [column for step, cell in cells.items() for column in self._judge(step, cell)]
        for name, table in (("singles", singles), ("marks", [*columns, *self._cutoff_columns(cutoff)])):
            page.gap()
            page.table(name, table)
        return page.sheet("helpers_tab")

    @cached_property
    def _salts(self) -> np.random.Generator:
        """Of the data, so that equal answers look different from cell to cell and from file to file."""
        given = repr([self.problem.scores, self.problem.positives.tolist(), self.problem.negatives.tolist()])
        return np.random.default_rng(list(hashlib.sha256(given.encode()).digest()))

    def _salt(self, cells: int) -> Ints:
        return self._salts.integers(2 * _LEAST, 9 * _LEAST, cells)

    def _judge(self, step: str, cell: str) -> list[Column]:
        """A step's entries in thousandths, the ranges that they may fall in, and their verdicts."""
        problem, cells = self.problem, len(self.problem.answers[step])
        unit = 1000 if step not in RATES and problem.curve.total_pairs > _LARGEST_COUNT else 1
        number = f"ROUND(ROUND({cell}*{1000 // unit},6),0)"
        entry = f'IFERROR(IF(ISNUMBER({cell}),{number},IF(TRIM({cell})="","",ISTEXT({cell}))),FALSE)'
        columns, verdict = [_working(f"{step}_entry", entry, [""] * cells)], str(_WRONG)
        ranges = [(_code(name), found) for name, found in mistake_ranges(problem, step)]
        for slot, (code, found) in enumerate(reversed([(_RIGHT, right_range(problem, step)), *ranges])):
            shift, width, mark = (f"{step}_{part}{slot}" for part in ("shift", "width", "mark"))
            stored = self._hidden(Range(found.low // unit, found.high // unit))
            columns += [
                Column(n, v, "line working") for n, v in zip((shift, width, mark), stored, strict=True)
            ]
            bucket = f"INT(([{step}_entry]+[{shift}])/([{width}]-{_LEAST}))"
            verdict = f"IF({_fingerprint_of(bucket)}=[{mark}],{code},{verdict})"
        other = f'IF([{step}_entry]="",{_EMPTY},IF([{step}_entry],{_code("text")},{_WRONG}))'
        verdict = f"IF(ISNUMBER([{step}_entry]),IFERROR({verdict},{_WRONG}),{other})"
        return [*columns, _working(step, verdict, [_EMPTY] * cells)]

    def _hidden(self, found: Range) -> tuple[Ints, Ints, Ints]:
        """Shifted and divided by its width, all of a range gives one random number, and nothing else does."""
        salts, absent = self._salt(len(found.low)), np.isnan(found.low)
        widths = np.where(absent, 1, found.high - found.low + 1).astype(np.int64)
        usual = np.where(absent, widths.max(), widths)
        shifts = salts * usual - np.nan_to_num(found.low).astype(np.int64)
        return (
            shifts,
            _LEAST + usual,
            np.where(absent, _fingerprint(salts + _PRIME // 2), _fingerprint(salts)),
        )

    def _cutoff_columns(self, typed: str) -> list[Column]:
        """The typed cutoff picks the nearest score, whose fingerprint says whether it is a best one."""
        rows = len(self.problem.scores)
        distance = f"IF(ISNUMBER({typed}),ABS({typed}-[working.score:same]),1)"
        if self.predictor.scale.grades:
            distance = f"IF(TRIM({typed})=[working.score:same],0,1)"
        salts = self._salt(rows)
        marks = _fingerprint(
            salts + np.where(self.problem.best_rows, 0, self._salt(rows) % (_PRIME // 2) + 1)
        )
        near = f"AND([distance]=[singles.nearest:last],[distance]<={REACH})"
        return [
            _working("distance", f"IFERROR({distance},1)", [1] * rows),
            Column("salt", salts, "line working"),
            Column("best", marks, "line working"),
            _working("picked", f"IF({near},IF({_fingerprint_of('[salt]')}=[best],1,0),0)", [0] * rows),
        ]

    def verify(self, calculation: Calculation, placement: Placement) -> None:
        """Does the exercise right and then wrong, and raises CheckError unless the marks say so."""
        problem, table = self.problem, placement.tables["working"]
        places = {
            step: (placement.cells[f"your_{step}"].row, placement.cells[f"your_{step}"].column)
            for step in SINGLES
        }
        places |= {
            c.name: (table.first, n) for n, c in enumerate(table.table.columns, 1) if c.name in COLUMNS
        }
        scores = objects(problem.scores)
        right = {step: values.tolist() for step, values in problem.answers.items()}
        wrong = {step: [value + 0.25 for value in values] for step, values in right.items()}
        if problem.curve.total_pairs > _LARGEST_COUNT:
            wrong = {step: [value + 1 for value in values] for step, values in right.items()}
        right["best_cutoff"], wrong["best_cutoff"] = scores[problem.best_rows][:1].tolist(), ["?"]
        trials: Mapping[str, Mapping[str, list[Value]]] = {"right": right, "wrong": wrong}
        for mark, entries in trials.items():
            for step, (first, column) in places.items():
                for row, value in enumerate(entries[step], first):
                    calculation.enter(table.sheet.name, row, column, value)
            calculation.calculate()
            for step, (first, column) in places.items():
                said = calculation.column(table.sheet.name, column + 1, first, first + len(entries[step]) - 1)
                if set(said) != {self.predictor.word(f"marks.{mark}")}:
                    raise CheckError(
                        f"The exercise marks {mark} entries for {step} as {said}, so it was not written."
                    )


def _verdict(step: str) -> str:
    return f"[marks.{step}:same]" if step in COLUMNS else f"[singles.{step}:last]"


def _hint(verdicts: Iterable[str]) -> str:
    worst = f"MAX({','.join(verdicts)})"
    return f'IF({worst}>{_WRONG},INDEX([hints.text],{worst}-{_WRONG}),"")'


def _working(name: str, formula: str, untouched: Sequence[Value]) -> Column:
    return Column(name, Formula(formula, objects(untouched)), "plain working")
