"""How well a model predicts documents that it has not seen."""

from typing import Any

import numpy as np

from firth.errors import InputError
from firth.kernels.mixtures import Rows, hide_half
from firth.text import Corpus, as_corpus
from firth.topics.probabilistic import ProbabilisticTopicModel, require_whole_counts


def perplexity(model: ProbabilisticTopicModel, held_out: Any) -> float:
    """Perplexity by document completion. Lower is better, and a model that knows nothing scores the vocabulary's size.

    Half of each document's known tokens are hidden, the model infers a mixture from the rest under its own prior, and
    the result is exp(-mean log-probability of a hidden token). Which tokens are hidden depends only on the document and
    the vocabulary, so models with one vocabulary are asked the same questions.
    """
    if not isinstance(model, ProbabilisticTopicModel):
        raise InputError(f"{type(model).__name__} gives no probabilities of words, so it has no perplexity.")
    corpus = model._new_documents(held_out)
    require_whole_counts(corpus, "Perplexity")
    hidden = hide_half(Rows.of(corpus.counts))
    if not hidden.any():
        raise InputError("No held-out document has two words that the model knows, so there is nothing to predict.")
    shown = corpus.counts.data - hidden
    log_likelihood = model._predict_hidden(_with_counts(corpus, shown), _with_counts(corpus, hidden)).sum()
    return float(np.exp(-log_likelihood / hidden.sum()))


def _with_counts(corpus: Corpus, cells: np.ndarray) -> Corpus:
    matrix = corpus.counts.copy()
    matrix.data = cells.copy()
    matrix.eliminate_zeros()
    return as_corpus(matrix, lexicon=corpus.lexicon, metadata=corpus.metadata)
