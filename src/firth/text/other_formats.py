"""Reading other tools' corpora: which files are theirs, and what `firth.read` makes of them."""

import os
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import polars as pl

from firth.errors import InputError, SettingError
from firth.text.corpus import Corpus
from firth.text.count_corpus import COUNT_READERS, read_counts
from firth.text.preparation import Preparation, check_names
from firth.text.readers import Records, frame_records, read_records
from firth.text.readers.files import expand, extension, is_collection
from firth.text.readers.formats import FORMATS
from firth.text.readers.mallet_lines import read_mallet_lines
from firth.text.readers.numbered_lines import open_lines
from firth.text.readers.records import listed_paths
from firth.text.readers.table import Options, Remarks, Table
from firth.text.readers.values import type_column

OTHER_FORMATS = [*COUNT_READERS, "mallet"]
_BY_EXTENSION = {".ldac": "ldac", ".lda-c": "ldac", ".blei": "ldac", ".uci": "uci", ".mm": "mm", ".mtx": "mm"}
_DOUBTFUL = {
    ".dat": 'If it holds LDA-C counts, add `format="ldac"`; else name another `format=`.',
    ".mallet": 'If it is text with a name, a label and a document on each line, add `format="mallet"`.',
}


def named_format(path: str | os.PathLike[str]) -> str | None:
    """The format of counts that a file's name leaves no doubt of."""
    ending = extension(Path(path))
    is_ours = ending == ".firth" or any(ending in format.extensions for format in FORMATS.values())
    is_uci = Path(path).name.lower().startswith("docword.") and (ending == ".txt" or not is_ours)
    return _BY_EXTENSION.get(ending, "uci" if is_uci else None)


def other_format(paths: Any, options: dict[str, Any]) -> str | None:
    """The format of the inputs, if it is another tool's. `options` are those of `firth.read`."""
    paths = listed_paths(paths)
    if options.get("format") is not None:
        format = str(options["format"]).lower()
        if format not in (known := [*FORMATS, *OTHER_FORMATS]):
            raise SettingError(f"`format=` takes one of {', '.join(map(repr, known))}, not {options['format']!r}.")
        found = {format if format in OTHER_FORMATS else None}
    elif (cure := _DOUBTFUL.get(extension(first := Path(paths[0])))) and os.path.isfile(first):  # noqa: PTH113
        raise InputError(f"The name {first.name!r} does not tell its format. {cure}")
    else:
        found = set(map(named_format, paths))
    if len(found) > 1:
        raise InputError("A file of counts can be read only with others of its format. Read them apart.")
    if options.get("vocabulary") is not None and not found & set(COUNT_READERS):
        raise SettingError(
            f"`vocabulary=` names the words in a file of counts. Choose its `format=` from {', '.join(COUNT_READERS)}."
        )
    return found.pop()


def read_other(paths: Any, format: str, options: dict[str, Any]) -> Records | Corpus:
    """Counts as a corpus, or texts that are yet to be prepared. Takes out of `options` all that it has used."""
    reading = list(read_records.__kwdefaults__ or {})
    check_names(options, [*reading, "vocabulary", "split", *(option.name for option in fields(Preparation))])
    given = {name: options.pop(name, None) for name in [*reading, "vocabulary"]}
    for name, value in given.items():
        if value is not None and name not in ("format", "encoding", "vocabulary"):
            raise SettingError(f"`{name}=` is for tables, and the format {format!r} has no columns. Leave it out.")
    typed, encoding = listed_paths(paths), given["encoding"] or Options.encoding
    files = [file for path in typed for file in _files(Path(os.path.expanduser(path)))]  # noqa: PTH111
    source = {"format": format, "paths": typed} | ({"encoding": str(encoding)} if given["encoding"] else {})
    if format in COUNT_READERS:
        read: Any = read_counts(files, format, given["vocabulary"], encoding, options)
        options.clear()
    else:
        read = _mallet_records(files, encoding)
    return replace(read, source=source | read.source)


def _files(path: Path) -> list[Path]:
    return expand(path) if is_collection(path) else [path]


def _mallet_records(files: list[Path], encoding: str) -> Records:
    tables, provenance = [], []
    for path in files:
        with open_lines(path, encoding) as lines:
            table = read_mallet_lines(lines)
        tables.append(table.with_columns(file=pl.lit(lines.name)) if len(files) > 1 else table)
        provenance.append(lines.file.provenance)
    row_number = pl.int_range(pl.len()).cast(pl.String)
    rows = pl.concat(tables).with_columns(pl.col("id").replace("", None).fill_null(row_number))
    remarks = Remarks()
    rows = rows.with_columns(type_column(rows["label"], Table(rows), Options(), remarks))
    records = frame_records(rows, text="text", id="id")
    notes, warnings = remarks.notes + records.notes, remarks.warnings + records.warnings
    return replace(records, notes=notes, warnings=warnings, source={"files": provenance})
