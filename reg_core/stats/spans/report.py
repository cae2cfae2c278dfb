"""Agreement between annotators on where references are, and on their roles."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reg_core.corpus import Text
from reg_core.report import Cell, Column, Counts, Estimate, Headline, Report, Table, in_words
from reg_core.roles import ROLES
from reg_core.stats.analyses.reporting import ALL, GROUP, MAX_GROUPS, TEXTS, Analysis, Row, group_name, interval_figure
from reg_core.stats.bootstrap import RESAMPLES, SEED, Floats
from reg_core.stats.coefficients import alpha_formula
from reg_core.stats.marks import Matches
from reg_core.stats.spans import coreference
from reg_core.stats.spans.counts import EMPTY_MARKS, SpanCounts, count_spans
from reg_core.wording import count, shortened

Groups = dict[str, NDArray[np.bool_]]

_MAX_ANNOTATORS = 25
_MAX_TEXTS = 50
_NO_TEXTS = "no shared texts"
_MARKS = Column("marks", "Marks", "count")
_F1_KEYS = ("exact", "overlap", "with_role")
_EMPTY_ROW = "Non-realised subjects alone"
_METHODS = (
    "Agreement on spans is F1 pooled over every pair of annotators who finished the same text, for exact spans, for "
    "overlapping spans matched one to one, and for exact spans with the same role; non-realised subjects count as "
    "spans of no width.",
    "Chance-corrected agreement is Krippendorff's alpha, computed apart for the location of references (each word is "
    "inside a reference or not, and follows a non-realised subject or not) and for the role of the spans that at "
    "least two annotators marked.",
)


def span_report(
    texts: Iterable[Text],
    suggested: Collection[str] = (),
    *,
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """Agreement from one finished `Text` for each text and annotator. A text finished with no marks counts.

    `suggested` holds the ids of the texts that were served with suggestions.
    """
    counts = count_spans(texts)
    analysis = Analysis(Counts(texts=len(counts.texts)), seed, resamples, data)
    prompted = np.fromiter(map(set(suggested).__contains__, (text.id for text in counts.texts)), dtype=bool)
    subdomains = Counter(text.subdomain for text in counts.texts)
    groups = _groups(counts, [name for name, _ in subdomains.most_common(MAX_GROUPS)], prompted)
    notes = [shortened(MAX_GROUPS, len(subdomains), "largest subdomains")]
    spans, roles = _span_table(counts, groups, analysis, notes), _role_table(counts, groups, analysis, notes)
    chains = None
    if counts.coreference is not None:
        annotators = sorted({name for pair in counts.pairs for name in pair})
        chains = coreference.coreference_table(counts.coreference, annotators, analysis, [])
    tables = [
        spans,
        chains,
        roles,
        _confusion_table(counts, analysis),
        *_annotator_tables(counts, analysis),
        _least_agreed_table(counts, analysis),
    ]
    suggestions = ""
    if prompted.any():
        shared = count(len(prompted), "shared text")
        suggestions = f"Suggestions, which inflate agreement, were shown on {prompted.sum():,} of the {shared}."
    sample = (
        f"In all, {count(len(counts.workload), 'annotator')} finished {count(counts.finished, 'text')}; "
        f"agreement is measured on the {len(counts.texts):,} that two or more of them finished."
    )
    # The first row, and those by role and for the empty marks.
    parts = [row for row in (spans.rows[0], *spans.rows[len(groups) :]) if row["marks"]]
    f1 = {str(row["group"]).removesuffix(" alone"): row["with_role"] for row in parts}
    figures = [interval_figure("f1", "Agreement by kind of reference", f"F1 on {_whole(counts)}", f1, reference=1)]
    headline = Headline(_headline(counts, spans.rows[0], roles.rows[0], chains), "f1")
    methods = [sample, suggestions, *_METHODS, coreference.METHOD if chains else ""]
    report = analysis.report(
        "Agreement between annotators", analysis.findings("spans"), headline, tables, methods, figures if parts else []
    )
    return report.with_note(suggestions) if suggestions else report


def _headline(counts: SpanCounts, spans: Any, roles: Any, chains: Table | None) -> list[str]:
    if not counts.texts:
        return ["No text has been finished by two annotators yet, so agreement cannot be measured."]
    annotators = len({name for pair in counts.pairs for name in pair})
    basis = f"This rests on {count(len(counts.texts), 'shared text')}, and holds for these {annotators:,} annotators."
    if not spans["marks"]:
        return ["Nobody marked anything in the texts that several annotators finished.", basis]
    detail = f"On the span alone F1 is {spans['exact'].value:.2f}"
    if roles["observed"].value is not None:
        detail += f", and a span that both marked got the same role {roles['observed'].value:.0%} of the time"
    mean: Any = chains.rows[len(coreference.MEASURES)]["f1"] if chains else Estimate(None)
    if mean.value is not None:
        detail += f". Their chains of mentions have a CoNLL score of {in_words(mean)}"
    return [f"Annotators agree on {_whole(counts)} with an F1 of {in_words(spans['with_role'])}.", f"{detail}.", basis]


def _whole(counts: SpanCounts) -> str:
    """What two marks must share to be the same."""
    return "span and role" if counts.coreference is None else "span, role and entity"


def _f1_columns(counts: SpanCounts) -> list[Column]:
    labels = ("exact span", "overlap", _whole(counts))
    return [Column(key, f"F1, {label}", "decimal") for key, label in zip(_F1_KEYS, labels, strict=True)]


def _groups(counts: SpanCounts, subdomains: list[str], prompted: NDArray[np.bool_]) -> Groups:
    groups = {ALL: np.ones(len(counts.texts), dtype=bool)}
    if prompted.any() and not prompted.all():
        groups |= {"Without suggestions": ~prompted, "With suggestions": prompted}
    of_text = np.array([text.subdomain for text in counts.texts], dtype=object)
    if len(subdomains) > 1:
        groups |= {group_name("subdomain", name): of_text == name for name in sorted(subdomains)}
    return groups


def _f1(matches: Floats, analysis: Analysis) -> dict[str, Estimate]:
    draws = analysis.ratios(matches[:, 1:4], matches[:, 0])
    reason = "no marks" if len(matches) else _NO_TEXTS
    return {key: draws.estimate(place, reason=reason) for place, key in enumerate(_F1_KEYS)}


def _span_table(counts: SpanCounts, groups: Groups, analysis: Analysis, notes: list[str]) -> Table:
    def row(name: str, chosen: NDArray[np.bool_], scope: str) -> Row:
        place = counts.scopes.index(scope)
        marks = int(counts.marks[chosen, place].sum())
        reason = "one label only" if marks else "no marks" if chosen.any() else _NO_TEXTS
        alpha = analysis.resample(counts.words[chosen, place], alpha_formula).estimate(reason=reason)
        f1 = _f1(counts.matches[chosen, place], analysis)
        return {"group": name, "texts": int(chosen.sum()), "marks": marks, **f1, "alpha": alpha}

    rows = [row(name, chosen, "all") for name, chosen in groups.items()]
    rows += [row(group_name("role", role), groups[ALL], role) for role in counts.role_names]
    rows.append(row(_EMPTY_ROW, groups[ALL], EMPTY_MARKS))
    return analysis.table(
        "span-agreement",
        "Agreement on where references are",
        "F1 is the share of one annotator's marks that another also made, and alpha is their agreement word by word, "
        "where 1 is perfect and 0 is chance.",
        [GROUP, TEXTS, _MARKS, *_f1_columns(counts), Column("alpha", "Alpha on location", "decimal")],
        rows,
        ["A role's row compares only the marks of that role, so there a different role counts as a miss.", *notes],
    )


def _role_table(counts: SpanCounts, groups: Groups, analysis: Analysis, notes: list[str]) -> Table:
    def row(name: str, chosen: NDArray[np.bool_]) -> Row:
        matches, marks = counts.matches[chosen, 0], int(counts.roles[chosen, 1:].sum())
        reason = "one role only" if marks else "no shared spans" if chosen.any() else _NO_TEXTS
        return {
            "group": name,
            "texts": int(chosen.sum()),
            "marks": marks,
            "observed": analysis.ratios(matches[:, 4], matches[:, 1]).estimate(reason=reason),
            "alpha": analysis.resample(counts.roles[chosen], alpha_formula).estimate(reason=reason),
        }

    return analysis.table(
        "role-agreement",
        "Agreement on roles",
        "Where two annotators marked the same span, this is how often they gave it the same role, raw and corrected "
        "for chance.",
        [GROUP, TEXTS, _MARKS, Column("observed", "Same role", "percent"), Column("alpha", "Alpha on role", "decimal")],
        (row(name, chosen) for name, chosen in groups.items()),
        notes,
    )


def _confusion_table(counts: SpanCounts, analysis: Analysis) -> Table:
    # An added role may be called anything, so its key must not be one of the other columns'.
    keys = [role if role in ROLES else f"role_{role}" for role in counts.role_names]
    columns = [Column(key, role.capitalize(), "count") for key, role in zip(keys, counts.role_names, strict=True)]
    columns.append(Column("none", "Not marked", "count"))
    rows: list[Row] = []
    for place, role in enumerate(counts.role_names):
        given = counts.confusion[:, place]
        same = analysis.ratios(given[:, place], given[:, :-1].sum(axis=1)).estimate(reason="no shared spans")
        cells = {column.key: int(total) for column, total in zip(columns, given.sum(axis=0), strict=True)}
        rows.append({"role": role.capitalize(), **cells, "same": same})
    return analysis.table(
        "role-confusion",
        "Role confusion",
        "When one annotator gave a span the row's role, the columns count what another did with the same span.",
        [Column("role", "Role"), *columns, Column("same", "Same role, if marked", "percent")],
        rows,
        ["Every pair of annotators is counted in both directions."],
    )


def _annotator_tables(counts: SpanCounts, analysis: Analysis) -> tuple[Table, Table]:
    names = sorted(sorted(counts.workload, key=lambda name: (-counts.workload[name], name))[:_MAX_ANNOTATORS])
    notes = [shortened(len(names), len(counts.workload), "annotators with the most texts")]
    keys = {name: f"annotator_{place}" for place, name in enumerate(names, 1)}
    matrix: dict[str, dict[str, Cell]] = {name: {"annotator": name} for name in names}
    rows: list[Row] = []
    for first, second in combinations(names, 2):
        matches = np.array(counts.pairs.get((first, second), []), dtype=float).reshape(-1, len(Matches._fields))
        f1 = _f1(matches, analysis)
        headline = f1["with_role"]
        matrix[first][keys[second]] = matrix[second][keys[first]] = (
            headline if headline.value is None else headline.value
        )
        if len(matches):
            rows.append(
                {"first": first, "second": second, "texts": len(matches), "marks": int(matches[:, 0].sum()), **f1}
            )
    return (
        analysis.table(
            "annotator-matrix",
            "Annotator by annotator",
            f"Each cell is two annotators' F1 on {_whole(counts)}, so a row that is low throughout shows someone who "
            "marks differently from the rest.",
            [Column("annotator", "Annotator"), *(Column(keys[name], name, "decimal") for name in names)],
            matrix.values(),
            ["The table of pairs gives each cell's n and interval.", *notes],
        ),
        analysis.table(
            "annotator-pairs",
            "Agreement between pairs of annotators",
            "Each row compares two annotators on the texts that both finished.",
            [Column("first", "Annotator"), Column("second", "Other annotator"), TEXTS, _MARKS, *_f1_columns(counts)],
            rows,
            notes,
        ),
    )


def _least_agreed_table(counts: SpanCounts, analysis: Analysis) -> Table:
    matches = counts.matches[:, 0]
    f1 = matches[:, 1:4] / np.maximum(matches[:, :1], 1)
    disputed = np.flatnonzero(matches[:, 3] < matches[:, 0])
    worst = disputed[np.lexsort((-matches[disputed, 0], f1[disputed, 2]))][:_MAX_TEXTS]
    rows = (
        {
            "text": counts.texts[row].id,
            "title": counts.texts[row].title,
            "annotators": int(counts.annotators[row]),
            "marks": int(counts.marks[row, 0]),
            **dict(zip(_F1_KEYS, f1[row].tolist(), strict=True)),
        }
        for row in worst
    )
    return analysis.table(
        "least-agreed",
        "Least agreed texts",
        f"Texts with any disagreement, the lowest F1 on {_whole(counts)} first.",
        [
            Column("title", "Text", link="text"),
            Column("annotators", "Annotators", "count"),
            _MARKS,
            *_f1_columns(counts),
        ],
        rows,
        [shortened(len(worst), len(disputed), "least agreed texts")],
    )
