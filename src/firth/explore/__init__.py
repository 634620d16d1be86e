"""A model in the browser."""

from firth.explore.report import write_report

__all__ = ["write_report"]
