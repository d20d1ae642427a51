"""Puts finished files in place: all of them or none, and never over the input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from roc_workbook.errors import InputError


def workbook_path(path: str | Path) -> Path:
    target = Path(path).expanduser()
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


def refuse_unsafe(targets: Iterable[Path], inputs: Iterable[str | Path | None], force: bool) -> None:
    sources = [Path(source) for source in inputs if source and Path(source).exists()]
    for target in targets:
        try:
            if not os.path.lexists(target):
                continue
            is_input = target.exists() and any(map(target.samefile, sources))
        except OSError as error:
            raise _unwritable(target, error) from None
        if is_input:
            raise InputError(f"{target} is the input, which is never replaced. Choose another name with -o.")
        if not force:
            raise InputError(
                f"{target} already exists. Replace it with --force, or choose another name with -o."
            )
        if target.exists() and not target.is_file():
            raise InputError(f"{target} is not an ordinary file. Choose another name with -o.")
        # Where an open file can be replaced, the program's next save would undo that.
        if any(target.with_name(lock).exists() for lock in (f"~${target.name}", f".~lock.{target.name}#")):
            raise _in_use(target)


def write_all(files: Mapping[Path, bytes]) -> None:
    """Write each beside its target, then move them into place. A failure puts back what was there."""
    drafts: dict[Path, Path] = {}
    backups: dict[Path, Path] = {}
    moved: list[Path] = []
    target = Path()
    try:
        for name, content in files.items():
            target = name.resolve()
            drafts[target] = _beside(target)
            drafts[target].write_bytes(content)
            if target.exists():
                shutil.copymode(target, drafts[target])
                if len(files) > 1:
                    backups[target] = _beside(target)
                    shutil.copy2(target, backups[target])
        for target, draft in drafts.items():
            draft.replace(target)
            moved.append(target)
    except BaseException as error:
        for done in moved if len(files) > 1 else ():
            backups[done].replace(done) if done in backups else done.unlink()
        if isinstance(error, OSError):
            raise _unwritable(target, error) from None
        raise
    finally:
        for leftover in (*drafts.values(), *backups.values()):
            with suppress(OSError):
                leftover.unlink()


def _beside(target: Path) -> Path:
    return target.with_name(f".roc-{secrets.token_hex(6)}.tmp")


def _in_use(target: Path) -> InputError:
    return InputError(f"{target} seems to be open in Excel or another program. Close it, and run again.")


def _unwritable(target: Path, error: OSError) -> InputError:
    if isinstance(error, PermissionError) and os.path.lexists(target) and os.access(target.parent, os.W_OK):
        return _in_use(target)
    return InputError(f"{target} cannot be written: {error.strerror}. Choose another place with -o.")
