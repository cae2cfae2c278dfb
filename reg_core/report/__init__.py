"""Findings, tables and figures as plain data, and the formats that they are written in."""

from reg_core.report.bundle import BundleFile, with_cautions, write_bundle
from reg_core.report.cells import cell_parts, format_cell, in_words
from reg_core.report.document import Headline, Report
from reg_core.report.figure import Figure, Series
from reg_core.report.findings import (
    Agreement,
    Caution,
    Contrast,
    Counts,
    Findings,
    Measure,
    Primary,
    Replacement,
    Score,
)
from reg_core.report.output import FIGURE_FORMATS, TABLE_FORMATS, format_of, render
from reg_core.report.table import Cell, Column, Estimate, Table, signature

__all__ = [
    "FIGURE_FORMATS",
    "TABLE_FORMATS",
    "Agreement",
    "BundleFile",
    "Caution",
    "Cell",
    "Column",
    "Contrast",
    "Counts",
    "Estimate",
    "Figure",
    "Findings",
    "Headline",
    "Measure",
    "Primary",
    "Replacement",
    "Report",
    "Score",
    "Series",
    "Table",
    "cell_parts",
    "format_cell",
    "format_of",
    "in_words",
    "render",
    "signature",
    "with_cautions",
    "write_bundle",
]
