"""Rounds, shards and the stopping rule."""

import threading

import numpy as np
import pytest

from firth.engine import Engine, Trace, random_key, row_shards


def test_tasks_run_side_by_side_and_return_in_order():
    second_is_done = threading.Event()

    def task(number):
        if number == 0:
            assert second_is_done.wait(30)
        second_is_done.set()
        return number * 2

    with Engine(2) as engine:
        assert engine.map(task, range(5)) == [0, 2, 4, 6, 8]
        assert engine.map(task, []) == []


def test_a_tasks_error_reaches_the_caller():
    with Engine(2) as engine, pytest.raises(ZeroDivisionError):
        engine.map(lambda number: 1 / number, range(-3, 3))


@pytest.mark.parametrize("verbose", [False, True])
def test_progress_shows_on_standard_error_when_asked(capsys, verbose):
    with Engine(1, verbose=verbose) as engine:
        assert list(engine.passes(3, "Sampling")) == [1, 2, 3]
    out, err = capsys.readouterr()
    assert (out, "Sampling" in err) == ("", verbose)


def test_shards_cover_every_row_once():
    offsets = np.cumsum([0, 0, 5, 5, 0, 10, 0])
    assert row_shards(offsets, 2) == [slice(0, 3), slice(3, 6)]
    assert [row for rows in row_shards(offsets, 9) for row in range(6)[rows]] == list(range(6))


def test_every_place_has_its_own_key():
    assert len({random_key(*place) for place in [(1, 23), (12, 3), (1, 2, 3), (2**63 - 1, "sweep")]}) == 4


def test_a_trace_settles_by_its_change_in_a_pass():
    trace = Trace("value", [10, 20, 30, 40], [-103.0, -101.0, -101.0, -99.0])
    assert trace.has_settled(0.0011, window=2)
    assert not trace.has_settled(0.0009, window=2)
    assert not trace.has_settled(None)
    assert not trace.has_settled(1.0, window=3)
