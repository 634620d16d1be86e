"""How well a model predicts documents that it has not seen."""

from typing import Any, Protocol, runtime_checkable

import numpy as np

from firth.errors import InputError
from firth.kernels.hidden_places import place_hidden
from firth.kernels.mixtures import Rows, hide_half
from firth.text import Corpus, as_corpus
from firth.topics.probabilistic import ProbabilisticTopicModel, require_whole_counts


@runtime_checkable
class _ReadsInOrder(Protocol):
    def _predict_in_place(self, corpus: Corpus, hidden: np.ndarray) -> np.ndarray:
        """For each document, the log-probability of the tokens in a mask, each given only the tokens outside it."""


def perplexity(model: ProbabilisticTopicModel, held_out: Any) -> float:
    """Perplexity by document completion. Lower is better, and a model that knows nothing scores the vocabulary's size.

    Half of each document's known tokens are hidden, the model infers a mixture from the rest under its own prior, and
    the result is exp(-mean log-probability of a hidden token). Which tokens are hidden depends only on the document and
    the vocabulary, so models with one vocabulary are asked the same questions. A model that reads words in
    order is also told where the hidden tokens stand.
    """
    if not isinstance(model, ProbabilisticTopicModel):
        raise InputError(f"{type(model).__name__} gives no probabilities of words, so it has no perplexity.")
    corpus = model._new_documents(held_out)
    require_whole_counts(corpus, "Perplexity")
    hidden = hide_half(Rows.of(corpus.counts))
    if not hidden.any():
        raise InputError("No held-out document has two words that the model knows, so there is nothing to predict.")
    return float(np.exp(-_log_likelihoods(model, corpus, hidden).sum() / hidden.sum()))


def _log_likelihoods(model: ProbabilisticTopicModel, corpus: Corpus, hidden: np.ndarray) -> np.ndarray:
    """For each document. `hidden` says how many tokens of each cell of the counts are hidden."""
    if isinstance(model, _ReadsInOrder):
        tokens, _ = corpus._sequence()
        return model._predict_in_place(corpus, place_hidden(tokens, Rows.of(corpus.counts), hidden, corpus.shape[1]))
    return model._predict_hidden(_with_counts(corpus, corpus.counts.data - hidden), _with_counts(corpus, hidden))


def _with_counts(corpus: Corpus, cells: np.ndarray) -> Corpus:
    matrix = corpus.counts.copy()
    matrix.data = cells.copy()
    matrix.eliminate_zeros()
    return as_corpus(matrix, lexicon=corpus.lexicon, metadata=corpus.metadata)
