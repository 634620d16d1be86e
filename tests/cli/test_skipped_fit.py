"""A new user gives a command the documents, where it wants the model."""

import shutil

import polars as pl
import pytest


@pytest.mark.parametrize("name", ["texts.csv", "texts.xlsx"])
@pytest.mark.parametrize(
    "command", ["topics {}", "export {}", "report {} -o r.html", "evaluate {}", "similar {} river"]
)
def test_documents_in_place_of_a_model_point_to_fit(cli, command, name):
    pl.read_csv("texts.csv").write_excel("texts.xlsx")
    status, _, err = cli(*command.format(name).split())
    assert status == 1
    assert err == f"Error: {name} looks like documents, not a model. Make one from it with firth fit or firth embed.\n"


def test_a_model_opens_whatever_it_is_called(cli, fitted):
    shutil.copy(fitted, "model.csv")
    assert "river" in cli("topics", "model.csv").out
