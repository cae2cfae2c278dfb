"""Tables and figures as plain data, and the formats that they are written in."""

from reg_core.report.bundle import write_bundle
from reg_core.report.cells import cell_parts, format_cell
from reg_core.report.document import Report
from reg_core.report.figure import Figure, Series
from reg_core.report.output import FIGURE_FORMATS, TABLE_FORMATS, format_of, render
from reg_core.report.table import Cell, Column, Estimate, Table, signature

__all__ = [
    "FIGURE_FORMATS",
    "TABLE_FORMATS",
    "Cell",
    "Column",
    "Estimate",
    "Figure",
    "Report",
    "Series",
    "Table",
    "cell_parts",
    "format_cell",
    "format_of",
    "render",
    "signature",
    "write_bundle",
]
