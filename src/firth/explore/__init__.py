"""A model in the browser: as one file that works offline, or live on this computer."""

from firth.explore.report import write_report

__all__ = ["write_report"]
