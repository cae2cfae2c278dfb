"""The tables of a preference study. Results belong to systems; only the check for side bias looks at sides."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reg_core.errors import InputError
from reg_core.report import Column, Estimate, Headline, Report, Table
from reg_core.stats.analyses.reporting import ALL, GROUP, MAX_LEAD_ROWS, P_HOLM, Analysis, P, Row, interval_figure
from reg_core.stats.bootstrap import RESAMPLES, SEED
from reg_core.stats.coefficients import coefficients
from reg_core.stats.frames import breakdown, breakdown_notes, codes
from reg_core.stats.labels import without_repeats
from reg_core.stats.preferences import headline
from reg_core.stats.preferences.head_to_head import Decided, head_to_head, outcomes_figure, p_cell
from reg_core.stats.preferences.judgements import IDENTICAL, LOSS, WIN, identical_sentence, read_judgements
from reg_core.stats.preferences.ranking import rank
from reg_core.wording import count, shortened

Groups = dict[str, pd.DataFrame]

_TIE_MODELS = {"davidson": "Davidson's extension for ties", "half": "a tie counted as half a win"}
_MAX_PAIRS = 2000
_MAX_PAIRS_IN_GROUP = 50
_JUDGEMENTS = Column("judgements", "Judgements", "count")
_OUTCOMES = (Column("wins", "Wins", "count"), Column("ties", "Ties", "count"), Column("losses", "Losses", "count"))
_IDENTICAL = "Identical passages were not judged and are left out."


def preference_report(
    frame: pd.DataFrame, ties: str = "davidson", *, seed: int = SEED, resamples: int = RESAMPLES, data: str = ""
) -> Report:
    """The tables from a row per judgement: the systems `left` and `right`, and `winner` (left, right or tie).

    `text`, `item`, `participant`, `subdomain` and `role` are optional. Intervals and tests treat the judgements of one
    text (or else of one item) as dependent, and those of one participant too. Two identical passages are one row whose
    winner is `identical`. Judgements with no sides have the columns `winner` and `loser` in place of the three.
    """
    if ties not in _TIE_MODELS:
        raise InputError(f"{ties!r} is no way to count ties; use {' or '.join(_TIE_MODELS)}")
    rows, unit, has_sides, notes = read_judgements(frame)
    analysis = Analysis.of(rows[rows["outcome"] != IDENTICAL], seed, resamples, data, unit)
    groups = dict(breakdown(rows))
    judged = {name: part[part["outcome"] != IDENTICAL] for name, part in groups.items()}
    apart = [_IDENTICAL if len(judged[ALL]) < len(rows) else "", ""]
    by_group = [*apart, *breakdown_notes(rows)]

    pairs, total = head_to_head(rows, _MAX_PAIRS, analysis)
    ranking = _ranking_table({ALL: rows}, ties, apart, analysis)
    tables = [
        _pairs_table(pairs, [shortened(len(pairs), total, "most judged pairs"), ""], analysis),
        ranking,
        _agreement_table(judged, by_group, analysis),
        side_table(judged, by_group, analysis) if has_sides else None,
    ]
    if subgroups := {name: part for name, part in groups.items() if name != ALL}:
        tables.append(_grouped_pairs_table(subgroups, breakdown_notes(rows), analysis))
        tables.append(_ranking_table(subgroups, ties, by_group, analysis))
    figures = [outcomes_figure(pairs, total)] if pairs else []
    lead = ("preferences", "pairs")
    if len(pairs) > MAX_LEAD_ROWS:
        scores = {str(row["name"]): row["score"] for row in ranking.rows}
        figures.append(interval_figure("scores", "Ranking", "Bradley-Terry score", scores, reference=0))
        lead = ("scores", "ranking")
    answer = Headline(headline.sentences(pairs, ranking.rows, len(judged[ALL]), analysis), *lead)
    methods = _methods(rows, ties, has_sides, analysis)
    return analysis.report(
        "Preference study", analysis.findings("preferences"), answer, tables, methods, figures, ties=ties
    ).with_note(*notes)


def _methods(rows: pd.DataFrame, ties: str, has_sides: bool, analysis: Analysis) -> list[str]:
    judged = rows[rows["outcome"] != IDENTICAL]
    systems = len({*judged["first"].unique(), *judged["second"].unique()})
    by = f" by {count(analysis.people, 'participant')}" if analysis.people else ""
    on = "" if analysis.unit == "judgement" else f" on {count(judged['_text'].nunique(), analysis.unit)}"
    test = "an exact two-sided sign test" + (f" on one net vote per {analysis.unit}" if on else "")
    if analysis.is_two_way:
        test = "a two-sided t test of the share of decided judgements, with a cluster-robust standard error"
    return [
        f"We analysed {count(len(judged), 'pairwise judgement')} of {count(systems, 'system')}{by}{on}.",
        identical_sentence(rows),
        f"Each pair of systems was compared by {test}, leaving out ties, with Holm's correction across pairs.",
        f"Systems were ranked by a Bradley-Terry model with {_TIE_MODELS[ties]}, as log-strengths centred on zero.",
        "Agreement between participants is Krippendorff's alpha on the system preferred.",
        "Side bias was checked by the same test of left against right." if has_sides else "",
    ]


def _units(analysis: Analysis) -> Column:
    return Column("texts", f"{analysis.unit.capitalize()}s", "count")


def _pairs_table(rows: Sequence[Row], notes: list[str], analysis: Analysis, *, grouped: bool = False) -> Table:
    units, has_identical = _units(analysis), any(row["identical"] for row in rows)
    votes = [Column(f"texts_{how}", f"{units.label} {how}", "count") for how in ("won", "lost")]
    if has_identical:
        notes = ["The ties include the identical passages, each weighted like an item that was judged.", *notes]
    if analysis.is_two_way and any("only" in getattr(row["decided"], "reason", "") for row in rows if row["wins"]):
        notes = [f"A pair that under five people decided has the sign test over {analysis.unit}s.", *notes]
    return analysis.table(
        *_named("pairs", "Wins, ties and losses", grouped),
        "Results are the first system's. Its share counts a tie as half a win, and its decided share leaves ties out. "
        "A Holm's p under 0.05 says that one of the two wins more often than chance would give it.",
        [
            *([GROUP] if grouped else []),
            Column("first", "System"),
            Column("second", "Against"),
            units,
            *_OUTCOMES,
            *([Column("identical", "Identical", "count")] if has_identical else []),
            Column("share", "Share", "percent"),
            Column("decided", "Decided share", "percent"),
            *([] if analysis.unit == "judgement" else votes),
            P,
            P_HOLM,
        ],
        rows,
        notes,
    )


def _named(slug: str, title: str, grouped: bool) -> tuple[str, str]:
    return (f"{slug}-by-group", f"{title} by subdomain and role") if grouped else (slug, title)


def _grouped_pairs_table(groups: Groups, notes: list[str], analysis: Analysis) -> Table:
    rows, most = [], 0
    for name, part in groups.items():
        pairs, total = head_to_head(part, _MAX_PAIRS_IN_GROUP, analysis)
        rows += [{"group": name, **pair} for pair in pairs]
        most = max(most, total)
    cut = shortened(_MAX_PAIRS_IN_GROUP, most, "most judged pairs of each group")
    return _pairs_table(rows, ["Holm's correction is made within each group.", cut, *notes], analysis, grouped=True)


def _ranking_table(groups: Groups, ties: str, notes: list[str], analysis: Analysis) -> Table:
    grouped = ALL not in groups
    rows, explanations = [], []
    for name, part in groups.items():
        systems, remarks = rank(part, ties, analysis)
        rows += [{"group": name, **system} if grouped else system for system in systems]
        explanations += [f"{name}. {remark}" if grouped else remark for remark in remarks]
    return analysis.table(
        *_named("ranking", "Ranking", grouped),
        "A score is a Bradley-Terry log-strength: 0 is the average system, and a lead of 0.69 means odds of two to one "
        "of being preferred.",
        [
            *([GROUP] if grouped else []),
            Column("name", "System"),
            _JUDGEMENTS,
            *_OUTCOMES,
            Column("score", "Score", "decimal"),
        ],
        rows,
        [*explanations, *notes],
        ties=ties,
    )


def _agreement_table(groups: Groups, notes: list[str], analysis: Analysis) -> Table:
    rows: list[Row] = []
    repeated = 0
    for name, judged in groups.items():
        anonymous = (judged["participant"] == "").to_numpy()
        raters = np.where(anonymous, len(judged) + np.arange(len(judged)), codes(judged, "participant"))
        answers = judged.assign(_item=codes(judged, "_text", "item", "first", "second"), _rater=raters)
        answers, repeats = without_repeats(answers, "_item", "_rater", "outcome")
        repeated = max(repeated, len(repeats))
        items = codes(answers, "_item")
        measures = coefficients(analysis.sample(answers), items, codes(answers, "outcome"))
        if answers["_rater"].nunique() == 1:
            measures = dict.fromkeys(measures, Estimate(None, reason="one participant"))
        shared = np.bincount(items)[items] > 1
        sizes = {"items": len(np.unique(items[shared])), "judgements": int(shared.sum())}
        rows.append({"group": name, **sizes, "observed": measures["observed"], "alpha": measures["alpha"]})
    twice = (
        f"A participant judged an item twice or more in {count(repeated, 'case')}. "
        "Here equal repeats count once, and judgements that contradict each other are left out."
    )
    return analysis.table(
        "participant-agreement",
        "Agreement between participants",
        "How often two people who judged the same passages preferred the same system or both called a tie, raw and "
        "corrected for chance.",
        [
            GROUP,
            Column("items", "Shared items", "count"),
            _JUDGEMENTS,
            Column("observed", "Raw agreement", "percent"),
            Column("alpha", "Krippendorff's alpha", "decimal"),
        ],
        rows,
        [twice if repeated else "", *notes],
    )


def side_table(groups: Groups, notes: list[str], analysis: Analysis) -> Table:
    def row(name: str, judged: pd.DataFrame) -> Row:
        sides = judged["side"].to_numpy()
        decided = Decided(judged["_text"].to_numpy(), judged["_person"].to_numpy(), sides, analysis)
        return {
            "group": name,
            "texts": judged["_text"].nunique(),
            "left": int(np.count_nonzero(sides == WIN)),
            "right": int(np.count_nonzero(sides == LOSS)),
            "share": decided.share("only ties" if len(judged) else "no judgements"),
            "p": p_cell(decided.p_value()),
        }

    sides = (Column("left", "Left chosen", "count"), Column("right", "Right chosen", "count"))
    return analysis.table(
        "side-bias",
        "Side bias",
        "If systems were shown on random sides, the left passage should win about half of the decided judgements, and "
        "a p under 0.05 says that the side mattered.",
        [GROUP, _units(analysis), *sides, Column("share", "Left's share", "percent"), P],
        (row(name, judged) for name, judged in groups.items()),
        notes,
    )
