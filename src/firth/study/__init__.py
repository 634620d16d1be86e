"""From topics to findings: effects, group contrasts, word shift, tables and the methods paragraph."""

from firth.forks import fork_safe_exports as _fork_safe_exports
from firth.study.account import methods
from firth.study.contrasts import contrast
from firth.study.paper import topic_table, write_tables
from firth.study.prevalence import effects, shares
from firth.study.word_shift import shift
from firth.vectors.alignment import align

__all__ = ["align", "contrast", "effects", "methods", "shares", "shift", "topic_table", "write_tables"]

_fork_safe_exports(__name__)
