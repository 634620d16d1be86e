"""Scores for fitted models."""

from firth.evaluate.co_occurrence import coherence
from firth.evaluate.distinctness import diversity, exclusivity, frex_words
from firth.evaluate.flagging import flags
from firth.evaluate.held_out import perplexity
from firth.evaluate.matching import match_topics, stability
from firth.evaluate.splits import fit_held_out
from firth.evaluate.word_tests import analogies, word_pairs

__all__ = [
    "analogies",
    "coherence",
    "diversity",
    "exclusivity",
    "fit_held_out",
    "flags",
    "frex_words",
    "match_topics",
    "perplexity",
    "stability",
    "word_pairs",
]
