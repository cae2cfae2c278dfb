"""The analyses of anyone's CSV, TSV or XLSX file.

Each is declared once, by its function. The command and the upload page are both made from its signature, so this module
is read whenever regweb starts, and loads the rest only when a file is analysed.
"""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, get_args, get_origin

from reg_core.errors import InputError
from reg_core.wording import listing

if TYPE_CHECKING:
    from reg_core.report import Estimate, Findings, Report

Function = TypeVar("Function", bound=Callable[..., "Report"])
Source = str | PathLike[str] | bytes


@dataclass(frozen=True)
class Option:
    """Annotates a keyword that users can set. The last three fields are filled in from the signature."""

    label: str  # on the upload page; without one, only the command has the option
    help: str = ""
    metavar: str = ""
    flag: str = ""  # if it is not the keyword
    choices: Mapping[str, str] = field(default_factory=dict)  # a label for each value
    bounds: tuple[float | None, float | None] = (None, None)
    may_be_empty: bool = False  # although its default is not
    name: str = ""
    kind: type = str  # or bool, int, float, or list for several strings
    default: Any = None

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty


@dataclass(frozen=True)
class FileAnalysis:
    name: str  # of the command and the page
    question: str  # what it answers
    about: str  # what the file must hold
    summary: Callable[["Findings"], dict[str, Any]]  # the main numbers, for --json
    function: Callable[..., "Report"]
    options: Sequence[Option]

    @property
    def title(self) -> str:
        return self.name.capitalize()


FILE_ANALYSES: dict[str, FileAnalysis] = {}


def _analysis(
    name: str, question: str, about: str, summary: Callable[["Findings"], dict[str, Any]]
) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        options = []
        for keyword in inspect.signature(function).parameters.values():
            if get_origin(keyword.annotation) is Annotated:
                kind, option = get_args(keyword.annotation)
                kind = (
                    list if get_origin(kind) in (Sequence, Collection) else kind if kind in (bool, int, float) else str
                )
                options.append(replace(option, name=keyword.name, kind=kind, default=keyword.default))
        FILE_ANALYSES[name] = FileAnalysis(name, question, about, summary, function, options)
        return function

    return declare


def _column(holds: str, help: str = "", **more: Any) -> Option:
    return Option(f"Column of {holds}", help, "COLUMN", **more)


_LEVELS = {"nominal": "Categories (nominal)", "ordinal": "Ranks (ordinal)", "interval": "Numbers (interval)"}
_TIES = {"davidson": "Davidson’s model", "half": "A tie is half a win"}
_POINTS = "A range such as 0..100, or the words from lowest to highest: Poor | Fair | Good."

Item = Annotated[str, _column("items")]
Rater = Annotated[str, _column("raters")]
Label = Annotated[str, _column("labels")]
Group = Annotated[str | None, _column("texts", "Answers on one text are alike, and the intervals then allow for that.")]
Level = Annotated[
    str, Option("The labels are", "Categories agree or not; the others are nearer or further.", choices=_LEVELS)
]
Missing = Annotated[
    Collection[str], Option("Missing answers", "What marks one besides an empty cell, such as NA.", "TEXT")
]
ScalePoints = Annotated[str, Option("Points of the scale", _POINTS, "TEXT")]
Seed = Annotated[int, Option("", "The seed of the bootstrap.", bounds=(0, None))]
Resamples = Annotated[int, Option("", "Bootstrap resamples; 0 gives no intervals.", bounds=(0, 100_000))]


def _flat(key: str, estimate: "Estimate") -> dict[str, Any]:
    """The estimate's bare value under `key`, beside `low` and `high`."""
    record = estimate.to_record()
    return {key: record.pop("value"), **record}


def _agreement_summary(findings: "Findings") -> dict[str, Any]:
    counts, alpha = findings.counts, findings.agreement[0]
    sizes = {"texts": counts.texts, "items": alpha.items, "raters": counts.participants, "answers": counts.answers}
    return sizes | {score.measure: score.estimate.to_record() for score in findings.scores}


