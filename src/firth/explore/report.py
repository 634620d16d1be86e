"""One HTML file that shows a model's topics and needs no network."""

import os
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import jinja2

from firth.archive import replacing
from firth.topics.base import TopicModel
from firth.topics.snippets import excerpt

_N_WORDS, _N_DOCUMENTS, _EXCERPT_LENGTH = 12, 4, 420
_WEIGHT_FORMATS = {"shares": "{:.1%}", "amounts": "{:.3f}", "signed": "{:+.3f}"}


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
    environment.filters.update(
        respell=respell,
        excerpt=partial(excerpt, length=_EXCERPT_LENGTH),
        percent="{:.1%}".format,
        thousands="{:,.0f}".format,
        weight=_WEIGHT_FORMATS[model._weight_kind].format,
    )
    page = environment.get_template("report.html").render(
        title=title,
        topics=_topics(model),
        weight_kind=model._weight_kind,
        share_of=model._share_of,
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
    """The largest first, each with one end, or two if its weights are signed."""
    columns = {word: column for column, word in enumerate(model.vocabulary_)}

    def end(topic: int, words: list[str], **which: Any) -> dict[str, Any]:
        return {
            "words": {word: model.components_[topic, columns[word]] for word in words},
            "documents": model.top_documents(topic, _N_DOCUMENTS, **which).to_dicts(),
        }

    topics = model.topic_table(_N_WORDS).sort("share", descending=True, maintain_order=True).to_dicts()
    for topic in topics:
        topic["largest"] = model.components_[topic["topic"]].max()
        topic["ends"] = [end(topic["topic"], topic["words"])]
        if topic.setdefault("opposite_words", []):
            topic["ends"].append(end(topic["topic"], topic["opposite_words"], opposite=True))
    return topics
