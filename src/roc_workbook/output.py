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
from roc_workbook.errors import InputError, listing


def workbook_path(path: str | Path) -> Path:
    target = Path(os.path.expanduser(path))  # noqa: PTH111  Path's own raises for an unknown ~user.
    try:
        is_folder = target.is_dir()
    except OSError as error:
        raise _unwritable(target, error) from None
    if is_folder:
        raise InputError(f"{target} is a folder. Name the workbook, such as {target / 'roc.xlsx'}.")
    if target.suffix.lower() != ".xlsx":
        raise InputError(f"{target}: the workbook's name must end in .xlsx.")
    if not target.parent.is_dir():
        raise InputError(f"{target}: there is no folder {target.parent}. Create it, or choose another.")
    return target


def key_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}-key{path.suffix}")


def refuse_unsafe(
    targets: Sequence[Path], inputs: Iterable[str | Path | None], force: bool, folder: Path | None = None
) -> None:
    """The user named the first target, or else the `folder` that holds them all."""
    sources = [Path(source) for source in inputs if source and os.path.exists(source)]  # noqa: PTH110
    for target in filter(os.path.lexists, targets):
        try:
            with suppress(FileNotFoundError):
                target.stat()  # A link may lead to a file yet to be made, but not in a circle.
            is_input = target.exists() and any(map(target.samefile, sources))
        except OSError as error:
            raise _unwritable(target, error) from None
        if is_input:
            raise _is_input(target)
        if not force:
            raise InputError(
                f"{target} already exists. Choose a free name with -o, such as "
                f"{_free_name(folder or targets[0], folder is None)}, or replace it with --force."
            )
        if target.exists() and not target.is_file():
            raise InputError(f"{target} is not an ordinary file. Choose another name with -o.")
        # Where an open file can be replaced, the program's next save would undo that.
        if any(os.path.lexists(target.with_name(n)) for n in (f"~${target.name}", f".~lock.{target.name}#")):
            raise _in_use(target)


def refuse_piped_input(targets: Iterable[Path], source: Source) -> None:
    """Standard input has no name, so its file is known by its content."""
    for target in filter(Path.is_file, targets if source.sha256 and not source.path else ()):
        with target.open("rb") as stream:
            if hashlib.file_digest(stream, "sha256").hexdigest() == source.sha256:
                raise _is_input(target)


@dataclass(frozen=True)
class FileSet:
    """The files of one run in a folder. An earlier run's are replaced whole, and nothing else is deleted."""

    folder: Path
    # Globs under the folder, for every file that would pass for one of the set.
    patterns: Sequence[str]
    # The file of the set that lists the others, and those that an earlier one lists.
    index: Path
    listed: Sequence[Path]
    inputs: Sequence[str | Path | None]
    force: bool

    def refuse_unsafe(self, targets: Sequence[Path]) -> list[Path]:
        """Gives the earlier files that no target replaces, and which must go."""
        found = {path for pattern in self.patterns for path in self.folder.glob(pattern)}
        stale = sorted(found.difference(targets))
        refuse_unsafe([*targets, *stale], self.inputs, self.force, self.folder)
        if foreign := [path for path in stale if not self._is_untouched(path)]:
            raise InputError(
                f"{listing(foreign, 3)} would be left among the new files, and may hold someone's work. "
                "Move that away, or choose another folder with -o."
            )
        return stale

    def replace(self, files: Mapping[Path, bytes]) -> None:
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
            write_all(dict(sorted(files.items(), key=lambda file: file[0] == self.index)), stale)
            undo.pop_all()

    def _is_untouched(self, path: Path) -> bool:
        return path in self.listed and path.lstat().st_mtime_ns <= self.index.stat().st_mtime_ns


def write_all(files: Mapping[Path, bytes], stale: Sequence[Path] = ()) -> None:
    """Write each beside its target, then move them into place. A failure puts back what was there."""
    drafts: dict[Path, Path] = {}
    target = Path()
    try:
        with ExitStack() as tidy, ExitStack() as undo:
            for name, content in files.items():
                target = Path(os.path.realpath(name))
                drafts[target] = _beside(target)
                tidy.callback(_quietly, drafts[target].unlink)
                drafts[target].write_bytes(content)
                if target.exists():
                    shutil.copymode(target, drafts[target])
            backups = []
            # One file alone is replaced in one step, and needs no way back.
            for target in [*drafts, *stale] if len(files) + len(stale) > 1 else ():
                if os.path.lexists(target):
                    backups.append(backup := _beside(target))
                    undo.callback(_quietly, os.replace, backup, target)
                    target.rename(backup)
                else:
                    undo.callback(_quietly, target.unlink)
            for target, draft in drafts.items():
                draft.replace(target)
            undo.pop_all()
            for backup in backups:
                tidy.callback(_quietly, backup.unlink)
    except OSError as error:
        raise _unwritable(target, error) from None


def _quietly(step: Callable[..., object], *arguments: Path) -> None:
    with suppress(OSError):
        step(*arguments)


def _free_name(taken: Path, is_workbook: bool) -> Path:
    stem, suffix = (taken.stem, taken.suffix) if is_workbook else (taken.resolve().name, "")
    beside = taken.parent if taken.name not in ("", "..") else taken
    names = (beside / f"{stem}-{number}{suffix}" for number in count(2))
    return next(name for name in names if not any(map(os.path.lexists, (name, key_path(name)))))


def _beside(target: Path) -> Path:
    return target.with_name(f".roc-{secrets.token_hex(6)}.tmp")


def _is_input(target: Path) -> InputError:
    return InputError(f"{target} is the input, which is never replaced. Choose another name with -o.")


def _in_use(target: Path) -> InputError:
    return InputError(f"{target} seems to be open in Excel or another program. Close it, and run again.")


def _unwritable(target: Path, error: OSError) -> InputError:
    if isinstance(error, PermissionError) and os.path.lexists(target) and os.access(target.parent, os.W_OK):
        return _in_use(target)
    return InputError(f"{target} cannot be written: {error.strerror}. Choose another place with -o.")
