"""Findings for a report that release 0.1.0 or 0.2.0 stored, which holds tables only.

Those tables no longer change, which is why this module, and no other, may know them by their slugs and words.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from reg_core.errors import InputError
from reg_core.report import Caution, Contrast, Counts, Estimate, Findings, Measure, Report, Score
from reg_core.stats.analyses import choices, identification, preferences, production
from reg_core.stats.analyses.ranking import STRENGTH

Tables = Mapping[str, Sequence[Any]]  # their rows, by slug

_SIMULATED = "This study holds simulated answers."


def findings_of(report: Report) -> Findings:
    if report.findings:
        return report.findings
    tables: Tables = {table.slug: table.rows for table in report.tables}
    if "means" in tables:
        found = _ratings(tables, report.settings)
    elif "identification" in tables:
        found = _identification(tables)
    elif "ranking" in tables:
        found = _preferences(tables)
    elif "with-corpus" in tables:
        found = _overall(
            "choices", choices.MAIN_MEASURES, {**tables["among-participants"][0], **tables["with-corpus"][0]}
        )
    elif "forms" in tables:
        found = _overall("production", production.MEASURES, tables["forms"][0])
    else:
        raise InputError("the report holds no findings of a study")
    people = sum(row["participants"] - row["excluded"] for row in tables.get("participants", ()))
    cautions = (Caution(kind="simulated", text=_SIMULATED),) if _SIMULATED in report.methods else ()
    return found.model_copy(update={"counts": Counts(participants=people), "cautions": cautions})


def _ratings(tables: Tables, settings: Mapping[str, Any]) -> Findings:
    points = {scale["name"]: scale["points"] for scale in settings.get("scales") or ()}
    measures = [
        Measure(name=name, scale="points", lowest=lowest, highest=points.get(name))
        for name, lowest in settings["lowest_ratings"].items()
    ]
    return Findings(
        analysis="ratings",
        measures=measures,
        scores=[_score(row["scale"], row, "mean") for row in tables["means"]],
        contrasts=[
            _contrast(Measure(name=row["scale"], scale="points"), row, row["difference"]) for row in tables["pairs"]
        ],
    )


def _identification(tables: Tables) -> Findings:
    measure = identification.IDENTIFIED
    return Findings(
        analysis="identification",
        measures=[measure],
        scores=[_score(measure.name, row, "correct") for row in tables["identification"]],
        contrasts=[_contrast(measure, row, row["difference"]) for row in tables["pairs"]],
    )


def _preferences(tables: Tables) -> Findings:
    def decided(row: Any) -> Estimate:
        """Release 0.1.0 gave only the counts."""
        total = row["wins"] + row["losses"]
        return row.get("decided") or Estimate(row["wins"] / total if total else None)

    return Findings(
        analysis="preferences",
        measures=[STRENGTH, preferences.DECIDED],
        scores=[_score(STRENGTH.name, row, "score") for row in tables["ranking"]],
        contrasts=[_contrast(preferences.DECIDED, row, decided(row), null=0.5) for row in tables["pairs"]],
    )


def _overall(analysis: str, measures: Sequence[Measure], row: Any) -> Findings:
    scores = [Score(measure=measure.name, estimate=row[measure.name]) for measure in measures]
    return Findings(analysis=analysis, measures=measures, scores=scores)


def _score(measure: str, row: Any, key: str) -> Score:
    return Score(measure=measure, levels={"system": row["name"]}, estimate=row[key])


def _contrast(measure: Measure, row: Any, estimate: Estimate, null: float = 0) -> Contrast:
    p, adjusted = (None if isinstance(row[key], Estimate) else row[key] for key in ("p", "p_holm"))
    return Contrast(
        measure=measure.name,
        scale=measure.scale,
        first=row["first"],
        second=row["second"],
        estimate=estimate,
        null=null,
        p=p,
        p_adjusted=adjusted,
    )
