"""Tables given in Python, as Polars frames."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from firth.errors import InputError
from firth.text.readers.files import mend_surrogates


def to_polars(frame: Any) -> pl.DataFrame:
    """A pandas or Polars frame, a dict of columns or a list of row dicts, as a Polars frame. Needs no pyarrow."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    if isinstance(frame, list | tuple) and all(isinstance(row, Mapping) for row in frame):
        frame = {name: [row.get(name) for row in frame] for name in dict.fromkeys(key for row in frame for key in row)}
    elif hasattr(frame, "reset_index") and hasattr(frame, "columns"):
        # A named index, as after set_index("id"), is data; an unnamed one is only a row number.
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        frame = frame.reset_index(levels) if levels else frame
    elif not isinstance(frame, Mapping):
        raise InputError(f"Expected a pandas or Polars frame or a dict of columns, not {type(frame).__name__}.")
    columns = [_column(str(name), values) for name, values in frame.items()]
    names = [column.name for column in columns]
    if len(set(names)) < len(names):
        raise InputError(f"Two columns are called {max(names, key=names.count)!r}. Rename one.")
    if len({len(column) for column in columns}) > 1:
        lengths = ", ".join(f"{column.name!r} has {len(column):,}" for column in columns)
        raise InputError(f"The columns must have the same number of values, but {lengths}.")
    return pl.DataFrame(columns)


def _column(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values.alias(name)
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"The column {name!r} must have a value for each row, not a single {type(values).__name__}.")
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "biufM":
        array = np.asarray(values)
        return pl.Series(name, array.astype("datetime64[us]") if dtype.kind == "M" else array, nan_to_null=True)
    return _from_objects(name, values)


def _from_objects(name: str, values: Any) -> pl.Series:
    if hasattr(values, "isna"):
        values = np.where(values.isna(), None, values.astype(object))
    cells = [_plain(value) for value in values]
    kinds = set(map(type, cells)) - {type(None)}
    try:
        if len(kinds) <= 1 or kinds == {int, float}:
            column = pl.Series(name, cells, dtype=pl.Float64 if float in kinds else None if kinds else pl.String)
            if column.dtype != pl.Object:
                return column
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        pass
    # Mixed or unusual values become text, which loses none of them.
    return pl.Series(name, [None if cell is None else mend_surrogates(str(cell)) for cell in cells], dtype=pl.String)


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and value != value else value
