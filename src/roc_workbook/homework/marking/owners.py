"""Whose each returned file is, which of a student's files counts, and who handed in nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace

from roc_workbook.homework.marking.members import Member
from roc_workbook.homework.marking.submission import Submission
from roc_workbook.homework.platforms.returned import is_spreadsheet


def with_owners(files: Iterable[Submission], members: Sequence[Member], has_list: bool) -> list[Submission]:
    """A group's file gives a submission for each of its members, and any other file gives one."""
    rows = [row for file in files for row in _owned(file, members)]
    # A scan, a receipt or the like is left out beside a workbook with points. Otherwise it may be the work.
    workbooks = {row for row in rows if row.marks or is_spreadsheet(row.file)}
    with_workbook = {row.person for row in workbooks if row.points()}
    rows = [row for row in rows if row in workbooks or row.person not in with_workbook]
    for alike in _grouped(rows, lambda row: row.member):
        _part_namesakes(alike)
    for row in rows:
        is_listed = row.member and (row.member.line or not has_list)
        if not is_listed and not row.doubts and (has_list or (members and row.sender)):
            row.flags.append("not_on_list")
    for alike in _grouped(rows, lambda row: row.key):
        _flag_shared_variant(alike)
    for alike in _grouped(rows, lambda row: row.person):
        # A file that is in no doubt holds the student's own variant. It goes first, even with no points.
        # One whose path names nobody may be another student's copy of it.
        first = max(
            alike, key=lambda row: (bool(row.marks), not row.doubts, bool(row.named), row.points() or 0)
        )
        for row in alike:
            row.flags.append("several_files")
            row.is_first = row is first
    return rows


def missing_from(rows: Sequence[Submission], members: Iterable[Member]) -> list[Submission]:
    """A row for each who handed in nothing. Two namesakes with two files in doubt have both handed in."""
    handed_in = {row.member for row in rows}
    in_doubt = Counter(tuple(row.named) for row in rows if row.is_first and not row.member)
    handed_in.update(*(named for named, files in in_doubt.items() if files >= len(named)))
    return [Submission("", one.student, one, flags=["missing"]) for one in members if one not in handed_in]


def _owned(file: Submission, members: Sequence[Member]) -> list[Submission]:
    # Where the path names nobody, or several, the variant tells whose file it is.
    names_nobody = not file.named and (not file.sender or file.sender.is_anonymous)
    holders = [member for member in (members if names_nobody else file.named) if file.key in member.keys]
    owners = file.named if file.group else holders or file.named
    if len(owners) > 1 and not file.group:
        made_for = file.key.student if file.key and not file.sender else None
        return [
            replace(file, stranger=made_for or file.stranger, named=owners, flags=[*file.flags, "namesake"])
        ]
    is_anothers = not holders and file.key and (file.key.student or any(owner.keys for owner in owners))
    hinted_at = [
        member
        for member in members
        if not file.sender and names_nobody and member.is_hinted_at(file.telling_path)
    ]
    if owners and is_anothers:
        file.flags.append("other_variant")
    elif holders and hinted_at and holders[0] not in hinted_at:
        file.flags.append("unknown_owner")
    return [replace(file, member=owner, flags=[*file.flags]) for owner in owners] or [file]


def _grouped(rows: Iterable[Submission], by: Callable[[Submission], Hashable]) -> list[list[Submission]]:
    """The rows that have something in common with another."""
    groups = defaultdict(list)
    for row in rows:
        groups[by(row)].append(row)
    return [alike for shared, alike in groups.items() if shared is not None and len(alike) > 1]


def _part_namesakes(rows: Sequence[Submission]) -> None:
    """Two accounts on a platform are two students, so at most one of them is the member whom both name."""
    sent = [(row, row.sender, row.member) for row in rows if row.sender and row.member]
    accounts = {sender.ids[0] for _, sender, _ in sent}
    by_id = {
        sender.ids[0]
        for _, sender, member in sent
        if set(map(str.casefold, sender.ids)) & set(member.identifiers)
    }
    by_variant = {sender.ids[0] for row, sender, member in sent if row.key in member.keys}
    own = by_id or next((found for found in (by_variant, accounts) if len(found) == 1), set())
    for row, sender, _ in sent:
        if sender.ids[0] not in own:
            row.member = None
            row.flags.append("namesake")


def _flag_shared_variant(rows: Sequence[Submission]) -> None:
    key = rows[0].key
    if not key or not key.is_personal or len({row.file for row in rows}) == 1:
        return
    claims = [row for row in rows if key.student and not row.doubts]
    for row in rows:
        row.flags.append("same_variant")
    if len({row.group or row.person for row in claims}) > 1:
        for row in claims:
            row.flags.append("unknown_owner")
