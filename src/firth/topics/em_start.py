"""Where the deterministic methods start.

From random topics, mean-field soon shuts most topics out of each word and document for good, and the mixture fixes each
document's topic as quickly. Smoothed EM shuts nothing out, and a step of it costs a small part of one of their passes.
"""

from functools import partial

import numpy as np

from firth.engine import random_key
from firth.kernels.aspects import expected_counts
from firth.kernels.mixtures import Rows
from firth.kernels.simd import pad_rows
from firth.topics.cells import Cells, column_sums

_STEPS, _LEANING_STEPS = 30, 10
_SMOOTHING = 0.1


def random_topics(cells: Cells, seed: int) -> np.ndarray:
    """Words x padded topics: each word's tokens, shared out at random."""
    word_topic, rng = cells.word_table(), np.random.default_rng(random_key(seed, "start"))
    shares = rng.standard_exponential((len(word_topic), cells.n_topics), np.float32)
    shares *= (cells.frequencies / cells.n_topics).astype(np.float32)[:, None]
    word_topic[:, : cells.n_topics] = shares
    return word_topic


def rough_counts(cells: Cells, seed: int, seeds: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Expected tokens, as documents x padded topics and as words x padded topics, after some steps of smoothed EM.

    `seeds` are made-up tokens, seeded topics x words. At first a document also leans to the topics of its seed words.
    """
    seeds = np.zeros((0, cells.counts.shape[1])) if seeds is None else seeds
    live, per_topic = pad_rows(np.ones(cells.n_topics)), max(cells.lengths.sum() / cells.n_topics, 1e-6)
    # Neither prior outweighs the tokens that it is added to.
    alpha, eta = (live * np.float32(min(_SMOOTHING, per_topic / (4 * n))) for n in cells.counts.shape)
    doc_topic, doc_weights, word_topic = cells.document_table(), cells.document_table(), random_topics(cells, seed)
    hits = cells.counts @ (seeds.T > 0).astype(np.float64)
    leanings = hits * (cells.lengths / hits.sum(axis=1).clip(min=1))[:, None]

    def smooth(place: slice, _: Rows) -> np.ndarray:
        word_topic[place] += eta
        word_topic[place, : len(seeds)] += seeds[:, place].T
        return column_sums(word_topic[place])

    def update_documents(scales: np.ndarray, lean: float, place: slice, rows: Rows) -> None:
        # Dividing the documents' weights by the topics' sizes saves a round to divide the words'.
        expected_counts(rows, (doc_topic[place] + alpha) * scales, word_topic, doc_topic[place])
        doc_topic[place, : len(seeds)] += lean * leanings[place]
        np.multiply(doc_topic[place] + alpha, scales, out=doc_weights[place])

    def update_words(place: slice, rows: Rows) -> None:
        expected_counts(rows, word_topic[place], doc_weights, word_topic[place])

    for number in range(_STEPS):
        sizes = sum(cells.by_word(smooth))
        lean = max(0, 1 - number / _LEANING_STEPS)
        cells.by_document(partial(update_documents, pad_rows(1 / sizes[: cells.n_topics]), lean))
        cells.by_word(update_words)
    return doc_topic, word_topic
