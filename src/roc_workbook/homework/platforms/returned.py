"""The returned files in a folder or zip. Nothing is changed, or unpacked to disk."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from posixpath import commonpath, dirname
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile

from roc_workbook import limits
from roc_workbook.errors import InputError
from roc_workbook.messages import Remedy
from roc_workbook.reading.formats.workbooks import readable

# What systems, office programs and platforms leave in folders: .DS_Store, ~$mine.xlsx and the like.
_LITTER = re.compile(r"(^|/)(\.[^./]|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$|index\.html?$)")
# A student's zip may lie in the platform's, that in the teacher's, and that among other files.
_MOST_NESTED_ZIPS = 3
_NUMBER = re.compile(r"(?<![^\W_])\d+(?![^\W_])")
_NO_ZIP = (BadZipFile, ValueError, NotImplementedError)


def is_spreadsheet(name: str) -> bool:
    return name.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods", ".numbers"))


def telling_paths(names: Sequence[str]) -> list[str]:
    """The paths without what names no student: the folder that all workbooks share, and a course's number.

    >>> telling_paths(["HW/STAT 1001/a.xlsx", "HW/STAT 1001/b.xlsx", "HW/1001 1002.xlsx", "HW/late/c.xlsx"])
    ['STAT /a.xlsx', 'STAT /b.xlsx', ' 1002.xlsx', 'late/c.xlsx']
    """
    workbooks = [name for name in names if is_spreadsheet(name)] or names
    folder = commonpath([dirname(name).lstrip("/") for name in workbooks])
    uses = Counter(number for name in workbooks for number in set(_NUMBER.findall(name)))
    shared = {number for number, count in uses.items() if count > max(2, len(workbooks) / 2)}
    paths = (name.removeprefix(f"{folder}/") for name in names)
    return [_NUMBER.sub(lambda number: "" if number[0] in shared else number[0], path) for path in paths]


class _File(NamedTuple):
    """A returned file that has not been read yet. Its name is its path in the folder or zip."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def read(self, most: int | None = None) -> bytes:
        most = most or limits.RETURNED_FILE_BYTES
        with readable(self.name), self.open() as stream:
            data = stream.read(most + 1)
        if len(data) > most:
            raise InputError(f"{self.name} is larger than {most >> 20} MB.")
        return data


@contextmanager
def returned_files(place: Path, teachers_own: Sequence[Path]) -> Iterator[list[_File]]:
    """The files in a folder or zip, or a single workbook. They can be read until the context ends."""
    if place.is_dir():
        yield _to_mark(place, _files_in_folder(place, teachers_own))
    elif not place.exists():
        raise InputError(f"{place}: there is no such folder or zip." + Remedy("Check the name after {mark}."))
    elif place.suffix.lower() in (".xlsx", ".ods"):
        yield [_file_on_disk(place.name, place)]
    else:
        try:
            package = _opened(place)
        except _NO_ZIP as error:
            raise InputError(f"{place} is neither a folder nor a zip ({error}).") from None
        with package:
            yield _to_mark(place, _files_in_zip(package))


def _opened(source: Path | BytesIO) -> ZipFile:
    """A Mac writes names in UTF-8 without saying so. An older Windows writes ones that are no valid UTF-8."""
    try:
        return ZipFile(source, metadata_encoding="utf-8")
    except UnicodeError:
        return ZipFile(source)


def _files_in_zip(package: ZipFile, folder: str = "") -> Iterator[_File]:
    for member in package.infolist():
        if not member.is_dir():
            yield _File(folder + member.filename, member.file_size, partial(package.open, member))


def _with_zips_opened(files: Iterable[_File], depth: int = _MOST_NESTED_ZIPS) -> Iterator[tuple[_File, bool]]:
    """Each file, and whether to mark it. A zip comes before its files, to count against the limits."""
    for file in files:
        if _LITTER.search(file.name):
            continue
        is_zip = depth > 0 and file.name.lower().endswith(".zip")
        yield file, not is_zip
        if is_zip:
            try:
                inner = list(
                    _files_in_zip(_opened(BytesIO(file.read(limits.RETURNED_BYTES))), f"{file.name}/")
                )
            except (InputError, *_NO_ZIP):
                inner = []
            yield from _with_zips_opened(inner, depth - 1) if inner else [(file, True)]


def _files_in_folder(folder: Path, teachers_own: Sequence[Path]) -> Iterator[_File]:
    """The files under a folder, apart from the teacher's keys and marks, which may lie there too."""
    # If the folder itself lies within that of the keys, its files must not all be skipped.
    skipped = {path.resolve() for path in teachers_own} - _with_parents(folder)
    for path in folder.rglob("*"):
        if path.is_file() and skipped.isdisjoint(_with_parents(path)):
            yield _file_on_disk(path.relative_to(folder).as_posix(), path)


def _with_parents(path: Path) -> set[Path]:
    resolved = path.resolve()
    return {resolved, *resolved.parents}


def _file_on_disk(name: str, path: Path) -> _File:
    return _File(name, path.stat().st_size, lambda: path.open("rb"))


def _to_mark(place: Path, found: Iterable[_File]) -> list[_File]:
    """The files without the litter, in the order of their names. Refuses none at all, and too many."""
    files: dict[str, _File] = {}
    total = 0
    for count, (file, is_to_mark) in enumerate(_with_zips_opened(found), 1):
        if is_to_mark:
            # A zip can hold one name twice.
            name = f"{file.name} ({count})" if file.name in files else file.name
            files[name] = file._replace(name=name)
        total += min(file.size, limits.RETURNED_FILE_BYTES) if is_to_mark else file.size
        if count > limits.RETURNED_FILES or total > limits.RETURNED_BYTES:
            raise InputError(
                f"{place} holds over {limits.RETURNED_FILES:,} files or {limits.RETURNED_BYTES >> 30} GB. "
                "Mark it in parts."
            )
    if not files:
        raise InputError(f"{place} holds no files to mark.")
    return [files[name] for name in sorted(files)]
