"""firth infer and firth export: a table of each document's topics."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise, product
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from firth.cli import interrupts
from firth.cli.convert import Target, export_to
from firth.cli.files import ModelFile, check_not_source, check_output, load_topic_model
from firth.cli.groups import with_option_groups
from firth.cli.inputs import Inputs, Reading, say_account
from firth.cli.long_runs import Cluster, on_cluster
from firth.cli.model_options import Threads, given
from firth.cli.terminal import say, show_data
from firth.cli.topics import AsJson, hidden_note
from firth.errors import NotFoundError, SettingError
from firth.wording import counted

if TYPE_CHECKING:
    import polars as pl

    from firth.text import Corpus
    from firth.text.shelf import Shelf
    from firth.topics.base import TopicModel

TableFile = Annotated[
    str | None,
    typer.Option(
        "-o",
        "--output",
        metavar="FILE",
        help="A .csv, .tsv, .xlsx, .parquet, .jsonl or .json file. Without it, CSV is printed.",
    ),
]


@with_option_groups
def infer(
    model: ModelFile,
    inputs: Inputs,
    *,
    output: TableFile = None,
    as_json: AsJson = False,
    threads: Threads = None,
    cluster: Cluster = None,
    reading: Reading,
) -> None:
    """Give new documents their weight on each topic.

    Texts are prepared as the model's were. Its --text, --id and --split apply unless you give others.
    """
    from firth.text.shelf import DiskShelf
    from firth.topics.streaming import new_tables

    check_table_output(output, as_json, [model, *inputs])
    fitted = load_topic_model(model).set_params(**given(n_jobs=threads))
    fitted.check_settings()
    with on_cluster(cluster, threads), DiskShelf(None if output is None else Path(output).resolve().parent) as shelf:
        put_table(new_tables(fitted, _batches(fitted, inputs, reading, shelf)), output, as_json)
    _say_what_weights_are(fitted)


def export(model: ModelFile, output: TableFile = None, as_json: AsJson = False, to: Target = None) -> None:
    """Write the topic weights of the documents that a model was fitted on, or with --to a file for another tool."""
    from firth.topics.streaming import training_tables

    if to is not None:
        export_to(model, output, to, as_json)
        return
    check_table_output(output, as_json, [model])
    fitted = load_topic_model(model)
    if output is not None:
        check_not_source(output, fitted.corpus_.source)
    put_table(training_tables(fitted), output, as_json)
    _say_what_weights_are(fitted)


def _batches(model: "TopicModel", inputs: list[str], reading: Reading, shelf: "Shelf") -> Iterator["Corpus"]:
    """The new documents in the model's vocabulary. Their summary is told as soon as the last batch is read."""
    from firth.text import Corpus, as_corpus
    from firth.text.readers import shelve_records
    from firth.topics.streaming import batches_of

    documents, split = read_like(model, inputs, reading, partial(shelve_records, onto=shelf))

    def summarised(batches: Iterable[Any]) -> Iterator["Corpus"]:
        totals = dict.fromkeys(("n_documents", "n_tokens", "n_empty"), 0)
        for batch, following in pairwise(chain(batches, [None])):
            corpus = as_corpus(batch, lexicon=model.corpus_.lexicon, split=split)
            totals = {name: total + getattr(corpus.summary, name) for name, total in totals.items()}
            if following is None:
                say_account(replace(corpus.summary, **cast(Any, totals)))
                if split is not None and reading.split is None:
                    say(f"Split the texts as the model's were (--split {split}); --split none keeps them whole.")
            yield corpus

    return summarised(batches_of(documents) if isinstance(documents, Corpus) else documents.batches())


def _say_what_weights_are(model: "TopicModel") -> None:
    if model._weight_kind == "signed":
        say("The topic columns are signed coordinates, not shares.")
    elif model._weight_kind == "amounts":
        say("The topic columns are weights, and need not sum to 1.")
    if (view := model.curated()).hidden:
        say(f"{hidden_note(view, model._share_of)} The column topic_hidden has each document's part.")


def check_table_output(output: str | None, as_json: bool, inputs: list[str]) -> None:
    from firth.formats.tables import WRITERS

    if output is None:
        return
    if as_json:
        raise SettingError("--json prints the table, and -o writes it as its extension says. Give only one of them.")
    check_output(output, WRITERS, inputs)


def put_table(table: "pl.DataFrame | Iterable[pl.DataFrame]", output: str | None, as_json: bool) -> None:
    """Write a table, whole or in pieces, to its file, or print it if there is none."""
    from firth.formats.tables import WRITERS, pieces_of, write_table

    if output is None:
        WRITERS[".json" if as_json else ".csv"](pieces_of(table), cast(Any, SimpleNamespace(write=show_data)))
        return
    n_rows = 0

    def counting() -> Iterator["pl.DataFrame"]:
        nonlocal n_rows
        for piece in pieces_of(table):
            n_rows += len(piece)
            yield piece

    with interrupts.writing:
        write_table(counting(), output)
    say(f"Wrote {counted(n_rows, 'row')} to {output}.")


def read_like(model: "TopicModel", inputs: list[str], reading: Reading, read: Callable[..., Any]) -> tuple[Any, Any]:
    """New documents, from `read` or from a corpus file, and how to split them. The model's options fill the gaps."""
    from firth.text.conversion import is_prepared, open_prepared
    from firth.text.other_formats import read_if_counts

    options, source = reading.options(), model.corpus_.source
    split = options.get("split", source.get("split"))
    if not is_prepared(inputs):
        if (counts := read_if_counts(inputs, options)) is not None:
            return counts, None
        options.pop("split", None)
        return _with_own_columns(partial(read, inputs), source, options), split
    corpus = open_prepared(inputs[0], {name: value for name, value in options.items() if value is not None})
    return corpus, None if corpus.texts is None or "split" in corpus.source else split


def _with_own_columns(read: Callable[..., Any], source: dict[str, Any], options: dict[str, Any]) -> Any:
    """Read with as many of the model's own columns as the inputs have, except where the user named others."""
    choices = [[options.pop(name)] if name in options else _and_none(source.get(name)) for name in ("text", "id")]
    *hopeful, last = ({"text": text, "id": id} for text, id in product(*choices))
    for columns in hopeful:
        with suppress(NotFoundError):
            return read(**columns, **options)
    return read(**last, **options)


def _and_none(columns: Any) -> list[Any]:
    return [columns, None] if columns else [None]
