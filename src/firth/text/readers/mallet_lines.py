"""The input of MALLET's import-file: a name, a label and a text on each line."""

import polars as pl

from firth.errors import InputError
from firth.text.readers.numbered_lines import Lines

# The first is how MALLET cuts a line unless told otherwise. Java's \s is ASCII only.
_SPACED = r"^(?<id>[^ \t]*)[ \t,]*(?<label>[^ \t]*)[ \t,]*(?<text>.*)$"
_TABBED = r"^(?<id>[^\t]*)\t?(?<label>[^\t]*)\t?(?<text>.*)$"


def read_mallet_lines(lines: Lines) -> pl.DataFrame:
    """id, label and text. A blank line is an empty document, as it is for MALLET."""
    text = pl.col("text")
    rows = lines.whole()
    if rows.is_empty():
        raise InputError(f"There are no documents in {lines.name}.")
    # A name or a label may hold spaces where tabs part the fields. An empty text has lost its tabs by now.
    is_tabbed = rows.select(
        (text.str.contains("\t") | ~text.str.contains(" ")).all() & text.str.contains("\t.*\t").any()
    ).item()
    rows = rows.select(text.str.extract_groups(_TABBED if is_tabbed else _SPACED).struct.unnest())
    if not rows["text"].str.len_bytes().sum():
        raise lines.fault(1, "expected a name, a label and a text, parted by spaces or tabs. No line has a text")
    return rows
