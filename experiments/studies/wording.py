"""Which versions of a study's wording people saw. Whatever describes a study reads these, and not its settings."""

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from experiments.models import Page, Study
from experiments.phrases import speaking

Words = TypeVar("Words")


class SeenWording(NamedTuple):
    """One version, and the ids of those who saw it: on the consent form, or on any later page."""

    study: Study  # as it read then
    number: int
    consented: set[int]
    readers: set[int]  # of the instructions, which every trial offers again
    answerers: set[int]  # of trials


def versions_shown(study: Study) -> list[SeenWording]:
    """Oldest first. A version that nobody saw is left out."""
    seen: dict[Any, tuple[set[int], set[int], set[int]]] = defaultdict(lambda: (set(), set(), set()))
    for who, number in study.participants.values_list("pk", "wording"):
        seen[number][0].add(who)
    pages = Page.objects.filter(participant__study=study, purpose__in=[Page.Purpose.INSTRUCTIONS, *Page.TRIALS])
    for who, version, purpose in (
        pages.exclude(wording=None).values_list("participant", "wording", "purpose").distinct()
    ):
        seen[version][1].add(who)
        if purpose in Page.TRIALS:
            seen[version][2].add(who)
    return [SeenWording(study.worded(number), number, *seen[number]) for number in sorted(seen)]


def as_shown(study: Study) -> Study:
    """The study in the latest wording under which anyone answered, or as it is now if nobody has."""
    answered = Page.objects.filter(participant__study=study, purpose__in=Page.TRIALS).exclude(answered_at=None)
    latest = answered.order_by("-wording").values_list("wording", flat=True).first() if study.wording > 1 else None
    return study.worded(latest)


def variants(study: Study, words: Callable[[Study], Words], among: str = "answerers") -> list[tuple[Words, int]]:
    """Each distinct value of `words`, in their language, over the versions shown, and how many people met it.

    `among` is a field of `SeenWording`. Where nobody has come, or there is only one version, the number is 0.
    """
    shown = [each for each in versions_shown(study) if getattr(each, among)] if study.wording > 1 else []
    found: dict[str, tuple[Words, set[int]]] = {}
    for worded, people in [(each.study, getattr(each, among)) for each in shown] or [(study, set())]:
        with speaking(worded.language, worded.phrases):
            value = words(worded)
        found.setdefault(json.dumps(value, default=str), (value, set()))[1].update(people)
    return [(value, len(people)) for value, people in found.values()]
