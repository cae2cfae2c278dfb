"""Data for systems, and scores for what they make of it."""

from reg_core.evaluation.breakdowns import seen_table, switch_figure, switch_table
from reg_core.evaluation.data import load_examples, text_examples
from reg_core.evaluation.frequencies import frequency_table, frequent_choice_table
from reg_core.evaluation.matching import MATCHES, Match, normalise
from reg_core.evaluation.outputs import Output, output_record, parse_output, read_output_record, run_model
from reg_core.evaluation.scores import comparison_table, human_table, score_report, score_table

__all__ = [
    "MATCHES",
    "Match",
    "Output",
    "comparison_table",
    "frequency_table",
    "frequent_choice_table",
    "human_table",
    "load_examples",
    "normalise",
    "output_record",
    "parse_output",
    "read_output_record",
    "run_model",
    "score_report",
    "score_table",
    "seen_table",
    "switch_figure",
    "switch_table",
    "text_examples",
]
