"""firth fit"""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from firth import catalog
from firth.cli import interrupts
from firth.cli.files import check_output
from firth.cli.groups import with_option_groups
from firth.cli.inputs import Inputs, Preparing, Reading, read_corpus
from firth.cli.model_options import Running, build_model, forget_run, given
from firth.cli.terminal import say
from firth.cli.topics import AsJson, show_topics

if TYPE_CHECKING:
    from firth.text import Corpus
    from firth.topics.base import TopicModel


@with_option_groups
def fit(
    context: typer.Context,
    inputs: Inputs,
    *,
    n_topics: Annotated[int | None, typer.Option("-k", "--topics", metavar="N", help="The number of topics.")] = None,
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="FILE", help="The .firth file to write.")
    ] = None,
    model: Annotated[str, typer.Option(metavar="NAME", help=f"One of: {', '.join(catalog.TOPIC_MODELS)}.")] = "lda",
    iterations: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Run exactly N passes, with no early stop.")
    ] = None,
    no_documents: Annotated[
        bool, typer.Option("--no-documents", metavar="", help="Save no texts or metadata in the model.")
    ] = False,
    as_json: AsJson = False,
    running: Running,
    reading: Reading,
    preparing: Preparing,
) -> None:
    """Find the topics in documents, and save the model.

    Each model has more options, such as --seed-words "sport: goal, team". To list them, run: firth models
    """
    settings = given(n_topics=n_topics) | running.settings()
    if iterations is not None:
        settings |= {"max_iter": iterations, "tol": None}
    estimator, inputs = build_model(context, catalog.model_class(model), inputs, settings)
    if output is None:
        say("The model will not be saved. To keep it, add: -o model.firth")
    else:
        check_output(output, [".firth"], inputs)
    train(estimator, read_corpus(inputs, reading, preparing))
    if output is not None:
        save(estimator, output, documents=not no_documents)
    show_topics(estimator, as_json=as_json)


def train(model: "TopicModel", corpus: "Corpus") -> None:
    start = time.monotonic()
    model.fit(corpus)
    forget_run(model)
    n_topics = len(model.components_)
    say(
        f"Found {n_topics:,} topic{'s' * (n_topics != 1)} in {time.monotonic() - start:.1f} s, with seed {model.seed_}."
    )


def save(model: "TopicModel", path: str, *, documents: bool = True) -> None:
    with interrupts.writing:
        model.save(path, documents=documents)
    say(f"Saved the model to {path}.")
