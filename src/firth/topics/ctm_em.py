"""Variational EM for the correlated topic model: its state and a pass."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from firth.engine import Trace
from firth.kernels import leave_out
from firth.kernels.logistic_normal import find_modes, sum_spreads
from firth.kernels.mixtures import Rows
from firth.kernels.simd import aligned_zeros, pad_rows
from firth.topics.cells import Cells, column_sums
from firth.topics.lda import LDA

# A document starts each pass where the last one left it, so a few steps keep up.
_STEPS_PER_PASS, _MODE_TOL = 5, 1e-2
# Each returns a topics x topics matrix.
_MOST_SPREAD_TASKS = 32
_DRAWS_FOR_MEAN = 4096


class Guide(NamedTuple):
    """A normal prior on log-proportions, in the form that gives new documents their mixtures.

    The softmax of a normal's mean is not the mean of its softmax: it gives too little to topics that vary much. So
    `centre` is the log of the prior's mean mixture, and a document with few words comes out near that.
    """

    centre: np.ndarray
    precision: np.ndarray

    @classmethod
    def of(cls, mean: np.ndarray, covariance: np.ndarray, rng: np.random.Generator) -> "Guide":
        mixtures = draw_mixtures(np.tile(mean, (_DRAWS_FOR_MEAN, 1)), covariance, rng)
        return cls(np.log(mixtures.mean(axis=0)), _precision(covariance))


class Correlated:
    """The topics, the prior, and each document's most likely log-proportions.

    The E step is a normal at each document's mode: `_update_documents` finds the modes and `_spread` the covariances.
    The M step is `_update_topics` and `_update_prior`.

    `design` is documents x terms, sparse, and `centre` is what is taken off its columns.
    """

    carried = "modes", "doc_topic", "topics", "effects", "mean", "means", "covariance", "precision"

    def __init__(self, cells: Cells, start: LDA, design: Any, centre: np.ndarray) -> None:
        self.cells, self.n_topics = cells, cells.n_topics
        self.filled = np.flatnonzero(cells.lengths)
        self.design, self.centre = design, centre
        self.modes = np.log(start.doc_topic_, dtype=np.float64)
        self.doc_topic = pad_rows(start.doc_topic_)

        prior = start.topic_word_prior_
        sizes = cells.lengths @ start.doc_topic_ + prior.sum()
        self.topics = leave_out.Topics(pad_rows(start.components_.T), pad_rows(1 / sizes), np.float32(prior[0]))
        self._update_prior(np.zeros((self.n_topics, self.n_topics)))

    def run(self, max_iter: int, tol: float | None) -> Trace:
        trace = Trace("log_evidence")
        for number in self.cells.engine.passes(max_iter, "Fitting", self, trace):
            self.cells.by_document(self._update_documents)
            spread, prior_terms = self._spread()
            trace.record(number, (self._update_topics() + prior_terms) / self.cells.lengths.sum())
            self._update_prior(spread)
            if trace.has_settled(tol):
                break
        return trace

    @property
    def total_covariance(self) -> np.ndarray:
        """Of a document whose covariates are not known."""
        shifts = self.means[self.filled] - self.mean
        return self.covariance + shifts.T @ shifts / len(shifts)

    def _update_documents(self, place: slice, rows: Rows) -> None:
        """Each cell sees topics of its own, so to `find_modes` it is a word of its own."""
        seen = aligned_zeros((len(rows.words), len(self.topics.unit)))
        leave_out.seen_by_cells(rows, self.doc_topic[place], self.topics, seen)
        by_cell = rows._replace(words=np.arange(len(seen), dtype=np.int32))
        find_modes(by_cell, seen, self.means[place], self.precision, _STEPS_PER_PASS, _MODE_TOL, self.modes[place])
        self.doc_topic[place, : self.n_topics] = to_shares(self.modes[place])

    def _spread(self) -> tuple[np.ndarray, float]:
        """The sum of the documents' posterior covariances, and what the prior adds to Laplace's log evidence."""

        def spread_of(rows: np.ndarray) -> tuple[np.ndarray, float]:
            spread = np.zeros_like(self.precision)
            return spread, sum_spreads(self.cells.lengths[rows], self.modes[rows], self.precision, spread)

        parts = np.array_split(self.filled, min(self.cells.n_shards, _MOST_SPREAD_TASKS))
        spread, log_det = map(sum, zip(*self.cells.engine.map(spread_of, parts), strict=True))
        residuals = (self.modes - self.means)[self.filled]
        # Centring a spread multiplies its determinant by length / n_topics.
        log_det += np.log(self.cells.lengths[self.filled] / self.n_topics).sum()
        log_det -= len(self.filled) * np.linalg.slogdet(self.covariance + 1 / self.n_topics)[1]
        return np.asarray(spread), (log_det - np.vdot(residuals @ self.precision, residuals)) / 2

    def _update_topics(self) -> float:
        """Return the log-likelihood of the tokens, each left out of the old topics."""
        counts, prior = self.cells.word_table(), self.topics.prior

        def recount(place: slice, rows: Rows) -> tuple[float, np.ndarray]:
            score = leave_out.recount(rows, place.start, self.doc_topic, self.topics, counts[place])
            return score, column_sums(counts[place])

        score, sizes = map(sum, zip(*self.cells.by_word(recount), strict=True))
        unit = pad_rows(1 / (np.asarray(sizes)[: self.n_topics] + prior * len(counts)))
        counts += prior
        counts *= unit
        self.topics = leave_out.Topics(counts, unit, prior)
        return score

    def _update_prior(self, spread: np.ndarray) -> None:
        """Ridge regression for the mean. The covariance is shrunk by n_topics made-up documents of unit variance."""
        centring = np.eye(self.n_topics) - 1 / self.n_topics
        modes, design = self.modes[self.filled] @ centring, self.design[self.filled]
        n_documents, average = len(modes), modes.mean(axis=0)
        middle = np.asarray(design.sum(axis=0)).ravel() / n_documents
        gram = (design.T @ design).toarray() - n_documents * np.outer(middle, middle)
        self.effects = np.linalg.solve(gram + np.eye(len(gram)), design.T @ (modes - average))
        self.mean = average + (self.centre - middle) @ self.effects
        self.means = self.mean + shifts(self.design, self.centre, self.effects)

        residuals = modes - self.means[self.filled]
        scatter = residuals.T @ residuals + centring @ spread @ centring + self.n_topics * centring
        self.covariance = (scatter + scatter.T) / (2 * (n_documents + self.n_topics))
        self.precision = _precision(self.covariance)


def shifts(design: Any, centre: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """Documents x topics: how far its covariates move each one's mean. No row's bits depend on another's."""
    return design @ effects - np.einsum("t,tk->k", centre, effects)


def to_shares(modes: np.ndarray) -> np.ndarray:
    """Never zero, so that no word is impossible."""
    return np.exp(modes.clip(min=-40))


def draw_mixtures(means: np.ndarray, covariance: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    # What is added moves all topics alike, so it changes no mixture.
    root = np.linalg.cholesky(covariance + 1 / len(covariance))
    return softmax(means + rng.standard_normal(means.shape) @ root.T, axis=1)


def _precision(covariance: np.ndarray) -> np.ndarray:
    """The pseudo-inverse of a covariance of centred vectors."""
    even = 1 / len(covariance)
    inverse = np.linalg.inv(covariance + even) - even
    return np.ascontiguousarray(inverse + inverse.T) / 2
