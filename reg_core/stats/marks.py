"""Comparing annotators' marks on one text: matching spans, word labels for alpha, and coreference scores."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from itertools import combinations
from typing import NamedTuple

from reg_core.corpus import MarkKey, Mention, Text
from reg_core.entities import best_pairs, partners

COREFERENCE_MEASURES = ("MUC", "B-cubed", "CEAF-e")

_NO_PARTNER = "\0"  # in no entity's id
_Chains = Mapping[Hashable, str]  # the entity of each mention


class Matches(NamedTuple):
    """Both annotators' marks, and how many of them have a partner by each rule. Their ratio is F1."""

    marks: int
    exact: int
    overlap: int
    with_role: int  # span, role and entity
    same_role: int  # span and role, whatever the entity


def disagreement(versions: Sequence[Iterable[Mention]], aligned: bool = False) -> float:
    """From 0 to 1: how often a mark on one text is missing, in span, role or entity, from another's version.

    Entities are matched up first, unless the versions are `aligned` and so share their ids already.
    """
    marks = differing = 0
    for pair in combinations([Text("", "", "", mentions=tuple(version)) for version in versions], 2):
        first, second = ([mention.key for mention in text.mentions] for text in pair) if aligned else paired_keys(*pair)
        marks, differing = marks + len(first) + len(second), differing + len({*first} ^ {*second})
    return differing / marks if marks else 0.0


def paired_keys(first: Text, second: Text) -> tuple[list[MarkKey], list[MarkKey]]:
    """Two annotators' marks, with the first one's ids for the entities that they share."""
    ours, theirs = ([mention.key for mention in text.mentions] for text in (first, second))
    if not any(entity for *_, entity in ours + theirs):
        return ours, theirs
    ids = partners(first, second)
    return ours, [(start, end, role, ids.get(entity, _NO_PARTNER + entity)) for start, end, role, entity in theirs]


def match(first: Sequence[MarkKey], second: Sequence[MarkKey]) -> Matches:
    marks = len(first) + len(second)
    if first == second:
        return Matches(marks, marks, marks, marks, marks)
    # Counted, since several non-realised references can stand in one place.
    spans, roles, whole = (Counter(k[:size] for k in first) & Counter(k[:size] for k in second) for size in (2, 3, 4))
    overlap = exact = spans.total()
    if exact < min(len(first), len(second)):
        overlap = _overlapping(first, second) + sum(number for (start, end), number in spans.items() if start == end)
    return Matches(marks, 2 * exact, 2 * overlap, 2 * whole.total(), 2 * roles.total())


def _overlapping(first: Sequence[MarkKey], second: Sequence[MarkKey]) -> int:
    """The most pairs of overlapping marks that have a width, each mark used once.

    The mark that ends first takes the overlapping partner that ends first.
    """
    marks = sorted((end, start, side) for side in (0, 1) for start, end, *_ in (first, second)[side] if start < end)
    unopened = sorted(range(len(marks)), key=lambda mark: -marks[mark][1])
    opened: tuple[list[int], list[int]] = [], []
    taken: set[int] = set()
    for mark, (end, _, side) in enumerate(marks):
        while unopened and marks[unopened[-1]][1] < end:
            heappush(opened[marks[unopened[-1]][2]], unopened.pop())
        while mark not in taken and opened[1 - side]:
            if (partner := heappop(opened[1 - side])) > mark and partner not in taken:
                taken |= {mark, partner}
    return len(taken) // 2


def word_coincidences(versions: Sequence[Sequence[MarkKey]], starts: Sequence[int], ends: Sequence[int]) -> list[float]:
    """Alpha's counts when every word is labelled twice over: inside a mark or not, after an empty mark or not."""
    words = len(starts)
    labels = [_word_labels(marks, starts, ends) for marks in versions]
    differing = sum(((one[0] ^ other[0]) | (one[1] ^ other[1])).bit_count() for one, other in combinations(labels, 2))
    inside = after_empty = both = 0
    for covered, preceded in labels:
        inside += (covered & ~preceded).bit_count()
        after_empty += (preceded & ~covered).bit_count()
        both += (covered & preceded).bit_count()
    total = words * len(versions)
    return [total - 2 * differing / (len(versions) - 1), inside, after_empty, both, total - inside - after_empty - both]


def _word_labels(marks: Sequence[MarkKey], starts: Sequence[int], ends: Sequence[int]) -> tuple[int, int]:
    """Two sets of words, a bit for each: those that a mark touches, and those that follow an empty mark."""
    covered = preceded = 0
    for start, end, _, _ in marks:
        first = bisect_right(ends, start)
        if start < end:
            covered |= (1 << bisect_left(starts, end)) - (1 << first)
        elif starts:
            preceded |= 1 << min(first, len(starts) - 1)
    return covered, preceded


def coreference_counts(key: Sequence[MarkKey], response: Sequence[MarkKey]) -> list[list[list[tuple[float, int]]]]:
    """(with singletons, without) × measures × (recall, precision) × (numerator, denominator), from `paired_keys`."""
    sides = _chains(key), _chains(response)
    return [_coreference(*sides), _coreference(*map(_without_singletons, sides))]


def _chains(marks: Sequence[MarkKey]) -> _Chains:
    # Non-realised references in one place are told apart by their roles, and then by their entities.
    seen: Counter[Hashable] = Counter()
    chains: dict[Hashable, str] = {}
    for start, end, role, entity in sorted(marks):
        seen[place := (start, end, role if start == end else "")] += 1
        chains[place, seen[place]] = entity
    return chains


def _without_singletons(chains: _Chains) -> _Chains:
    sizes = Counter(chains.values())
    return {place: entity for place, entity in chains.items() if sizes[entity] > 1}


def _coreference(key: _Chains, response: _Chains) -> list[list[tuple[float, int]]]:
    sizes = Counter(key.values()), Counter(response.values())
    shared = Counter((entity, response[place]) for place, entity in key.items() if place in response)
    links = shared.total() - len(shared)
    likeness = {(one, other): 2 * both / (sizes[0][one] + sizes[1][other]) for (one, other), both in shared.items()}
    matched = sum(likeness[pair] for pair in best_pairs(likeness).items())
    b_cubed = [sum(both**2 / sizes[side][pair[side]] for pair, both in shared.items()) for side in (0, 1)]
    return [
        [(links, side.total() - len(side)) for side in sizes],
        [(score, side.total()) for score, side in zip(b_cubed, sizes, strict=True)],
        [(matched, len(side)) for side in sizes],
    ]
