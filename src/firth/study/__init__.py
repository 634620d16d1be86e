"""From topics to findings: effects, group contrasts, word shift, tables and the methods paragraph."""

from firth.study.prevalence import effects, shares

__all__ = ["effects", "shares"]
