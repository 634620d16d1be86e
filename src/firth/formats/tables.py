"""Writing a table in the format that its file's extension names."""

import json
import os
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import IO

import polars as pl

from firth.archive import replacing
from firth.errors import FirthWarning, OutputError
from firth.formats.workbook import write_workbook

_FORMULA = r"^\s*[=+\-@]"
_SIGNED_NUMBER = r"^\s*[+\-]([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+\-]?[0-9]+)?\s*$"


def write_table(table: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """An existing file is replaced only once the new one is whole."""
    extension = Path(path).suffix.lower()
    if extension not in WRITERS:
        raise OutputError(f"Cannot write {path}: the name must end in {' or '.join(WRITERS)}.")
    with replacing(path) as temporary, temporary.open("wb") as file:
        try:
            WRITERS[extension](table, file)
        except pl.exceptions.PolarsError as error:
            raise OutputError(re.sub(r"\s+", " ", str(error)).rstrip(".")) from error


def _write_delimited(table: pl.DataFrame, file: IO[bytes], separator: str) -> None:
    # The header is written as a row, since guarding two names could make them equal.
    header = _guarded(pl.Series(table.columns)).to_frame().transpose()
    cells = _flat(table)
    guarded = pl.DataFrame([_guarded(column) for column in cells])
    if "id" in cells.columns and (n_changed := cells["id"].ne_missing(guarded["id"]).sum()):
        message = (
            f"Put an apostrophe before {n_changed:,} of the ids, which a spreadsheet would take for formulas. "
            "An .xlsx, .parquet or .jsonl file keeps them exactly."
        )
        warnings.warn(message, FirthWarning, stacklevel=2)
    for part in (header, guarded):
        part.write_csv(file, separator=separator, include_header=False)


def _guarded(column: pl.Series) -> pl.Series:
    """With an apostrophe before any text that a spreadsheet would run. A signed number is harmless."""
    if column.dtype != pl.String:
        return column
    is_formula = column.str.contains(_FORMULA) & ~column.str.contains(_SIGNED_NUMBER)
    return ("'" + column).zip_with(is_formula.fill_null(False), column).alias(column.name)


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    """With only numbers, truth values, dates, times and text in its cells."""
    return pl.DataFrame([_as_json(column) if column.dtype.is_nested() else _plain(column) for column in table])


def _as_json(column: pl.Series) -> pl.Series:
    texts = [None if cell is None else json.dumps(cell, ensure_ascii=False, default=str) for cell in column.to_list()]
    return pl.Series(column.name, texts, pl.String)


def _plain(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    if column.dtype == pl.Duration:
        return column.dt.to_string("iso")
    return column.cast(pl.String) if column.dtype in (pl.Categorical, pl.Enum) else column


def _for_json(table: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([_plain(column) for column in table])


WRITERS: dict[str, Callable[[pl.DataFrame, IO[bytes]], object]] = {
    ".csv": lambda table, file: _write_delimited(table, file, ","),
    ".tsv": lambda table, file: _write_delimited(table, file, "\t"),
    ".xlsx": lambda table, file: write_workbook(_flat(table), file),
    ".parquet": lambda table, file: table.write_parquet(file),
    ".jsonl": lambda table, file: _for_json(table).write_ndjson(file),
    ".json": lambda table, file: file.write(f"{_for_json(table).write_json()}\n".encode()),
}
