import json
from pathlib import Path

import polars as pl
import pytest


@pytest.mark.parametrize("name", ["tasks.xlsx", "tasks.csv"])
def test_from_tasks_to_scores(cli, fitted, name):
    assert cli("intrusion", "make", fitted, "-o", name).status == 0
    assert {path.name for path in Path().glob("tasks*")} == {name, "tasks.html", "tasks-key.json"}
    sheet = pl.read_csv(name) if name.endswith("csv") else pl.read_excel(name, drop_empty_cols=False)
    intruders = [task["options"][task["intruder"]] for task in json.loads(Path("tasks-key.json").read_text())["tasks"]]
    Path("back").mkdir()
    sheet.with_columns(answer=pl.Series(intruders).str.to_uppercase()).reverse().write_excel("back/ana.xlsx")
    sheet.with_columns(answer=pl.Series([intruders[0], None])).write_csv("back/bo.csv")
    Path("back/key.json").write_bytes(Path("tasks-key.json").read_bytes())
    assert "must be in .csv" in cli("intrusion", "score", "tasks-key.json", "tasks.html").err

    rows = json.loads(cli("intrusion", "score", "tasks-key.json", "back", "--json").out)
    assert sorted((row["n_answers"], row["precision"], row["chance"]) for row in rows) == [(1, 1, 1 / 6), (2, 1, 1 / 6)]
    out = cli("intrusion", "score", "tasks-key.json", "back", "--by", "judge").out
    assert "      1      1       1.00  0.21 to 1.00  bo.csv\n" in out
    assert "chance is 0.17" in out


def test_nothing_that_judges_depend_on_is_written_over(cli, fitted):
    cli("intrusion", "make", fitted, "-o", "a.csv")
    files = {path: path.read_bytes() for path in Path().iterdir()}
    for arguments, message in [
        (["-o", "a.csv"], "may hold tasks or answers"),
        (["-o", "b.csv", "--key", "a-key.json", "--seed", 1], "key to other tasks"),
        (["-o", "b.csv", "--documents", 5], "--kind topics"),
        (["-o", "b.csv", "--per-topic", 0], "--per-topic must be"),
    ]:
        assert message in cli("intrusion", "make", fitted, *arguments).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == files