@_analysis(
    "agreement",
    "How far do raters agree on their labels, beyond chance?",
    "A row for each answer: which item, which rater, and their label. An empty label is a missing answer.",
    _agreement_summary,
)
def agreement_file_report(
    source: Source,
    *,
    wide: Annotated[
        bool, Option("Each rater has a column", "Then a row is an item, and no column names raters or labels.")
    ] = False,
    item: Item = "item",
    rater: Rater = "rater",
    label: Label = "label",
    level: Level = "nominal",
    group: Group = None,
    missing: Missing = (),
    scale_points: ScalePoints = "",
    encoding: str = "utf-8",
    seed: Seed = 1,
    resamples: Resamples = 1000,
    data: str = "",
) -> "Report":
    """Raw agreement, Krippendorff's alpha, Fleiss' and Cohen's kappa and Gwet's AC1, with intervals."""
    from reg_core.formats.answers import named, read_label_file
    from reg_core.stats.analyses.agreement import agreement_report

    with named(source, data) as data:
        frame, notes, _ = read_label_file(
            source,
            item=item,
            rater=rater,
            label=label,
            group=group,
            level=level,
            missing=missing,
            scale_points=scale_points,
            wide=wide,
            encoding=encoding,
        )
        texts = "text" if group else None
        report = agreement_report(frame, texts, level=level, missing=missing, seed=seed, resamples=resamples, data=data)
    return report.with_note(*notes)


def _preference_summary(findings: "Findings") -> dict[str, Any]:
    scores = findings.scores
    return {"systems": [{"name": s.name, "judgements": s.n, **s.tally, **_flat("score", s.estimate)} for s in scores]}


@_analysis(
    "preferences",
    "Which system wins when people compare two passages?",
    "A row for each judgement: the system on the left, the one on the right, and the winner (left, right or tie). "
    "The two columns winner and loser will do too.",
    _preference_summary,
)
def preference_file_report(
    source: Source,
    *,
    left: Annotated[str, _column("left systems")] = "left",
    right: Annotated[str, _column("right systems")] = "right",
    winner: Annotated[str, _column("winners")] = "winner",
    group: Group = None,
    item: Annotated[str | None, _column("items", "For agreement between participants.")] = None,
    participant: Annotated[str | None, _column("participants", "One named participant is found by itself.")] = None,
    ties: Annotated[str, Option("Ties", "How the ranking counts a tie.", choices=_TIES)] = "davidson",
    encoding: str = "utf-8",
    seed: Seed = 1,
    resamples: Resamples = 1000,
    data: str = "",
) -> "Report":
    """Tests between systems, a Bradley-Terry ranking, agreement and side bias from pairwise judgements."""
    from reg_core.formats.answers import named, read_preference_file
    from reg_core.stats.analyses.preferences import preference_report

    with named(source, data) as data:
        frame, notes, _ = read_preference_file(
            source,
            left=left,
            right=right,
            winner=winner,
            group=group,
            item=item,
            participant=participant,
            encoding=encoding,
        )
        return preference_report(frame, ties, seed=seed, resamples=resamples, data=data).with_note(*notes)


def _rating_summary(findings: "Findings") -> dict[str, Any]:
    def of_scale(name: str) -> dict[str, Any]:
        systems = [
            {"scale": name, "name": score.name, "ratings": score.n, "sd": score.sd, **_flat("mean", score.estimate)}
            for score in findings.scores_of(name)
        ]
        pairs = [
            {"scale": name, "first": pair.first, "second": pair.second, **_flat("difference", pair.estimate)}
            | {"se": pair.se, "p": pair.p, "p_holm": pair.p_adjusted}
            for pair in findings.contrasts_of(name)
        ]
        alpha = findings.agreement_on(name)
        return {"name": name, "alpha": alpha and alpha.estimate.to_record(), "systems": systems, "pairs": pairs}

    return {"scales": [of_scale(measure.name) for measure in findings.measures]}


@_analysis(
    "ratings",
    "Which system is rated highest, and is its lead more than chance?",
    "A row for each passage that someone rated: the participant, the text, the system, and a column for each scale.",
    _rating_summary,
)
def rating_file_report(
    source: Source,
    scales: Annotated[Sequence[str], Option("Columns of ratings", "One for each scale.", "COLUMN...", flag="scale")],
    *,
    participant: Annotated[
        str, _column("participants", "Empty if they are unknown.", may_be_empty=True)
    ] = "participant",
    text: Annotated[str, _column("texts")] = "text",
    system: Annotated[str, _column("systems")] = "system",
    against: Annotated[
        str, Option("Compare only this system with the others", "Fewer tests find smaller differences.", "SYSTEM")
    ] = "",
    missing: Missing = (),
    scale_points: ScalePoints = "",
    encoding: str = "utf-8",
    seed: int = 1,
    resamples: int = 1000,
    data: str = "",
) -> "Report":
    """Each system's mean rating and the differences between systems, allowing for participants and texts."""
    from reg_core.formats.answers import named, read_rating_file
    from reg_core.formats.scales import read_points
    from reg_core.stats.analyses.ratings import rating_report

    with named(source, data) as data:
        frame, notes, scales = read_rating_file(
            source,
            scales,
            participant=participant,
            text=text,
            system=system,
            missing=missing,
            scale_points=scale_points,
            encoding=encoding,
        )
        if against and against not in (systems := sorted(frame["system"].unique())):
            raise InputError(f"no system is called {against!r}; there are {listing(systems, 12)}")
        ends = read_points(scale_points)[1]
        report = rating_report(
            frame,
            scales,
            points=dict.fromkeys(scales, ends) if ends else None,
            missing=missing,
            against=against,
            seed=seed,
            resamples=resamples,
            data=data,
        )
    return report.with_note(*notes)


