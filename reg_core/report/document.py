"""A report: tables and figures with the methods and settings behind them, stored as versioned JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from reg_core.errors import InputError
from reg_core.report.figure import Figure, Series
from reg_core.report.findings import Caution, Findings
from reg_core.report.table import Column, Estimate, Table, cell_record, json_number

_FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Headline:
    """A report's answer: two or three sentences written from the data, and what shows it."""

    sentences: Sequence[str] = ()
    figure: str = ""  # the slug of the plot that stands beside them
    table: str = ""  # the slug of the main table; the first by default
    notes: Sequence[str] = ()  # what holds for the whole report, from `Report.with_note` and its cautions


@dataclass(frozen=True, slots=True)
class Report:
    title: str
    tables: Sequence[Table] = ()
    figures: Sequence[Figure] = ()
    methods: Sequence[str] = ()  # sentences for a paper's methods section
    settings: Mapping[str, Any] = field(default_factory=dict)  # JSON values
    headline: Headline = Headline()
    findings: Findings | None = None  # None in a report that is only tables, as all were before 0.3.0
    cautions: Sequence[Caution] = ()  # those of the findings, and any others

    def __post_init__(self) -> None:
        cautions = tuple(dict.fromkeys((*self.cautions, *(self.findings.cautions if self.findings else ()))))
        said = [caution.text for caution in cautions]

        def cautioned(notes: Sequence[str]) -> tuple[str, ...]:
            return (*(note for note in notes if note not in said), *said)

        # Every report passes here, so no part can lack a caution. Lists become the tuples that `from_record` gives.
        parts = {
            "tables": tuple(
                replace(table, columns=tuple(table.columns), rows=tuple(table.rows), notes=cautioned(table.notes))
                for table in self.tables
            ),
            "figures": tuple(_read_figure(asdict(one) | {"notes": cautioned(one.notes)}) for one in self.figures),
            "methods": cautioned(self.methods) if self.methods else (),
            "settings": json.loads(json.dumps(dict(self.settings), allow_nan=False)),
            "headline": _read_headline(asdict(self.headline) | {"notes": cautioned(self.headline.notes)}),
            "findings": self.findings and self.findings.model_copy(update={"cautions": cautions}),
            "cautions": cautions,
        }
        for name, part in parts.items():
            object.__setattr__(self, name, part)

    @property
    def opening(self) -> list[str]:
        """The headline's sentences, and the cautions that must stand beside them."""
        return [*self.headline.sentences, *(caution.text for caution in self.cautions)]

    @property
    def methods_paragraph(self) -> str:
        return " ".join(self.methods)

    @property
    def main_table(self) -> Table:
        """Raises IndexError if the report has no tables."""
        return next((table for table in self.tables if table.slug == self.headline.table), self.tables[0])

    def table(self, slug: str) -> Table:
        """Raises KeyError if the report has no such table."""
        return {table.slug: table for table in self.tables}[slug]

    def figure(self, slug: str) -> Figure:
        """Raises KeyError if the report has no such figure."""
        return {figure.slug: figure for figure in self.figures}[slug]

    def with_note(self, *notes: str) -> "Report":
        """The report with these notes under its headline, and under every table and figure."""
        return replace(
            self,
            tables=[replace(table, notes=(*table.notes, *notes)) for table in self.tables],
            figures=[replace(figure, notes=(*figure.notes, *notes)) for figure in self.figures],
            headline=replace(self.headline, notes=(*self.headline.notes, *notes)),
        )

    def with_caution(self, *cautions: Caution) -> "Report":
        """The report with these in its headline, methods, tables, figures and downloads, and in any that is added."""
        return replace(self, cautions=(*self.cautions, *cautions))

    def has_caution(self, kind: str) -> bool:
        return any(caution.kind == kind for caution in self.cautions)

    def __add__(self, other: "Report") -> "Report":
        """Both reports in order, with the first title, headline and findings, and the cautions of both."""
        return Report(
            self.title,
            (*self.tables, *other.tables),
            (*self.figures, *other.figures),
            tuple(dict.fromkeys((*self.methods, *other.methods))),
            {**self.settings, **other.settings},
            other.headline if other.headline.sentences and not self.headline.sentences else self.headline,
            self.findings or other.findings,
            (*self.cautions, *other.cautions),
        )

    def to_record(self) -> dict[str, Any]:
        """Plain JSON data, from which `from_record` gives the same report."""
        return {
            "format": _FORMAT_VERSION,
            "title": self.title,
            "tables": [table_record(table) for table in self.tables],
            "figures": [_plain(figure) for figure in self.figures],
            "methods": list(self.methods),
            "settings": dict(self.settings),
            "headline": _plain(self.headline),
            "findings": self.findings and self.findings.to_record(),
            "cautions": [caution.to_record() for caution in self.cautions],
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Report":
        if record.get("format") != _FORMAT_VERSION:
            raise InputError(f"the report has format {record.get('format')}, which this release of regweb cannot read")
        tables = [_read_table(table) for table in record["tables"]]
        figures = [_read_figure(figure) for figure in record["figures"]]
        headline = _read_headline(record.get("headline", {}))  # 0.1.0 wrote none
        findings = Findings.model_validate(record["findings"]) if record.get("findings") else None
        cautions = [Caution.model_validate(caution) for caution in record.get("cautions", ())]
        return cls(
            record["title"], tables, figures, record["methods"], record["settings"], headline, findings, cautions
        )


def table_record(table: Table) -> dict[str, Any]:
    return {
        "slug": table.slug,
        "title": table.title,
        "reading": table.reading,
        "columns": [asdict(column) for column in table.columns],
        "rows": [{key: cell_record(cell) for key, cell in row.items()} for row in table.rows],
        "signature": table.signature,
        "notes": list(table.notes),
    }


def _plain(part: Figure | Headline) -> Any:
    return json.loads(json.dumps(asdict(part)))


def _read_table(record: Mapping[str, Any]) -> Table:
    columns = [Column(**column) for column in record["columns"]]
    rows = [
        {key: Estimate(**cell) if isinstance(cell, dict) else cell for key, cell in row.items()}
        for row in record["rows"]
    ]
    return Table(**{**record, "columns": columns, "rows": rows})


def _read_figure(record: Mapping[str, Any]) -> Figure:
    series = tuple(map(_read_series, record["series"]))
    lists = {key: tuple(record.get(key, ())) for key in ("categories", "notes", "panels")}
    return Figure(**{**record, **lists, "series": series})


def _read_series(record: Mapping[str, Any]) -> Series:
    numbers = {key: tuple(map(json_number, record.get(key, ()))) for key in ("values", "lows", "highs")}
    return Series(**{**record, **numbers})


def _read_headline(record: Mapping[str, Any]) -> Headline:
    lists = {key: tuple(filter(None, record.get(key, ()))) for key in ("sentences", "notes")}
    return Headline(**{**record, **lists})
