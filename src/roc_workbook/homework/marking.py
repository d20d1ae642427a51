"""From returned files and the teacher's keys to a folder of marks."""

import glob
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from roc_workbook.errors import InputError
from roc_workbook.homework.gradebook import Gradebook, out_of
from roc_workbook.homework.grading import worth
from roc_workbook.homework.keys import Key, read_keys
from roc_workbook.homework.lists import csv_bytes, listed_names
from roc_workbook.homework.returned import returned_files
from roc_workbook.homework.roster import file_stems
from roc_workbook.homework.submission import Marker, Submission
from roc_workbook.layout.template import load_template
from roc_workbook.options import Options
from roc_workbook.output import FileSet
from roc_workbook.progress import Counting, uncounted
from roc_workbook.text import printable


def write_marks(
    returned: Path,
    keys_place: Path,
    folder: Path,
    options: Options,
    force: bool,
    counting: Counting = uncounted,
) -> dict[str, Any]:
    book, index, texts = folder / "gradebook.xlsx", folder / "marks.csv", folder / "feedback"
    if returned.resolve() in (folder.resolve(), texts.resolve()):
        raise InputError(f"{returned} holds the returned files. Choose another folder for the marks with -o.")
    earlier = listed_names(index, "feedback")
    patterns = [f"feedback/{glob.escape(name)}" for name in earlier]
    ours = FileSet(
        folder,
        patterns,
        index,
        [texts / name for name in earlier],
        [returned, keys_place, options.template],
        force,
    )
    ours.refuse_unsafe([book, index, *(texts / name for name in earlier)])
    template, keys = load_template(options.template), read_keys(keys_place)

    def is_ours(path: Path) -> bool:
        """The marks and the keys may lie within the folder to mark."""
        places = {place.resolve() for place in (book, index, texts, keys_place)} - {
            returned.resolve(),
            *returned.resolve().parents,
        }
        return bool(places & {path.resolve(), *path.resolve().parents}) or path.resolve() in key_files

    key_files, marker = {key.path.resolve() for key in keys}, Marker(keys)
    with returned_files(returned, is_ours) as files:
        submissions: list[Submission] = [
            *counting("Marking", len(files), map(marker.mark, files, files.values()))
        ]
    _flag_repeats(submissions)
    handed_in = {submission.own_key for submission in submissions}
    missing = [
        Submission("", key.student, key, flags=["missing"])
        for key in keys
        if key.student and key not in handed_in
    ]

    gradebook = Gradebook(
        sorted([*submissions, *missing], key=lambda row: row.student.name.casefold()), template
    )
    students = gradebook.by_student()
    stems = file_stems(f"{row.student.name} {row.student.id}" for row in students)
    names = [f"{stem}.txt" if row.file else "" for stem, row in zip(stems, students, strict=True)]
    feedback = {
        texts / name: gradebook.feedback(row).encode()
        for name, row in zip(names, students, strict=True)
        if name
    }
    ours.replace(
        {book: gradebook.workbook(options.paper), index: csv_bytes(gradebook.table(names)), **feedback}
    )
    return {
        "submissions": [_reported(submission, keys) for submission in submissions],
        "missing": [row.student.name for row in missing],
        "gradebook": str(book),
        "csv": str(index),
        "feedback": str(texts),
        "notes": template.notes,
    }


def _flag_repeats(submissions: Sequence[Submission]) -> None:
    variants = Counter(each.key for each in submissions)
    people = Counter(each.person for each in submissions)
    for each in submissions:
        each.flags += ["same_variant"] * bool(each.key and each.key.is_personal and variants[each.key] > 1)
        each.flags += ["several_files"] * (people[each.person] > 1)


def _reported(submission: Submission, keys: Sequence[Key]) -> dict[str, Any]:
    return {
        "file": printable(submission.file),
        "student": printable(submission.student.name),
        "id": submission.student.id or None,
        "variant": submission.key.name if submission.key else None,
        "points": submission.points or 0,
        "out_of": out_of(submission) or worth((submission.own_key or keys[0]).form.steps),
        "mistakes": submission.marks.mistakes if submission.marks else [],
        "flags": submission.flags,
    }
