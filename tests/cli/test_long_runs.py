"""Checkpoints, in real processes that are really killed."""

import signal
import time
from pathlib import Path

import pytest
from processes import start

FIT = ["fit", "texts.csv", "--text", "body", "-k", 2, "--iterations", 300, "--n-shards", 2]
EMBED = ["embed", "texts.csv", "--text", "body", "--dim", 8, "--epochs", 100, "--n-shards", 2]
# So that the run is still going when the signal comes, however fast the machine.
SLOW = """
import time
from firth.engine import Engine
run_round = Engine.map
Engine.map = lambda *arguments: time.sleep(0.01) or run_round(*arguments)
"""
STUCK_IN_THIRD_WRITE = """
import itertools, os, time
writes = itertools.count(1)
def fsync(file):
    if next(writes) == 3:
        os.ftruncate(file, 100)
        print("Stuck", file=sys.stderr, flush=True)
        time.sleep(1000)
os.fsync = fsync
"""


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None
        time.sleep(0.01)


def assert_resumes(cli, command, folder):
    assert Path("m.firth").read_text() == "old"
    status, _, err = cli(*command, "-o", "m.firth", "--resume", "--threads", 3)
    assert status == 0, err
    assert cli(*command, "-o", "unbroken.firth").status == 0
    assert Path("m.firth").read_bytes() == Path("unbroken.firth").read_bytes()
    assert sorted(path.name for path in folder.iterdir()) == ["m.firth", "texts.csv", "unbroken.firth"]


@pytest.mark.parametrize(("command", "number"), [(FIT, signal.SIGINT), (EMBED, signal.SIGKILL)], ids=["fit", "embed"])
def test_a_stopped_run_goes_on_to_the_same_bytes(cli, folder, caplog, command, number):
    Path("m.firth").write_text("old")
    with start([*command, "-o", "m.firth", "--checkpoint-every", 0.1, "--threads", 1], SLOW) as process:
        wait_for(Path("m.firth.checkpoint"), process)
        process.send_signal(number)
        said = process.communicate()[1]
    assert ("Saved the state after pass" in said) == (number == signal.SIGINT)
    assert process.returncode == (130 if number == signal.SIGINT else -number)
    assert_resumes(cli, command, folder)
    assert "Resuming after pass" in caplog.text


def test_a_kill_in_the_middle_of_a_write_leaves_the_checkpoint_before(cli, folder, caplog):
    Path("m.firth").write_text("old")
    with start([*FIT, "-o", "m.firth", "--checkpoint-every", 0], STUCK_IN_THIRD_WRITE) as process:
        assert any(line.startswith("Stuck") for line in process.stderr)
        process.kill()
    assert "it had --topics 2, not 3" in cli(*FIT, "-k", 3, "-o", "m.firth", "--resume").err.replace("-k", "--topics")
    assert_resumes(cli, FIT, folder)
    assert "Resuming after pass 2," in caplog.text


def test_a_checkpoint_needs_an_output(cli):
    assert "add: -o model.firth" in cli(*FIT, "--resume").err


def test_a_bad_interval_is_refused_under_the_name_of_its_flag(cli):
    assert cli(*FIT, "-o", "m.firth", "--checkpoint-every", "inf").err.startswith("Error: --checkpoint-every must be")
