"""Options as typed, to values that the sheets can use. Those that do not fit the cases are refused."""

from roc_workbook import limits
from roc_workbook.cases import Cases
from roc_workbook.errors import InputError, quoted
from roc_workbook.options import Options, given, refuse_beside
from roc_workbook.reading.numbers import decimals_typed, read_option
from roc_workbook.record import Claim, Settings
from roc_workbook.text import shortened

_LONGEST_TITLE = 250


def settings_of(cases: Cases, options: Options, example: str) -> Settings:
    _refuse_unfit(cases, options)
    return Settings(
        title=None if options.title is None else shortened(str(options.title), _LONGEST_TITLE),
        lower_is_positive=bool(options.lower_is_positive),
        confidence=_confidence(options.confidence),
        lesson=bool(options.lesson or example),
        exercise=bool(options.exercise),
        curves=bool(options.curves),
        baseline_auc=None
        if options.baseline_auc is None
        else _within(options.baseline_auc, "--baseline-auc", 0),
        claim=_claim(options),
        round_scores=options.round_scores,
        paper=options.paper,
        example=example,
        one_vs_rest=cases.one_vs_rest,
    )


def _refuse_unfit(cases: Cases, options: Options) -> None:
    chosen, first = given(options), cases.tables[0]
    if cases.one_vs_rest:
        refuse_beside("--one-vs-rest", chosen, ["exercise", "baseline_auc", "claimed_auc", "claimed_gini"])
    elif len(cases.tables) > 1:
        refuse_beside("More than one --score-column", chosen, ["exercise"])
    if first.grades:
        refuse_beside("--score-order", chosen, ["round_scores"])
    if first.id_name:
        refuse_beside("--id-column", chosen, ["fold"])
    if not len(first):
        refuse_beside("--blank", chosen, ["exercise", "fold", "round_scores"])


def _within(typed: float | str, option: str, low: float) -> float:
    if low <= (value := read_option(typed, option)) <= 1:
        return value
    raise InputError(f"{option} must be from {low} to 1, such as 0.84 or 84%, not {quoted(typed)}.")


def _confidence(typed: float | str) -> float:
    level = read_option(typed, "--confidence")
    level = round(level / 100, 12) if level >= 100 * limits.LEAST_CONFIDENCE else level
    if not limits.LEAST_CONFIDENCE <= level <= limits.MOST_CONFIDENCE:
        raise InputError(f"--confidence must be from 50% to 99.999%, such as 0.95, not {quoted(typed)}.")
    return level


def _claim(options: Options) -> Claim | None:
    is_gini = options.claimed_gini is not None
    typed = options.claimed_gini if is_gini else options.claimed_auc
    if typed is None:
        return None
    value = _within(typed, "--claimed-gini", -1) if is_gini else _within(typed, "--claimed-auc", 0)
    # With no decimals, a claim of 1 would match every AUC from 0.5 up.
    digits = 2 if value.is_integer() and decimals_typed(typed) < 2 else decimals_typed(typed)
    return Claim(value, min(digits, limits.CLAIM_DIGITS), is_gini)