def _judge_summary(findings: "Findings") -> dict[str, Any]:
    assert findings.replacement
    return findings.replacement.model_dump(include={"winning_rate", "advantage", "passes", "unanswered"})


_EPSILON = "The judge’s head start for being cheaper: 0.1 beside a crowd, and 0.2 beside experts."


@_analysis(
    "judges",
    "Could a language model replace one of your human raters?",
    "A row for each answer: which item, which rater, and their label. If several raters are models, a column named "
    "kind must say human or model.",
    _judge_summary,
)
def judge_file_report(
    source: Source,
    judge: Annotated[str, Option("Judge", "The model’s name in the column of raters.", "RATER")],
    *,
    level: Level = "nominal",
    epsilon: Annotated[float, Option("Epsilon", _EPSILON, bounds=(0, 1))] = 0.1,
    item: Item = "item",
    rater: Rater = "rater",
    label: Label = "label",
    group: Group = None,
    missing: Missing = (),
    scale_points: ScalePoints = "",
    encoding: str = "utf-8",
    seed: int = 1,
    resamples: int = 1000,
    data: str = "",
) -> "Report":
    """Whether a model could replace one of the human raters, by the alternative annotator test."""
    from reg_core.formats.answers import named, read_label_file
    from reg_core.stats.analyses.judges import judge_report

    with named(source, data) as data:
        frame, _, _ = read_label_file(
            source,
            item=item,
            rater=rater,
            label=label,
            group=group,
            level=level,
            missing=missing,
            scale_points=scale_points,
            encoding=encoding,
        )
        report = judge_report(
            frame, judge, level=level, epsilon=epsilon, missing=missing, seed=seed, resamples=resamples, data=data
        )
    if (frame["kind"] == "").all():
        return report.with_note("No column named kind marks any models, so every other rater counts as a person.")
    return report


def _effects_summary(findings: "Findings") -> dict[str, Any]:
    from reg_core.stats.analyses.effects import effects_record

    return effects_record(findings)


_SUCCESS = "The answer whose share you want. An outcome of 0 and 1, or a rating, needs none."


@_analysis(
    "effects",
    "Which of an experiment’s factors matter, and do they interact?",
    "A row for each answer: the participant, the item, a column for each factor, and the outcome.",
    _effects_summary,
)
def effects_file_report(
    source: Source,
    outcome: Annotated[str, _column("outcomes")],
    factors: Annotated[Sequence[str], Option("Columns of factors", "Up to three.", "COLUMN...", flag="factor")],
    *,
    success: Annotated[str, Option("Answer to count", _SUCCESS, "VALUE")] = "",
    participant: Annotated[str, _column("participants")] = "participant",
    text: Annotated[str, _column("items")] = "text",
    missing: Missing = (),
    scale_points: ScalePoints = "",
    encoding: str = "utf-8",
    data: str = "",
) -> "Report":
    """Cell means, main effects and interactions of a factorial experiment, allowing for participants and items."""
    from reg_core.formats.answers import named, read_experiment_file
    from reg_core.formats.scales import read_points
    from reg_core.stats.analyses.effects import effects_report

    with named(source, data) as data:
        frame, notes, _ = read_experiment_file(
            source,
            outcome,
            factors,
            success=success,
            participant=participant,
            text=text,
            missing=missing,
            scale_points=scale_points,
            encoding=encoding,
        )
        ends = read_points(scale_points)[1]
        points = round(ends[1]) if ends and ends[0] == 1 and not ends[1] % 1 else None
        report = effects_report(frame, outcome, factors, success=success, points=points, missing=missing, data=data)
    return report.with_note(*notes)
