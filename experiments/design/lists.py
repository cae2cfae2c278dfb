"""Latin-square lists: each has one version of each item, and the conditions as evenly as the numbers allow."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class ItemCell(NamedTuple):
    """One item in one condition."""

    item: str
    levels: Mapping[str, str]  # by factor


def between_items(cells: Sequence[ItemCell], factors: Sequence[str]) -> list[str]:
    """The factors of which each item has just one level."""
    items = len({cell.item for cell in cells})
    return [name for name in factors if len({(cell.item, cell.levels.get(name)) for cell in cells}) == items]


def latin_square(cells: Sequence[ItemCell], factors: Sequence[str], between: Sequence[str]) -> list[list[int]]:
    """The lists, as indices into `cells`. The groups of `between` take turns, so that any first few lists are even.

    An item's cells must come in the same order for every item.
    """
    groups: dict[tuple[str, ...], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, cell in enumerate(cells):
        groups[tuple(cell.levels[name] for name in between)][cell.item].append(index)
    of_item = between_items(cells, factors)
    # Items that share their own levels stand together, so that the rotation is even within those too.
    squares = [
        sorted(group.values(), key=lambda own: [cells[own[0]].levels.get(name, "") for name in of_item])
        for group in groups.values()
    ]
    rotations = max(len(own) for square in squares for own in square)
    return [
        [own[(row + rotation) % len(own)] for row, own in enumerate(square)]
        for rotation in range(rotations)
        for square in squares
    ]
