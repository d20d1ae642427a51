"""The lines that --lines takes as the cases."""

import re
import sys
from dataclasses import dataclass

from roc_workbook.errors import InputError
from roc_workbook.messages import Message

_END = sys.maxsize
_SPAN = re.compile(r"(?P<first>[0-9]{1,9})(?P<dash>[-–:](?P<last>[0-9]{1,9})?)?")


@dataclass(frozen=True)
class Lines:
    """Stretches of lines, in order, each by its first and its last. Without any said, it is every line.

    >>> lines = Lines.parse("2-10, 15-")
    >>> 12 in lines, str(lines.within(3, 20)), str(lines.without(5))
    (False, '3-10,15-20', '2-4,6-10,15-')
    """

    spans: tuple[tuple[int, int], ...] = ((1, _END),)

    @classmethod
    def parse(cls, text: str) -> "Lines":
        spans = []
        for part in re.split("[,;]", "".join(text.split())):
            span = _SPAN.fullmatch(part)
            first = int(span["first"]) if span else 0
            last = int(span["last"] or _END) if span and span["dash"] else first
            if not 1 <= first <= last:
                raise InputError(
                    Message(
                        "{lines:{text}} must be the first and the last line of the cases, as in 2-40.",
                        text=text,
                    )
                    + " Write 2- for all from line 2, and 2-10,15-40 for two stretches."
                )
            spans.append((first, last))
        return cls(tuple(sorted(spans)))

    def __contains__(self, line: int) -> bool:
        return any(first <= line <= last for first, last in self.spans)

    def __str__(self) -> str:
        return ",".join(f"{first}-{'' if last == _END else last}" for first, last in self.spans)

    @property
    def first(self) -> int:
        return self.spans[0][0]

    def within(self, first: int, last: int = _END) -> "Lines":
        cut = ((max(start, first), min(end, last)) for start, end in self.spans)
        return Lines(tuple((start, end) for start, end in cut if start <= end))

    def without(self, line: int) -> "Lines":
        return Lines(self.within(1, line - 1).spans + self.within(line + 1).spans)
