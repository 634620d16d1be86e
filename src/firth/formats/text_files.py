"""Writing files that have no way to quote: other tools cut their lines at spaces and tabs."""

import gzip
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import polars as pl

from firth.archive import replacing
from firth.errors import FirthWarning, OutputError

# What would break a field that ends at any white space, and one that has a line to itself.
IN_A_FIELD, ON_A_LINE = r"[\s\x00]|^$", r"[\t\n\r\x00]|^[\s\x{feff}]|\s$|^$"


@contextmanager
def writing(path: str | os.PathLike[str], *, always_zipped: bool = False) -> Iterator[Any]:
    """A binary file that takes the place of `path` once it is whole, gzipped if the name says so."""
    is_zipped = always_zipped or os.fspath(path).lower().endswith(".gz")
    # With no name and no time in gzip's header, the same contents make the same file.
    with (
        replacing(path) as temporary,
        temporary.open("wb") as raw,
        gzip.GzipFile("", "wb", 4, raw, mtime=0) if is_zipped else nullcontext(raw) as file,
    ):
        yield file


def write_rows(file: Any, rows: pl.DataFrame, separator: str = " ") -> None:
    file.write(rows.write_csv(include_header=False, separator=separator, quote_style="never").encode())


def safe_names(names: Sequence[str], what: str, unsafe: str = IN_A_FIELD) -> pl.Series:
    """Words or ids with an underscore for whatever the file cannot hold."""
    given = pl.Series(what, names, pl.String)
    safe = given.str.replace_all(unsafe, "_")
    if len(changed := given.filter(given != safe)):
        if safe.n_unique() < given.n_unique():
            one, other, *_ = given.filter(safe == _first_clash(given, safe)).unique(maintain_order=True)
            raise OutputError(f"The {what} {one!r} and {other!r} would be spelt alike in this format. Rename one.")
        message = f"Put underscores for white space in {len(changed):,} of the {what}, such as {changed[0]!r}."
        warnings.warn(message, FirthWarning, stacklevel=2)
    return safe


def _first_clash(given: pl.Series, safe: pl.Series) -> str:
    distinct = safe.filter(given.is_first_distinct())
    return distinct.filter(distinct.is_duplicated())[0]
