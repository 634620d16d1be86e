import copy
import runpy
from pathlib import Path

import numpy as np
import pytest
from catalogued import TOPIC_CASES, Case, fitted
from planted import THEMES, themed_texts
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier

import firth
from firth.evaluate import predictive_topics

# The last three training rows are empty.
THEME = [*themed_texts()[1].tolist(), 0, 1, None]


@pytest.mark.filterwarnings("ignore::firth.FirthWarning")
@pytest.mark.parametrize("case", [case for case in TOPIC_CASES if case.values[0].variant is None])
def test_every_model_lists_the_topics_for_and_against(case):
    model = fitted(case)
    table = predictive_topics(model, [None if theme is None else theme == 1 for theme in THEME])
    assert table["label"].to_list() == ["true"] * len(model.components_)
    assert table["weight"].is_sorted(descending=True)
    weights, is_money = model.doc_topic_[:-3], np.array(THEME[:-3]) == 1
    strongest = table.row(table["weight"].abs().arg_max(), named=True)
    assert strongest["correlation"] == pytest.approx(np.corrcoef(weights[:, strongest["topic"]], is_money)[0, 1])
    assert np.sign(strongest["correlation"]) == np.sign(strongest["weight"])


def test_each_class_has_its_own_theme_first():
    labels = [None if theme is None else THEMES[theme][0] for theme in THEME]
    firsts = predictive_topics(fitted(Case("nmf")), labels, n_words=3).unique("label", keep="first")
    assert len(firsts) == 3
    assert all(
        {label, *words} <= set(THEMES[THEME[labels.index(label)]]) for label, words in firsts["label", "words"].rows()
    )


def test_a_number_gets_weights_for_one_standard_deviation_of_the_shown_topics():
    model = copy.copy(fitted(Case("nmf"))).merge_topics(1, 2).name_topic(1, "Rest")
    features = model.curated().doc_topic.astype(np.float64)
    table = predictive_topics(model, features @ [-2, 3], estimator=LinearRegression())
    assert table["label", "topic", "name"].rows() == [(None, 1, "Rest"), (None, 0, None)]
    np.testing.assert_allclose(table["weight"], (features[:-3].std(axis=0) * [-2, 3])[::-1])
    assert predictive_topics(model, "Outcome").equals(predictive_topics(model, model.corpus_.metadata["outcome"]))


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("party", {}, "no column 'party'"),
        ([1, 2], {}, "2 outcomes for 93"),
        (["a"] * 93, {}, "nothing to predict"),
        ("group", {"estimator": DecisionTreeClassifier()}, "linear model"),
    ],
)
def test_mistakes(target, options, message):
    with pytest.raises(firth.FirthError, match=message):
        predictive_topics(fitted(Case("nmf")), target, **options)


def test_the_echr_example_finds_a_planted_signal(tmp_path, capsys):
    rng, violation = np.random.default_rng(0), np.arange(64) % 2 == 0
    full = np.repeat(rng.gamma(0.3, size=(64, 30)), 2, axis=1) + 0.01 * rng.random((64, 60))
    full[:, :2] = 5 * violation[:, None] + 0.01
    noise = {"topics": rng.random((64, 30)), "circumstances": rng.random((64, 60))}
    vocab = ["torture", "detention", *(f"word{n}" for n in range(58))]
    np.savez(tmp_path / "article3.npz", full=full, violation=violation, vocab=vocab, **noise)
    main = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "echr.py"))["main"]
    main.__globals__.update(ARTICLES=(3,), COSTS=[10])
    main([str(tmp_path), "--folds", "2", "--repeats", "1"])
    lines = capsys.readouterr().out.splitlines()
    assert "torture" in lines[lines.index("Article 3: topics weighted most for a violation") + 1]
    accuracy = {line[:40].strip(): float(line[40:].split()[0]) for line in lines[-6:]}
    assert accuracy["firth's topics"] > 0.85
    assert accuracy["the paper's topics"] < 0.7
