"""A short run of LDA, for a richer model to start from."""

from firth.engine import Engine
from firth.text import Corpus
from firth.topics.lda import LDA


def short_lda(corpus: Corpus, n_topics: int, sweeps: int, n_shards: int | None, seed: int, engine: Engine) -> LDA:
    """Topics, mixtures and both priors by Gibbs sampling, on the caller's engine. The word prior is symmetric."""
    model = LDA(n_topics, max_iter=sweeps, tol=None, n_shards=n_shards, random_state=seed)._fresh_copy()
    model._fit(corpus, engine)
    return model
