"""Putting words and documents in order."""

from collections.abc import Iterator

import numpy as np


def largest(scores: np.ndarray, n: int) -> np.ndarray:
    """np.argsort(-scores, kind="stable")[:n], without sorting the rest."""
    n = min(n, len(scores))
    if n == 0:
        return np.empty(0, np.intp)
    contenders = np.flatnonzero(scores >= np.partition(scores, -n)[-n])
    return contenders[np.argsort(-scores[contenders], kind="stable")[:n]]


def by_relevance(topic_word: np.ndarray, topic_shares: np.ndarray, weight: float) -> Iterator[np.ndarray]:
    """For each topic, scores in the order of weight * log p(w|k) + (1 - weight) * log(p(w|k) / p(w))."""
    overall = np.einsum("k,kw->w", topic_shares, topic_word)
    discount = np.maximum(overall, np.finfo(np.float64).tiny) ** (weight - 1)
    return (row * discount for row in topic_word)
