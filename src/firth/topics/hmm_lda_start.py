"""A first class for each word, by exchange clustering (Kneser and Ney 1993).

A sampler that moves one token at a time can hardly move a word that has thousands, so where the common words start is
largely where they stay. Here whole words move, to whichever class best predicts their neighbours' classes.
"""

import numpy as np
from scipy.special import xlogy

from firth.kernels.class_gibbs import TOPIC_CLASS

# The commonest words, up to this share of the tokens and this number, are clustered. The rest start in the topics.
_COMMON_SHARE, _MOST_COMMON = 0.75, 1000
_MOST_PASSES, _SPARE_CLASSES = 5, 15


def first_classes(sequence: np.ndarray, n_words: int, n_classes: int) -> np.ndarray:
    """The class of each word, and then `n_classes` for the number `n_words`, which in `sequence` parts sentences."""
    common = _common_words(np.bincount(sequence)[:n_words])
    # The rare words are one item, and the boundary another.
    items = np.full(n_words + 1, len(common), np.int32)
    items[common], items[n_words] = np.arange(len(common)), len(common) + 1
    size, chain = len(common) + 2, items[sequence]
    pairs = np.bincount(chain[:-1] * size + chain[1:], minlength=size**2).reshape(size, size).astype(np.float64)
    # Single moves cannot part two kinds of word that share a class. So the commonest words each found a class, there
    # are too many classes at first, and the likest then merge.
    n_first = n_classes + _SPARE_CLASSES
    classes = np.append(np.full(len(common) + 1, TOPIC_CLASS), n_first)
    founders = np.arange(min(len(common), n_first - 1))
    classes[founders] = founders + 1
    _exchange(pairs, classes)
    for _ in range(_SPARE_CLASSES):
        _merge_likest(pairs, classes)
    _exchange(pairs, classes)
    return classes[items].astype(np.uint8)


def _common_words(frequencies: np.ndarray) -> np.ndarray:
    ranked = np.argsort(-frequencies, kind="stable")[:_MOST_COMMON]
    return ranked[np.cumsum(frequencies[ranked]) <= _COMMON_SHARE * frequencies.sum()]


def _transitions(pairs: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """How often one class follows another. The last item is the boundary, and has the last class to itself."""
    size = classes[-1] + 1
    return np.bincount((classes[:, None] * size + classes).ravel(), pairs.ravel(), size**2).reshape(size, size)


def _exchange(pairs: np.ndarray, classes: np.ndarray) -> None:
    """Move each item but the last two to its best class, until none moves. `pairs` counts one item after another."""
    transitions, repeats = _transitions(pairs, classes), pairs.diagonal()
    pairs = pairs - np.diag(repeats)
    for _ in range(_MOST_PASSES):
        earlier = classes.copy()
        for item in range(len(classes) - 2):
            before, after = np.bincount(classes, pairs[:, item]), np.bincount(classes, pairs[item])
            _add(transitions, classes[item], -before, -after, -repeats[item])
            classes[item] = _gains(transitions, before, after, repeats[item])[:-1].argmax()
            _add(transitions, classes[item], before, after, repeats[item])
        if np.array_equal(classes, earlier):
            return


def _merge_likest(pairs: np.ndarray, classes: np.ndarray) -> None:
    """Join the two classes whose difference is worth least, and close the gap in the numbers."""
    transitions = _transitions(pairs, classes)
    changes = np.full((classes[-1], classes[-1]), -np.inf)
    for leaver in range(1, classes[-1]):
        rest, repeats = transitions.copy(), transitions[leaver, leaver]
        rest[leaver, leaver] = 0
        before, after = rest[:, leaver].copy(), rest[leaver].copy()
        rest[leaver] = rest[:, leaver] = 0
        gains = _gains(rest, before, after, repeats)
        changes[leaver, :leaver] = gains[:leaver] - gains[leaver]
    gone, kept = np.unravel_index(changes.argmax(), changes.shape)
    classes[classes == gone] = kept
    classes[classes > gone] -= 1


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
