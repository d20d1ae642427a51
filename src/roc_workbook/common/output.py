"""Puts finished files in place: all of them or none, and never over the input."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from roc_workbook.cases.table import Source
from roc_workbook.errors import Choice, InputError, listing
from roc_workbook.messages import Option, Remedy


def file_path(path: str | Path, what: str, extensions: Sequence[str]) -> Path:
    """The path with ~ expanded. Refuses one at which no such file can be written."""
    target = Path(os.path.expanduser(path))  # noqa: PTH111  Path's own raises for an unknown ~user.
    try:
        is_folder = target.is_dir()
    except OSError as error:
        raise _unwritable(target, error) from None
    if is_folder:
        raise InputError(f"{target} is a folder. Name the {what}, such as {target / f'roc{extensions[0]}'}.")
    if target.suffix.lower() not in extensions:
        raise InputError(f"{target}: the {what}'s name must end in {' or '.join(extensions)}.")
    if not target.parent.is_dir():
        raise InputError(f"{target}: there is no folder {target.parent}. Create it, or choose another.")
    return target


def key_path(path: Path) -> Path:
    """Where the key of an exercise goes, such as lab-key.xlsx for lab.xlsx."""
    return path.with_name(f"{path.stem}-key{path.suffix}")


def refuse_unsafe(
    targets: Sequence[Path],
    inputs: Iterable[str | Path | None],
    force: bool,
    folder: Path | None = None,
    keyword: str = "output",
) -> None:
    """Refuses if writing the targets could lose anything. `force` allows replacing files, but no input.

    Give the `folder` if that is what the user named with -o. Otherwise it was the first target, and
    `keyword` is the option that named it.
    """
    option = Option(keyword)
    # os.path.exists gives False for a name that is too long, where Path's own raises.
    existing_inputs = [Path(path) for path in inputs if path and os.path.exists(path)]  # noqa: PTH110
    for target in targets:
        if not os.path.lexists(target):
            continue
        if _is_among(target, existing_inputs):
            raise _is_input(target, option)
        if not force:
            free = free_folder(folder) if folder else _free_file(targets[0])
            raise InputError(
                f"{target} already exists."
                + Remedy(
                    "Choose a free name with {option}, such as {free}, or replace it with {force}.",
                    option=option,
                    free=free,
                ),
                [
                    Choice(f"Keep it, and write {free}", {keyword: free}),
                    Choice("Replace it", {"force": True}),
                ],
            )
        if target.exists() and not target.is_file():
            raise InputError(f"{target} is not an ordinary file." + _another_name(option))
        # Some systems let an open file be replaced, but the program's next save would undo that.
        if _has_lock_file(target):
            raise _in_use(target)


def refuse_piped_input(targets: Iterable[Path], source: Source) -> None:
    """Refuses to replace a file that came through standard input. It can only be known by its content."""
    was_piped = source.sha256 and not source.path
    if not was_piped:
        return
    for target in targets:
        if target.is_file():
            with target.open("rb") as stream:
                if hashlib.file_digest(stream, "sha256").hexdigest() == source.sha256:
                    raise _is_input(target, Option("output"))


@dataclass(frozen=True)
class FileSet:
    """The files of one run in a folder, such as the variants of an exercise with their keys.

    The set replaces all the files of an earlier run, even if those were more. Nothing else is deleted.
    """

    folder: Path
    # Globs under the folder, for every file that would pass for one of the set.
    patterns: Sequence[str]
    # The file of the set that lists the others.
    index: Path
    # The files that the index of an earlier run lists.
    listed: Sequence[Path]
    # The files that this run reads, which are never replaced.
    inputs: Sequence[str | Path | None]
    force: bool

    def refuse_unsafe(self, targets: Sequence[Path]) -> list[Path]:
        """Refuses if anything could be lost. Gives the stale files: earlier ones that no target replaces."""
        found = {path for pattern in self.patterns for path in self.folder.glob(pattern)}
        stale = sorted(found.difference(targets))
        refuse_unsafe([*targets, *stale], self.inputs, self.force, self.folder)
        if foreign := [path for path in stale if not self._is_untouched(path)]:
            raise InputError(
                f"{listing(foreign, 3)} would be left among the new files, and may hold someone's work."
                + Remedy("Move that away, or choose another folder with {output}.")
            )
        return stale

    def replace(self, files: Mapping[Path, bytes]) -> None:
        """Writes the files and deletes the stale ones. A failure also removes the folders made for them."""
        stale = self.refuse_unsafe(list(files))
        with ExitStack() as undo:
            for folder in sorted({self.folder, *(path.parent for path in files)}):
                if not folder.is_dir():
                    try:
                        folder.mkdir()
                    except OSError as error:
                        raise _unwritable(folder, error) from None
                    undo.callback(_quietly, folder.rmdir)
            # The index is written last, so that a newer file is one that someone has changed.
            index_last = sorted(files, key=lambda path: path == self.index)
            write_all({path: files[path] for path in index_last}, stale)
            undo.pop_all()

    def _is_untouched(self, path: Path) -> bool:
        """Whether an earlier run wrote the file, and nobody has changed it since."""
        return path in self.listed and path.lstat().st_mtime_ns <= self.index.stat().st_mtime_ns


def write_all(files: Mapping[Path, bytes], stale: Sequence[Path] = ()) -> None:
    """Writes the files and deletes the `stale` ones. A failure puts back all that was there."""
    drafts: dict[Path, Path] = {}
    # Each loop sets this to the file at hand, so that a failure can name it.
    target = Path()
    try:
        # The steps in `tidy` are taken in any case, and those in `undo` only after a failure.
        with ExitStack() as tidy, ExitStack() as undo:
            # 1. Write a draft beside each target. For a link, the target is the file that it leads to.
            for path, content in files.items():
                target = Path(os.path.realpath(path))
                draft = drafts[target] = _temporary_beside(target)
                tidy.callback(_quietly, draft.unlink)
                draft.write_bytes(content)
                if target.exists():
                    shutil.copymode(target, draft)

            # 2. Move the old files aside. One file alone is replaced in one step, and needs no way back.
            backups = []
            if len(files) + len(stale) > 1:
                for target in [*drafts, *stale]:
                    if os.path.lexists(target):
                        backup = _temporary_beside(target)
                        backups.append(backup)
                        undo.callback(_quietly, os.replace, backup, target)
                        target.rename(backup)
                    else:
                        undo.callback(_quietly, target.unlink)

            # 3. Move the drafts into place. Only then may the old files go.
            for target, draft in drafts.items():
                draft.replace(target)
            undo.pop_all()
            for backup in backups:
                tidy.callback(_quietly, backup.unlink)
    except OSError as error:
        raise _unwritable(target, error) from None


def _quietly(step: Callable[..., object], *arguments: Path) -> None:
    """Takes a step of cleaning up. If that fails, it must not hide the failure that called for it."""
    with suppress(OSError):
        step(*arguments)


def _temporary_beside(target: Path) -> Path:
    """A random name in the target's folder, since only within one disk is a file moved in one step."""
    return target.with_name(f".roc-{secrets.token_hex(6)}.tmp")


