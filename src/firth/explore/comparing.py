"""Every topic's share along one metadata column, from `firth.study`, with what must be said about its intervals."""

import threading
import warnings
from collections.abc import Callable
from typing import Any

import polars as pl

from firth import study
from firth.errors import FirthError, FirthWarning
from firth.plot import charts
from firth.text.summary import counted
from firth.topics.base import TopicModel

# Python has one list of caught warnings for all its threads.
_catching = threading.Lock()


def shares_by(model: TopicModel, column: str, cluster_by: str | None, respell: Callable[[str], str]) -> dict[str, Any]:
    """The chart to draw, the column's values, and for each topic its share, low and high at each; or a refusal."""
    with _catching, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", FirthWarning)
        try:
            # The clusters themselves can only be compared by the smaller units within them.
            table = study.shares(model, column, cluster_by=None if cluster_by == column else cluster_by)
        except FirthError as error:
            return {"refusal": respell(str(error))}
    doubts = [respell(str(each.message)) for each in caught if issubclass(each.category, FirthWarning)]
    numbers = pl.col("share", "low", "high")
    by_topic = table.group_by("topic", maintain_order=True).agg(numbers.fill_nan(None).round_sig_figs(4))
    values = table.filter(pl.col("topic") == table["topic"][0]).select("value")
    kind = values["value"].dtype
    return {
        "chart": "dates" if kind.is_temporal() else "trends" if kind.is_numeric() else "groups",
        "values": [row["value"] for row in charts.records(values)],
        "topics": {row.pop("topic"): row for row in by_topic.to_dicts()},
        "method": _method(table.row(0, named=True), is_trend=kind != pl.String),
        "doubts": doubts,
    }


def _method(record: dict[str, Any], is_trend: bool) -> str:
    mean = f"mean {record['measure']} in {counted(record['n_documents'], 'document')}"
    estimate = f"The {mean}, as {record['form']}" if is_trend else f"Each group’s {mean} in all"
    if record["cluster_by"] is None:
        return f"{estimate}. The 95% intervals take documents to be independent."
    unit = "text they were cut from" if record["cluster_by"] == "parent_id" else f"column {record['cluster_by']!r}"
    return f"{estimate}. The 95% intervals allow for {counted(record['n_clusters'], 'cluster')}, by the {unit}."
