"""One HTML file that shows a model's topics and needs no network."""

import os
import re
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import jinja2

from firth.archive import replacing
from firth.topics.base import TopicModel

_N_WORDS, _N_DOCUMENTS, _EXCERPT_LENGTH = 12, 4, 420


def write_report(
    model: TopicModel, path: str | os.PathLike[str], *, title: str = "Topics", respell: Callable[[str], str] = str
) -> None:
    """Write the summary, the topics by share, and each one's best words and documents.

    `respell` rewrites the options that the summary mentions, for readers who do not use Python.
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("firth.explore"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(respell=respell, excerpt=_excerpt, percent="{:.1%}".format, thousands="{:,.0f}".format)
    page = environment.get_template("report.html").render(
        title=title,
        topics=_topics(model),
        summary=model.corpus_.summary,
        files=[file["name"] for file in model.corpus_.source.get("files", [])],
        has_texts=model.corpus_.texts is not None,
        method=type(model).__name__,
        seed=model.seed_,
        version=version("firth"),
    )
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8", errors="replace")


def _topics(model: TopicModel) -> list[dict[str, Any]]:
    """The largest first."""
    columns = {word: column for column, word in enumerate(model.vocabulary_)}
    topics = model.topic_table(_N_WORDS).sort("share", descending=True, maintain_order=True).to_dicts()
    for topic in topics:
        topic["weights"] = model.components_[topic["topic"], [columns[word] for word in topic["words"]]].tolist()
        topic["documents"] = model.top_documents(topic["topic"], _N_DOCUMENTS).to_dicts()
    return topics


def _excerpt(text: str) -> str:
    """The start of a text on one line, cut between words if it has spaces."""
    text = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()
    return text if len(text) <= _EXCERPT_LENGTH else re.sub(r" \S{0,30}$", "", text[:_EXCERPT_LENGTH]) + " …"
