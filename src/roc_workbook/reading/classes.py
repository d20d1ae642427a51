"""Which score column belongs to which class, by its name."""

import re
from collections.abc import Mapping, Sequence

from roc_workbook import limits
from roc_workbook.errors import listing, quoted
from roc_workbook.reading.labels import label_key
from roc_workbook.reading.raw import Origin
from roc_workbook.text import text_key


def columns_by_class(origin: Origin, names: Mapping[int, str], classes: Sequence[str]) -> dict[str, int]:
    """Each class's score column: `cat`, `prob_cat`, `.pred_cat` or `cat_score`."""
    if len(classes) > limits.CLASSES:
        raise origin.error(
            f"--one-vs-rest takes up to {limits.CLASSES} classes, and there are {len(classes):,}."
        )
    found: dict[str, list[int]] = {key: [] for key in classes}
    for column in names:
        # prob_wild_cat belongs to wild_cat, and not to cat.
        if matches := [key for key in classes if _names_class(names[column], key)]:
            found[max(matches, key=len)].append(column)
    chosen = {}
    for key, columns in found.items():
        columns = [column for column in columns if label_key(names[column]) == key] or columns
        if len(columns) != 1:
            seen = (
                f"{listing([quoted(names[c]) for c in columns])} all fit"
                if columns
                else f"none of {listing([*map(quoted, names.values())])} fits"
            )
            raise origin.error(
                f"--one-vs-rest needs one score column for the class {quoted(key)}, named like "
                f"{quoted(key)} or "
                f"{quoted('prob_' + key)}, but {seen}. "
                "Rename it, or give each class's column with --score-column."
            )
        chosen[key] = columns[0]
    return dict(sorted(chosen.items(), key=lambda item: item[1]))


def _names_class(name: str, key: str) -> bool:
    word = "[ _.]".join(map(re.escape, re.split("[ _.]", key)))
    pattern = (
        rf"(?:.*[ _.:(=\[]|p|pr|prob|proba|score)?{word}(?:\.0)?[)\]]?|{word}[ _.](?:p|prob\w*|score|pred)"
    )
    return bool(re.fullmatch(pattern, text_key(name)))
