import numpy as np
import polars as pl
import pytest
from planted import themed_texts

import firth
from firth.errors import InputError
from firth.evaluate import end_tasks


def by_measure(table):
    return table.rows_by_key("measure", named=True, unique=True)


@pytest.fixture(scope="module")
def corpus():
    texts, themes = themed_texts()
    metadata = {
        "theme": [None, None, None, *("abc"[theme] for theme in themes[3:])],
        "price": 10.0 * themes + np.random.default_rng(0).normal(size=90),
        "name": [f"n{row}" for row in range(90)],
    }
    return firth.Corpus.from_texts(texts, metadata=pl.DataFrame(metadata))


@pytest.mark.parametrize("model", [firth.LDA(3, max_iter=40), firth.LSA(3)], ids=["shares", "signed"])
def test_planted_classes_are_recovered_beside_both_baselines(corpus, model):
    scores = by_measure(end_tasks(model.fit(corpus), "theme"))
    assert [row[name] for row in scores.values() for name in ("topics", "tfidf")] == pytest.approx([1] * 8)
    assert scores["accuracy"]["trivial"] == pytest.approx(1 / 3, abs=0.05)
    assert scores["precision at 10"]["trivial"] == pytest.approx(1 / 3, abs=0.01)


def test_a_number_is_regressed_and_ids_are_refused(corpus):
    model = firth.LDA(3, max_iter=40).fit(corpus)
    scores = by_measure(end_tasks(model, "price"))
    assert scores["R squared"]["topics"] > 0.95 > 0.01 > scores["R squared"]["trivial"]
    assert scores["mean absolute error"]["better"] == "lower"
    with pytest.raises(InputError, match="Classes must repeat"):
        end_tasks(model, "name")
    with pytest.raises(InputError, match="there are 3"):
        end_tasks(model, "theme", group_by="theme")


@pytest.mark.parametrize(
    "model",
    [
        firth.SLDA(2, target="coin", max_iter=60),
        firth.SLDA(2, max_iter=60),
        firth.CTM(2, prevalence=["coin"], max_iter=5, start_iter=10),
    ],
    ids=["target", "y", "prevalence"],
)
def test_a_model_that_saw_the_labels_cannot_predict_coin_tosses(model):
    rng = np.random.default_rng(0)
    coins = rng.choice(["heads", "tails"], 200)
    corpus = firth.Corpus.from_counts(
        rng.multinomial(6, np.full(80, 1 / 80), 200), metadata=pl.DataFrame({"coin": coins})
    )
    model.fit(corpus, coins)
    # The worst that the labels could have done to the training estimate.
    model.doc_topic_ = np.column_stack([coins == "heads", coins == "tails"]).astype(np.float32)
    scores = by_measure(end_tasks(model, "coin", folds=2))
    assert scores["accuracy"]["topics"] < 0.62
    assert scores["adjusted mutual information"]["topics"] < 0.05


def test_a_group_cannot_give_its_own_label_away():
    rng, authors = np.random.default_rng(0), np.arange(160) // 4
    documents = [[f"tic{author}", f"habit{author}", f"w{row}"] for row, author in enumerate(authors)]
    metadata = pl.DataFrame({"author": authors, "side": rng.permutation(["left", "right"] * 20)[authors]})
    model = firth.LDA(2, max_iter=5).fit(firth.Corpus.from_tokens(documents, metadata=metadata))
    assert by_measure(end_tasks(model, "side"))["accuracy"]["tfidf"] > 0.95
    assert by_measure(end_tasks(model, "side", group_by="author"))["accuracy"]["tfidf"] < 0.6
