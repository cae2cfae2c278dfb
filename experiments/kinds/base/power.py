"""What a study of any size could detect with the test that its report makes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import Count

from experiments.design.table import TEST
from experiments.kinds.base.effects import Factors
from experiments.models import Study
from reg_core.stats.analyses.lme4 import OutcomeVariable
from reg_core.stats.proposals import Size
from reg_core.wording import in_prose

if TYPE_CHECKING:
    from reg_core.stats.power import Spread

TOO_SMALL = "**The study is too small to detect a likely difference at 80% power.** Add texts or participants."


class Variation(NamedTuple):
    """How an outcome is taken to vary, and a sentence on why."""

    outcome: OutcomeVariable
    spread: "Spread"
    basis: str

    def is_within_scale(self, gap: float | None) -> bool:
        return gap is not None and gap <= (self.outcome.points or 2) - 1

    def in_words(self, gap: float) -> str:
        return f"**{gap:.2f} points**" if self.outcome.points else f"**{100 * gap:.0f} percentage points**"


class Power(ABC):
    is_share: bool  # then a difference is a fraction of 1, and otherwise in points
    assumptions: str

    @abstractmethod
    def detectable(self, size: Size) -> float | None:
        """The smallest difference that is found 80% of the time, if any is."""

    @abstractmethod
    def finding(self, size: Size) -> str:
        """The same for the plan, in Markdown."""


class Coverage:
    """The part of a study's texts and answers that its rarest condition gets."""

    def __init__(self, study: Study) -> None:
        asked = study.stimuli.filter(purpose=TEST, is_asked=True)
        counts = asked.values("condition").annotate(texts=Count("text", distinct=True), items=Count("pk"))
        rows = list(counts.values_list("texts", "items"))
        self.conditions, (texts, items) = len(rows), min(rows)
        self._of_texts = texts / study.stimuli.filter(purpose=TEST).values("text").distinct().count()
        self._of_answers = items / sum(items for _, items in rows)

    def texts(self, size: Size) -> int:
        return max(round(size.texts * self._of_texts), 1)

    def answers(self, size: Size) -> int:
        return max(round(size.answers * self._of_answers), 1)


class SystemsPower(Power):
    """For the difference between two systems' means. A proposal goes by the first of the `variations`."""

    def __init__(self, coverage: Coverage, variations: Sequence[Variation], against: str = "") -> None:
        self._coverage, self._variations, systems = coverage, variations, coverage.conditions
        self._comparisons = systems - 1 if against else math.comb(systems, 2)
        self.is_share = not variations[0].outcome.points
        tests = f"{against} against each other system" if against else "every pair of systems"
        self.assumptions = f"Power allows for testing {tests}. " * (systems > 2) + _assumed(variations)

    def detectable(self, size: Size) -> float | None:
        return self._gap(size, self._variations[0])

    def finding(self, size: Size) -> str:
        gaps = [(each, self._gap(size, each)) for each in self._variations]
        figures = {each.outcome.name: each.in_words(gap) for each, gap in gaps if gap}
        if len(figures) < len(gaps):
            return TOO_SMALL
        named = [f"{figure} for {name}" for name, figure in figures.items()]
        words = in_prose(named, len(named)) if len(set(figures.values())) > 1 else next(iter(figures.values()))
        finding = f"At 80% power, the study can detect a difference of {words} between two systems."
        if size.per_participant % (systems := self._coverage.conditions):
            finding += (
                f" Each person gets {size.per_participant:,}, so they cannot see the {systems} systems equally often."
            )
        return finding

    def _gap(self, size: Size, variation: Variation) -> float | None:
        from reg_core.stats.power import detectable_difference

        texts, answers = self._coverage.texts(size), self._coverage.answers(size)
        gap = detectable_difference(texts, size.participants, answers, variation.spread, self._comparisons)
        return gap if variation.is_within_scale(gap) else None


class EffectsPower(Power):
    """For the effects of factors. A proposal goes by the `primary` one, or else by the one hardest to detect."""

    def __init__(self, factors: Factors, variation: Variation, primary: Sequence[str] = ()) -> None:
        self._variation = variation
        self._primary = tuple(place for place, name in enumerate(factors.names) if name in primary)
        self._shape = [len(levels) for levels in factors.levels.values()]
        self._between_people, self._between_items = (
            [place for place, name in enumerate(factors.names) if name in between]
            for between in (factors.study.between, factors.between_items)
        )
        self.is_share = not variation.outcome.points
        contrasts = "With more than two levels, power is for one contrast after Holm’s correction. "
        self.assumptions = contrasts * (max(self._shape) > 2) + _assumed([variation])

    def detectable(self, size: Size) -> float | None:
        gaps = self._gaps(size).values()
        return None if None in gaps else max(filter(None, gaps))

    def finding(self, size: Size) -> str:
        gaps = {term: gap for term, gap in self._gaps(size).items() if gap}
        if not any(map(self._variation.is_within_scale, gaps.values())):
            return TOO_SMALL
        named = [
            f"{'an interaction' if order > 1 else 'a main effect'}{' of three' * (order > 2)} of "
            + self._variation.in_words(max(own))
            for order in range(1, len(self._shape) + 1)
            if (own := [gap for term, gap in gaps.items() if len(term) == order])
        ]
        meaning = " An interaction is a difference of differences." * (max(map(len, gaps)) > 1)
        return f"At 80% power, the study can detect {in_prose(named)}.{meaning}"

    def _gaps(self, size: Size) -> dict[tuple[int, ...], float | None]:
        from reg_core.stats.factorial import terms
        from reg_core.stats.power import detectable_effect

        return {
            term: detectable_effect(
                self._shape,
                term,
                size.per_participant,
                size.participants,
                self._variation.spread,
                between_participants=self._between_people,
                between_items=self._between_items,
            )
            for term in ([self._primary] if self._primary else terms(self._shape))
        }


def _assumed(variations: Sequence[Variation]) -> str:
    first, *others = variations
    which = f" These are for {first.outcome.name}." * any(each.spread != first.spread for each in others)
    return f"{' '.join(dict.fromkeys(each.basis for each in variations))} {first.spread.assumptions}{which}"
