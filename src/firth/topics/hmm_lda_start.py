"""A first class for each word, by exchange clustering (Kneser and Ney 1993).

A sampler that moves one token at a time can hardly move a word that has thousands, so where the common words start is
largely where they stay. Here whole words move, to whichever class best predicts their neighbours' classes.
"""

import numpy as np
from scipy.special import xlogy

from firth.kernels.class_gibbs import TOPIC_CLASS

# The commonest words, up to this share of the tokens and this number, are clustered. The rest start in the topics.
_COMMON_SHARE, _MOST_COMMON = 0.75, 1000
_MOST_PASSES = 10


def first_classes(sequence: np.ndarray, n_words: int, n_classes: int, rng: np.random.Generator) -> np.ndarray:
    """The class of each word, and then `n_classes` for the number `n_words`, which in `sequence` parts sentences."""
    common = _common_words(np.bincount(sequence)[:n_words])
    # The rare words are one item, and the boundary another.
    items = np.full(n_words + 1, len(common), np.int32)
    items[common], items[n_words] = np.arange(len(common)), len(common) + 1
    size, chain = len(common) + 2, items[sequence]
    pairs = np.bincount(chain[:-1] * size + chain[1:], minlength=size**2).reshape(size, size).astype(np.float64)
    classes = np.concatenate([rng.integers(n_classes, size=len(common)), [TOPIC_CLASS, n_classes]])
    _exchange(pairs, classes, n_classes)
    return classes[items].astype(np.uint8)


def _common_words(frequencies: np.ndarray) -> np.ndarray:
    ranked = np.argsort(-frequencies, kind="stable")[:_MOST_COMMON]
    return ranked[np.cumsum(frequencies[ranked]) <= _COMMON_SHARE * frequencies.sum()]


def _exchange(pairs: np.ndarray, classes: np.ndarray, n_classes: int) -> None:
    """Move each item but the last two to its best class, until none moves. `pairs` counts one item after another."""
    transitions = np.zeros((n_classes + 1, n_classes + 1))
    np.add.at(transitions, (classes[:, None], classes), pairs)
    repeats = pairs.diagonal().copy()
    np.fill_diagonal(pairs, 0)
    for _ in range(_MOST_PASSES):
        earlier = classes.copy()
        for item in range(len(classes) - 2):
            before, after = np.bincount(classes, pairs[:, item]), np.bincount(classes, pairs[item])
            _add(transitions, classes[item], -before, -after, -repeats[item])
            classes[item] = _gains(transitions, before, after, repeats[item])[:n_classes].argmax()
            _add(transitions, classes[item], before, after, repeats[item])
        if np.array_equal(classes, earlier):
            return


def _add(transitions: np.ndarray, word_class: int, before: np.ndarray, after: np.ndarray, repeats: float) -> None:
    transitions[:, word_class] += before
    transitions[word_class] += after
    transitions[word_class, word_class] += repeats


def _gains(transitions: np.ndarray, before: np.ndarray, after: np.ndarray, repeats: float) -> np.ndarray:
    """For each class, what a word that joins it adds to sum(n log n) over transitions, less twice that over classes."""
    beside = _rise(transitions, after) + _rise(transitions.T, before)
    np.fill_diagonal(beside, _rise(transitions.diagonal(), before + after + repeats))
    return beside.sum(axis=1) - 2 * _rise(transitions.sum(axis=1), after.sum() + repeats)


def _rise(counts: np.ndarray, more: np.ndarray) -> np.ndarray:
    return xlogy(counts + more, counts + more) - xlogy(counts, counts)
