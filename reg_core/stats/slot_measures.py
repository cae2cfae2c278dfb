"""Measures of a slot's answers, such as their entropy, and intervals for their means over slots."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from reg_core.report import Estimate
from reg_core.stats import bootstrap
from reg_core.stats.bootstrap import Codes, Floats
from reg_core.stats.inference import Method, Sample


class SlotMeasures:
    """Measures that each slot has, such as its entropy, and their means over slots.

    `tallies` has a row for each answer, and `formula` turns their sums for a slot into its measures. A person's
    influence is what the measures lose without their answer. `removals` is what the sums lose, if not its own row.
    """

    def __init__(
        self,
        slots: Codes,
        tallies: pd.DataFrame,
        formula: Callable[[pd.DataFrame], pd.DataFrame],
        removals: pd.DataFrame | None = None,
    ) -> None:
        self._slots, self._formula, self._removals = slots, formula, tallies if removals is None else removals
        self.sums = pd.DataFrame({key: np.bincount(slots, column) for key, column in tallies.items()})
        self.by_slot = formula(self.sums)

    def means(
        self, answers: pd.DataFrame, keys: Sequence[str], method: Method, reason: str, highest: float = 1
    ) -> dict[str, Estimate]:
        """Over the slots of `answers`, whose index is their place in `tallies`. Measures run from 0 to `highest`."""
        sample, places = Sample.of(answers, method), answers.index.to_numpy()
        slots, first = np.unique(self._slots[places], return_index=True)
        values = self.by_slot[list(keys)].to_numpy(dtype=float)[slots]
        sums = bootstrap.sum_by_text(sample.texts[first], np.column_stack([np.ones(len(slots)), values]))
        draws = sample.ratios(sums[:, 1:], sums[:, 0])

        def mean(place: int, key: str) -> Estimate:
            def influences() -> tuple[Floats, Floats]:
                of_slots = np.zeros(len(places))
                of_slots[first] = values[:, place] - draws.values[place]
                change = self._changes[key].to_numpy(dtype=float)[places]
                crowd = np.bincount(self._slots)[self._slots[places]]
                usual = np.bincount(crowd, change)[crowd] / np.bincount(crowd)[crowd]
                return of_slots / len(slots), (change - usual) / len(slots)

            return sample.interval(draws.estimate(place, reason=reason), influences, 0, highest)

        return {key: mean(place, key) for place, key in enumerate(keys)}

    @cached_property
    def _changes(self) -> pd.DataFrame:
        """What each answer does to its slot's measures."""
        others = self.sums.iloc[self._slots].reset_index(drop=True) - self._removals
        without = self._formula(others).astype("float32").where(np.isfinite, 0)
        return self.by_slot.astype("float32").iloc[self._slots].reset_index(drop=True) - without
