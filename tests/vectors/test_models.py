"""What every vector model does, and what PPMI and its SVD compute."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import firth
from firth.vectors.cosines import dense
from firth.vectors.counting import count_contexts, pmi

CLASSES = [["cat", "dog", "horse", "sheep"], ["red", "green", "blue", "pink"], ["run", "walk", "swim", "climb"]]
LABELS = np.arange(300) % 3
TEXTS = ["The " + " ".join(np.random.default_rng(row).choice(CLASSES[label], 8)) for row, label in enumerate(LABELS)]


@pytest.fixture(params=[firth.PPMI(), firth.PPMISVD(4), firth.Word2Vec(8)], ids=lambda model: model.kind)
def model(request):
    return clone(request.param)


def test_neighbours_are_of_the_planted_class(model):
    vectors = model.fit(TEXTS).vectors_
    for words in CLASSES:
        assert {word for word, _ in vectors.similar(words[0].upper(), 3)} == set(words[1:])


def test_stop_words_stay_and_the_commonest_word_is_first(model):
    vectors = model.fit(TEXTS).vectors_
    tokens = " ".join(TEXTS).lower().split()
    assert vectors.words[0] == "the"
    assert vectors.counts.tolist() == [tokens.count(word) for word in vectors] == sorted(vectors.counts, reverse=True)


def test_a_saved_model_is_the_same_and_holds_no_text(model, tmp_path):
    model.fit(firth.Corpus.from_texts(TEXTS, stem=True)).save(tmp_path / "m.firth")
    for copy in (firth.load(tmp_path / "m.firth"), pickle.loads(pickle.dumps(model))):
        assert copy.get_params() == model.get_params()
        assert copy.vectors_.similar("cats") == model.vectors_.similar("cat")
        assert copy.vectors_.provenance["summary"]["n_documents"] == 300
        np.testing.assert_array_equal(dense(copy.transform(TEXTS)), dense(model.transform(TEXTS)))
        np.testing.assert_array_equal(copy.get_feature_names_out(), model.get_feature_names_out())
    assert TEXTS[0].encode() not in (tmp_path / "m.firth").read_bytes()


def test_threads_change_no_byte_of_the_vectors_file(model, tmp_path):
    for n_jobs in (1, 3):
        model.set_params(n_jobs=n_jobs).fit(TEXTS).vectors_.save(tmp_path / f"{n_jobs}.firth")
    assert (tmp_path / "1.firth").read_bytes() == (tmp_path / "3.firth").read_bytes()


def test_each_text_gets_its_own_row_whatever_the_batch(model):
    rows = dense(model.fit(TEXTS).transform([TEXTS[0], "", None, "unheard of", TEXTS[1]]))
    assert rows.dtype == np.float32
    assert not rows[1:4].any()
    np.testing.assert_array_equal(rows[4], model.vectors_.text_vector(TEXTS[1]))
    np.testing.assert_array_equal(dense(model.fit_transform(iter(TEXTS)))[0], rows[0])


def test_in_a_pipeline(model):
    assert (
        make_pipeline(model, LogisticRegression()).fit(TEXTS[:200], LABELS[:200]).score(TEXTS[200:], LABELS[200:]) == 1
    )


def test_an_unfitted_model_says_so(model, tmp_path):
    for use in (lambda: model.transform(["cat"]), lambda: model.save(tmp_path / "m.firth")):
        with pytest.raises(firth.NotFittedError):
            use()


def test_texts_of_one_word_teach_nothing(model):
    with pytest.raises(firth.InputError):
        model.fit(["cat", "dog"])


def test_rare_words_go_only_from_texts_of_a_real_size():
    rare = ["cat " + "yak " * 4 + "gnu " * 5]
    assert "yak" in firth.PPMI().fit(TEXTS + rare).vectors_
    assert "yak" in firth.PPMI().fit([text.split() for text in TEXTS * 40 + rare]).vectors_
    vectors = firth.PPMI().fit(TEXTS * 40 + rare).vectors_
    assert ("yak" in vectors, "gnu" in vectors) == (False, True)


def test_copies_count_once_when_deduplicated():
    corpus = firth.Corpus.from_texts(["cat dog cat", "cat dog cat", "dog hen"], deduplicate=True)
    assert firth.PPMI().fit(corpus).vectors_.counts.tolist() == [2, 2, 1]


def test_ppmi_and_its_svd_are_those_of_the_counts():
    counts, _, contexts = count_contexts(TEXTS, 2, weighting="distance", contexts=9)
    expected = pmi(counts, smoothing=0.5, shift=1.2).toarray()
    options = {"window": 2, "weighting": "distance", "contexts": 9, "smoothing": 0.5, "shift": 1.2}
    sparse, reduced = firth.PPMI(**options).fit(TEXTS), firth.PPMISVD(3, exponent=0.3, **options).fit(TEXTS)
    np.testing.assert_allclose(sparse.vectors_.matrix.toarray(), expected, rtol=1e-6)
    assert sparse.contexts_ == reduced.context_vectors_.words == contexts

    left, values, right = np.linalg.svd(expected)
    np.testing.assert_allclose(np.abs(reduced.vectors_.matrix), np.abs(left[:, :3]) * values[:3] ** 0.3, atol=1e-4)
    products = reduced.vectors_.matrix @ reduced.context_vectors_.matrix.T
    np.testing.assert_allclose(products, left[:, :3] * values[:3] @ right[:3], atol=1e-4)


@pytest.mark.parametrize(("model", "cure"), [(firth.PPMISVD(), "`dim=13`"), (firth.PPMI(shift=100), "Lower `shift=`")])
def test_settings_that_the_texts_cannot_bear(model, cure):
    with pytest.raises(firth.InputError, match=cure):
        model.fit(TEXTS)
