"""The files that students handed in, from a folder or a zip. Nothing is changed or unpacked to disk."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from roc_workbook import limits
from roc_workbook.errors import InputError
from roc_workbook.reading.formats.workbooks import readable

# What systems and office programs leave in folders.
_LITTER = re.compile(r"(^|/)(\.[^./]|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$)")
Opener = Callable[[], IO[bytes]]


@contextmanager
def returned_files(place: Path, skipped: Callable[[Path], bool]) -> Iterator[dict[str, Opener]]:
    """By each file's path in the folder or zip."""
    if place.is_dir():
        paths = (path for path in place.rglob("*") if path.is_file() and not skipped(path))
        yield _listed(place, ((p.relative_to(place).as_posix(), p.stat().st_size, _opener(p)) for p in paths))
    elif not place.exists():
        raise InputError(f"{place}: there is no such folder or zip. Check the name after --mark.")
    elif place.suffix.lower() in (".xlsx", ".ods"):
        yield {place.name: _opener(place)}
    else:
        try:
            package = ZipFile(place)
        except (BadZipFile, UnicodeError, NotImplementedError) as error:
            raise InputError(
                f"{place}: --mark takes a folder or a zip, and this is neither ({error})."
            ) from None
        with package:
            members = (member for member in package.infolist() if not member.is_dir())
            yield _listed(place, ((m.filename, m.file_size, partial(package.open, m)) for m in members))


def _opener(path: Path) -> Opener:
    return lambda: path.open("rb")


def _listed(place: Path, entries: Iterator[tuple[str, int, Opener]]) -> dict[str, Opener]:
    files: dict[str, Opener] = {}
    total = 0
    for name, size, opener in (entry for entry in entries if not _LITTER.search(entry[0])):
        # A zip can hold one name twice.
        files[f"{name} ({len(files) + 1})" if name in files else name] = opener
        total += min(size, limits.RETURNED_FILE_BYTES)
        if len(files) > limits.RETURNED_FILES or total > limits.RETURNED_BYTES:
            raise InputError(
                f"{place} holds over {limits.RETURNED_FILES:,} files or {limits.RETURNED_BYTES >> 30} GB. "
                "Mark it in parts."
            )
    if not files:
        raise InputError(f"{place} holds no files to mark.")
    return dict(sorted(files.items()))


def content_of(name: str, opener: Opener) -> bytes:
    with readable(name), opener() as stream:
        data = stream.read(limits.RETURNED_FILE_BYTES + 1)
    if len(data) > limits.RETURNED_FILE_BYTES:
        raise InputError(f"{name} is larger than {limits.RETURNED_FILE_BYTES >> 20} MB.")
    return data
