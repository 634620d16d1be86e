"""Where the deterministic methods start.

From random topics, mean-field soon shuts most topics out of each word and document for good, and the mixture fixes each
document's topic as quickly. Smoothed EM shuts nothing out, and a step of it costs a small part of one of their passes.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from firth.engine import random_key
from firth.kernels.aspects import expected_counts
from firth.kernels.mixtures import Rows
from firth.kernels.simd import pad_rows
from firth.topics.cells import Cells, column_sums

_STEPS = 30
_SMOOTHING = 0.1


def random_topics(cells: Cells, seed: int) -> np.ndarray:
    """Words x padded topics: each word's tokens, shared out at random."""
    word_topic, rng = cells.word_table(), np.random.default_rng(random_key(seed, "start"))
    shares = rng.standard_exponential((len(word_topic), cells.n_topics), np.float32)
    shares *= (cells.frequencies / cells.n_topics).astype(np.float32)[:, None]
    word_topic[:, : cells.n_topics] = shares
    return word_topic


def rough_counts(
    cells: Cells, seed: int, add_seeds: Callable[[slice, np.ndarray], None] = lambda place, words: None
) -> tuple[np.ndarray, np.ndarray]:
    """Expected tokens, as documents x padded topics and as words x padded topics, after some steps of smoothed EM."""
    live, per_topic = pad_rows(np.ones(cells.n_topics)), max(cells.lengths.sum() / cells.n_topics, 1e-6)
    # Neither prior outweighs the tokens that it is added to.
    alpha, eta = (live * np.float32(min(_SMOOTHING, per_topic / (4 * n))) for n in cells.counts.shape)
    doc_topic, doc_weights, word_topic = cells.document_table(), cells.document_table(), random_topics(cells, seed)

    def smooth(place: slice, _: Rows) -> np.ndarray:
        word_topic[place] += eta
        add_seeds(place, word_topic[place])
        return column_sums(word_topic[place])

    def update_documents(scales: np.ndarray, place: slice, rows: Rows) -> None:
        # Dividing the documents' weights by the topics' sizes saves a round to divide the words'.
        expected_counts(rows, (doc_topic[place] + alpha) * scales, word_topic, doc_topic[place])
        np.multiply(doc_topic[place] + alpha, scales, out=doc_weights[place])

    def update_words(place: slice, rows: Rows) -> None:
        expected_counts(rows, word_topic[place], doc_weights, word_topic[place])

    for _ in range(_STEPS):
        sizes = sum(cells.by_word(smooth))
        cells.by_document(partial(update_documents, pad_rows(1 / sizes[: cells.n_topics])))
        cells.by_word(update_words)
    return doc_topic, word_topic
