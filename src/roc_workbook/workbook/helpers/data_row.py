"""Formulas about one row of Data: whether it is valid, and what it counts for.

Data is read only by position in its whole columns, so what a reader sees there is what is counted.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from roc_workbook.arrays import Array
from roc_workbook.cases.tally import COUNT_ROLES
from roc_workbook.layout.blocks import Formula
from roc_workbook.record.envelope import column_name
from roc_workbook.workbook.predictor import Predictor

SIDES = ("positive", "negative")


def whole_column(role: str) -> str:
    return f"[data_{column_name(role)}]"


def visible_entries(*cells: str) -> str:
    """A formula for how many of these cells are filled, in rows that are not hidden."""
    return f"SUBTOTAL([visible_only],{','.join(cells)})"


def is_word(table: str, typed: str, place: str = "") -> str:
    """A formula for whether an entry is each word of a list, or the one in a place.

    MATCH would read A* as a pattern. A truth value or a fraction is spelled differently from one locale
    to the next, so it is compared as it is.
    """
    key, word = (
        f"INDEX([{table}.{column}],{place})" if place else f"[{table}.{column}]" for column in ("key", "word")
    )
    return f'({key}=TRIM({typed}))+({word}={typed})*(TRIM({typed})<>"")>0'


def word_number(table: str, typed: str) -> str:
    """A formula for a word's place in a list, or 0."""
    return f"IFERROR(SUMPRODUCT(({is_word(table, typed)})*[{table}.number]),0)"


@dataclass(frozen=True)
class DataRow:
    predictor: Predictor
    # A formula for its row number.
    row: str

    def __getitem__(self, role: str) -> str:
        return f"INDEX({whole_column(role)},{self.row})"

    @property
    def level(self) -> str:
        return word_number("grades", self["score"]) if self.predictor.scale.grades else self["score"]

    def is_label(self, which: str) -> str:
        """Whole numbers and words read the same everywhere, and need no second TRIM."""
        spelled = all(type(label) in (int, str) for label in self.predictor.table.tally.labels)
        return f"TRIM({self['label']})=" + (f"[{which}_key]" if spelled else f"TRIM([{which}_label])")

    @property
    def label(self) -> str:
        """1, 0, or words."""
        labels = len(self.predictor.table.tally.labels)
        listed = f"{word_number('labels', self['label'])}>0"
        other = {1: f'TRIM({self["label"]})<>""', 2: self.is_label("negative")}.get(labels, listed)
        return f"IF({self.is_label('positive')},1,IF({other},0,{self.predictor.mark('bad_label').text}))"

    def measures(self) -> dict[str, Formula[Array]]:
        """The columns that say what a row counts for, with their values in the order of Data.

        The first is the label, or else the positives. Later ones may refer to it.
        """
        table = self.predictor.table
        tally = table.tally
        if tally.one_case_per_row:
            return {"label": Formula(self.label, table.positives)}
        cases = self._cases()
        amounts = self._amounts(cases)
        sides = dict(zip(SIDES, table.sides, strict=True))
        measures = {f"{name}s": Formula(amounts[name], side.amount) for name, side in sides.items()}
        if tally.weighs_several_cases:
            for name, side in sides.items():
                if "weight" in tally.roles:
                    squares = f"[{name}s]*{self['weight']}"
                    with_weight = f"IF({self['weight']}>0,{cases[name]},0)"
                else:
                    squares = self[f"{name}_squares"]
                    with_weight = cases[name]
                measures[f"{name}_squares"] = Formula(squares, side.squares)
                measures[f"{name}_cases"] = Formula(with_weight, side.cases)
        if "weight" in tally.roles and self.predictor.plan.study.claim:
            measures["unweighted_positives"] = Formula(cases["positive"], table.positives)
            measures["unweighted_negatives"] = Formula(cases["negative"], table.negatives)
        return measures

    def _cases(self) -> dict[str, str]:
        """How many cases of each class the row holds."""
        roles = self.predictor.table.tally.roles
        if "label" in roles:
            size = self["count"] if "count" in roles else "1"
            is_positive = self.is_label("positive")
            return {"positive": f"IF({is_positive},{size},0)", "negative": f"IF({is_positive},0,{size})"}
        positives = self["given_positives"]
        negatives = f"({self['total']}-{positives})" if "total" in roles else self["given_negatives"]
        return {"positive": positives, "negative": negatives}

    def _amounts(self, cases: dict[str, str]) -> dict[str, str]:
        """What the cases of each class count for: their weight if they have one, and else their number."""
        tally = self.predictor.table.tally
        if "weight" in tally.roles:
            return {side: f"{cases[side]}*{self['weight']}" for side in SIDES}
        if tally.weighted:
            return {side: self[f"{side}_weight"] for side in SIDES}
        return cases

    def checked(self, value: str, tests: Sequence[tuple[str, str]]) -> str:
        """The value, or words that say what to fix.

        Each of `tests` is a condition that gives no error, and the mark for a row that fails it.
        """
        predictor, tests = self.predictor, list(tests)
        tally = predictor.table.tally
        if "label" in tally.roles and not tally.one_case_per_row:
            tests.append((f"ISNUMBER({self.label})", "bad_label"))
        for role in (role for role in tally.roles if role != "label"):
            entry = self[role]
            sound = f"{entry}=ABS(INT({entry}))" if role in COUNT_ROLES else f"{entry}>=0"
            tests.append(
                (f"IF(ISNUMBER({entry}),{sound},FALSE)", "bad_count" if role in COUNT_ROLES else "bad_weight")
            )
        if "total" in tally.roles:
            tests.append((f"{self['given_positives']}<={self['total']}", "bad_count"))
        if "band_end" in predictor.table.entries:
            tests.append(
                (f"OR({self['given_positives']}=0,[band_end]=[{predictor.level}:same])", "bad_count")
            )
        # Only an error value typed as the label can still make the value fail.
        value = f"IFERROR({value},{predictor.mark('bad_label').text})"
        for test, problem in reversed(tests):
            value = f"IF({test},{value},{predictor.mark(problem).text})"
        return value
