"""Which documents belong together, and whether a larger unit has been overlooked."""

import warnings

import numpy as np
import polars as pl

from firth.errors import FirthWarning, InputError
from firth.text import Corpus
from firth.text.readers.columns import quoted
from firth.topics import columns

# A column with nearly as many values as there are clusters would change little, and may nest by chance.
_MOST_GROUPS_A_CLUSTER = 0.75


def cluster_column(corpus: Corpus, metadata: pl.DataFrame, cluster_by: str | None) -> pl.Series | None:
    """The column asked for, or else the parents of pieces. With None, each document stands alone."""
    if cluster_by is not None:
        columns.COLUMN.check("cluster_by", cluster_by)
        column = columns.required(metadata, cluster_by, "cluster_by")
        return column.str.strip_chars() if column.dtype == pl.String else column
    if corpus.source.get("split") is not None and "parent_id" in corpus.metadata.columns:
        return corpus.metadata["parent_id"]
    return None


def numbered(column: pl.Series | None, n_rows: int, *, is_chosen: bool) -> np.ndarray:
    """Each row's cluster, counted from 0. There are at least two."""
    if column is None:
        return np.arange(n_rows)
    codes = column.rank("dense").to_numpy().astype(np.int64) - 1
    if not codes.any():
        cause = f"the column {column.name!r} has one value" if is_chosen else "they are all pieces of one document"
        raise InputError(
            f"The documents that can be used form a single cluster: {cause}. Intervals come from the differences "
            "between clusters, so give `cluster_by=` a column with several values."
        )
    if is_chosen and codes.max() + 1 == n_rows:
        message = f"The column {column.name!r} has a different value in every row, so `cluster_by=` clusters nothing."
        warnings.warn(message, FirthWarning, stacklevel=5)
    return codes


def warn_of_nesting(by: pl.Series, metadata: pl.DataFrame, clusters: np.ndarray) -> None:
    """Name the columns, coarser than the clusters, within whose groups `by` never changes."""
    n_values, most = by.n_unique(), _MOST_GROUPS_A_CLUSTER * (clusters.max() + 1)
    found = []
    for column in metadata:
        if column.name == by.name or column.dtype.is_nested() or column.dtype == pl.Object:
            continue
        rows = pl.DataFrame({"group": column, "by": by}).drop_nulls()
        # With no more groups than `by` has values, a column only names those values again.
        if 2 * len(rows) > len(by) and n_values < (n_groups := rows["group"].n_unique()) == rows.n_unique() <= most:
            found.append((n_groups, column.name))
    if found:
        (n_groups, name), *others = sorted(found)
        also = f" (and of {quoted([other for _, other in others], 3)})" if others else ""
        message = (
            f"{by.name!r} never changes within the {n_groups:,} groups of {name!r}{also}. Documents of one group are "
            f"probably alike, so these intervals are too narrow. Use `cluster_by={name!r}`."
        )
        warnings.warn(message, FirthWarning, stacklevel=5)
