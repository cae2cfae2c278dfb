"""What a rating study can detect: with typical ratings, or with ratings that vary as a pilot's did."""

from collections.abc import Iterator
from math import comb
from typing import TYPE_CHECKING

from django.db.models import Count

from annotate.models import Place
from experiments.kinds.base.analysis import Power
from experiments.kinds.rating.kind import Rating
from experiments.models import Page
from reg_core.errors import InputError

if TYPE_CHECKING:
    from reg_core.stats.power import Spread


def rating_power(kind: Rating, participants: int, per_item: float) -> Power:
    from reg_core.stats.power import detectable_difference

    study = kind.study
    texts = list(
        study.stimuli.exclude(item=None).values("condition").annotate(n=Count("pk")).values_list("n", flat=True)
    )
    if len(texts) < 2:
        return Power("With one system there is no difference to detect. The report gives its mean with an interval.")
    spreads, basis = _spreads(kind)
    sizes = (min(texts), participants, round(min(texts) * per_item))
    gaps = {name: detectable_difference(*sizes, spread, comb(len(texts), 2)) for name, spread in spreads.items()}
    if any((gaps[scale["name"]] or scale["points"]) > scale["points"] - 1 for scale in kind.scales):
        finding = "**There are too few ratings to detect any difference at 80% power.** Add texts or participants."
    else:
        finding = f"At 80% power, the study can detect a difference of {_in_words(gaps)} between two systems’ means."
    share = min(study.per_participant, study.sampled.count())
    if share % len(texts):
        finding += f" Each person rates {share:,}, so they cannot see the {len(texts)} systems equally often."
    first = kind.scales[0]["name"]
    which = f"These are for {first}. " if len(set(spreads.values())) > 1 else ""
    corrected = "Power allows for testing every pair of systems. " if len(texts) > 2 else ""
    return Power(finding, f"{corrected}{basis} {spreads[first].assumptions} {which}".strip())


def _in_words(gaps: dict[str, float | None]) -> str:
    figures = [f"**{gap:.2f} points**" for gap in gaps.values()]
    if len(set(figures)) == 1:
        return figures[0]
    *others, last = (f"{figure} for {name}" for figure, name in zip(figures, gaps, strict=True))
    return f"{', '.join(others)} and {last}"


def _spreads(kind: Rating) -> tuple[dict[str, "Spread"], str]:
    """Each scale's spread, and a sentence on where they come from."""
    from reg_core.stats.power import Spread

    typical = {scale["name"]: Spread.typical(scale["points"]) for scale in kind.scales}
    assumed = "Ratings are taken to vary as in the NeuralREG study (Castro Ferreira et al. 2018)."
    if not kind.pilot:
        return typical, assumed
    try:
        measured = dict(_pilot_spreads(kind))
    except InputError as error:
        return typical, f"The pilot was not used: {error}. {assumed}"
    basis = f"Ratings are taken to vary as in the pilot “{kind.pilot}”"
    if others := [name for name in typical if name not in measured]:
        basis += f", but as in the NeuralREG study for {', '.join(others)}, which it lacks"
    return typical | measured, f"{basis}."


def _pilot_spreads(kind: Rating) -> Iterator[tuple[str, "Spread"]]:
    import pandas as pd

    from reg_core.stats.power import pilot_spread

    if not (study := kind.pilots().filter(slug=kind.pilot).first()):
        raise InputError(f"the project has no rating study “{kind.pilot}” with answers")
    pilot = type(kind)(study)
    theirs = {(scale["name"].casefold(), scale["points"]): scale["name"] for scale in pilot.scales}
    shared = {
        each["name"]: name for each in kind.scales if (name := theirs.get((each["name"].casefold(), each["points"])))
    }
    if not shared:
        raise InputError(f"“{study.slug}” has no scale with the name and the points of one here")
    counted = Page.objects.filter(place__pool=study.pool_id, place__state=Place.State.COUNTED, purpose="test")
    rows = counted.values_list("participant", "stimulus__text", "stimulus__condition", "answer")
    ratings = pd.DataFrame(
        {"participant": person, "text": text, "system": system, **answer["ratings"]}
        for person, text, system, answer in rows
    )
    return ((own, pilot_spread(ratings, name)) for own, name in shared.items())
