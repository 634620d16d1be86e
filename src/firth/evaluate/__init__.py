"""Scores for fitted models."""

from firth.evaluate import intrusion
from firth.evaluate.choosing import choose_k
from firth.evaluate.co_occurrence import coherence
from firth.evaluate.distinctness import diversity, exclusivity, frex_words
from firth.evaluate.flagging import flags
from firth.evaluate.held_out import left_to_right, perplexity
from firth.evaluate.matching import match_topics, stability
from firth.evaluate.predictive import predictive_topics
from firth.evaluate.splits import fit_held_out
from firth.evaluate.tasks import end_tasks
from firth.evaluate.word_tests import analogies, word_pairs
from firth.forks import fork_safe_exports as _fork_safe_exports

__all__ = [
    "analogies",
    "choose_k",
    "coherence",
    "diversity",
    "end_tasks",
    "exclusivity",
    "fit_held_out",
    "flags",
    "frex_words",
    "intrusion",
    "left_to_right",
    "match_topics",
    "perplexity",
    "predictive_topics",
    "stability",
    "word_pairs",
]

_fork_safe_exports(__name__)
