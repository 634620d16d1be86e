"""Scores for fitted models."""

from firth.evaluate.held_out import perplexity

__all__ = ["perplexity"]
