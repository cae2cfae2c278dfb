"""Data for systems, and scores for what they make of it."""

from reg_core.evaluation.data import load_examples, text_examples
from reg_core.evaluation.frequencies import frequency_table, frequent_choice_table
from reg_core.evaluation.outputs import Output, output_record, read_output_record, run_model
from reg_core.evaluation.scores import score_report, score_table
from reg_core.normalising import MATCHES, Match, normalise

__all__ = [
    "MATCHES",
    "Match",
    "Output",
    "frequency_table",
    "frequent_choice_table",
    "load_examples",
    "normalise",
    "output_record",
    "read_output_record",
    "run_model",
    "score_report",
    "score_table",
    "text_examples",
]
