"""firth topics"""

from typing import TYPE_CHECKING, Annotated

import typer

from firth.cli.files import ModelFile, load_topic_model
from firth.cli.terminal import show, show_json, show_list

if TYPE_CHECKING:
    from firth.topics.base import TopicModel

AsJson = Annotated[bool, typer.Option("--json", metavar="", help="Print JSON.")]


def topics(
    model: ModelFile,
    n_words: Annotated[int, typer.Option("-n", "--words", metavar="N", min=1, help="Words for each topic.")] = 10,
    relevance: Annotated[
        float, typer.Option(metavar="0..1", help="1 ranks words by probability; lower favours a topic's own words.")
    ] = 1.0,
    as_json: AsJson = False,
) -> None:
    """Print a model's topics: id, share of all tokens, and best words."""
    show_topics(load_topic_model(model), n_words, relevance, as_json=as_json)


def show_topics(model: "TopicModel", n_words: int = 10, relevance: float = 1.0, *, as_json: bool = False) -> None:
    rows = model.topic_table(n_words, relevance).to_dicts()
    if as_json:
        show_json(rows)
        return
    show("topic   share  words")
    for row in rows:
        name = [f"[{row['name']}]"] if row["name"] else []
        words = [f"{word}," for word in row["words"][:-1]] + row["words"][-1:]
        show_list(f"{row['topic']:>5}  {row['share']:>6.1%}  ", name + words)
