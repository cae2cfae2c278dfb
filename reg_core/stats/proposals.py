"""The size of study that gives the most for its money, given what each size can detect."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from reg_core.errors import InputError

MIN_PER_ITEM = 2  # agreement needs two
MAX_PARTICIPANTS = 10_000
_FEWEST = 5  # people and texts, below which a result holds for those alone
_SESSION_LENGTHS = 24
# Costs are estimates. Among nearly equal ones the fewest answers win: those come from more people, in shorter sessions.
_AS_CHEAP = 1.08


class Size(NamedTuple):
    texts: int
    per_item: int
    per_participant: int
    participants: int
    answers: int


class Effort(NamedTuple):
    """What one person spends, in minutes, and what that is paid."""

    fixed_minutes: float  # on consent, instructions, practice and fillers
    item_minutes: float
    hourly_rate: float

    def minutes(self, size: Size) -> float:
        """Of all participants together."""
        return size.participants * self.fixed_minutes + size.answers * self.item_minutes

    def cost(self, size: Size) -> float:
        return self.minutes(size) / 60 * self.hourly_rate


class Proposal(NamedTuple):
    size: Size
    cost: float
    detectable: float | None


@dataclass(frozen=True)
class SizeRange:
    """Sizes that cost more, and detect more, with each step."""

    steps: range
    size: Callable[[int], Size]


def shared_out(texts: int, items_per_text: float, per_item: int, per_participant: int, most_per_text: int = 0) -> Size:
    """A study whose items are shared out. Nobody gets a text twice, so each of its answers takes another person."""
    answers, per_participant = max(round(texts * items_per_text), 1) * per_item, min(per_participant, texts)
    participants = max(math.ceil(answers / per_participant), (most_per_text or math.ceil(items_per_text)) * per_item)
    return Size(texts, per_item, per_participant, participants, answers)


def size_ranges_of_texts(
    most_texts: int, per_item: range, per_participant: range, size_of: Callable[[int, int, int], Size]
) -> list[SizeRange]:
    """One for each length of session. Texts are added first, as they buy more than raters do.

    `size_of` takes the numbers of texts, of people for each item and of items for each person.
    """
    lengths = [length for length in per_participant if length <= most_texts] or [per_participant.start]

    def size_range(length: int) -> SizeRange:
        def size(step: int) -> Size:
            raters = max(per_item.start, math.ceil(step / most_texts))
            return size_of(math.ceil(step / raters), raters, length)

        fewest_texts = min(max(length, _FEWEST), most_texts)
        return SizeRange(range(per_item.start * fewest_texts, per_item[-1] * most_texts + 1), size)

    # Few lengths are tried, and more of the short ones, where one more item makes a difference.
    places = {round(len(lengths) ** (step / _SESSION_LENGTHS)) - 1 for step in range(_SESSION_LENGTHS + 1)}
    return [size_range(lengths[place]) for place in sorted(places)]


def size_range_of_lists(items: int, lists: int, per_participant: int) -> SizeRange:
    """For a Latin square: the same number of people on each list."""

    def size(per_list: int) -> Size:
        return Size(items, per_list, per_participant, per_list * lists, per_list * lists * per_participant)

    return SizeRange(range(MIN_PER_ITEM, max(MAX_PARTICIPANTS // lists, MIN_PER_ITEM) + 1), size)


def propose(
    size_ranges: Sequence[SizeRange],
    detectable: Callable[[Size], float | None],
    effort: Effort,
    *,
    difference: float | None = None,
    budget: float | None = None,
    participants: int | None = None,
) -> Proposal:
    """The cheapest size that detects the `difference`, or the finest within the `budget` or for the `participants`.

    Raises InputError, which says how near one can come, if no size does.
    """
    goals = [goal for goal in (difference, budget, participants) if goal is not None]
    if len(goals) != 1 or not 0 < goals[0] < math.inf:
        raise InputError("give a difference, a budget or a number of participants: one of them, and above 0")
    if budget and not effort.hourly_rate:
        raise InputError("the hourly rate is 0, so a budget sets no limit; give a number of participants instead")

    @cache
    def gap(size: Size) -> float:
        return (detectable(size) if size.participants >= _FEWEST else None) or math.inf

    def exceeds(size: Size) -> bool:
        return size.participants > (participants or MAX_PARTICIPANTS) or effort.cost(size) > (budget or math.inf)

    def first(size_range: SizeRange, holds: Callable[[Size], bool], end: int | None = None) -> int:
        return bisect_left(size_range.steps, True, hi=end, key=lambda step: holds(size_range.size(step)))

    ends = [(size_range, end) for size_range in size_ranges if (end := first(size_range, exceeds))]
    largest = (size_range.size(size_range.steps[end - 1]) for size_range, end in ends)
    best = min(largest, key=lambda size: (gap(size), effort.minutes(size)), default=None)
    if best is None or gap(best) == math.inf:
        more = "budget" if budget else "number of participants" if participants else "material"
        raise InputError(f"the {more} is too small for a study that can detect anything")
    if difference:
        if gap(best) > difference:
            raise InputError(
                f"no number of people can detect {difference:g} with {best.texts:,} texts or items: even "
                f"{best.participants:,} would detect only {gap(best):.3g}. Add texts or items"
            )
        found = (
            (size_range, first(size_range, lambda size: gap(size) <= difference, end), end) for size_range, end in ends
        )
        enough = [best, *(size_range.size(size_range.steps[at]) for size_range, at, end in found if at < end)]
        affordable = _AS_CHEAP * min(map(effort.minutes, enough))
        best = min((size for size in enough if effort.minutes(size) <= affordable), key=lambda size: size.answers)
    return Proposal(best, effort.cost(best), gap(best))
