"""firth report"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from firth.cli import interrupts
from firth.cli.files import ModelFile, check_output, load_topic_model
from firth.cli.spelling import respell
from firth.cli.terminal import printable, say

if TYPE_CHECKING:
    from firth.topics.base import TopicModel


def report(
    model: ModelFile,
    output: Annotated[str, typer.Option("-o", "--output", metavar="FILE", help="The .html file to write.")],
) -> None:
    """Write a model's topics and their best documents as one web page that works offline."""
    check_output(output, [".html", ".htm"], [model])
    save_report(load_topic_model(model), output, title=printable(Path(model).stem))


def save_report(model: "TopicModel", path: str, title: str) -> None:
    from firth.explore import write_report

    with interrupts.writing:
        write_report(model, path, title=title, respell=respell)
    say(f"Wrote the report to {path}. Open it in a browser.")
