"""Who took part in a study, and who was left out of its tables and why."""

from collections import Counter
from typing import Any

from django.db.models import Count, Q

from annotate.models import Place
from experiments.models import Outcome, Study
from experiments.results.methods import departures
from reg_core.report import Column, Report, Table, signature
from reg_core.wording import count

_NAMED_IN_A_NOTE = 10


def people_report(study: Study) -> tuple[Report, str]:
    """Its tables, and the note that goes under every other table."""
    excluded = list(
        study.participants.with_counts()
        .exclude(exclusion="")
        .order_by("pk")
        .values("pseudonym", "exclusion", "answered")
    )
    surplus = study.pool.places.filter(state=Place.State.SURPLUS).count()
    overruled = study.participants.filter(exclusion="").exclude(overruled=[]).count()
    reasons = Counter(each["exclusion"] for each in excluded)
    left_out = [f"{count(n, 'participant')} for {reason}{_names(excluded, reason)}" for reason, n in reasons.items()]
    if surplus:
        left_out.append(f"{count(surplus, 'list' if study.has_lists else 'item')} answered after the quota was full")
    if study.erased:
        left_out.append(f"{count(study.erased, 'participant')} whose data was erased")
    note = f"Left out: {'; '.join(left_out)}." if left_out else "No participant was excluded."
    if overruled:
        note += f" A researcher undid the exclusion of {count(overruled, 'participant')}."
    tables = [_outcomes_table(study), *([_excluded_table(study, excluded)] if excluded else [])]
    return Report("", [*_departures_tables(study), *tables]), note


def _departures_tables(study: Study) -> list[Table]:
    if not study.is_preregistered:
        return []
    rows = [{"departure": sentence} for sentence in departures(study) or ["There was none."]]
    reading = "What differs from the preregistration, which was frozen when the study opened."
    columns = [Column("departure", "Departure")]
    return [Table("departures", "Departures from the plan", reading, columns, rows, signature(data=study.slug))]


def _outcomes_table(study: Study) -> Table:
    labels = dict(Outcome.choices) | {"": "Not finished"}
    counts = {"participants": Count("pk"), "excluded": Count("pk", filter=~Q(exclusion=""))}
    found = {row["outcome"]: row for row in study.participants.with_outcome().values("outcome").annotate(**counts)}
    unfinished = "only finished lists count" if study.has_lists else "the answers of those who did not finish count too"
    return Table(
        slug="participants",
        title="Participants",
        reading=f"How the study ended for those who gave consent; {unfinished}.",
        columns=(
            Column("outcome", "Outcome"),
            Column("participants", "Participants", "count"),
            Column("excluded", "Of them excluded", "count"),
        ),
        rows=[{**found[outcome], "outcome": label} for outcome, label in labels.items() if outcome in found],
        signature=signature(data=study.slug, n=study.participants.count()),
    )


def _excluded_table(study: Study, excluded: list[Any]) -> Table:
    return Table(
        slug="excluded",
        title="Excluded participants",
        reading="None of these people’s answers is in any other table.",
        columns=(
            Column("pseudonym", "Participant"),
            Column("exclusion", "Reason"),
            Column("answered", "Items", "count"),
        ),
        rows=excluded,
        signature=signature(data=study.slug, n=len(excluded)),
    )


def _names(excluded: list[Any], reason: str) -> str:
    if len(excluded) > _NAMED_IN_A_NOTE:
        return ""
    return f" ({', '.join(each['pseudonym'] for each in excluded if each['exclusion'] == reason)})"
