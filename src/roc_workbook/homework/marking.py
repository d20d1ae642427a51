"""From a folder or zip of returned files, and the teacher's keys, to a folder of marks."""

import glob
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from roc_workbook import limits
from roc_workbook.errors import InputError
from roc_workbook.homework.gradebook import Gradebook
from roc_workbook.homework.grading import worth
from roc_workbook.homework.keys import Key, read_keys
from roc_workbook.homework.lists import csv_bytes, listed_names
from roc_workbook.homework.submission import Marker, Submission
from roc_workbook.layout.template import load_template
from roc_workbook.options import Options
from roc_workbook.output import FileSet
from roc_workbook.progress import Counting, uncounted
from roc_workbook.reading.formats.workbooks import readable
from roc_workbook.text import printable

# What systems and office programs leave in folders: .DS_Store, ~$mine.xlsx, __MACOSX/ and the like.
_LITTER = re.compile(r"(^|/)(\.[^./]|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$)")


def write_marks(
    returned: Path,
    keys_place: Path,
    folder: Path,
    options: Options,
    force: bool,
    counting: Counting = uncounted,
) -> dict[str, Any]:
    """Writes the gradebook, the list of marks and the feedback, and gives what `--json` prints."""
    gradebook_path = folder / "gradebook.xlsx"
    index = folder / "marks.csv"
    feedback_folder = folder / "feedback"
    if returned.resolve() in (folder.resolve(), feedback_folder.resolve()):
        raise InputError(f"{returned} holds the returned files. Choose another folder for the marks with -o.")
    earlier = listed_names(index, "feedback")
    output = FileSet(
        folder,
        patterns=[f"feedback/{glob.escape(name)}" for name in earlier],
        index=index,
        listed=[feedback_folder / name for name in earlier],
        inputs=[returned, keys_place, options.template],
        force=force,
    )
    output.refuse_unsafe([gradebook_path, index, *output.listed])
    template = load_template(options.template)
    keys = read_keys(keys_place)

    marker = Marker(keys)
    teachers_own = [gradebook_path, index, feedback_folder, keys_place, *(key.path for key in keys)]
    with _returned_files(returned, teachers_own) as files:
        marked = (marker.mark(file.name, file.read) for file in files)
        submissions = list(counting("Marking", len(files), marked))
    _flag_repeats(submissions)
    missing = _missing(submissions, keys)

    gradebook = Gradebook([*submissions, *missing], template)
    feedback = {feedback_folder / name: text.encode() for name, text in gradebook.feedback().items()}
    output.replace(
        {gradebook_path: gradebook.workbook(options.paper), index: csv_bytes(gradebook.table()), **feedback}
    )
    return {
        "submissions": [_reported(submission, keys) for submission in submissions],
        "missing": [submission.student.name for submission in missing],
        "gradebook": str(gradebook_path),
        "csv": str(index),
        "feedback": str(feedback_folder),
        "notes": template.notes,
    }


def _flag_repeats(submissions: Sequence[Submission]) -> None:
    files_by_key = Counter(submission.key for submission in submissions)
    files_by_person = Counter(submission.person for submission in submissions)
    for submission in submissions:
        if submission.key and submission.key.is_personal and files_by_key[submission.key] > 1:
            submission.flags.append("same_variant")
        if files_by_person[submission.person] > 1:
            submission.flags.append("several_files")


def _missing(submissions: Sequence[Submission], keys: Sequence[Key]) -> list[Submission]:
    """A row for each student of the class list who handed in nothing."""
    handed_in = {submission.own_key for submission in submissions}
    return [
        Submission("", key.student, own_key=key, flags=["missing"])
        for key in keys
        if key.student and key not in handed_in
    ]


def _reported(submission: Submission, keys: Sequence[Key]) -> dict[str, Any]:
    # A file that could not be marked is reported as 0 out of what it would most likely have been worth.
    likely_key = submission.own_key or keys[0]
    return {
        "file": printable(submission.file),
        "student": printable(submission.student.name),
        "id": submission.student.id or None,
        "variant": submission.key.name if submission.key else None,
        "points": submission.points() or 0,
        "out_of": submission.out_of() or worth(likely_key.headings.items),
        "mistakes": submission.marks.mistakes if submission.marks else [],
        "flags": submission.flags,
    }


# The returned files. Nothing is changed, or unpacked to disk.


class _File(NamedTuple):
    """A returned file that has not been read yet. Its name is its path in the folder or zip."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        with readable(self.name), self.open() as stream:
            data = stream.read(limits.RETURNED_FILE_BYTES + 1)
        if len(data) > limits.RETURNED_FILE_BYTES:
            raise InputError(f"{self.name} is larger than {limits.RETURNED_FILE_BYTES >> 20} MB.")
        return data


@contextmanager
def _returned_files(place: Path, teachers_own: Sequence[Path]) -> Iterator[list[_File]]:
    """The files in a folder or zip, or a single workbook. They can be read until the context ends."""
    if place.is_dir():
        yield _to_mark(place, _files_in_folder(place, teachers_own))
    elif not place.exists():
        raise InputError(f"{place}: there is no such folder or zip. Check the name after --mark.")
    elif place.suffix.lower() in (".xlsx", ".ods"):
        yield [_file_on_disk(place.name, place)]
    else:
        try:
            package = ZipFile(place)
        except (BadZipFile, UnicodeError, NotImplementedError) as error:
            raise InputError(
                f"{place}: --mark takes a folder or a zip, and this is neither ({error})."
            ) from None
        with package:
            files = (
                _File(member.filename, member.file_size, partial(package.open, member))
                for member in package.infolist()
                if not member.is_dir()
            )
            yield _to_mark(place, files)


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
    for file in found:
        if _LITTER.search(file.name):
            continue
        # A zip can hold one name twice.
        name = f"{file.name} ({len(files) + 1})" if file.name in files else file.name
        files[name] = file._replace(name=name)
        total += min(file.size, limits.RETURNED_FILE_BYTES)
        if len(files) > limits.RETURNED_FILES or total > limits.RETURNED_BYTES:
            raise InputError(
                f"{place} holds over {limits.RETURNED_FILES:,} files or {limits.RETURNED_BYTES >> 30} GB. "
                "Mark it in parts."
            )
    if not files:
        raise InputError(f"{place} holds no files to mark.")
    return [files[name] for name in sorted(files)]
