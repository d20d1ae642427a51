"""Messages that name options as data, so that the command, Python and the page can each spell them.

>>> message = "No label is 'il'." + Remedy("Give {positive:{label}}, or {one_vs_rest}.", label="ill")
>>> message.remedies[0].options
[Option(name='positive', value='ill'), Option(name='one_vs_rest', value=None)]
>>> worded(message, as_option)
"No label is 'il'. Give --positive 'ill', or --one-vs-rest."

A message that names no option is a plain text.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from string import Formatter
from typing import LiteralString, TypeAlias

# The most characters of a user's value that a message quotes.
_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class Option:
    """An option by its name in Python, with the value to give it, if the message knows that."""

    name: str
    value: object = None
    # Whether the value is a word of ours, such as "comma", which needs no quotation marks.
    is_word: bool = field(default=False, repr=False)


class Message:
    """In the `words`, braces hold one of the `fields`, or else an option, as in {sheet} or {decimal:comma}.

    A user's text goes in only as a field, so it is never taken for an option.
    """

    def __init__(self, words: LiteralString = "", /, **fields: object) -> None:
        self.parts: list[Option | Text] = []
        for text, name, value, _ in Formatter().parse(words):
            self.parts.append(text)
            if name in fields:
                filling = fields[name]
                self.parts.append(
                    filling if isinstance(filling, Option | Message) else format(filling, value or "")
                )
            elif name and value and value.startswith("{"):
                self.parts.append(Option(name, fields[value.strip("{}")]))
            elif name:
                self.parts.append(
                    Option(name, int(value) if value and value.isdecimal() else value or None, True)
                )

    def __add__(self, other: "Text") -> "Message":
        return joined("", [self, other])

    def __radd__(self, other: str) -> "Message":
        return joined("", [other, self])

    def __str__(self) -> str:
        return worded(self, as_option)

    @property
    def options(self) -> list[Option]:
        return [part for part in self.parts if isinstance(part, Option)] + [
            option for part in self.parts if isinstance(part, Message) for option in part.options
        ]

    @property
    def remedies(self) -> list["Remedy"]:
        inner = [remedy for part in self.parts if isinstance(part, Message) for remedy in part.remedies]
        return [self] if isinstance(self, Remedy) else inner


class Remedy(Message):
    """A sentence on what to do about the problem before it. A front with a better way leaves it out."""


Text: TypeAlias = str | Message
Spelling: TypeAlias = Callable[[Option], str]


def joined(between: str, parts: Iterable[Option | Text]) -> Message:
    message = Message()
    message.parts = [piece for part in parts for piece in (between, part)][1:]
    return message


def worded(text: Option | Text, spell: Spelling, is_shown: Callable[[Remedy], bool] = bool) -> str:
    if isinstance(text, str):
        return text
    if isinstance(text, Option):
        return spell(text)
    words = "".join(worded(part, spell, is_shown) for part in text.parts)
    if isinstance(text, Remedy):
        return f" {words}" if is_shown(text) else ""
    return words


def as_option(option: Option) -> str:
    """The command's spelling."""
    name = "-o" if option.name == "output" else option_name(option.name)
    if option.value is None:
        return name
    needs_quotes = isinstance(option.value, str) and not option.is_word
    return f"{name} {quoted(option.value) if needs_quotes else option.value}"


def option_name(keyword: str) -> str:
    """Such as --max-fpr for max_fpr."""
    return "--" + keyword.replace("_", "-")


def quoted(value: object) -> str:
    """A user's value in quotes, cut short if it is long."""
    text = str(value)
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - len("...")] + "..."
    return repr(text)