def _is_among(target: Path, files: Sequence[Path]) -> bool:
    """Whether the target is one of the files, under any name."""
    try:
        # This raises for links that lead in a circle. A link to a file that is yet to be made is fine.
        with suppress(FileNotFoundError):
            target.stat()
        return target.exists() and any(target.samefile(file) for file in files)
    except OSError as error:
        raise _unwritable(target, error) from None


def _has_lock_file(target: Path) -> bool:
    """Excel and LibreOffice each keep a file of their own beside a workbook that they have open."""
    lock_names = (f"~${target.name}", f".~lock.{target.name}#")
    return any(os.path.lexists(target.with_name(name)) for name in lock_names)


def _free_file(taken: Path) -> Path:
    return _first_free(taken.parent, taken.stem, taken.suffix)


def free_folder(taken: Path) -> Path:
    # The paths . and .. do not spell out the folder's name, so the suggestion goes inside them.
    parent = taken if taken.name in ("", "..") else taken.parent
    return _first_free(parent, taken.resolve().name, "")


def _first_free(folder: Path, stem: str, suffix: str) -> Path:
    """The first of stem-2, stem-3 and so on that is free, and whose key would be too."""
    paths = (folder / f"{stem}-{number}{suffix}" for number in count(2))
    return next(path for path in paths if not os.path.lexists(path) and not os.path.lexists(key_path(path)))


# Refusals that several steps share


def _another_name(option: Option) -> Remedy:
    return Remedy("Choose another name with {option}.", option=option)


def _is_input(target: Path, option: Option) -> InputError:
    return InputError(f"{target} is the input, which is never replaced." + _another_name(option))


def _in_use(target: Path) -> InputError:
    return InputError(f"{target} seems to be open in Excel or another program. Close it, and run again.")


def _unwritable(target: Path, error: OSError) -> InputError:
    # On Windows, an open file shows as one that may not be written although its folder may.
    if isinstance(error, PermissionError) and os.path.lexists(target) and os.access(target.parent, os.W_OK):
        return _in_use(target)
    return InputError(
        f"{target} cannot be written: {error.strerror}." + Remedy("Choose another place with {output}.")
    )
