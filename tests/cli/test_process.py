"""What only a real process shows: imports, signals and pipes."""

import os
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from processes import start

FIT = ["fit", "texts.csv", "--text", "body", "-k", "2", "-o", "m.firth"]
# Hours of native code that lets go of the GIL and looks at no signals, as the compiler does for seconds.
STUCK_IN_MAIN_THREAD = """
import hashlib, firth
def fit(self, corpus):
    print("Stuck", file=sys.stderr, flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)
firth.LDA.fit = fit
"""
STUCK_WRITING = """
import os, time
def fsync(file):
    print("Stuck", file=sys.stderr, flush=True)
    while True:
        time.sleep(0.01)
os.fsync = fsync
"""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["--help"], "infer"), (["fit", "--help"], "--min-df"), (["--version"], version("firth"))],
)
def test_help_loads_nothing_heavy(arguments, expected):
    command = [sys.executable, "-X", "importtime", "-m", "firth", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ | {"TERM": "dumb"})
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert expected in done.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "polars", "scipy", "sklearn"}


@pytest.mark.parametrize(
    ("prelude", "number"),
    [
        (STUCK_IN_MAIN_THREAD, signal.SIGINT),
        (STUCK_WRITING, signal.SIGINT),
        (STUCK_WRITING, signal.SIGTERM),
    ],
    ids=["native code", "writing", "killed while writing"],
)
def test_an_interrupted_fit_leaves_everything_as_it_was(folder, fitted, prelude, number):
    Path("m.firth").write_text("old")
    with start(FIT, prelude) as process:
        try:
            assert any(line.startswith("Stuck") for line in process.stderr)
            process.send_signal(number)
            assert process.wait(60) == 128 + number
        finally:
            process.kill()
        assert process.stderr.read() == "Interrupted.\n"
    assert sorted(path.name for path in folder.iterdir()) == ["m.firth", "texts.csv"]
    assert Path("m.firth").read_text() == "old"


def test_a_closed_pipe_is_quiet(fitted):
    reader, writer = os.pipe()
    os.close(reader)
    with start(["export", fitted], stdout=writer) as process:
        os.close(writer)
        assert process.stderr.read() == ""
    assert process.returncode == 141


def test_a_damaged_pdf_ends_in_one_line(folder):
    Path("a.pdf").write_text("This is no PDF.")
    with start(["fit", "a.pdf", "-k", 2, "-o", "m.firth"]) as process:
        (line,) = process.communicate()[1].splitlines()
    assert line.startswith("Error: a.pdf cannot be read as a PDF file")
