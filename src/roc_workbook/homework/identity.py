"""Who handed a file in, going by its path."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePosixPath

from roc_workbook.homework.keys import Key

_MOODLE = re.compile(r"([^/]+?)_\d+_assignsubmission_")
# A shorter id could be any number in a file's name.
_TELLING_ID = 4


def platform_name(path: str) -> str:
    """
    >>> platform_name("Student A_12345_assignsubmission_file/mine.xlsx")
    'Student A'
    """
    return match[1] if (match := _MOODLE.search(path)) else ""


def _words(text: str) -> list[str]:
    """Platforms drop accents and apostrophes from names."""
    bare = (c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", re.sub("['’]", "", "".join(bare)))


class ClassList:
    def __init__(self, keys: Sequence[Key]) -> None:
        self._names = {key: _words(key.student.name) for key in keys if key.student}
        self._ids = {key: _words(key.student.id) for key in keys if key.student}

    def __bool__(self) -> bool:
        return bool(self._names)

    def named_by(self, path: str) -> list[Key]:
        """The keys of the students whom a path names best. A platform's word outranks the file's own name."""
        platform = platform_name(path)
        found, stem = {*_words(platform or path)}, PurePosixPath(path).stem.casefold()

        def fit(key: Key) -> tuple[int, ...]:
            name, own_id = self._names[key], self._ids[key]
            run_together = {"".join(name), "".join(name[-1:] + name[:-1])}
            whole = bool(name) and ({*name} <= found or bool(run_together & found))
            return (
                whole * len(name),
                bool(platform) and len(found) > 1 and found <= {*name},
                len("".join(own_id)) >= _TELLING_ID and {*own_id} <= found,
                not platform and stem == key.name.casefold(),
            )

        fits = {key: fit(key) for key in self._names}
        best = max(fits.values(), default=())
        return [key for key, own in fits.items() if own == best and any(best)]
