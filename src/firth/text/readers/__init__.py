"""Users' files and frames to ids, texts and metadata.

`files` finds and opens the inputs, `formats` says which reader takes each, and a reader returns a `Table` of cells as
they were typed, in pieces (`cells`). `records` then picks the text and id columns and has `values` type the rest.
"""

from firth.text.readers.columns import find_column
from firth.text.readers.frames import to_polars
from firth.text.readers.records import Records, ShelvedRecords, frame_records, read_records, shelve_records

__all__ = ["Records", "ShelvedRecords", "find_column", "frame_records", "read_records", "shelve_records", "to_polars"]
