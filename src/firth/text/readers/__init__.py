"""Users' files and frames to ids, texts and metadata."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from firth.errors import NotFoundError


@dataclass(frozen=True)
class Records:
    ids: pl.Series
    texts: pl.Series
    metadata: pl.DataFrame
    notes: list[str]
    warnings: list[str]
    source: dict


def find_column(columns: Sequence[str], name: str, where: str) -> str:
    for column in [name] if name in columns else columns:
        if column.strip().casefold() == name.strip().casefold():
            return column
    raise NotFoundError(f"{where} has no column {name!r}. Its columns are: {', '.join(columns)}.")


def to_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame):
        return frame
    return pl.DataFrame({str(name): list(values) for name, values in frame.items()}, strict=False)


def frame_records(frame: Any, *, text: str | Sequence[str] | None = None, id: str | None = None) -> Records:
    frame = to_polars(frame)
    names = [text] if isinstance(text, str) else text or ["text"]
    names = [find_column(frame.columns, name, "The table") for name in names]
    id = find_column(frame.columns, id, "The table") if id else "id" if "id" in frame.columns else None
    ids = frame[id] if id else pl.int_range(len(frame), eager=True)
    texts = frame.select(pl.concat_str(names, separator="\n\n", ignore_nulls=True)).to_series()
    metadata = frame.drop(*names, *([id] if id else []))
    return Records(ids.cast(pl.String), texts, metadata, [], [], {"files": [], "text": names, "id": id})


def read_records(paths: Any, *, text: Any = None, id: str | None = None, **options: Any) -> Records:
    path = Path(paths[0] if isinstance(paths, list | tuple) else paths)
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    if ".txt" in path.suffixes:
        return frame_records({"text": data.decode().splitlines()})
    return frame_records(pl.read_ndjson(data) if ".jsonl" in path.suffixes else pl.read_csv(data), text=text, id=id)
