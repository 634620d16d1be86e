"""From a table to ids, texts and metadata."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

import polars as pl

from firth.errors import SettingError
from firth.text.readers.columns import as_text, choose_id, choose_text, find_column
from firth.text.readers.formats import FORMATS, find_inputs, read_inputs
from firth.text.readers.frames import to_polars
from firth.text.readers.table import Options, Remarks
from firth.text.readers.values import type_column, warn_of_near_duplicates


@dataclass(frozen=True)
class Records:
    """Documents before tokenising, one a row."""

    ids: pl.Series  # strings, exactly as typed
    texts: pl.Series  # strings, never null, with \n for every line break
    metadata: pl.DataFrame  # may have no columns
    notes: list[str]
    warnings: list[str]
    source: dict[str, Any]  # the files and the options that gave these rows, as JSON values


def read_records(
    paths: str | os.PathLike | Sequence[str | os.PathLike],
    *,
    text: str | Sequence[str] | None = None,
    id: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    decimal: Literal[".", ","] | None = None,
) -> Records:
    """Read files, folders or glob patterns. docs/reading.md describes the formats and the options."""
    options = Options(
        text=_names(text),
        id=_name(id),
        format=_choice("format", format, FORMATS),
        encoding=str(encoding),
        sheet=_name(sheet),
        date_order=_choice("date_order", date_order, ["dmy", "mdy"]),
        decimal=_choice("decimal", decimal, [".", ","]),
    )
    remarks = Remarks()
    typed = _paths(paths)
    expanded = [Path(os.path.expanduser(path)) for path in typed]  # noqa: PTH111 (Path.expanduser raises on ~$name)
    inputs = find_inputs(expanded, options, remarks)
    table, files = read_inputs(inputs, options, remarks)
    if inputs[0].format.is_document:
        options = replace(options, text=options.text or ("text",), id=options.id or "id")
    where = inputs[0].name if len(inputs) == 1 else f"the {len(inputs):,} files"
    records = _pick_columns(table.cells, options, where, remarks)
    for name, header in table.headers.items():
        for column in [*records.source["text"], *filter(None, [options.id])]:
            find_column(header, column, name)
    metadata = pl.DataFrame([type_column(column, table, options, remarks) for column in records.metadata])
    for column in metadata:
        warn_of_near_duplicates(column, remarks)
    given = {name: value for name, value in asdict(options).items() if value != getattr(Options, name)}
    return replace(records, metadata=metadata, source=given | records.source | {"files": files, "paths": typed})


def frame_records(frame: Any, *, text: str | Sequence[str] | None = None, id: str | None = None) -> Records:
    """Take the rows of a pandas or Polars frame: all of them, even empty ones, and with the types they have."""
    remarks = Remarks()
    records = _pick_columns(to_polars(frame), Options(_names(text), _name(id)), "the frame", remarks)
    for column in records.metadata:
        warn_of_near_duplicates(column, remarks)
    return records


def _pick_columns(cells: pl.DataFrame, options: Options, where: str, remarks: Remarks) -> Records:
    text = choose_text(cells, options, where, remarks)
    id = choose_id(cells, options, where, remarks)
    ids = as_text(pl.int_range(len(cells), eager=True) if id is None else cells[id]).fill_null("")
    texts = _join_texts([as_text(cells[name]) for name in text])
    metadata = pl.DataFrame([column for column in cells if column.name not in (*text, id)])
    source = {"files": [], "text": text, "id": id}
    return Records(ids.alias("id"), texts.alias("text"), metadata, remarks.notes, remarks.warnings, source)


def _join_texts(columns: list[pl.Series]) -> pl.Series:
    """Each column is a paragraph, so that no phrase runs from a title into a body."""
    texts = columns[0]
    if len(columns) > 1:
        parts = [pl.lit(column).replace("", None) for column in columns]
        texts = pl.select(pl.concat_str(parts, separator="\n\n", ignore_nulls=True)).to_series()
    if texts.str.contains("\r", literal=True).any():
        texts = texts.str.replace_all(r"\r+\n|\r", "\n")
    return texts.fill_null("")


def _paths(paths: Any) -> list[str]:
    many = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not many or not all(isinstance(path, str | os.PathLike) and os.fspath(path) for path in many):
        raise SettingError("Name the input by a path, a glob pattern, or a list of those.")
    return [os.fspath(path) for path in many]


def _names(text: Any) -> tuple[str, ...]:
    if text is None:
        return ()
    return tuple(map(str, text)) if isinstance(text, Iterable) and not isinstance(text, str) else (str(text),)


def _name(value: Any) -> str | None:
    return None if value is None else str(value)


def _choice(option: str, value: Any, allowed: Collection[str]) -> str | None:
    if value is not None and str(value).lower() not in allowed:
        raise SettingError(f"`{option}=` takes one of {', '.join(map(repr, allowed))}, not {value!r}.")
    return None if value is None else str(value).lower()
