"""firth import, firth export --to, and files of counts in the other commands."""

import json
import re
import shlex

import pytest

import firth
from firth.formats.exporting import TARGETS


def test_help_lists_every_format(cli):
    assert set(TARGETS) <= set(re.findall(r"[\w-]+", cli("export", "--help").out))


def test_to_mallet_and_back_with_the_texts(cli, fitted, folder):
    assert cli("export", fitted, "--to", "mallet-state", "-o", "state.gz") == (0, "", "Wrote state.gz.\n")
    found = cli("import", "state.gz", "texts.csv", "--text", "body", "--id", "ref", "-o", "back.firth", "--json")
    before = json.loads(cli("topics", fitted, "--json").out)
    assert [set(topic["words"][:8]) for topic in json.loads(found.out)] == [set(each["words"][:8]) for each in before]
    assert cli("export", "back.firth").out.splitlines()[1].startswith("000,this remark is number 0 of many,0,10,")
    assert cli("import", "state.gz", "-o", "bare.firth").status == 0
    assert firth.load("bare.firth").corpus_.ids == [f"{row:03}" for row in range(40)]
    assert "perplexity" in cli("evaluate", "bare.firth", "texts.csv", "--text", "body").out
    assert cli("report", "bare.firth", "-o", "bare.html").status == 0


def test_counts_are_prepared_converted_fitted_and_applied(cli, fitted, folder):
    assert cli("export", fitted, "--to", "ldac", "-o", "a.dat").err == "Wrote a.dat and a.dat.vocab.\n"
    (folder / "a.dat.vocab").rename("words.txt")
    reading = ["a.dat", "--format", "ldac", "--vocabulary", "words.txt"]
    assert cli("prepare", *reading, "-o", "c.firth").status == 0
    assert cli("export", "c.firth", "--to", "mm", "-o", "a.mm.gz").status == 0
    assert (firth.read("a.mm.gz").counts != firth.load(fitted).corpus_.counts).nnz == 0

    assert cli("fit", *reading, "-k", 2, "--iterations", 20, "-o", "m.firth").status == 0
    assert cli(*shlex.split(firth.study.methods(firth.load("m.firth")).command)[1:]).status == 0
    assert firth.load("refit.firth").vocabulary_ == firth.load(fitted).vocabulary_
    shares = [
        [row["topic_0"] for row in json.loads(cli("infer", fitted, *inputs, "--json").out)]
        for inputs in (reading, ["a.mm.gz"], ["texts.csv"])
    ]
    assert shares[0] == shares[1] == shares[2]
    assert "perplexity" in cli("evaluate", "m.firth", *reading).out
    for taken in ("a.dat", "words.txt"):
        assert "Will not write over" in cli("export", "m.firth", "--to", "mallet", "-o", taken).err


def test_mallets_lines_are_read_like_any_table(cli, fitted):
    cli("export", fitted, "--to", "mallet", "-o", "lines.txt")
    assert cli("prepare", "lines.txt", "--format", "mallet", "-o", "c.firth").status == 0
    assert firth.load("c.firth").tokens.tolist() == firth.load(fitted).corpus_.tokens.tolist()
    assert cli("infer", fitted, "lines.txt", "--format", "mallet").out.splitlines()[1].startswith("000,X,10,")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("export {} --to ldac", "Name it with -o"),
        ("export {} --to ldac -o a --json", "Leave out --json"),
        ("export {} --to spss -o a", "mallet-state"),
        ("export {} --to ldac -o a.firth", "firth's own files"),
        ("export {} --to ldac -o missing/a", "no folder"),
        ("export {} --to mallet -o texts.csv", "Will not write over"),
        ("import texts.csv -o a.firth", "line 1: expected '#doc"),
        ("import state.gz -o a.firth", "no file"),
        ("import texts.csv --text body -o a.firth", "none is named"),
        ("fit texts.csv --vocabulary texts.csv", "--vocabulary is for a file of counts"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(cli, fitted, folder, command, message):
    status, out, err = cli(*(fitted if word == "{}" else word for word in command.split()))
    assert (status, out) == (1, "")
    assert message in err.splitlines()[-1]
    assert [path.name for path in folder.iterdir()] == ["texts.csv"]
