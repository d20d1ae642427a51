"""Names for the students' files, and the zips in which a learning platform takes them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from roc_workbook.common.text import printable

_STEM_BYTES = 100
# Windows allows no file of such a name, whatever its extension.
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def file_stems(names: Iterable[str]) -> list[str]:
    """Names for files that any system accepts and tells apart.

    >>> file_stems(["../Student A", "student a", "CON", "?"])
    ['Student-A', 'student-a-2', 'CON-2', 'student']
    """
    stems = []
    # Windows and macOS take names that differ only in letter case for the same file.
    taken: set[str] = set()
    for name in names:
        stem = plain = _plain_stem(name)
        number = 1
        while stem.casefold() in taken or _WINDOWS_DEVICE.fullmatch(stem):
            number += 1
            stem = f"{plain}-{number}"
        stems.append(stem)
        taken.add(stem.casefold())
    return stems


def _plain_stem(name: str) -> str:
    """The name's words, joined by hyphens and cut to a length that file systems allow."""
    # Unicode's categories L, M and N are the letters, accents and digits of every script.
    characters = [
        character if unicodedata.category(character)[0] in "LMN" else " "
        for character in unicodedata.normalize("NFC", name)
    ]
    stem = "-".join("".join(characters).split())
    return stem.encode()[:_STEM_BYTES].decode(errors="ignore") or "student"


def moodle_folder(name: str, participant: str) -> str:
    """Moodle splits it at each underscore, and gives its files to the participant with that number.

    >>> moodle_folder("Student_A/B", "4801")
    'Student A B_4801_assignsubmission_file'
    """
    plain_name = re.sub(r"[_/\\:]", " ", name)
    return f"{plain_name}_{participant}_assignsubmission_file"


def feedback_zip(texts: Mapping[str, bytes]) -> bytes:
    """The zip of these texts, which are given by the paths of their returned files. None replaces another.

    >>> ZipFile(BytesIO(feedback_zip({"a.xlsx": b"", "a.ods": b""}))).namelist()
    ['a-feedback.txt', 'a-feedback-2.txt']
    """
    files: dict[str, bytes] = {}
    for returned, text in texts.items():
        path = _feedback_path(returned)
        files[f"{path.removesuffix('.txt')}-{len(files) + 1}.txt" if path in files else path] = text
    return zip_bytes(files)


def _feedback_path(returned: str) -> str:
    """Where in a zip the feedback on a returned file goes: beside that file, and never outside the zip.

    >>> _feedback_path("all/Student A_1_assignsubmission_file/mine.xlsx"), _feedback_path("../a.ods")
    ('Student A_1_assignsubmission_file/mine-feedback.txt', 'a-feedback.txt')
    """
    parts = [part for part in re.split(r"[/\\:]", printable(returned)) if part.strip(". ")] or ["file"]
    # Moodle's folders must be at the top.
    start = next((place for place, part in enumerate(parts) if "_assignsubmission_" in part), 0)
    return "/".join([*parts[start:-1], f"{PurePosixPath(parts[-1]).stem}-feedback.txt"])


def zip_bytes(files: Mapping[str, bytes]) -> bytes:
    """The files in a zip. They carry no time, so that each run gives the same bytes."""
    content = BytesIO()
    with ZipFile(content, "w") as package:
        for name, data in files.items():
            package.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    return content.getvalue()
