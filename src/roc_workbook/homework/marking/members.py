"""The members of a class, from its list and its keys, and whom the path of a returned file names."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

from roc_workbook.common.text import text_key
from roc_workbook.homework.marking.keys import Key
from roc_workbook.homework.platforms.roster import ANONYMOUS, Roster, Student

# "Student A_4801_assignsubmission_file/mine.xlsx"
_MOODLE = re.compile(r"(?P<name>[^/]+?)_(?P<id>\d+)_assignsubmission_")
# "astudent_LATE_881_12345_mine.xlsx"
_CANVAS = re.compile(r"(?:^|/)(?P<name>[^/_]*)_(?:LATE_|late_)?(?P<id>\d+)_(?P<number>\d+)_[^/]*$")
# "Homework_astudent_attempt_2026-10-12-14-03-55_mine.xlsx", with "attempt" in the site's language
_BLACKBOARD = re.compile(r"(?P<start>[^/]+?)_[^\W\d_]+_\d{4}(?:-\d\d){5}")
# Moodle drops these from a folder's name.
_NOT_IN_PATHS = re.compile(r'[:/\\"<>|&`]')
# Anywhere but in a platform's own place for it, a short identifier or a year could be any number.
_UNTELLING = re.compile(r".{0,3}|20[2-4]\d")


class Sender(NamedTuple):
    """Who handed in a file, by the learning platform's word. The rest of its path is the student's choice."""

    name: str
    # The platform's number or username for them. Where its start is in doubt, the longest reading is first.
    ids: Sequence[str]
    # Moodle writes a group's name and number just as it writes a student's.
    may_be_group: bool = False

    @property
    def is_anonymous(self) -> bool:
        return bool(ANONYMOUS.match(self.name))


@dataclass(frozen=True, eq=False)
class Member:
    """A student of the class. Two may have the same name."""

    student: Student
    # The key that was made for them, if any. There are several if the lists do not tell which it is.
    keys: Sequence[Key] = ()
    # Their line in the class list that the points are for, if any.
    line: int | None = None
    group: str = ""

    @cached_property
    def name(self) -> list[str]:
        return _words(self.student.name)

    @cached_property
    def identifiers(self) -> list[str]:
        students = [self.student, *(key.student for key in self.keys if key.student and len(self.keys) == 1)]
        values = (value.casefold() for student in students for value in (*student.identifiers, student.id))
        return list(dict.fromkeys(filter(None, values)))

    @cached_property
    def telling_identifiers(self) -> list[str]:
        """The words of each, between spaces."""
        telling = [value for value in self.identifiers if not _UNTELLING.fullmatch(value)]
        return [_spaced(words) for words in map(_words, telling) if words]

    @cached_property
    def names_run_together(self) -> set[str]:
        """Such as "annlee" and "leeann"."""
        return {"".join(self.name[start:] + self.name[:start]) for start in range(len(self.name))}

    def may_be(self, words: Iterable[str]) -> bool:
        """Whether these could be the words of their name, since a list may leave out a middle name."""
        other = set(words)
        return self.has_name_in(other) or (len(other) > 1 and other.issubset(self.name))

    def is_hinted_at(self, path: str) -> bool:
        """Whether a path has a part of their name. That is too little to give them points for."""
        return any(len(word) > 2 and word in self.name for word in _words(path))

    def has_name_in(self, words: set[str]) -> bool:
        return bool(self.name) and (
            words.issuperset(self.name) or not words.isdisjoint(self.names_run_together)
        )


def members_of(keys: Sequence[Key], roster: Roster | None) -> list[Member]:
    """Each student once. The list may be another export than the one that the keys were made from."""
    holders = [Member(key.student, [key]) for key in keys if key.student]
    if roster is None:
        return holders
    listed = [Member(one, (), line, roster.groups.get(line, "")) for line, one in roster.students.items()]
    # Nothing shows who is who among namesakes, or on an anonymous list. Any of their keys may be theirs.
    tests: list[Callable[[Member, Member], bool]] = [
        _share_an_identifier,
        lambda one, other: sorted(one.name) == sorted(other.name),
        lambda one, other: one.may_be(other.name) or roster.is_anonymous,
    ]
    found: dict[Member, list[Member]] = {}
    for is_same in tests:
        for one in listed:
            found[one] = found.get(one) or [other for other in holders if is_same(one, other)]
        claimed = set(chain.from_iterable(found.values()))
        holders = [other for other in holders if other not in claimed]
    return [*(_with_keys(one, alike) for one, alike in found.items()), *holders]


def _share_an_identifier(one: Member, other: Member) -> bool:
    # Numbers from two different lists can be equal by chance, unless they are long.
    shared = set(one.identifiers).intersection(other.identifiers)
    return any(one.may_be(other.name) or not re.fullmatch(r".{0,3}|\d{0,5}", value) for value in shared)


def _with_keys(member: Member, holders: Sequence[Member]) -> Member:
    """Where the list has no ids, their key's id or their address tells them from a namesake."""
    member = replace(member, keys=[holder.keys[0] for holder in holders])
    ids = [member.student.id, holders[0].student.id if len(holders) == 1 else ""]
    ids += [value for value in member.identifiers if "@" in value]
    return replace(member, student=replace(member.student, id=next(filter(None, ids), "")))


