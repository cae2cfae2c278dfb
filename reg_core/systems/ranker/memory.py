"""What each entity was called in training, and in which surroundings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from reg_core.systems.ranker.network import Floats

_USUAL, _CUED = 12, 2  # how many expressions to recall for an entity, and for each narrower cue
_SMOOTHING = 2.0

Use = tuple[Sequence[str], str]  # a reference's cues, and the key of its expression


@dataclass(slots=True)
class Memory:
    """One entity's expressions. A key is an expression as `loose` matching sees it."""

    spellings: dict[str, str] = field(default_factory=dict)
    counts: dict[str, dict[str, int]] = field(default_factory=dict)  # by cue, then by key

    def add(self, uses: Iterable[Use], weight: int = 1) -> None:
        for cues, key in uses:
            for cue in cues:
                counts = self.counts.setdefault(cue, {})
                counts[key] = counts.get(key, 0) + weight
                if not counts[key]:
                    del counts[key]

    def spell(self, written: Counter[tuple[str, str]]) -> None:
        """Keep the commonest spelling of each key."""
        for (key, spelling), _ in written.most_common():
            self.spellings.setdefault(key, spelling)

    @contextmanager
    def without(self, uses: Sequence[Use]) -> Iterator[None]:
        """Forget one text for a while, so that training meets its slots as it will meet new ones."""
        self.add(uses, -1)
        yield
        self.add(uses)

    def recall(self, cues: Sequence[str]) -> list[str]:
        """The keys most used for the entity, and those most used in these surroundings."""
        keys: set[str] = set()
        for index, cue in enumerate(cues):
            counts = self.counts.get(cue, {})
            # Ties go by the alphabet: the order in which counts were made would show which text was left out.
            ranked = sorted(zip(counts.values(), counts, strict=True), reverse=True)
            keys.update(key for _, key in ranked[: _CUED if index else _USUAL])
        return sorted(keys)

    def tally(self, cues: Sequence[str], keys: Sequence[str]) -> Floats:
        """Counts with a row for each key and a column for each cue."""
        rows = {key: row for row, key in enumerate(keys)}
        table = np.zeros((len(keys), len(cues)), np.float32)
        for column, cue in enumerate(cues):
            counts = self.counts.get(cue, {})
            for key in counts.keys() & rows.keys():
                table[rows[key], column] = counts[key]
        return table


def evidence(counts: Floats, sizes: np.ndarray) -> Floats:
    """Turn the tallies of several slots, with `sizes` candidates each, into numbers of about unit size."""
    totals = np.repeat(np.add.reduceat(counts, np.cumsum(sizes) - sizes), sizes, axis=0)
    usual = (counts[:, :1] + 0.05) / (totals[:, :1] + 1)
    shares = (counts + _SMOOTHING * usual) / (totals + _SMOOTHING)
    return np.hstack([np.log(usual) / 4, np.log(shares / usual) / 2, counts / (totals + 1), np.log1p(counts) / 4])
