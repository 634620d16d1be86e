"""The same model under other seeds, with its topics matched to the first fit's."""

import copy
from collections.abc import Iterator

import numpy as np
import polars as pl
from sklearn.base import clone

from firth import evaluate
from firth.study.outcomes import document_shares
from firth.topics.base import TopicModel

# Below this, the best match of a topic is another topic.
LEAST_SIMILARITY = 0.5


def matched_refits(
    model: TopicModel, n_refits: int, rows: np.ndarray
) -> Iterator[tuple[TopicModel, np.ndarray, np.ndarray]]:
    """For each of the next seeds: its fit, its rows x shown topics, and which of those topics it has a match for."""
    view, fitted = model.curated(), copy.copy(model).undo(len(model.curation_))
    for step in range(1, n_refits + 1):
        refit = clone(model).set_params(random_state=(model.seed_ + step) % 2**64).fit(model.corpus_)
        pairs = evaluate.match_topics(fitted, refit).drop_nulls().filter(pl.col("similarity") >= LEAST_SIMILARITY)
        topics, matches = pairs["topic"].to_numpy(), pairs["match"].to_numpy()
        shares = np.zeros((len(rows), len(model.components_)))
        shares[:, topics] = document_shares(refit, rows)[:, matches]
        yield refit, view.fold(shares), np.array([np.isin(members, topics).any() for members in view.members])
