"""No public name, argument, default, command, flag or route goes or changes. tests/interface.py records additions."""

import pytest
from interface import RECORD, broken, present


def test_all_that_is_recorded_still_holds():
    assert broken(RECORD.read_text(encoding="utf-8").splitlines(), present()) == []


@pytest.mark.parametrize(
    ("now", "holds"),
    [
        ("f() | a | b=1 | * | c=2 | d=3", True),
        ("f() | a | b=1 | d=3 | * | c=2", True),
        ("f() | a | b=1 | c=2", True),
        ("g() | a | b=1 | * | c=2", False),
        ("f() | a | b=1", False),
        ("f() | a | b=0 | * | c=2", False),
        ("f() | a | * | b=1 | c=2", False),
        ("f() | a | d=3 | b=1 | * | c=2", False),
        ("f() | a | b=1 | * | c=2 | d", False),
    ],
)
def test_only_a_change_that_could_break_a_caller_fails(now, holds):
    assert (not broken(["f() | a | b=1 | * | c=2"], [now])) == holds
