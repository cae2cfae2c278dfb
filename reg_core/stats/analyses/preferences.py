"""A preference study. Results belong to systems; only the check for side bias looks at sides."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reg_core.errors import InputError
from reg_core.report import (
    Agreement,
    Column,
    Contrast,
    Estimate,
    Figure,
    Findings,
    Headline,
    Measure,
    Primary,
    Report,
    Score,
    Series,
    Table,
    in_words,
)
from reg_core.stats.analyses.judgements import IDENTICAL, LOSS, TIE, WIN, identical_sentence, read_judgements
from reg_core.stats.analyses.ranking import STRENGTH, rank
from reg_core.stats.analyses.reporting import (
    ALL,
    GROUP,
    MAX_LEAD_ROWS,
    P_HOLM,
    P,
    Reporter,
    Row,
    breakdown,
    breakdown_notes,
    interval_figure,
    leaders,
    planned,
    role_cell,
    role_columns,
    spelling_cautions,
    verdict_sentence,
    with_primary_first,
)
from reg_core.stats.bootstrap import RESAMPLES, SEED, Codes
from reg_core.stats.coefficients import coefficients
from reg_core.stats.frames import codes
from reg_core.stats.inference import Sample, family
from reg_core.stats.labels import without_repeats
from reg_core.wording import count, shortened

Groups = dict[str, pd.DataFrame]

DECIDED = Measure(name="decided", label="Decided share", scale="share", lowest=0, highest=1)

_TIE_MODELS = {"davidson": "Davidson's extension for ties", "half": "a tie counted as half a win"}
_MAX_PAIRS = 2000
_MAX_PAIRS_IN_GROUP = 50
_MAX_BARS = 30
_FEW_JUDGEMENTS = 10
_POINTS = np.array([{WIN: 1, TIE: 0.5, LOSS: 0, IDENTICAL: 0.5}[outcome] for outcome in range(4)])
_JUDGEMENTS = Column("judgements", "Judgements", "count")
_WINS, _TIES, _LOSSES = (Column(key, key.capitalize(), "count") for key in ("wins", "ties", "losses"))
_NO_TEST = Estimate(None, reason="no net votes")


class _Pair(NamedTuple):
    """The contrast is the first system's share of the decided judgements. `share` counts a tie as half a win."""

    contrast: Contrast
    share: Estimate
    is_two_way: bool

    @property
    def decided(self) -> int:
        return self.contrast.tally["wins"] + self.contrast.tally["losses"]


