"""Latent Dirichlet allocation."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from firth.archive import State
from firth.engine import Engine
from firth.errors import SettingError
from firth.estimator import stored_array
from firth.kernels.mixtures import Rows, fold_in
from firth.kernels.simd import aligned_zeros, pad_rows
from firth.settings import FLAG, NONE, Rule, list_of, number, one_of, whole
from firth.text import Corpus
from firth.topics.lda_gibbs import Chain, to_mixtures
from firth.topics.probabilistic import ProbabilisticTopicModel, require_whole_counts
from firth.topics.seeds import SEED_WORDS, find_seeds

# Within these bounds no weight of a token overflows or vanishes in float32.
_PRIOR_VALUE = number(1e-9, 1_000_000)
_PRIOR = _PRIOR_VALUE | list_of(_PRIOR_VALUE) | NONE
_FOLD_IN_STEPS, _FOLD_IN_TOL = 100, 1e-3


class LDA(ProbabilisticTopicModel):
    """Latent Dirichlet allocation (Blei, Ng and Jordan 2003), by Gibbs sampling (Griffiths and Steyvers 2004).

    Each topic is a distribution over words, drawn from Dirichlet(topic_word_prior). Each document has a mixture of
    topics, drawn from Dirichlet(doc_topic_prior). Each of its tokens draws a topic from that mixture, and then a word
    from that topic.

    Parameters
    ----------
    n_topics
        The number of topics.
    inference
        How the model is fitted: "gibbs".
    doc_topic_prior
        Alpha: a number, or one for each topic. Smaller gives each document fewer topics. By default 5 / n_topics.
    topic_word_prior
        Eta: a number, or one for each word. Smaller gives each topic fewer words. By default 0.01.
    optimize_priors
        Learn each topic's alpha and the scale of eta, starting from the values given.
    seed_words
        Names with their lists of words. Each names and steers one topic, from topic 0 on.
    max_iter
        The most sweeps over the tokens. The last third of those run are averaged.
    tol
        Averaging starts early once the log-likelihood moves by less than this share in a sweep. With None, exactly
        max_iter sweeps are run.
    n_shards
        Into how many parts the work is cut, and so the most threads that are used. It changes the random draws, as the
        seed does. By default it grows with the corpus.
    random_state
        The seed. With None a fresh one is drawn, and kept in `seed_`.
    n_jobs
        The number of threads, -1 for every core. It never changes the result.
    verbose
        Show progress on standard error.

    Attributes
    ----------
    doc_topic_prior_, topic_word_prior_ : the priors in the end, one value a topic and one a word
    trace_ : a frame of log p(words, topics) for each token, every ten sweeps
    n_iter_, n_shards_ : the sweeps run and the shards used
    """

    kind = "lda"
    _rules: ClassVar[dict[str, Rule]] = {
        **ProbabilisticTopicModel._rules,
        "inference": one_of("gibbs"),
        "doc_topic_prior": _PRIOR,
        "topic_word_prior": _PRIOR,
        "optimize_priors": FLAG,
        "seed_words": SEED_WORDS | NONE,
        "max_iter": whole(1),
        "tol": number(0) | NONE,
        "n_shards": whole(1, 256) | NONE,
    }

    def __init__(
        self,
        n_topics: int = 10,
        *,
        inference: str = "gibbs",
        doc_topic_prior: ArrayLike | None = None,
        topic_word_prior: ArrayLike | None = None,
        optimize_priors: bool = True,
        seed_words: Mapping[str, Collection[str]] | None = None,
        max_iter: int = 1500,
        tol: float | None = 1e-5,
        n_shards: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.n_topics = n_topics
        self.inference = inference
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.optimize_priors = optimize_priors
        self.seed_words = seed_words
        self.max_iter = max_iter
        self.tol = tol
        self.n_shards = n_shards
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def check_settings(self) -> None:
        super().check_settings()
        if (n_lists := len(self.seed_words or {})) > self.n_topics:
            raise SettingError(f"`seed_words=` has {n_lists} lists, so `n_topics=` must be at least {n_lists}.")

    def _fit(self, corpus: Corpus, engine: Engine) -> None:
        require_whole_counts(corpus, "Gibbs sampling")
        alpha = _one_each("doc_topic_prior", self.doc_topic_prior, 5 / self.n_topics, int(self.n_topics), "topic")
        eta = _one_each("topic_word_prior", self.topic_word_prior, 0.01, corpus.shape[1], "word")
        seeds = find_seeds(self.seed_words or {}, corpus.lexicon)

        chain = Chain(corpus, alpha, eta, seeds, self.n_shards, self.seed_, engine)
        trace, self.components_, self.doc_topic_ = chain.run(int(self.max_iter), self.tol, self.optimize_priors)

        self.doc_topic_prior_, self.topic_word_prior_ = chain.doc_topic_prior, chain.topic_word_prior
        self.trace_, self.n_iter_, self.n_shards_ = trace.to_frame(), trace.passes[-1], chain.grid.n_shards
        self.topic_names_ = list(self.seed_words or {})

    def _infer(self, corpus: Corpus, engine: Engine) -> np.ndarray:
        word_topic, alpha = self._word_topic_, pad_rows(self.doc_topic_prior_)
        doc_topic = np.empty((len(corpus), len(self.components_)), np.float32)

        def infer_rows(place: slice, rows: Rows) -> None:
            expected = aligned_zeros((place.stop - place.start, len(alpha)))
            fold_in(rows, word_topic, alpha, _FOLD_IN_STEPS, _FOLD_IN_TOL, expected)
            doc_topic[place] = expected[:, : doc_topic.shape[1]]

        self._map_rows(corpus, engine, infer_rows)
        return to_mixtures(doc_topic, self.doc_topic_prior_)

    def _draw_mixtures(self, n_documents: int, rng: np.random.Generator) -> np.ndarray:
        return rng.dirichlet(self.doc_topic_prior_, n_documents)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # The only way to tell scikit-learn that the input must be whole numbers.
        tags.input_tags.categorical = True
        return tags

    def _fitted_state(self) -> State:
        return {
            **super()._fitted_state(),
            "doc_topic_prior": self.doc_topic_prior_,
            "topic_word_prior": self.topic_word_prior_,
            "trace": self.trace_,
            "n_iter": self.n_iter_,
            "n_shards": self.n_shards_,
        }

    def _restore(self, state: State) -> None:
        super()._restore(state)
        n_topics, n_words = self.components_.shape
        self.doc_topic_prior_ = stored_array(state, "doc_topic_prior", (n_topics,), np.float64, low=1e-30)
        self.topic_word_prior_ = stored_array(state, "topic_word_prior", (n_words,), np.float64, low=1e-30)
        self.trace_, self.n_iter_, self.n_shards_ = (
            pl.DataFrame(state["trace"]),
            int(state["n_iter"]),
            int(state["n_shards"]),
        )


def _one_each(name: str, given: Any, default: float, size: int, item: str) -> np.ndarray:
    values = np.asarray(default if given is None else given, np.float64)
    if values.ndim and len(values) != size:
        raise SettingError(f"`{name}=` needs one number, or one for each {item} ({size:,}), but has {len(values):,}.")
    return np.broadcast_to(values, size).copy()
