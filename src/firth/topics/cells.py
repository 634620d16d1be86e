"""A count matrix cut up twice, by document and by word, for the two rounds of a pass of EM."""

import copy
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np

from firth.engine import Engine, row_shards
from firth.errors import InputError
from firth.kernels.mixtures import Rows
from firth.kernels.simd import aligned_zeros, padded

# Cells x topics in a task: about a millisecond of a plain E step.
_WORK_PER_TASK, _MOST_SHARDS = 4_000_000, 256
# The work on a row's own weights, in cells.
_ROW_COST = 4
# Above this a count divided by the least probability overflows float32.
_MOST_TOKENS = 1e15

Task = Callable[[slice, Rows], Any]


class Cells:
    """The map of a pass is a round over documents, and the reduce a round over words that reads the documents' rows.

    A task owns the rows that it writes, so no shard needs a copy of the model, and every sum has one order.
    """

    def __init__(self, counts: Any, n_topics: int, engine: Engine, n_shards: int | None = None) -> None:
        self.counts, self.n_topics, self.engine = counts, n_topics, engine
        self.lengths = np.asarray(counts.sum(axis=1, dtype=np.float64)).ravel()
        self.frequencies = np.bincount(counts.indices, counts.data, counts.shape[1])
        check_scale(self.lengths)
        work = (counts.nnz + _ROW_COST * sum(counts.shape)) * padded(n_topics)
        self.n_shards = int(n_shards or min(1 + work // _WORK_PER_TASK, _MOST_SHARDS))

    def with_topics(self, n_topics: int) -> Self:
        """The same runs of cells, for tables of another width."""
        other = copy.copy(self)
        other.n_topics, other._documents, other._words = n_topics, self._documents, self._words
        return other

    def by_document(self, task: Task) -> list[Any]:
        """Run `task(place, rows)` on each run of documents."""
        return self.engine.map(lambda run: task(*run), self._documents)

    def by_word(self, task: Task) -> list[Any]:
        """The same on each run of words, where `rows.words` are the documents that hold them."""
        return self.engine.map(lambda run: task(*run), self._words)

    def document_table(self) -> np.ndarray:
        """Zeros, documents x padded topics."""
        return aligned_zeros((self.counts.shape[0], padded(self.n_topics)))

    def word_table(self) -> np.ndarray:
        """Zeros, words x padded topics."""
        return aligned_zeros((self.counts.shape[1], padded(self.n_topics)))

    def topics(self, word_topic: np.ndarray) -> np.ndarray:
        """A table of words' weights as topics x words, in float64, with rows that sum to 1."""
        topics = np.empty((self.n_topics, len(word_topic)))
        self.by_word(lambda place, _: np.copyto(topics[:, place], word_topic[place, : self.n_topics].T))
        topics /= topics.sum(axis=1, keepdims=True)
        return topics

    def mixtures(self, doc_topic: np.ndarray) -> np.ndarray:
        """A table of documents' weights without its padding, with rows that sum to 1."""
        weights = doc_topic[:, : self.n_topics]
        return weights / weights.sum(axis=1, keepdims=True)

    @cached_property
    def _documents(self) -> list[tuple[slice, Rows]]:
        return self._runs(self.counts)

    @cached_property
    def _words(self) -> list[tuple[slice, Rows]]:
        return self._runs(self.counts.T.tocsr())

    def _runs(self, matrix: Any) -> list[tuple[slice, Rows]]:
        costs = matrix.indptr + _ROW_COST * np.arange(len(matrix.indptr))
        return [(place, Rows.of(matrix, place)) for place in row_shards(costs, self.n_shards)]


def column_sums(table: np.ndarray) -> np.ndarray:
    return table.sum(axis=0, dtype=np.float64)


def check_scale(lengths: np.ndarray) -> None:
    """Refuse documents whose cells are too large for the kernels' arithmetic."""
    if (n_tokens := np.sum(lengths, dtype=np.float64)) > _MOST_TOKENS:
        raise InputError(
            f"The matrix's cells add up to {n_tokens:.3g}, and the limit is {_MOST_TOKENS:g}. Scale it down."
        )
