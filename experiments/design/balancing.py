"""Which items one person gets in a study without lists, where each item has a quota of its own.

They get at most one item of each text. They take the texts with the most free places, so that the plan's number of
people can fill the study, and each condition as evenly often as those texts allow. On a full design this gives the rows
of a Latin square. Since each person's items are chosen from what is free at that moment, drop-outs leave no hole.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter, itemgetter
from typing import NamedTuple


class Opening(NamedTuple):
    """An item with room."""

    item: int
    text: str
    condition: str
    free: int  # places


def choose_share(openings: Sequence[Opening], size: int, seen: Mapping[str, int]) -> list[Opening]:
    """`size` openings, or one of each text if there are fewer. `seen` counts the conditions that the person has had.

    Among equals, the earlier openings win.
    """
    by_text: dict[str, dict[str, Opening]] = defaultdict(dict)
    free: dict[str, int] = defaultdict(int)
    for opening in sorted(openings, key=attrgetter("free"), reverse=True):
        by_text[opening.text].setdefault(opening.condition, opening)
        free[opening.text] += opening.free
    if not by_text:
        return []
    people_needed = max(math.ceil(sum(free.values()) / size), *free.values())
    size = min(size, len(by_text))
    share = _Share(by_text, _seats(openings, size, seen))
    while True:
        for text, places in sorted(free.items(), key=itemgetter(1), reverse=True):
            # A text that needs every remaining participant must be in this share, or the study needs one more.
            if text not in share.conditions and not share.seat(text, set()) and places == people_needed:
                share.squeeze_in(text)
            if len(share.conditions) == size:
                return [by_text[text][condition] for text, condition in share.conditions.items()]
        share.seats = {condition: seats + 1 for condition, seats in share.seats.items()}


def spread_places(items: Sequence[Opening], more: int) -> list[int]:
    """The items' quotas after `more` places are added to those that are `free`.

    Texts take turns, so that no text needs more people than another. Within a text, so do the conditions.
    """
    quotas = [item.free for item in items]
    of_text: dict[str, list[int]] = defaultdict(list)
    in_condition: Counter[str] = Counter()
    for index, item in enumerate(items):
        of_text[item.text].append(index)
        in_condition[item.condition] += item.free
    turns = sorted((sum(quotas[index] for index in own), own) for own in of_text.values())
    for _ in range(more):
        places, own = turns[0]
        chosen = min(own, key=lambda index: (quotas[index], in_condition[items[index].condition]))
        quotas[chosen] += 1
        in_condition[items[chosen].condition] += 1
        heapq.heapreplace(turns, (places + 1, own))
    return quotas


def _seats(openings: Sequence[Opening], size: int, seen: Mapping[str, int]) -> dict[str, int]:
    """How often each condition should come: evenly, and any remainder to those with the most free places."""
    free: dict[str, int] = defaultdict(int)
    for opening in openings:
        free[opening.condition] += opening.free
    seats = dict.fromkeys(free, 0)
    for _ in range(size):
        seats[min(seats, key=lambda each: (seen.get(each, 0) + seats[each], -free[each]))] += 1
    return seats


class _Share:
    """A matching of texts to conditions, each of which has some seats."""

    def __init__(self, offered: Mapping[str, Mapping[str, Opening]], seats: dict[str, int]) -> None:
        self.offered, self.seats = offered, seats
        self.conditions: dict[str, str] = {}  # by text
        self._taken: Counter[str] = Counter()

    def seat(self, text: str, tried: set[str]) -> bool:
        """Give the text a free seat, or the seat of another text that can move."""
        untried = [condition for condition in self.offered[text] if condition not in tried]
        tried.update(untried)
        for condition in untried:
            if self._taken[condition] < self.seats[condition]:
                self._put(text, condition)
                return True
        for other, condition in list(self.conditions.items()):
            if condition in untried and self.seat(other, tried):
                self._put(text, condition)
                return True
        return False

    def squeeze_in(self, text: str) -> None:
        self._put(text, min(self.offered[text], key=lambda each: self._taken[each] - self.seats[each]))

    def _put(self, text: str, condition: str) -> None:
        if text in self.conditions:
            self._taken[self.conditions[text]] -= 1
        self.conditions[text] = condition
        self._taken[condition] += 1