def sender_of(path: str, members: Sequence[Member]) -> Sender | None:
    if moodle := _MOODLE.search(path):
        return Sender(moodle["name"], [moodle["id"]], may_be_group=True)
    if blackboard := _BLACKBOARD.search(path):
        pieces = blackboard["start"].split("_")
        return Sender(pieces[-1], ["_".join(pieces[start:]) for start in range(len(pieces))])
    if canvas := _CANVAS.search(path):
        sender = Sender(canvas["name"], [canvas["id"]])
        # Anyone might give a file such a name, so it must fit a student, or have numbers as long as Canvas's.
        words = set(_words(sender.name))
        if len(canvas["number"]) > 3 or any(
            canvas["id"] in member.identifiers or member.has_name_in(words) for member in members
        ):
            return sender
    return None


def group_of(sender: Sender | None, members: Sequence[Member]) -> list[Member]:
    """The members of the group that handed in a file, if a group did."""
    if not sender or not sender.may_be_group:
        return []
    name = _words(sender.name)
    return [member for member in members if name and _words(_NOT_IN_PATHS.sub("", member.group)) == name]


def named_by(path: str, sender: Sender | None, members: Sequence[Member]) -> list[Member]:
    """The members whom a path names. Its folders come first, and later parts only tell namesakes apart."""
    if sender:
        return _named_by_platform(sender, members)
    named: list[Member] = []
    file = PurePosixPath(path)
    for part in (*file.parts[:-1], file.stem):
        named = _named_in(part, named or members) or named
    stem = file.stem.casefold()
    return [member for member in named if [key.name.casefold() for key in member.keys] == [stem]] or named


def _named_by_platform(sender: Sender, members: Sequence[Member]) -> list[Member]:
    words = set(_words(sender.name))
    by_name = _with_longest_name(words, members)
    by_name = by_name or [member for member in members if member.may_be(words)]
    # Only an anonymous list without groups shows that a number beside an unknown name is no group's.
    is_student = not sender.may_be_group or all(
        member.line and not member.group and ANONYMOUS.match(member.student.name) for member in members
    )
    is_number_enough = sender.is_anonymous or (is_student and not by_name)
    for value in map(str.casefold, sender.ids):
        by_id = [member for member in members if value in member.identifiers]
        # One student's number in one column may be another's in a later column.
        by_id.sort(key=lambda member: (member not in by_name, member.identifiers.index(value)))
        # A list that lacks the platform's numbers may have the same number for someone else.
        if by_id and (by_id[0] in by_name or is_number_enough or not value.isdigit()):
            return by_id[:1]
    # Names that differ only in their accents or their order are those of two students.
    exactly = [member for member in by_name if text_key(member.student.name) == text_key(sender.name)]
    return [] if sender.is_anonymous else exactly or by_name


def _named_in(text: str, members: Sequence[Member]) -> list[Member]:
    """An identifier decides, unless someone else's name stands beside it."""
    words = _words(text)
    spaced = _spaced(words)
    by_name = _with_longest_name(set(words), members)
    found = [(value, member) for member in members for value in member.telling_identifiers if value in spaced]
    if not found:
        return by_name
    longest = max((value for value, _ in found), key=len)
    by_id = list(dict.fromkeys(member for value, member in found if value == longest or value not in longest))
    beside = [other for other in by_name if not other.has_name_in(set(longest.split()))]
    return [member for member in by_id if member in by_name] or beside or by_id


def _with_longest_name(words: set[str], members: Sequence[Member]) -> list[Member]:
    """So "Ann Marie Lee" goes to her, and not to Ann Lee."""
    named = [member for member in members if member.has_name_in(words)]
    longest = max((len(member.name) for member in named), default=0)
    return [member for member in named if len(member.name) == longest]


def _spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "


def _words(text: str) -> list[str]:
    """The words of a name or path, without the accents and apostrophes that platforms drop.

    >>> _words("Zoë O'Neil_s001.xlsx")
    ['zoe', 'oneil', 's001', 'xlsx']
    """
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(character for character in decomposed if not unicodedata.combining(character))
    return re.findall(r"[^\W_]+", re.sub("['’]", "", bare))
