"""How a dynamic topic model's topics change, as Polars frames."""

import numpy as np
import polars as pl

from firth.topics.ranking import largest
from firth.topics.tables import topic_columns


def shares(
    periods: list[int] | list[str], slots: np.ndarray, lengths: np.ndarray, doc_topic: np.ndarray
) -> pl.DataFrame:
    """Each topic's share of each period's tokens, or null where there are none. Undated documents are left out."""

    def by_period(weights: np.ndarray | None) -> np.ndarray:
        return np.bincount(slots, weights, len(periods) + 1)[:-1]

    tokens = [by_period(lengths * weights.astype(np.float64)) for weights in doc_topic.T]
    frame = pl.DataFrame(dict(zip(topic_columns(len(tokens)), tokens, strict=True)))
    return frame.select(
        pl.Series("period", periods),
        pl.Series("n_documents", by_period(None)),
        (pl.all() / pl.Series(np.sum(tokens, axis=0))).fill_nan(None),
    )


def changes(vocabulary: list[str], before: np.ndarray, after: np.ndarray, n: int) -> pl.DataFrame:
    """The `n` words whose probability rose most, and then the `n` that fell most."""
    change = after.astype(np.float64) - before
    rose, fell = (words[sign * change[words] > 0] for sign in (1, -1) for words in [largest(sign * change, n)])
    words = np.concatenate([rose, fell])
    return pl.DataFrame(
        {
            "word": pl.Series([vocabulary[word] for word in words], dtype=pl.String),
            "direction": pl.Series(["rose"] * len(rose) + ["fell"] * len(fell), dtype=pl.String),
            "before": before[words],
            "after": after[words],
            "change": change[words],
        }
    )
