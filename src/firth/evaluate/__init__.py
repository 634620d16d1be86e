"""Scores for fitted models."""

from firth.evaluate.held_out import perplexity
from firth.evaluate.word_tests import analogies, word_pairs

__all__ = ["analogies", "perplexity", "word_pairs"]
