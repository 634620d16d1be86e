import copy

import numpy as np
import polars as pl
import pytest
from planted import THEMES

import firth
from firth.cli.app import run

N_SPEAKERS = 24


def speeches():
    """Speakers give three speeches of two paragraphs. Blue speakers say more of rivers, and later ones of money."""
    rng, rows = np.random.default_rng(0), []
    for speaker in range(N_SPEAKERS):
        for number in range(3):
            year, is_blue = 1950 + 3 * speaker + number, speaker % 2
            mean = np.array([1 + 3 * is_blue, 0.3 + 3 * speaker / N_SPEAKERS, 1.5])
            themes = [rng.choice(3, 30, p=rng.dirichlet(mean)) for _ in range(2)]
            body = "\n\n".join(" ".join(rng.choice(THEMES[theme]) for theme in part) for part in themes)
            rows.append((f"s{year}", f"The {body}", year, ["Amber", "Blue"][is_blue], f"speaker {speaker}"))
    return pl.DataFrame(rows, ["ref", "body", "year", "party", "speaker"], orient="row")


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "speeches.csv"
    speeches().write_csv(path)
    return firth.LDA(3, max_iter=60).fit(firth.read(path, text="body", id="ref", split="paragraph"))


@pytest.fixture
def model(original):
    return copy.copy(original)


@pytest.fixture(scope="session")
def topic_of():
    return lambda model, word: int(model.components_[:, model.vocabulary_.index(word)].argmax())


@pytest.fixture
def folder(tmp_path, monkeypatch, original):
    """The working folder, with speeches.csv and its model m.firth."""
    speeches().write_csv(tmp_path / "speeches.csv")
    original.save(tmp_path / "m.firth")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(folder, capsys):
    """Run a command, and give its status, output and errors."""

    def call(*arguments):
        capsys.readouterr()
        return run([str(argument) for argument in arguments]), *capsys.readouterr()

    return call
