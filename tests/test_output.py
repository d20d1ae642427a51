"""Writing files loses nothing: not the input, not an existing file, and not after a failure halfway."""

import errno
import os
import shutil
import stat
from pathlib import Path

import pytest
from support import BASIC, DATA, Book, command, make, refusal


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_new_file_has_normal_permissions(basic):
    plain = basic.with_name("plain")
    plain.touch()
    assert basic.stat().st_mode == plain.stat().st_mode


def test_an_existing_file_is_replaced_only_with_force_and_keeps_its_permissions(out):
    out.write_text("mine")
    out.chmod(0o600)
    assert "--force" in refusal(BASIC, "-o", out)
    assert out.read_text() == "mine"
    make(out, BASIC, "--force")
    assert Book(out)["total_positives"] == 5
    assert stat.S_IMODE(out.stat().st_mode) == 0o600


def test_an_existing_key_is_protected_too(out):
    out.with_name("book-key.xlsx").write_text("mine")
    assert "book-key.xlsx already exists" in refusal(BASIC, "--exercise", "-o", out)
    assert not out.exists()


def test_the_input_is_never_replaced_even_through_a_link(out):
    shutil.copyfile(DATA / "inputs" / "workbook.xlsx", out)
    link = out.with_name("link.xlsx")
    link.symlink_to(out)
    for target in (out, link):
        assert "is the input" in refusal(out, "-o", target, "--force")


@pytest.mark.parametrize(
    ("target", "words"),
    [(".", "is a folder"), ("no/b.xlsx", "no folder"), ("b.csv", ".xlsx"), ("x" * 300 + ".xlsx", "too long")],
)
def test_unusable_targets(target, words):
    assert words in refusal(BASIC, "-o", target)


def test_a_target_that_is_open_in_excel(basic, monkeypatch):
    def locked(self, target):
        raise PermissionError(errno.EACCES, "Permission denied")

    before = basic.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked)
        assert "open in Excel" in refusal(BASIC, "-o", basic, "--force", "--title", "new")
    assert (names(basic.parent), basic.read_bytes()) == (["book.xlsx"], before)
    basic.with_name("~$book.xlsx").touch()
    assert "open in Excel" in refusal(BASIC, "-o", basic, "--force")


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failure_between_two_files_puts_back_what_was_there(out, monkeypatch, failure):
    def fail_at_the_key(self, target):
        if target.name.endswith("-key.xlsx"):
            raise failure
        return real_replace(self, target)

    out.write_text("mine")
    real_replace = Path.replace
    monkeypatch.setattr(Path, "replace", fail_at_the_key)
    done = command(BASIC, "--exercise", "-o", out, "--force")
    assert done.exit_code == (2 if isinstance(failure, OSError) else 130)
    assert (names(out.parent), out.read_text()) == (["book.xlsx"], "mine")


def test_a_free_name_is_suggested_before_force(out):
    out.touch()
    out.with_name("book-2-key.xlsx").touch()
    message = refusal(BASIC, "--exercise", "-o", out)
    assert message.index("book-3.xlsx") < message.index("--force")


def test_the_input_is_never_replaced_through_standard_input(out):
    content = (DATA / "inputs" / "workbook.xlsx").read_bytes()
    out.write_bytes(content)
    done = command("-", "-o", out, "--force", stdin=content)
    assert done.exit_code == 2
    assert "is the input" in done.stderr
    assert out.read_bytes() == content


def test_a_link_that_leads_in_a_circle(out):
    out.symlink_to(out)
    for arguments in ([BASIC, "-o", out], [out], [BASIC, "--template", out], ["--variants", "1", "-o", out]):
        assert "book.xlsx" in refusal(*arguments, "--force")
    assert names(out.parent) == ["book.xlsx"]


def test_fewer_variants_replace_the_earlier_set_and_nothing_else():
    def variants(count):
        return command("--variants", count, "--cases", "8", "-o", "set", "--force")

    students = Path("set/students")
    variants(3)
    (students / "notes.xlsx").write_text("mine")
    assert variants(2).exit_code == 0
    assert names(students) == ["notes.xlsx", "variant-01.xlsx", "variant-02.xlsx"]
    assert names(Path("set/keys")) == ["answers.csv", "variant-01-key.xlsx", "variant-02-key.xlsx"]

    # Neither of these may be deleted. One is old but was never listed, and one is newer than the list.
    (students / "variant-09.xlsx").write_text("mine")
    os.utime(students / "variant-09.xlsx", (0, 0))
    (students / "variant-02.xlsx").write_text("filled in")
    os.utime(students / "variant-02.xlsx", (2**32, 2**32))
    done = variants(1)
    assert done.exit_code == 2
    assert "variant-02.xlsx, " in done.stderr
    assert "variant-09" in done.stderr
    assert len(names(students)) == 4
