import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import BASIC, GRADES, WINE, command, make, random_cases, refusal

import roc_workbook

COMMAND = [sys.executable, "-c", "from roc_workbook.cli.command import app; app()"]
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals, signals or limits")


@pytest.fixture
def data(tmp_path):
    (folder := tmp_path / "study").mkdir()
    return Path(shutil.copy(BASIC, folder / "data.csv"))


def test_the_workbook_goes_beside_the_input_with_a_short_report(data):
    done = command(data)
    target = data.with_name("data-roc.xlsx")
    wanted = ("'label'", "'score'", "5 positive", "0.9600", "0.9200", ">= 0.6", "formualizer", str(target))
    assert [words for words in wanted if words not in done.stdout] == []
    assert sorted(data.parent.iterdir()) == [target, data]


def test_standard_input_and_version():
    assert command("-", stdin=BASIC.read_bytes()).exit_code == 0
    assert Path("roc.xlsx").exists()
    assert command("--version").stdout == f"roc-workbook {roc_workbook.__version__}\n"


def test_zero_is_an_option_value_like_any_other(out):
    printed = make(out, BASIC, "--threshold", "0", "--round-scores", "0", "--positive", "0")
    assert (printed["threshold"], printed["positive_name"], printed["roc_auc"]) == (
        0,
        "0",
        pytest.approx(0.1),
    )


def test_help_is_grouped_and_loads_nothing_heavy():
    probe = (
        "import sys, roc_workbook.cli.command; print({'numpy', 'openpyxl', 'formualizer'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"
    assert all(
        f"{group}:" in command("--help").stdout for group in ("Output", "Teaching", "Auditing", "Examples")
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([BASIC, "--blank"], ["input file", "--blank"]),
        (["--example", "basic", "--positive", "0"], ["--example", "--positive"]),
        (["--example", "basik"], ["Did you mean 'basic'"]),
        (["--labels", "1 0"], ["--scores"]),
        (["--lesson"], ["Name an input file"]),
        ([BASIC, "--claimed-auc", "0.8", "--claimed-gini", "0.6"], ["--claimed-auc", "--claimed-gini"]),
        ([BASIC, "--claimed-auc", "84"], ["--claimed-auc", "0.84"]),
        ([BASIC, "--confidence", "1"], ["--confidence"]),
        ([BASIC, "--threshold", "nan"], ["--threshold"]),
        ([BASIC, "--fold", "--spare-rows", "2"], ["--fold", "--spare-rows"]),
        ([BASIC, "--spare-rows", "1991"], ["--spare-rows", "1,990"]),
        ([BASIC, "--seed", "0"], ["--seed", "--variants"]),
        ([BASIC, "--paper", "a3"], ["--paper"]),
        ([*WINE, "--claimed-auc", "0.8"], ["--one-vs-rest", "--claimed-auc"]),
        ([*GRADES, "--threshold", "2"], ["--threshold", "A*"]),
        (["--blank", "--exercise"], ["--blank", "--exercise"]),
        (["--check", BASIC], ["--check", "--output"]),
        (["missing.csv"], ["missing.csv", "cannot be read"]),
    ],
)
def test_options_that_do_not_fit_are_refused_by_name(out, arguments, words):
    message = refusal(*arguments, "-o", out)
    assert [word for word in words if word not in message] == []
    assert not list(out.parent.iterdir())


def test_separate_runs_give_the_same_bytes():
    for seed in "12":
        arguments = [*GRADES, "--curves", "--lesson", "--claimed-auc", "0.9", "-o", f"{seed}.xlsx"]
        subprocess.run(
            [*COMMAND, *arguments], check=True, env=os.environ | {"PYTHONHASHSEED": seed, "TZ": f"UTC+{seed}"}
        )
    assert Path("1.xlsx").read_bytes() == Path("2.xlsx").read_bytes()


def test_a_narrow_encoding_is_no_obstacle():
    arguments = ["--labels", "猫 犬", "--scores", "2 1", "--positive", "猫"]
    done = subprocess.run(
        [*COMMAND, *arguments], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert (done.returncode, done.stderr) == (0, b"")


@POSIX
def test_a_terminal_shows_progress_and_ctrl_c_leaves_no_file(data):
    np.savetxt(data, np.column_stack(random_cases(90_000)))
    reader, terminal = os.openpty()
    with subprocess.Popen(
        [*COMMAND, data], stderr=terminal, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        os.close(terminal)
        shown = os.read(reader, 200)
        process.send_signal(signal.SIGINT)
    os.close(reader)
    assert b"..." in shown
    assert process.returncode == -signal.SIGINT
    assert list(data.parent.iterdir()) == [data]


@POSIX
@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: b"label,score\n" + b"1,0.5\n0,0.2\n" * 5_100_000, "GROUP BY"),
        (lambda: b"label,score" + b",x" * 5_000 + b"\n1,0.5\n", "1,000"),
        (lambda: b"label,score\n1,0.5\n0," + b"9" * 50_000, "32,767"),
    ],
    ids=["rows", "columns", "cell"],
)
def test_limits_are_refused_under_a_memory_cap(data, content, words):
    import resource

    data.write_bytes(content())
    done = subprocess.run(
        [*COMMAND, data],
        capture_output=True,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20)),
    )
    assert (done.returncode, words in done.stderr, "memory" in done.stderr) == (2, True, False)