def preference_report(
    frame: pd.DataFrame,
    ties: str = "davidson",
    *,
    primary: Primary | None = None,
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """From a row per judgement: the systems `left` and `right`, and `winner` (left, right or tie).

    `text`, `item`, `participant`, `subdomain` and `role` are optional. Intervals and tests treat the judgements of one
    text (or else of one item) as dependent, and those of one participant too. Two identical passages are one row whose
    winner is `identical`. Judgements with no sides have the columns `winner` and `loser` in place of the three.
    """
    if ties not in _TIE_MODELS:
        raise InputError(f"{ties!r} is no way to count ties; use {' or '.join(_TIE_MODELS)}")
    rows, unit, has_sides, notes = read_judgements(frame)
    groups = dict(breakdown(rows))
    judged = {name: part[part["outcome"] != IDENTICAL] for name, part in groups.items()}
    reporter = Reporter.of(judged[ALL], seed, resamples, data, unit)
    primary = planned(primary, [DECIDED.name])

    scores, unranked = rank(rows, ties, reporter.method)
    order = _winners_first(rows, [score.name for score in scores])
    pairs = _head_to_head(rows, order, _MAX_PAIRS, reporter, primary)
    agreement, repeated = zip(*(_agreement(part, reporter) for part in judged.values()), strict=True)
    findings = reporter.findings(
        "preferences",
        spelling_cautions(score.name for score in scores),
        measures=[STRENGTH, DECIDED],
        scores=scores,
        contrasts=[pair.contrast for pair in pairs],
        agreement=agreement[0],
    )

    apart = ["Identical passages were not judged and are left out." if len(judged[ALL]) < len(rows) else ""]
    by_group = [*apart, *breakdown_notes(rows)]
    tables = [
        _pairs_table({ALL: pairs}, [shortened(len(pairs), len(order), "most judged pairs")], reporter, ties=ties),
        _ranking_table({ALL: scores}, [*unranked, *apart], ties, reporter),
        _agreement_table(dict(zip(judged, agreement, strict=True)), max(repeated), by_group, reporter),
        side_table(judged, by_group, reporter) if has_sides else None,
    ]
    if subgroups := {name: part for name, part in groups.items() if name != ALL}:
        tables += _tables_by_group(subgroups, order, ties, by_group, reporter)
    figures, lead = [_outcomes_figure(findings.contrasts, len(order))] if pairs else [], ("preferences", "pairs")
    if len(pairs) > MAX_LEAD_ROWS:
        strengths = {score.name: score.estimate for score in scores}
        figures.append(interval_figure("scores", "Ranking", STRENGTH.title, strengths, reference=0))
        lead = ("scores", "ranking")
    headline = Headline(with_primary_first(_sentences(findings, reporter), findings, primary), *lead)
    methods = _methods(rows, findings, ties, has_sides, reporter)
    report = reporter.report("Preference study", findings, headline, tables, methods, figures, ties=ties)
    return report.with_note(*filter(None, [*notes, identical_sentence(rows)]))


def _winners_first(rows: pd.DataFrame, ranking: list[str]) -> list[tuple[str, str]]:
    """Each pair that met, with the system that won more often first. The pairs of the best systems come first."""
    net = pd.Series((rows["outcome"] == WIN) * 1 - (rows["outcome"] == LOSS) * 1)
    margins: Any = net.groupby([rows["first"], rows["second"]], observed=True).sum()
    places = {name: place for place, name in enumerate(ranking)}
    pairs = [pair if margin >= 0 else pair[::-1] for pair, margin in margins.items()]
    return sorted(pairs, key=lambda pair: sorted(places[name] for name in pair))


def _head_to_head(
    rows: pd.DataFrame, order: list[tuple[str, str]], limit: int, reporter: Reporter, primary: Primary | None = None
) -> list[_Pair]:
    """The `limit` most judged pairs. Holm's correction counts them all."""
    places: Any = rows.groupby(["first", "second"], observed=True).indices
    texts, people, outcomes, weights = (rows[key].to_numpy() for key in ("_text", "_person", "outcome", "_weight"))

    def answers(pair: tuple[str, str]) -> tuple[Codes, Codes]:
        """The pair's rows, and their outcomes for its first system."""
        if pair in places:
            return places[pair], outcomes[places[pair]]
        own = places[pair[::-1]]
        return own, np.where(outcomes[own] == IDENTICAL, IDENTICAL, LOSS - outcomes[own])

    met = {pair: answers(pair) for pair in order if pair in places or pair[::-1] in places}
    listed = set(sorted(met, key=lambda pair: -len(met[pair][0]))[:limit])

    def compare(pair: tuple[str, str]) -> _Pair:
        own, results = met[pair]
        decided, won = _decided(texts[own], people[own], results, reporter)
        wins, ties, losses, identical = map(round, np.bincount(results, weights[own], 4).tolist())
        tally = {"wins": wins, "ties": ties + identical, "losses": losses, "identical": identical}
        tally["texts"] = len(np.unique(texts[own][results != IDENTICAL]))
        tally["texts_won"], tally["texts_lost"] = decided.net_votes(won)
        estimate = share = Estimate(None)
        if pair in listed:
            estimate = decided.share(won, reason="only ties")
            share = Sample(texts[own], people[own], reporter.method).share(_POINTS[results], weights[own])
        contrast = Contrast(
            measure=DECIDED.name,
            scale="share",
            first=pair[0],
            second=pair[1],
            estimate=estimate,
            null=0.5,
            p=decided.majority_p(won),
            tally=tally,
        )
        return _Pair(contrast, share, decided.is_two_way)

    pairs = [compare(pair) for pair in met]
    corrected = zip(met, pairs, family((pair.contrast for pair in pairs), primary), strict=True)
    return [pair._replace(contrast=contrast) for names, pair, contrast in corrected if names in listed]


def _decided(texts: Codes, people: Codes, outcomes: Codes, reporter: Reporter) -> tuple[Sample, Any]:
    """The judgements that were no tie, and which of them were wins."""
    is_decided = (outcomes == WIN) | (outcomes == LOSS)
    return Sample(texts[is_decided], people[is_decided], reporter.method), outcomes[is_decided] == WIN


def _agreement(judged: pd.DataFrame, reporter: Reporter) -> tuple[list[Agreement], int]:
    """Alpha and raw agreement, and how often a participant judged an item again."""
    anonymous = (judged["participant"] == "").to_numpy()
    raters = np.where(anonymous, len(judged) + np.arange(len(judged)), codes(judged, "participant"))
    answers = judged.assign(_item=codes(judged, "_text", "item", "first", "second"), _rater=raters)
    answers, repeats = without_repeats(answers, "_item", "_rater", "outcome")
    items = codes(answers, "_item")
    estimates = coefficients(reporter.sample(answers), items, codes(answers, "outcome"))
    if answers["_rater"].nunique() == 1:
        estimates = dict.fromkeys(estimates, Estimate(None, reason="one participant"))
    sizes = np.bincount(items)
    shared = {"items": int((sizes > 1).sum()), "answers": int(sizes[sizes > 1].sum())}
    names = {"alpha": "Krippendorff's alpha on the system preferred", "observed": "Raw agreement"}
    agreement = [
        Agreement(measure=DECIDED.name, coefficient=names[key], estimate=estimates[key], **shared) for key in names
    ]
    return agreement, len(repeats)


def _sentences(findings: Findings, reporter: Reporter) -> list[str]:
    """About the best two systems that met often enough, or about the ranking where there are many pairs."""
    if not findings.counts.answers:
        return ["Nobody has judged a pair yet."]
    basis, scores = reporter.basis("judgement"), findings.scores
    sizes = [each.tally["wins"] + each.tally["losses"] for each in findings.contrasts]
    if not (most := max(sizes)):
        return ["Every judgement was a tie, so no system was preferred.", basis]
    if len(sizes) > MAX_LEAD_ROWS and len(leaders(scores)) == 1 and scores[0].estimate.value is not None:
        return [*_ranking_sentences(findings), basis]
    # A pair with a few stray rows, such as a mistyped name has, must not speak for the study.
    enough = max(min(_FEW_JUDGEMENTS, most), most / 5)
    contrast, size = next(pair for pair in zip(findings.contrasts, sizes, strict=True) if pair[1] >= enough)
    winner, loser, share, wins = contrast.first, contrast.second, contrast.estimate, contrast.tally["wins"]
    if 2 * wins == size:
        finding = f"{winner} and {loser} each won {in_words(share, 'percent', 'of their decided judgements')}."
    elif size < _FEW_JUDGEMENTS:
        finding = f"{winner} was preferred to {loser} in {wins} of their {count(size, 'decided judgement')}."
    else:
        finding = f"{winner} was preferred to {loser} in {in_words(share, 'percent', 'of decided judgements')}."
    return [finding, f"{verdict_sentence(contrast)} {_among_all(findings)}".strip(), basis]


def _beaten_by_the_best(findings: Findings) -> int:
    return sum(each.verdict == "ahead" for each in findings.contrasts_of(DECIDED.name, findings.scores[0].name))


def _among_all(findings: Findings) -> str:
    """A system ranks first only if it is shown to beat every other."""
    if (systems := len(findings.scores)) < 3:
        return ""
    if _beaten_by_the_best(findings) == systems - 1:
        return f"Of the {systems:,} systems, {findings.scores[0].name} ranks first."
    return f"None of the {systems:,} systems is shown to beat all the others."


def _ranking_sentences(findings: Findings) -> list[str]:
    best, *others = findings.scores
    beaten, differing = _beaten_by_the_best(findings), sum(each.is_significant for each in findings.contrasts)
    score = in_words(best.estimate)
    highest = f"Of {len(findings.scores):,} systems, {best.name} has the highest Bradley-Terry score, {score}"
    if not differing:
        return [
            "No system is shown to beat another head to head, after Holm's correction.",
            f"{highest}, which may be chance.",
        ]
    return [
        f"{highest}.",
        f"Head to head, it beats {beaten or 'none'} of the other {len(others):,} significantly after Holm's "
        f"correction, and {differing:,} of the {len(findings.contrasts):,} pairs listed show a difference.",
    ]


def _methods(rows: pd.DataFrame, findings: Findings, ties: str, has_sides: bool, reporter: Reporter) -> list[str]:
    test = "an exact two-sided sign test"
    if reporter.is_two_way:
        test = "a two-sided t test of the share of decided judgements, with a cluster-robust standard error"
    elif reporter.unit != "judgement":
        test += f" on one net vote per {reporter.unit}"
    systems = sum(bool(score.n) for score in findings.scores)
    return [
        f"We analysed {reporter.analysed('pairwise judgement')}, of {count(systems, 'system')}.",
        identical_sentence(rows),
        f"Each pair of systems was compared by {test}, leaving out ties, with Holm's correction across pairs.",
        f"Systems were ranked by a Bradley-Terry model with {_TIE_MODELS[ties]}, as log-strengths centred on zero.",
        "Agreement between participants is Krippendorff's alpha on the system preferred.",
        "Side bias was checked by the same test of left against right." if has_sides else "",
    ]


def _tables_by_group(
    groups: Groups, order: list[tuple[str, str]], ties: str, notes: list[str], reporter: Reporter
) -> list[Table]:
    pairs = {name: _head_to_head(part, order, _MAX_PAIRS_IN_GROUP, reporter) for name, part in groups.items()}
    remarks = [
        "A pair's systems stand in the order of the main table, and Holm's correction is made within each group.",
        shortened(_MAX_PAIRS_IN_GROUP, len(order), "most judged pairs of each group"),
    ]
    rankings = {name: rank(part, ties, reporter.method) for name, part in groups.items()}
    unranked = [f"{name}. {remark}" for name, (_, reasons) in rankings.items() for remark in reasons]
    return [
        _pairs_table(pairs, [*remarks, *notes[1:]], reporter),
        _ranking_table({name: scores for name, (scores, _) in rankings.items()}, [*unranked, *notes], ties, reporter),
    ]


def _named(slug: str, title: str, groups: Iterable[str]) -> tuple[str, str]:
    return (slug, title) if ALL in groups else (f"{slug}-by-group", f"{title} by subdomain and role")


def _units(reporter: Reporter) -> Column:
    return Column("texts", f"{reporter.unit.capitalize()}s", "count")


def _pairs_table(groups: dict[str, list[_Pair]], notes: list[str], reporter: Reporter, **settings: str) -> Table:
    def row(group: str, pair: _Pair) -> Row:
        contrast = pair.contrast
        names = ({} if group == ALL else {"group": group}) | {"first": contrast.first, "second": contrast.second}
        tests: Row = {"p": contrast.p, "p_holm": contrast.p_adjusted}
        tests = dict.fromkeys(tests, _NO_TEST) if contrast.p is None else tests
        return {
            **names,
            **contrast.tally,
            "share": pair.share,
            "decided": contrast.estimate,
            **tests,
            **role_cell(contrast),
        }

    pairs, units = [pair for own in groups.values() for pair in own], _units(reporter)
    outcomes, votes = [_WINS, _TIES, _LOSSES], []
    if any(pair.contrast.tally["identical"] for pair in pairs):
        outcomes[1:2] = (
            Column("ties", "Ties, with identical", "count"),
            Column("identical", "Of them identical", "count"),
        )
    if reporter.unit != "judgement" and any(pair.decided and not pair.is_two_way for pair in pairs):
        votes = [Column(f"texts_{how}", f"{units.label} {how}", "count") for how in ("won", "lost")]
        if reporter.is_two_way:
            notes = [f"A pair that under five people decided has the sign test over {reporter.unit}s.", *notes]
    return reporter.table(
        *_named("pairs", "Wins, ties and losses", groups),
        "Results are the first system's. Its decided share leaves ties out, and its share counts a tie as half a win. "
        "A Holm's p under 0.05 says that it wins more or less often than chance would give it.",
        [
            *([] if ALL in groups else [GROUP]),
            Column("first", "System"),
            Column("second", "Against"),
            Column("decided", DECIDED.title, "percent"),
            P_HOLM,
            P,
            *role_columns(pair.contrast for pair in pairs),
            *outcomes,
            Column("share", "Share", "percent"),
            *([] if reporter.unit == "judgement" else [units]),
            *votes,
        ],
        (row(group, pair) for group, own in groups.items() for pair in own),
        notes,
        **settings,
    )


def _ranking_table(groups: dict[str, list[Score]], notes: list[str], ties: str, reporter: Reporter) -> Table:
    def row(group: str, score: Score) -> Row:
        names = ({} if group == ALL else {"group": group}) | {"name": score.name}
        return {**names, "judgements": score.n, **score.tally, "score": score.estimate}

    columns = [Column("name", "System"), Column("score", "Score", "decimal"), _JUDGEMENTS, _WINS, _TIES, _LOSSES]
    return reporter.table(
        *_named("ranking", "Ranking", groups),
        "A score is a Bradley-Terry log-strength: 0 is the average system, and a lead of 0.69 means odds of two to one "
        "of being preferred.",
        columns if ALL in groups else [GROUP, *columns],
        (row(group, score) for group, scores in groups.items() for score in scores),
        notes,
        ties=ties,
    )


def _agreement_table(groups: dict[str, list[Agreement]], repeated: int, notes: list[str], reporter: Reporter) -> Table:
    twice = (
        f"A participant judged an item twice or more in {count(repeated, 'case')}. "
        "Here equal repeats count once, and judgements that contradict each other are left out."
    )
    return reporter.table(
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
        (
            {
                "group": name,
                "items": raw.items,
                "judgements": raw.answers,
                "observed": raw.estimate,
                "alpha": alpha.estimate,
            }
            for name, (alpha, raw) in groups.items()
        ),
        [twice if repeated else "", *notes],
    )


def side_table(groups: Groups, notes: list[str], reporter: Reporter, slug: str = "side-bias") -> Table:
    def row(name: str, judged: pd.DataFrame) -> Row:
        texts, people, sides = (judged[key].to_numpy() for key in ("_text", "_person", "side"))
        decided, left = _decided(texts, people, sides, reporter)
        p = decided.majority_p(left)
        return {
            "group": name,
            "texts": judged["_text"].nunique(),
            "left": int(left.sum()),
            "right": int((~left).sum()),
            "share": decided.share(left, reason="only ties" if len(judged) else "no judgements"),
            "p": _NO_TEST if p is None else p,
        }

    sides = (Column("left", "Left chosen", "count"), Column("right", "Right chosen", "count"))
    return reporter.table(
        slug,
        "Side bias",
        "If systems were shown on random sides, the left passage should win about half of the decided judgements, and "
        "a p under 0.05 says that the side mattered.",
        [GROUP, _units(reporter), *sides, Column("share", "Left's share", "percent"), P],
        (row(name, judged) for name, judged in groups.items()),
        notes,
    )


def _outcomes_figure(contrasts: Sequence[Contrast], total: int) -> Figure:
    """Figure 2 of the ProfileREG paper. The clearest win is at the top."""

    def size(bar: Contrast) -> int:
        return bar.tally["wins"] + bar.tally["ties"] + bar.tally["losses"]

    def outcomes(bar: Contrast) -> tuple[str, int, int, int, int]:
        """A system that is in every pair is the first of each."""
        ties, identical = bar.tally["ties"] - bar.tally["identical"], bar.tally["identical"]
        if lead == bar.second:
            return f"{bar.second} vs {bar.first}", bar.tally["losses"], ties, identical, bar.tally["wins"]
        return f"{bar.first} vs {bar.second}", bar.tally["wins"], ties, identical, bar.tally["losses"]

    everywhere = set.intersection(*({each.first, each.second} for each in contrasts))
    lead = everywhere.pop() if len(everywhere) == 1 else None
    bars = [outcomes(bar) for bar in sorted(contrasts, key=size, reverse=True)[:_MAX_BARS]]
    bars.sort(key=lambda bar: (bar[4] - bar[1]) / max(sum(bar[1:]), 1))
    labels, wins, ties, identical, losses = zip(*bars, strict=True)
    first, second = (lead, "Other system") if lead else ("First system", "Second system")
    if len(bars) == 1:
        first, second = contrasts[0].first, contrasts[0].second
    return Figure(
        "preferences",
        "Preferences between systems",
        "Each bar splits the comparisons of two systems into wins for the first, ties, and wins for the second.",
        "stacked",
        labels,
        [
            Series(f"{first} preferred", wins),
            Series("Equally good", ties, neutral=True),
            *([Series("Identical", identical, neutral=True)] if any(identical) else []),
            Series(f"{second} preferred", losses),
        ],
        axis="Share of comparisons",
        notes=[*filter(None, [shortened(len(bars), total, "most judged pairs")])],
    )
