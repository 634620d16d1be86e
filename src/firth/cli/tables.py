"""firth infer and firth export: a table of each document's topics."""

import hashlib
import os
from contextlib import suppress
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from firth.cli import interrupts
from firth.cli.files import ModelFile, check_output, load_topic_model
from firth.cli.groups import with_option_groups
from firth.cli.inputs import Inputs, Reading, say_summary
from firth.cli.model_options import Threads, given
from firth.cli.terminal import say, show_data
from firth.cli.topics import AsJson, hidden_note
from firth.errors import NotFoundError, OutputError, SettingError

if TYPE_CHECKING:
    import polars as pl

    from firth.text.readers import Records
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
    reading: Reading,
) -> None:
    """Give new documents their weight on each topic.

    Texts are prepared as the model's were. Its --text, --id and --split apply unless you give others.
    """
    from firth.text import as_corpus

    check_table_output(output, as_json, [model, *inputs])
    fitted = load_topic_model(model).set_params(**given(n_jobs=threads))
    fitted.check_settings()
    options, source = reading.options(), fitted.corpus_.source
    split = options.pop("split", source.get("split"))
    corpus = as_corpus(_read_like(source, inputs, options), lexicon=fitted.corpus_.lexicon, split=split)
    say_summary(corpus)
    if split is not None and reading.split is None:
        say(f"Split the texts as the model's were (--split {split}); --split none keeps them whole.")
    put_table(fitted.document_table(corpus), output, as_json)
    _say_what_weights_are(fitted)


def export(model: ModelFile, output: TableFile = None, as_json: AsJson = False) -> None:
    """Write the topic weights of the documents that a model was fitted on."""
    check_table_output(output, as_json, [model])
    fitted = load_topic_model(model)
    if output is not None:
        _check_not_source(output, fitted.corpus_.source)
    put_table(fitted.document_table(), output, as_json)
    _say_what_weights_are(fitted)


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


def put_table(table: "pl.DataFrame", output: str | None, as_json: bool) -> None:
    """Write a table to its file, or print it if there is none."""
    from firth.formats.tables import WRITERS, write_table

    if output is None:
        WRITERS[".json" if as_json else ".csv"](table, buffer := BytesIO())
        show_data(buffer.getvalue())
        return
    with interrupts.writing:
        write_table(table, output)
    say(f"Wrote {len(table):,} row{'s' * (len(table) != 1)} to {output}.")


def _read_like(source: dict[str, Any], inputs: list[str], options: dict[str, Any]) -> "Records":
    """Read with as many of the model's own columns as the inputs have, except where the user named others."""
    from firth.text.readers import read_records

    choices = [[options.pop(name)] if name in options else _and_none(source.get(name)) for name in ("text", "id")]
    *hopeful, last = ({"text": text, "id": id} for text, id in product(*choices))
    for columns in hopeful:
        with suppress(NotFoundError):
            return read_records(inputs, **columns, **options)
    return read_records(inputs, **last, **options)


def _and_none(columns: Any) -> list[Any]:
    return [columns, None] if columns else [None]


def _check_not_source(output: str, source: dict[str, Any]) -> None:
    """The table has no texts, so writing it over the file that the model was fitted on would lose them."""
    path = Path(output)
    if not (path.exists() and os.access(path, os.R_OK)):
        return
    hashes = {file["sha256"] for file in source.get("files", []) if file["bytes"] == path.stat().st_size}
    if hashes and hashlib.sha256(path.read_bytes()).hexdigest() in hashes:
        raise OutputError(f"Will not write over {output}, which the model was fitted on. Give -o another name.")
