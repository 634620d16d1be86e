"""Other tools' models and corpora, in and out; and result tables as files."""

from firth.formats.exporting import export
from firth.formats.importing import import_model
from firth.formats.pyldavis import pyldavis_inputs

__all__ = ["export", "import_model", "pyldavis_inputs"]
