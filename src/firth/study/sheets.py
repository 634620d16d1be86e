"""Several tables as the sheets of one workbook. Cells are written as `formats.workbook` writes them."""

from tempfile import TemporaryDirectory
from typing import IO

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from firth.formats.tables import _flat
from firth.formats.workbook import _TIME_FORMATS, _check_limits, _write_row

_NARROWEST, _WIDEST = 10, 70


def write_sheets(tables: dict[str, pl.DataFrame], file: IO[bytes]) -> None:
    tables = {name: _flat(table) for name, table in tables.items()}
    for table in tables.values():
        _check_limits(table)
    with TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        times = {kind: book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()}
        bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True})
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, bold)
            for place, column in enumerate(table):
                width = _width(column)
                sheet.set_column(place, place, min(width, _WIDEST), wrapped if width > _WIDEST else None)
            short = table.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))
            _write_row(sheet, 0, table.columns, times)
            for row, cells in enumerate(short.iter_rows(), 1):
                _write_row(sheet, row, cells, times)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _width(column: pl.Series) -> int:
    is_spelt = column.dtype == pl.String or column.dtype.is_temporal()
    longest = column.cast(pl.String).str.len_chars().fill_null(0).to_numpy().max(initial=0) if is_spelt else 0
    return 2 + max(_NARROWEST, len(column.name), int(longest))
