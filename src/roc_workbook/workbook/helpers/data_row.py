"""How Helpers reads Data: the names and headings of its columns, and formulas about one of its rows.

Data is read only by row number in an entire column, as in INDEX(data_scores,9). A reference to one cell would
follow that cell when it is cut, so that the formulas would no longer count what a reader sees.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from roc_workbook.cases.tally import COUNT_ROLES
from roc_workbook.common.arrays import Array
from roc_workbook.common.text import told_apart
from roc_workbook.layout.blocks import Count, Formula
from roc_workbook.record.envelope import column_name
from roc_workbook.workbook.predictor import SIDES, Predictor

# The columns of Data


def roles_of(predictor: Predictor) -> list[str]:
    """The roles of the columns that a predictor reads, in their order on Data."""
    table = predictor.table
    return list(dict.fromkeys([*table.tally.roles, *table.entries, "score"]))


def owner_suffix(predictor: Predictor, role: str) -> str:
    """What the names of that column end in. A column that all predictors share belongs to the first."""
    return predictor.suffix if role == "score" or predictor.plan.rows_apart else ""


def own_roles(predictor: Predictor) -> list[str]:
    """The roles for which this predictor adds a column to Data."""
    return [role for role in roles_of(predictor) if owner_suffix(predictor, role) == predictor.suffix]


def data_name(predictor: Predictor, role: str) -> str:
    """The defined name of the entire column from which a predictor reads a role, such as data_scores_2."""
    return f"data_{column_name(role)}{owner_suffix(predictor, role)}"


def headings_of(predictors: Sequence[Predictor]) -> dict[str, str]:
    """The headings of the inputs and of the column No., by the defined names of their columns.

    No two are the same, since it is by its heading that a column is known to be in its place.
    """
    first = predictors[0]
    # The first predictor's scores come first, since the other headings are found by way of theirs.
    wanted = {"data_scores": _heading(first, "score")}
    for predictor in predictors:
        wanted |= {data_name(predictor, role): _heading(predictor, role) for role in own_roles(predictor)}
    wanted["data_numbers"] = first.word("data.columns.number.label")
    return dict(zip(wanted, told_apart(" ".join(text.split()) for text in wanted.values()), strict=True))


def _heading(predictor: Predictor, role: str) -> str:
    """The input file's own heading if the column still holds what it held there, and otherwise ours."""
    plan = predictor.plan
    if role == "score":
        return predictor.table.name
    heading = ""
    if role == "group" or not (plan.folded or role in plan.source.derived_roles):
        heading = plan.source.columns.get(role, "")
    heading = heading or predictor.word(f"data.columns.{role}.label")
    return f"{heading} ({predictor.name})" if plan.rows_apart else heading


# Pieces of formulas


def entire_column(role: str) -> str:
    """A reference to the column of Data from which the formula's own predictor reads a role."""
    return f"[data_{column_name(role)}]"


def visible_entries(*cells: str) -> str:
    """A formula for how many of these cells are filled, in rows that are not hidden."""
    return f"SUBTOTAL([visible_only],{','.join(cells)})"


def while_in_place(text: str, otherwise: str = "0") -> str:
    """A formula that reads Data only while each column is under its heading. A deleted one gives an error."""
    return f'IF([heading_status]="",{text},{otherwise})'


def is_word(word_list: str, typed: str, number: str = "") -> str:
    """A formula for whether an entry equals each word of a list on Helpers, or the word with that number.

    MATCH cannot be used, since it would read the grade A* as a pattern. The entry is compared twice: as
    trimmed text, and as it is, since a truth value or a fraction is spelled differently in each locale.
    """
    key = f"[{word_list}.key]"
    word = f"[{word_list}.word]"
    if number:
        key = f"INDEX({key},{number})"
        word = f"INDEX({word},{number})"
    return f'({key}=TRIM({typed}))+({word}={typed})*(TRIM({typed})<>"")>0'


def word_number(word_list: str, typed: str) -> str:
    """A formula for an entry's number in a list on Helpers, or 0 if it is not in the list."""
    return f"IF(ISERROR({typed}),0,SUMPRODUCT(({is_word(word_list, typed)})*[{word_list}.number]))"


class Requirement(NamedTuple):
    """Something that a row of Data must meet in order to count."""

    # A condition that never gives an error.
    test: str
    # The mark that a row shows if it fails, such as bad_score.
    problem: str


