"""CSV and TSV.

The standard library splits the cells, because Polars pads a short row without a word and knows no line numbers.
"""

import csv
import io
import re
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from firth.errors import InputError
from firth.text.readers.files import InputFile
from firth.text.readers.grid import (
    SAMPLE_ROWS,
    extent,
    find_header,
    n_filled,
    name_columns,
    names_the_text,
    remark_on_header,
)
from firth.text.readers.table import Options, Remarks, Table

_NO_SEPARATOR = "\ud800"  # No decoded text holds a lone surrogate.
_MAX_CELL = 2**31 - 1


class _Dialect(NamedTuple):
    separator: str
    padded: bool = False  # a space follows each separator
    quoted: bool = True


class _Rows(NamedTuple):
    cells: list[list[str]]
    starts: list[int]  # the index of each row's first line, and then the number of lines


def read_csv(file: InputFile, options: Options, remarks: Remarks) -> Table:
    return _read(file, ",;\t|", options, remarks)


def read_tsv(file: InputFile, options: Options, remarks: Remarks) -> Table:
    return _read(file, "\t,;|", options, remarks)


def _read(file: InputFile, separators: str, options: Options, remarks: Remarks) -> Table:
    # The limit is global, and its default of 128 kB is less than many a document.
    csv.field_size_limit(_MAX_CELL)
    lines = io.StringIO(file.text(options.encoding), newline="").readlines()
    if lines and (declared := re.fullmatch(r'"?sep=([^" \r\n])"?[,;\s]*', lines[0], re.IGNORECASE)):
        separators, lines[0] = declared[1], "\n"
    while lines and not lines[-1].strip(f"{separators} \t\r\n"):
        lines.pop()
    dialect, header = _find_layout(lines, separators, options)
    if header is None:
        return Table(pl.DataFrame())
    rows = _split(lines, dialect, header, file.name)
    remark_on_header(rows.cells, header, file.name, options, remarks)
    names, body = _rectangle(rows, header, dialect, file.name)
    _warn_of_swallowed_rows(lines, rows, dialect, len(names), file.name, remarks)
    columns = zip(*body, strict=True) if body else [() for _ in names]
    cells = pl.DataFrame([pl.Series(str(index), column, pl.String) for index, column in enumerate(columns)])
    return Table(name_columns(cells, names, file.name, remarks), comma_separated=dialect.separator == ",")


def _reader(lines: Iterable[str], dialect: _Dialect, strict: bool = False) -> Any:
    return csv.reader(
        lines,
        delimiter=dialect.separator,
        skipinitialspace=dialect.padded,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        strict=strict,
    )


def _find_layout(lines: list[str], separators: str, options: Options) -> tuple[_Dialect, int | None]:
    """The dialect that gives the most convincing table, and the index of the header row in it."""
    layouts = []
    for separator in separators:
        rows = list(islice(_reader(lines, _Dialect(separator, padded=True)), SAMPLE_ROWS))
        header = find_header(rows, options)
        if header is None:
            return _Dialect(separator), None
        names = rows[header]
        fitting = sum(len(row) == len(names) for row in rows[header + 1 :]) if len(names) > 1 else -1
        named = names_the_text(names, options)
        layouts.append(((named, fitting, len(names)), separator, header, names))
    _, separator, header, names = max(layouts, key=lambda layout: layout[0])
    if len(names) == 1:
        # A spreadsheet that separates with semicolons leaves the commas in a lone column unquoted.
        return _Dialect(_NO_SEPARATOR), header
    padded = next(islice(_reader(lines, _Dialect(separator)), header, None), names) != names
    dialect = _Dialect(separator, padded)
    return dialect._replace(quoted=not _quotes_are_text(lines, dialect, header, len(names))), header


def _quotes_are_text(lines: list[str], dialect: _Dialect, header: int, width: int) -> bool:
    """Many programs write TSV with no quoting. There each line is a full row, and quotes need not pair up."""
    body = [line for line in lines[header:] if not line.isspace()] if dialect.separator == "\t" else []
    if not body or any(line.count("\t") != width - 1 for line in body):
        return False
    try:
        return sum(len(row) == width for row in _reader(body, dialect, strict=True)) != len(body)
    except csv.Error:
        return True


def _split(lines: list[str], dialect: _Dialect, header: int, where: str) -> _Rows:
    rows, remaining = _Rows([], [0]), iter(lines)
    # A title may use quotes as it likes.
    for reader, n_rows in (_reader(remaining, dialect), header), (_reader(remaining, dialect, strict=True), None):
        offset = rows.starts[-1]
        try:
            for row in islice(reader, n_rows):
                rows.cells.append(row)
                rows.starts.append(offset + reader.line_num)
        except csv.Error as error:
            raise InputError(
                f"{where}, line {rows.starts[-1] + 1}: a quoted cell is not closed, or goes on after its closing quote."
                ' Put the whole cell in quotes, and write each quote inside it twice ("").'
            ) from error
    return rows


def _rectangle(rows: _Rows, header: int, dialect: _Dialect, where: str) -> tuple[list[str], list[list[str]]]:
    """The header and the rows below it, all of one length."""
    names, body = rows.cells[header], rows.cells[header + 1 :]
    width, needed = len(names), extent(names)
    # A spare empty cell is a trailing separator if every row has it. On one row, it may be cells pushed to the right.
    spare_is_usual = all(len(row) > width or not n_filled(row) for row in body)
    for index, row in enumerate(body):
        if len(row) == width:
            continue
        harmless = needed <= len(row) < width or (spare_is_usual and extent(row) <= width)
        if n_filled(row) and not harmless:
            culprit = f"{dialect.separator!r}" if len(row) > width else "a line break"
            raise InputError(
                f"{where}, line {rows.starts[header + 1 + index] + 1}: the header has {width} cells but this row has "
                f"{len(row)}. Mend the row; a cell that holds {culprit} must be in quotes."
            )
        body[index] = (row + [""] * width)[:width]
    return names, body


def _warn_of_swallowed_rows(
    lines: list[str], rows: _Rows, dialect: _Dialect, width: int, where: str, remarks: Remarks
) -> None:
    """Two stray quotes make valid CSV in which one cell holds all the rows between them."""
    if width == 1 or len(rows.cells) == len(lines):
        return
    separator = re.escape(dialect.separator)
    # Prose puts a space after a comma, and a table does not.
    whole_row = re.compile(rf"(?:[^{separator}]*{separator}(?! )){{{width - 1}}}[^{separator}]*")
    for start, end in zip(rows.starts, rows.starts[1:], strict=False):
        if end - start > 1 and all(whole_row.fullmatch(line) for line in lines[start:end]):
            remarks.warnings.append(
                f"{where}, lines {start + 1} to {end}: quotes make these one row, though each looks like a row of its "
                "own. Check for a stray quote."
            )
            return
