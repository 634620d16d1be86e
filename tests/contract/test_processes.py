"""Every model gives the same bits in another process: one of joblib's, or a fork of one that has used Polars."""

import multiprocessing
import warnings

import joblib
import numpy as np
import pytest
import scipy.sparse
from catalogued import ALL_CASES, corpus_of, fitted, training_corpus
from planted import themed_texts

import firth

CASES = [each.values[0] for each in ALL_CASES if each.values[0].variant is None]
# Only so that a process that hangs fails the test.
PATIENCE = 600
pytestmark = pytest.mark.filterwarnings("ignore:.*(fork|stop list)")


def weights(model):
    result = model.transform(training_corpus())
    return result.toarray() if scipy.sparse.issparse(result) else result


def fit_and_use(case):
    return weights(case.fit())


def from_a_file_to_a_file(folder):
    model = firth.LDA(3, max_iter=5)
    assert model.fit(firth.read(folder / "texts.txt")) is model
    model.name_topic(0, "First").merge_topics(1, 2).save(folder / "m.firth")
    return firth.load(folder / "m.firth").topic_table()


def from_many_texts(texts):
    return firth.LDA(2, max_iter=1).fit(text for text in texts).top_words(3)


def judged(texts):
    model = firth.evaluate.fit_held_out(firth.LDA(3, max_iter=5), corpus_of(texts))
    effects = firth.study.effects(model, by="group")["estimate"].to_list()
    return firth.evaluate.perplexity(model), firth.evaluate.coherence(model, texts).tolist(), effects


def warned_and_refused(_):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        firth.LDA(3, max_iter=1).fit([["river", "boat", "loan"]])
    with pytest.raises(firth.InputError, match="n_topics"):
        firth.LDA(9).fit([["river", "boat"]])
    return [each.category for each in caught]


def has_a_checkpoint(path):
    with firth.checkpoints(path, every=0):
        firth.LDA(2, max_iter=2).fit(training_corpus())
        return path.exists()


@pytest.fixture(scope="module")
def in_a_fork():
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("This system does not fork.")
    corpus_of(themed_texts()[0])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        yield lambda function, argument: pool.apply_async(function, [argument]).get(PATIENCE)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.kind)
def test_every_model_in_a_fork(in_a_fork, case):
    np.testing.assert_array_equal(in_a_fork(fit_and_use, case), weights(fitted(case)))


def test_a_fork_reads_curates_saves_and_loads(in_a_fork, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(themed_texts()[0]))
    assert in_a_fork(from_a_file_to_a_file, tmp_path).equals(from_a_file_to_a_file(tmp_path))


def test_a_fork_takes_a_generator_of_enough_text_for_polars_to_use_its_threads(in_a_fork):
    texts = themed_texts(length=5)[0] * 1500
    assert in_a_fork(from_many_texts, texts) == from_many_texts(texts)


def test_a_fork_scores_and_studies_a_model(in_a_fork):
    assert in_a_fork(judged, themed_texts()[0]) == judged(themed_texts()[0])


def test_a_fork_gets_its_warnings_errors_and_checkpoints(in_a_fork, tmp_path):
    assert in_a_fork(warned_and_refused, None) == [firth.FirthWarning]
    assert in_a_fork(has_a_checkpoint, tmp_path / "fit")


def test_every_model_in_joblibs_processes():
    found = joblib.Parallel(2, timeout=PATIENCE)(joblib.delayed(case.fit)(training_corpus()) for case in CASES)
    for case, model in zip(CASES, found, strict=True):
        np.testing.assert_array_equal(weights(model), weights(fitted(case)))