@dataclass(frozen=True)
class DataRow:
    """Formulas about one row of Data: whether it is valid, and what it counts for.

    `row["score"]` is a formula for the row's cell in the column with that role.
    """

    predictor: Predictor
    # A formula for the row's number on the sheet.
    number: str

    def __getitem__(self, role: str) -> str:
        return f"INDEX({entire_column(role)},{self.number})"

    @property
    def level(self) -> str:
        """A formula for the score as a number."""
        return word_number("grades", self["score"]) if self.predictor.scale.grades else self["score"]

    def has_label(self, side: str) -> str:
        """A formula for whether the label is that of the positive, or of the negative, class."""
        # Whole numbers and words read the same in every locale, so Helpers has them ready as text.
        if all(type(label) in (int, str) for label in self.predictor.table.tally.labels):
            return f"TRIM({self['label']})=[{side}_key]"
        return f"TRIM({self['label']})=TRIM([{side}_label])"

    @property
    def label(self) -> str:
        """A formula that gives 1 for a positive, 0 for a negative, and "fix the label" for anything else."""
        valid_labels = len(self.predictor.table.tally.labels)
        if valid_labels == 1:
            is_negative = f'TRIM({self["label"]})<>""'
        elif valid_labels == 2:
            is_negative = self.has_label("negative")
        else:
            is_negative = f"{word_number('labels', self['label'])}>0"
        return (
            f"IF({self.has_label('positive')},1,IF({is_negative},0,{self.predictor.mark('bad_label').text}))"
        )

    def tally_columns(self) -> dict[str, Formula[Array]]:
        """The columns that say what a row counts for, by name, with their values in the order of Data.

        The first is `label` if each row is one case, and otherwise `positives`.
        """
        table = self.predictor.table
        tally = table.tally
        if tally.one_case_per_row:
            return {"label": Count(self.label, table.positives)}
        kind = Formula if tally.weighted else Count
        sides = self.predictor.sides
        columns = {f"{side}s": kind(self._amount(side), sides[side].amount) for side in SIDES}
        if tally.weighs_several_cases:
            for side in SIDES:
                columns[f"{side}_squares"] = Formula(self._squared_weights(side), sides[side].squares)
                columns[f"{side}_cases"] = Formula(self._cases_with_weight(side), sides[side].cases)
        if "weight" in tally.roles and self.predictor.plan.study.claim:
            # Another tool may have ignored the weights, and Reconciliation shows what it would then report.
            columns["unweighted_positives"] = Formula(self._cases("positive"), table.positives)
            columns["unweighted_negatives"] = Formula(self._cases("negative"), table.negatives)
        return columns

    def _cases(self, side: str) -> str:
        """A formula for how many cases of a class the row holds."""
        roles = self.predictor.table.tally.roles
        if "label" in roles:
            size = self["count"] if "count" in roles else "1"
            is_positive = self.has_label("positive")
            return f"IF({is_positive},{size},0)" if side == "positive" else f"IF({is_positive},0,{size})"
        if side == "negative" and "total" in roles:
            return f"({self['total']}-{self['given_positives']})"
        return self[f"given_{side}s"]

    # With weights, a row either has the column `weight`, which applies to each of its cases, or is folded.
    # A folded row has the sum of each class's weights, and of their squares.

    def _amount(self, side: str) -> str:
        """A formula for what the row's cases of a class count for: their weight, or else their number."""
        tally = self.predictor.table.tally
        if "weight" in tally.roles:
            return f"{self._cases(side)}*{self['weight']}"
        if tally.weighted:
            return self[f"{side}_weight"]
        return self._cases(side)

    def _squared_weights(self, side: str) -> str:
        if "weight" in self.predictor.table.tally.roles:
            return f"[{side}s]*{self['weight']}"
        return self[f"{side}_squares"]

    def _cases_with_weight(self, side: str) -> str:
        if "weight" in self.predictor.table.tally.roles:
            return f"IF({self['weight']}>0,{self._cases(side)},0)"
        return self._cases(side)

    def checked(self, value: str, requirements: Sequence[Requirement]) -> str:
        """A formula that gives the value, or words that say what to fix in the row.

        The row must first meet these requirements, and then those for its label, counts and weights.
        """
        mark = self.predictor.mark
        # Once the requirements are met, only an error value typed as the label can make the value fail.
        text = f"IFERROR({value},{mark('bad_label').text})"
        for test, problem in reversed([*requirements, *self._tally_requirements()]):
            text = f"IF({test},{text},{mark(problem).text})"
        return text

    def _tally_requirements(self) -> list[Requirement]:
        table = self.predictor.table
        roles = table.tally.roles
        requirements = []
        # Where each row is one case, the value is the label itself, and needs no second test.
        if "label" in roles and not table.tally.one_case_per_row:
            requirements.append(Requirement(f"ISNUMBER({self.label})", "bad_label"))
        for role in roles:
            entry = self[role]
            if role in COUNT_ROLES:
                is_count = f"IF(ISNUMBER({entry}),{entry}=ABS(INT({entry})),FALSE)"
                requirements.append(Requirement(is_count, "bad_count"))
            elif role != "label":
                requirements.append(Requirement(f"IF(ISNUMBER({entry}),{entry}>=0,FALSE)", "bad_weight"))
        if "total" in roles:
            requirements.append(Requirement(f"{self['given_positives']}<={self['total']}", "bad_count"))
        if "band_end" in table.entries:
            # A folded row that spans several scores cannot take a positive, whose own score would be unknown.
            one_score = f"OR({self['given_positives']}=0,[band_end]=[sorted.score_level:same])"
            requirements.append(Requirement(one_score, "bad_count"))
        return requirements
