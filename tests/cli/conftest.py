import csv
from typing import NamedTuple

import pytest

from firth.cli.app import run

RIVER = ["river", "water", "stream", "fish", "boat", "shore", "flood", "bridge"]
MONEY = ["money", "loan", "credit", "interest", "debt", "profit", "market", "price"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def write_texts(path):
    """Forty rows with the ids 000 to 039: even ones about rivers, odd ones about money."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["ref", "body", "remark", "change"])
        for row in range(40):
            words = (MONEY if row % 2 else RIVER) * 3
            body = " ".join(words[row % 8 :][: 10 + row // 8])
            writer.writerow([f"{row:03}", body, f"this remark is number {row} of many", -row])


@pytest.fixture(scope="session")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    write_texts(folder / "texts.csv")
    arguments = ["fit", folder / "texts.csv", "--text", "body", "--id", "ref", "-k", 2, "-o", folder / "model.firth"]
    assert run([*map(str, arguments), "--iterations", "100"]) == 0
    return folder / "model.firth"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, holding texts.csv."""
    write_texts(tmp_path / "texts.csv")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(folder, capsys):
    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return call


@pytest.fixture
def fit(cli):
    """`firth fit` on texts.csv. Later flags override these."""
    return lambda *more: cli("fit", "texts.csv", "--text", "body", "-k", 2, "-o", "m.firth", *more)
