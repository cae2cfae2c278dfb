"""Agreement between annotators on where references are, on their roles and on their entities."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reg_core.corpus import Text
from reg_core.report import (
    Agreement,
    Cell,
    Column,
    Counts,
    Estimate,
    Findings,
    Headline,
    Measure,
    Report,
    Score,
    Table,
    in_words,
)
from reg_core.roles import ROLES
from reg_core.stats.analyses.reporting import ALL, GROUP, MAX_GROUPS, TEXTS, Reporter, Row, group_name, interval_figure
from reg_core.stats.bootstrap import RESAMPLES, SEED, Floats
from reg_core.stats.coefficients import alpha_formula
from reg_core.stats.marks import COREFERENCE_MEASURES
from reg_core.stats.span_counts import EMPTY_MARKS, SpanCounts, count_spans
from reg_core.wording import count, in_prose, shortened

# The measures. The first needs span, role and entity to be the same.
F1, EXACT_F1, OVERLAP_F1 = "F1", "F1, exact span", "F1, overlap"
LOCATION_ALPHA, ROLE_ALPHA, SAME_ROLE = "Alpha on location", "Alpha on role", "Same role"
CONLL = "Mean (CoNLL score)"

_F1_KEYS = {"exact": EXACT_F1, "overlap": OVERLAP_F1, "with_role": F1}  # in the order of `Matches`
_SINGLETONS = ("Kept", "Dropped")
_MAX_ANNOTATORS = 25
_MAX_TEXTS = 50
_NO_TEXTS = "no shared texts"
_MARKS = Column("marks", "Marks", "count")
_SPAN_METHOD = (
    "Agreement on spans is F1 pooled over every pair of annotators who finished the same text, for exact spans, for "
    "overlapping spans matched one to one, and for exact spans with the same role; non-realised subjects count as "
    "spans of no width."
)
_ALPHA_METHOD = (
    "Chance-corrected agreement is Krippendorff's alpha, computed apart for the location of references (each word is "
    "inside a reference or not, and follows a non-realised subject or not) and for the role of the spans to which at "
    "least two annotators gave one."
)
_COREFERENCE_METHOD = (
    "Two annotators' entities were matched one to one so as to share the most spans, and a mark counts as the same "
    "only if its entity is too; coreference is scored by MUC, B-cubed, CEAF-e and the mean of their F1."
)


class _Group(NamedTuple):
    """Some of the texts, or one kind of mark in all of them."""

    name: str
    levels: dict[str, str]
    texts: NDArray[np.bool_]
    scope: int = 0  # among `SpanCounts.scopes`


def span_report(
    texts: Iterable[Text],
    suggested: Collection[str] = (),
    *,
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """Agreement from one finished `Text` for each text and annotator. A text finished with no marks counts.

    `suggested` holds the ids of the texts that were served with suggestions, or with marks to start from.
    """
    counts = count_spans(texts)
    reporter = Reporter(Counts(texts=len(counts.texts)), seed, resamples, data)
    prompted = np.fromiter(map(set(suggested).__contains__, (text.id for text in counts.texts)), dtype=bool)
    groups = list(_groups(counts, prompted))
    findings = _findings(counts, groups, reporter)
    view = _View(counts, groups, findings, reporter)
    suggestions = ""
    if prompted.any():
        shared = count(len(prompted), "shared text")
        suggestions = f"Suggestions, which inflate agreement, were shown on {prompted.sum():,} of the {shared}."
    sample = (
        f"In all, {count(len(counts.workload), 'annotator')} finished {count(counts.finished, 'text')}; "
        f"agreement is measured on the {len(counts.texts):,} that two or more of them finished."
    )
    coreference = "" if counts.coreference is None else _COREFERENCE_METHOD
    methods = [sample, suggestions, _SPAN_METHOD, _ALPHA_METHOD, coreference]
    f1 = view.f1_by_kind()
    figures = [interval_figure("f1", "Agreement by kind of reference", f"F1 on {view.whole}", f1, reference=1)]
    headline = Headline(view.headline(), "f1")
    title = "Agreement between annotators"
    report = reporter.report(title, findings, headline, list(view.tables()), methods, figures if f1 else [])
    return report.with_note(suggestions) if suggestions else report


def _groups(counts: SpanCounts, prompted: NDArray[np.bool_]) -> Iterator[_Group]:
    every = np.ones(len(counts.texts), dtype=bool)
    yield _Group(ALL, {}, every)
    if prompted.any() and not prompted.all():
        yield _Group("Without suggestions", {"suggestions": "without"}, ~prompted)
        yield _Group("With suggestions", {"suggestions": "with"}, prompted)
    subdomains = np.array([text.subdomain for text in counts.texts], dtype=object)
    if len(largest := Counter(subdomains).most_common(MAX_GROUPS)) > 1:
        for name, _ in sorted(largest):
            yield _Group(group_name("subdomain", name), {"subdomain": name}, subdomains == name)
    for role in counts.role_names:
        yield _Group(group_name("role", role), {"role": role}, every, counts.scopes.index(role))
    yield _Group("Non-realised subjects alone", {"type": "empty"}, every, counts.scopes.index(EMPTY_MARKS))


def _findings(counts: SpanCounts, groups: Sequence[_Group], reporter: Reporter) -> Findings:
    scores = [score for group in groups for score in _group_scores(counts, group, reporter)]
    for place, role in enumerate(counts.role_names):
        given = counts.confusion[:, place]
        same = reporter.ratios(given[:, place], given[:, :-1].sum(axis=1)).estimate(reason="no shared spans")
        scores.append(Score(measure=SAME_ROLE, levels={"role": role}, estimate=same))
    for first, second in combinations(_busiest(counts), 2):
        if matches := counts.pairs.get((first, second)):
            scores += _f1_scores(np.array(matches, dtype=float), {"annotator": first, "other": second}, reporter)
    if counts.coreference is not None:
        scores += _coreference_scores(counts.coreference, reporter)
    measures = [
        Measure(name=name, scale="share" if name == SAME_ROLE else "coefficient", highest=1)
        for name in dict.fromkeys([F1, *(score.measure for score in scores)])
    ]
    alphas = [
        Agreement(measure=score.measure, coefficient="Krippendorff's alpha", estimate=score.estimate)
        for score in scores
        if score.measure in (LOCATION_ALPHA, ROLE_ALPHA) and not score.levels
    ]
    return reporter.findings("spans", measures=measures, scores=scores, agreement=alphas)


def _group_scores(counts: SpanCounts, group: _Group, reporter: Reporter) -> Iterator[Score]:
    _, levels, texts, scope = group
    marks = int(counts.marks[texts, scope].sum())
    yield from _f1_scores(counts.matches[texts, scope], levels, reporter)
    reason = "one label only" if marks else "no marks" if texts.any() else _NO_TEXTS
    alpha = reporter.resample(counts.words[texts, scope], alpha_formula).estimate(reason=reason)
    yield Score(measure=LOCATION_ALPHA, levels=levels, estimate=alpha, n=marks)
    if not scope and counts.role_names:
        both, marks = counts.confusion[texts, :, :-1], int(counts.roles[texts, 1:].sum())
        reason = "one role only" if marks else "no shared spans" if texts.any() else _NO_TEXTS
        same = reporter.ratios(both.trace(axis1=1, axis2=2), both.sum(axis=(1, 2))).estimate(reason=reason)
        alpha = reporter.resample(counts.roles[texts], alpha_formula).estimate(reason=reason)
        yield Score(measure=SAME_ROLE, levels=levels, estimate=same, n=marks)
        yield Score(measure=ROLE_ALPHA, levels=levels, estimate=alpha, n=marks)


def _f1_scores(matches: Floats, levels: dict[str, str], reporter: Reporter) -> Iterator[Score]:
    draws, marks = reporter.ratios(matches[:, 1:4], matches[:, 0]), int(matches[:, 0].sum())
    for place, measure in enumerate(_F1_KEYS.values()):
        estimate = draws.estimate(place, reason="no marks" if len(matches) else _NO_TEXTS)
        yield Score(measure=measure, levels=levels, estimate=estimate, n=marks)


def _coreference_scores(counts: Floats, reporter: Reporter) -> Iterator[Score]:
    def formula(sums: Floats) -> Floats:
        parts = sums.reshape(len(sums), len(COREFERENCE_MEASURES), 2, 2)
        recall, precision = np.moveaxis(parts[..., 0] / np.maximum(parts[..., 1], 1e-9), 2, 0)
        f1 = np.where(parts[..., 1].any(axis=2), 2 * recall * precision / np.maximum(recall + precision, 1e-9), np.nan)
        return np.column_stack([f1, f1.mean(axis=1), recall, precision])

    sided = [f"{name} {side}" for side in ("recall", "precision") for name in COREFERENCE_MEASURES]
    for variant, singletons in enumerate(_SINGLETONS):
        draws = reporter.resample(counts[:, variant].reshape(len(counts), -1), formula)
        for place, measure in enumerate((*COREFERENCE_MEASURES, CONLL, *sided)):
            estimate = draws.estimate(place, reason="no entity has two mentions")
            yield Score(measure=measure, levels={"singletons": singletons}, estimate=estimate)


def _busiest(counts: SpanCounts) -> list[str]:
    return sorted(sorted(counts.workload, key=lambda name: (-counts.workload[name], name))[:_MAX_ANNOTATORS])


class _View:
    """The findings as a headline and tables."""

    def __init__(self, counts: SpanCounts, groups: Sequence[_Group], findings: Findings, reporter: Reporter) -> None:
        self.counts, self.groups, self.analysis = counts, groups, reporter
        self.scores = {(score.measure, *score.levels.items()): score for score in findings.scores}
        self.annotators = sorted({name for pair in counts.pairs for name in pair})
        with_entity, without = counts.matches[:, 0, 3:].sum(axis=0)
        has_entities = counts.coreference is not None or with_entity < without
        # What two marks must share to be the same.
        self.whole = in_prose(["span", *["role"] * bool(counts.role_names), *["entity"] * bool(has_entities)])
        labels = _F1_KEYS | {"with_role": f"F1, {self.whole}"}
        self.f1_columns = [Column(key, label, "decimal") for key, label in labels.items()]
        subdomains = len({text.subdomain for text in counts.texts})
        self.group_note = shortened(MAX_GROUPS, subdomains, "largest subdomains")

    def score(self, measure: str, levels: Mapping[str, str] | None = None) -> Score:
        return self.scores[measure, *(levels or {}).items()]

    def cells(self, measures: Mapping[str, str], levels: Mapping[str, str]) -> dict[str, Estimate]:
        return {key: self.score(measure, levels).estimate for key, measure in measures.items()}

    def headline(self) -> list[str]:
        if not self.counts.texts:
            return ["No text has been finished by two annotators yet, so agreement cannot be measured."]
        texts = count(len(self.counts.texts), "shared text")
        basis = f"This rests on {texts}, and holds for these {len(self.annotators):,} annotators."
        if not self.score(F1).n:
            return ["Nobody marked anything in the texts that several annotators finished.", basis]
        detail = f"On the span alone F1 is {self.score(EXACT_F1).estimate.value:.2f}"
        if self.counts.role_names and (same := self.score(SAME_ROLE).estimate.value) is not None:
            detail += f", and a span that both marked got the same role {same:.0%} of the time"
        if self.counts.coreference is not None:
            conll = self.score(CONLL, {"singletons": _SINGLETONS[0]}).estimate
            if conll.value is not None:
                detail += f". Their chains of mentions have a CoNLL score of {in_words(conll)}"
        agree = f"Annotators agree on {self.whole} with an F1 of {in_words(self.score(F1).estimate)}."
        return [agree, f"{detail}.", basis]

    def f1_by_kind(self) -> dict[str, Estimate]:
        scores = {group.name: self.score(F1, group.levels) for group in self.groups if group.texts.all()}
        return {name.removesuffix(" alone"): score.estimate for name, score in scores.items() if score.n}

    def tables(self) -> Iterator[Table]:
        yield self._spans()
        if self.counts.coreference is not None:
            yield self._coreference()
        if self.counts.role_names:
            yield self._roles()
            yield self._confusion()
        yield from self._annotators()
        yield self._least_agreed()

    def _row(self, group: _Group, measures: Mapping[str, str]) -> Row:
        marks = self.score(measures["alpha"], group.levels).n
        sizes: Row = {"group": group.name, "texts": int(group.texts.sum()), "marks": marks}
        return {**sizes, **self.cells(measures, group.levels)}

    def _spans(self) -> Table:
        by_role = "A role's row compares only the marks of that role, so there a different role counts as a miss."
        return self.analysis.table(
            "span-agreement",
            "Agreement on where references are",
            "F1 is the share of one annotator's marks that another also made, and alpha is their agreement word by "
            "word, where 1 is perfect and 0 is chance.",
            [GROUP, TEXTS, _MARKS, *self.f1_columns, Column("alpha", LOCATION_ALPHA, "decimal")],
            [self._row(group, _F1_KEYS | {"alpha": LOCATION_ALPHA}) for group in self.groups],
            [by_role if self.counts.role_names else "", self.group_note],
        )

    def _coreference(self) -> Table:
        """Recall and precision need a key, so they take two annotators."""
        rows: list[Row] = []
        for singletons in _SINGLETONS:
            for name in (*COREFERENCE_MEASURES, CONLL):
                sided = {} if name == CONLL else {side: f"{name} {side}" for side in ("recall", "precision")}
                cells = self.cells({"f1": name} | sided, {"singletons": singletons})
                rows.append({"singletons": singletons, "measure": name, **cells})
        has_key = len(self.annotators) == 2
        sides = [Column("recall", "Recall", "decimal"), Column("precision", "Precision", "decimal")] if has_key else []
        return self.analysis.table(
            "coreference",
            "Agreement on entities",
            "How alike two annotators' chains of mentions are, from 0 to 1: MUC counts links, B-cubed mentions and "
            "CEAF-e entities. A singleton is an entity with one mention.",
            [Column("singletons", "Singletons"), Column("measure", "Measure"), *sides, Column("f1", "F1", "decimal")],
            rows,
            [f"Recall and precision take {self.annotators[0]} as the key." if has_key else ""],
        )

    def _roles(self) -> Table:
        measures = {"observed": SAME_ROLE, "alpha": ROLE_ALPHA}
        return self.analysis.table(
            "role-agreement",
            "Agreement on roles",
            "Where two annotators marked the same span, this is how often they gave it the same role, raw and "
            "corrected for chance.",
            [GROUP, TEXTS, _MARKS, Column("observed", SAME_ROLE, "percent"), Column("alpha", ROLE_ALPHA, "decimal")],
            [self._row(group, measures) for group in self.groups if not group.scope],
            [self.group_note],
        )

    def _confusion(self) -> Table:
        roles = self.counts.role_names
        # An added role may be called anything, so its key must not be one of the other columns'.
        columns = [Column(role if role in ROLES else f"role_{role}", role.capitalize(), "count") for role in roles]
        columns.append(Column("none", "Not marked", "count"))
        rows: list[Row] = []
        for role, totals in zip(roles, self.counts.confusion.sum(axis=0), strict=True):
            cells = {column.key: int(total) for column, total in zip(columns, totals, strict=True)}
            rows.append({"role": role.capitalize(), **cells, "same": self.score(SAME_ROLE, {"role": role}).estimate})
        return self.analysis.table(
            "role-confusion",
            "Role confusion",
            "When one annotator gave a span the row's role, the columns count what another did with the same span.",
            [Column("role", "Role"), *columns, Column("same", "Same role, if marked", "percent")],
            rows,
            ["Every pair of annotators is counted in both directions."],
        )

    def _annotators(self) -> Iterator[Table]:
        names = _busiest(self.counts)
        notes = [shortened(len(names), len(self.counts.workload), "annotators with the most texts")]
        keys = {name: f"annotator_{place}" for place, name in enumerate(names, 1)}
        matrix: dict[str, dict[str, Cell]] = {name: {"annotator": name} for name in names}
        rows: list[Row] = []
        for first, second in combinations(names, 2):
            f1, levels = Estimate(None, reason=_NO_TEXTS), {"annotator": first, "other": second}
            if texts := len(self.counts.pairs.get((first, second), ())):
                f1, sizes = self.score(F1, levels).estimate, {"texts": texts, "marks": self.score(F1, levels).n}
                rows.append({"first": first, "second": second, **sizes, **self.cells(_F1_KEYS, levels)})
            matrix[first][keys[second]] = matrix[second][keys[first]] = f1 if f1.value is None else f1.value
        yield self.analysis.table(
            "annotator-matrix",
            "Annotator by annotator",
            f"Each cell is two annotators' F1 on {self.whole}, so a row that is low throughout shows someone who "
            "marks differently from the rest.",
            [Column("annotator", "Annotator"), *(Column(keys[name], name, "decimal") for name in names)],
            matrix.values(),
            ["The table of pairs gives each cell's n and interval.", *notes],
        )
        yield self.analysis.table(
            "annotator-pairs",
            "Agreement between pairs of annotators",
            "Each row compares two annotators on the texts that both finished.",
            [Column("first", "Annotator"), Column("second", "Other annotator"), TEXTS, _MARKS, *self.f1_columns],
            rows,
            notes,
        )

    def _least_agreed(self) -> Table:
        counts, matches = self.counts, self.counts.matches[:, 0]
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
        return self.analysis.table(
            "least-agreed",
            "Least agreed texts",
            f"Texts with any disagreement, the lowest F1 on {self.whole} first.",
            [
                Column("title", "Text", link="text"),
                Column("annotators", "Annotators", "count"),
                _MARKS,
                *self.f1_columns,
            ],
            rows,
            [shortened(len(worst), len(disputed), "least agreed texts")],
        )
