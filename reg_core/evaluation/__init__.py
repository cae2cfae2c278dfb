"""Data for systems, and scores for what they make of it."""

from reg_core.evaluation.data import load_examples, text_examples
from reg_core.evaluation.matching import MATCHES, Match, normalise

__all__ = ["MATCHES", "Match", "load_examples", "normalise", "text_examples"]
