"""Scores that a paper printed, as findings to compare a repeat with."""

from collections.abc import Mapping
from typing import NamedTuple

from reg_core.errors import InputError
from reg_core.report import Contrast, Counts, Estimate, Findings, Measure, Score


class Blank(NamedTuple):
    """A number that the repeat has, and the paper may have too."""

    measure: Measure
    name: str  # of its system, condition or pair; empty if it is of all answers
    found: Score | Contrast


def blanks(repeat: Findings) -> list[Blank]:
    """In an order that new answers do not change. A pair's share is that of its alphabetically first system."""
    measures = {measure.name: measure for measure in repeat.measures}
    scores = [Blank(measures[score.measure], score.name, score) for score in repeat.scores]
    pairs = (each.seen_from(min(each.first, each.second)) for each in repeat.contrasts if each.null)
    shares = [Blank(measures[pair.measure], f"{pair.first} against {pair.second}", pair) for pair in pairs]
    with_zero = (blank for blank in (*scores, *shares) if blank.measure.lowest is not None)
    return sorted(with_zero, key=lambda blank: blank.name)


def published_findings(
    repeat: Findings,
    values: Mapping[tuple[str, str], float],
    ends: tuple[float, float] | None = None,
    participants: int = 0,
) -> Findings:
    """`values` are by the repeat's measure and name, as in `("fluency", "neural")`. `ends` are the paper's scale's."""
    if ends and not ends[0] < ends[1]:
        raise InputError("the scale's lowest point must be below its highest")
    measures: dict[str, Measure] = {}
    scores, contrasts = [], []
    for measure, name, found in blanks(repeat):
        if (value := values.get((measure.name, name))) is None:
            continue
        if measure.scale == "points":
            if not ends:
                raise InputError("give the lowest and the highest point of the paper's scale")
            measure = measure.model_copy(update={"lowest": ends[0], "highest": ends[1], "has_known_ends": True})
        if not measure.ends[0] <= value <= measure.ends[1]:
            raise InputError(f"the score for {' and '.join(filter(None, [measure.title, name]))} is outside its scale")
        measures[measure.name], estimate = measure, Estimate(value)
        if isinstance(found, Score):
            scores.append(Score(measure=measure.name, levels=found.levels, estimate=estimate))
        else:
            contrasts.append(
                Contrast(**found.model_dump(include={"measure", "scale", "first", "second", "null"}), estimate=estimate)
            )
    if not measures:
        raise InputError("give at least one of the paper's scores")
    counts = Counts(participants=participants)
    return Findings(
        analysis=repeat.analysis, counts=counts, measures=[*measures.values()], scores=scores, contrasts=contrasts
    )
