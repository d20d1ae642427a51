"""The words and styles of the sheets, and a user's changes to them."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from string import Formatter
from typing import Any

from roc_workbook.arrays import is_number
from roc_workbook.errors import InputError, listing, nearest_hint, quoted
from roc_workbook.text import printable, text_key

_FILES = ("workbook.toml", "helpers.toml", "teaching.toml", "auditing.toml", "styles.toml")
# Any text may use these, beside the placeholders that it has by default.
COMMON_FIELDS = frozenset({"sign", "higher", "lower", "highest", "lowest"})
_LONGEST_TEXT = 1_500
_LONGEST_HEADER = 255
# Leaves room for a model's number after the name.
_SHEET_NAME = re.compile(r"(?![' ])(?!.* \d+$)[^][:*?/\\\"{}\x00-\x1f]{1,28}(?<![' ])")
_BORDERS = ("none", "hair", "thin", "medium", "thick", "dashed", "dotted")
_CHOICES: Mapping[str, tuple[str, ...]] = {
    "align": ("left", "center", "right"),
    "valign": ("top", "center", "bottom"),
    "border": _BORDERS,
    "border_bottom": _BORDERS,
    "dash": ("solid", "dash", "sysDash", "sysDot", "dashDot", "lgDash", "lgDashDotDot"),
    "marker": ("none", "circle", "diamond", "square", "triangle", "x", "plus"),
}
_COLOURS = ("color", "fill", "border_color")
_RANGES = {"size": (4, 72), "width": (0, 10), "marker_size": (2, 72), "indent": (0, 10), "opacity": (0, 1)}
_CELL_PROPERTIES = (
    *("font", "size", "bold", "italic", "underline", "color", "fill", "align", "valign", "indent"),
    *("wrap", "shrink", "border", "border_bottom", "border_color", "number_format"),
)
_SERIES_PROPERTIES = ("color", "width", "dash", "marker", "marker_size", "fill", "opacity")


@dataclass(frozen=True)
class Template:
    """Values by dotted key, such as `summary.intro` or `styles.input.fill`."""

    overrides: Mapping[str, Any] = field(default_factory=dict)
    # The keys given for texts that the sheets no longer have.
    retired: tuple[str, ...] = ()

    @cached_property
    def _values(self) -> dict[str, Any]:
        return {**defaults(), **self.overrides}

    def text(self, key: str) -> str:
        return str(self._values[key])

    def style(self, roles: str, kind: str = "styles") -> dict[str, Any]:
        """The properties of the base style and then of each role."""
        merged: dict[str, Any] = {}
        for role in ("base", *roles.split()):
            merged |= self.role(role, kind)
        return merged

    @property
    def notes(self) -> list[str]:
        unused = f"The template sets keys that are no longer used: {listing(self.retired)}."
        return [unused] if self.retired else []

    def role(self, role: str, kind: str = "styles") -> dict[str, Any]:
        return self._roles[f"{kind}.{role}"]

    @cached_property
    def _roles(self) -> dict[str, dict[str, Any]]:
        roles: dict[str, dict[str, Any]] = {}
        for key, value in self._values.items():
            if not is_text_key(key):
                role, _, name = key.rpartition(".")
                roles.setdefault(role, {})[name] = value
        return roles


def is_text_key(key: str) -> bool:
    return not key.startswith(("styles.", "series."))


@cache
def _shipped(name: str) -> dict[str, Any]:
    return tomllib.loads((files("roc_workbook.templates") / name).read_text("utf-8"))


@cache
def defaults() -> dict[str, Any]:
    return {key: value for name in _FILES for key, value in _flatten(_shipped(name))}


def load_template(path: str | Path | None) -> Template:
    if path is None:
        return Template()
    try:
        return template_from(tomllib.loads(Path(path).read_text("utf-8-sig")))
    except OSError as error:
        raise InputError(f"{path}: cannot read the template: {error.strerror}.") from None
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path}: a template is a TOML file saved as UTF-8: {error}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def template_from(values: Mapping[str, Any]) -> Template:
    former, overrides, retired = _shipped("former-keys.toml"), {}, []
    for given, value in _flatten(values):
        key = former["renamed"].get(given, given)
        # A retired style takes all its properties with it.
        if key in former["retired"] or key.rpartition(".")[0] in former["retired"]:
            retired.append(given)
        else:
            overrides[key] = _checked(key, value)
    template = Template(overrides, tuple(retired))
    first_with: dict[str, str] = {}
    for key in (key for key in defaults() if key.startswith("marks.")):
        if (other := first_with.setdefault(text_key(template.text(key)), key)) != key:
            raise InputError(f"{other} and {key} must differ: both are {quoted(template.text(key))}.")
    return template


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@cache
def _known_keys() -> frozenset[str]:
    roles = {key.rpartition(".")[0] for key in defaults() if not is_text_key(key)}
    return frozenset(defaults()) | {
        f"{role}.{name}"
        for role in roles
        for name in (_SERIES_PROPERTIES if role.startswith("series.") else _CELL_PROPERTIES)
    }


def _checked(key: str, value: Any) -> Any:
    if key not in _known_keys():
        raise InputError(f"there is no template key {quoted(key)}.{nearest_hint(key, sorted(_known_keys()))}")
    return _checked_text(key, value) if is_text_key(key) else _checked_property(key, value)


def _checked_text(key: str, value: Any) -> str:
    if not isinstance(value, str) or len(value) > _LONGEST_TEXT:
        raise InputError(f"{key} must be a text in quotes, of at most {_LONGEST_TEXT:,} characters.")
    # Excel counts the codes too: two for the place, and two for each &.
    if key == "page.header" and len(value) + value.count("&") + 2 > _LONGEST_HEADER:
        raise InputError(f"{key} is too long: Excel allows {_LONGEST_HEADER} characters in a page header.")
    if not value.strip() and key.startswith("marks."):
        raise InputError(f"{key} cannot be empty: formulas tell it from an empty cell.")
    if key.startswith("marks.") and (len(value) > 60 or re.search(r"[~*?{}]", value)):
        raise InputError(
            f"{key} must be at most 60 characters, without ~ * ? or braces: formulas search for it."
        )
    if key.endswith(".sheet") and (not _SHEET_NAME.fullmatch(value) or value.casefold() == "history"):
        raise InputError(
            f'{key} must be a sheet name: 1 to 28 characters, without [ ] : * ? / \\ " or braces, '
            "and not ending in a space and a number."
        )
    allowed = COMMON_FIELDS | {name for _, name, _, _ in Formatter().parse(defaults()[key]) if name}
    try:
        fields = [(name, spec or how) for _, name, spec, how in Formatter().parse(value) if name is not None]
    except ValueError:
        raise InputError(f"{key} has a lone brace. Write {{{{ or }}}} to show one.") from None
    if any(name not in allowed or extra for name, extra in fields):
        raise InputError(
            f"{key} can use only these placeholders: {listing([f'{{{n}}}' for n in sorted(allowed)], 30)}."
        )
    return printable(value)


def _checked_property(key: str, value: Any) -> Any:
    name = key.rpartition(".")[2]
    if name in _COLOURS:
        if isinstance(value, str) and re.fullmatch("#?[0-9A-Fa-f]{6}", value):
            return value.lstrip("#").upper()
        wanted = 'a colour such as "1F4E79"'
    elif name in _CHOICES:
        if value in _CHOICES[name]:
            return value
        wanted = f"one of {listing(_CHOICES[name])}"
    elif name in _RANGES:
        low, high = _RANGES[name]
        if is_number(value) and low <= value <= high:
            return value
        wanted = f"a number from {low} to {high}"
    elif name in ("font", "number_format"):
        longest = 31 if name == "font" else 200
        if isinstance(value, str) and 0 < len(value) <= longest and value.count('"') % 2 == 0:
            return printable(value)
        wanted = f"a text of at most {longest} characters, with its quotation marks in pairs"
    elif isinstance(value, bool):
        return value
    else:
        wanted = "true or false"
    raise InputError(f"{key} must be {wanted}, not {quoted(value)}.")
