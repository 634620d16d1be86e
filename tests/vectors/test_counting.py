from itertools import permutations

import numpy as np
import pytest
import scipy.sparse

import firth
from firth.vectors import counting
from firth.vectors.counting import count_contexts, pmi


def token_lists():
    rng = np.random.default_rng(0)
    return [[f"w{word % 25}" for word in rng.zipf(1.4, length)] for length in [0, 1, 2, 60, 0, 33, 90]]


def twin(documents, words, contexts, weight):
    table = np.zeros((len(words), len(contexts)))
    for tokens in documents:
        for (i, word), (j, context) in permutations(enumerate(tokens), 2):
            if word in words and context in contexts:
                table[words.index(word), contexts.index(context)] += weight(abs(i - j))
    return table


def test_a_worked_table():
    matrix, words, contexts = count_contexts(["the cat saw the dog", "dog dog"], window=1)
    assert words == contexts == ["dog", "the", "cat", "saw"]
    assert matrix.toarray().tolist() == [[2, 1, 0, 0], [1, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 0]]
    # Of 10 pairs "dog" has 3, "the" 3 and "cat" 2.
    scores = pmi(matrix)
    assert [scores[0, 0], scores[1, 2], scores[2, 3]] == pytest.approx(np.log2([20 / 9, 10 / 6, 10 / 4]))


@pytest.mark.parametrize(
    ("options", "weight"),
    [
        ({}, lambda d: d <= 4),
        ({"window": 3, "weighting": "distance"}, lambda d: (d <= 3) / d),
        ({"window": 1000}, lambda d: 1),
        ({"window": "document"}, lambda d: 1),
    ],
)
@pytest.mark.parametrize("chosen", [{}, {"contexts": 5}, {"words": ["w3", "w1"], "contexts": ["w2", "w1", "w4"]}])
def test_counts_are_those_of_a_plain_loop_at_any_threads(options, weight, chosen, monkeypatch):
    whole = count_contexts(token_lists(), n_jobs=1, **options, **chosen)
    monkeypatch.setattr(counting, "_CELLS_IN_A_SHARD", 40)
    matrix, words, contexts = count_contexts(token_lists(), n_jobs=3, **options, **chosen)
    expected = twin(token_lists(), words, contexts, weight)
    np.testing.assert_allclose(matrix.toarray(), expected)
    assert matrix.nnz == np.count_nonzero(expected)
    assert matrix.data.tobytes() == whole.matrix.data.tobytes()
    assert words == chosen.get("words", words)


@pytest.mark.parametrize(
    ("window", "pieces"),
    [("sentence", ["cats purr", "dogs bark", "birds sing"]), ("paragraph", ["cats purr dogs bark", "birds sing"])],
)
def test_sentences_and_paragraphs(window, pieces):
    matrix, words, _ = count_contexts(["Cats purr. Dogs bark.\n\nBirds sing."], window)
    np.testing.assert_array_equal(matrix.toarray(), twin(map(str.split, pieces), words, words, lambda d: 1))


def test_a_matrix_has_documents_but_no_windows():
    corpus = firth.Corpus.from_counts([[1, 2, 0], [0, 3, 0]], ["a", "b", "unused"])
    matrix, words, _ = count_contexts(corpus, "document")
    assert (words, matrix.toarray().tolist()) == (["b", "a"], [[8, 2], [2, 0]])
    with pytest.raises(firth.InputError, match="no word order"):
        count_contexts(corpus)


def test_a_count_past_the_reach_of_float32_is_exact():
    assert count_contexts([["a"] * 10_001], 1000).matrix[0, 0] == 2 * sum(range(9001, 10_001)) > 2**24


@pytest.mark.parametrize(("smoothing", "shift", "positive"), [(1, 1, False), (0.75, 1, True), (0, 2, True)])
def test_pmi_is_the_dense_formula(smoothing, shift, positive):
    counts = np.random.default_rng(0).poisson(1.0, (9, 7)) ** 2
    joint, of_contexts = counts / counts.sum(), counts.sum(axis=0) ** smoothing
    chance = np.outer(joint.sum(axis=1), of_contexts / of_contexts.sum())
    expected = np.log2(joint / chance / shift, where=counts > 0, out=np.zeros(counts.shape))
    given = scipy.sparse.csr_matrix(np.pad(counts, (0, 1)).astype(float))
    found = pmi(given, smoothing=smoothing, shift=shift, positive=positive).toarray()
    np.testing.assert_allclose(found, np.pad(expected.clip(0) if positive else expected, (0, 1)), atol=1e-12)
    assert given.sum() == counts.sum()


def test_a_document_too_varied_to_pair_up_is_refused():
    with pytest.raises(firth.InputError, match="225,000,000 cells"):
        count_contexts([[f"w{number}" for number in range(15_000)]], "document")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 0}, "`window=`"),
        ({"window": "sentence", "weighting": "distance"}, "unless `window=` is a number"),
        ({"contexts": "cat"}, "a list of words"),
        ({"contexts": ["cat", "yak"]}, "lacks: 'yak'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(firth.FirthError, match=message):
        count_contexts(["the cat"], **options)


def test_one_line_of_millions_of_tokens_is_counted_to_its_end():
    matrix, words, _ = count_contexts(["a b " * 1_000_000 + "y z " * 5], window=1)
    assert words == ["a", "b", "y", "z"]
    assert (matrix[0, 1], matrix[1, 2], matrix[2, 3]) == (1_999_999, 1, 9)
