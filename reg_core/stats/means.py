"""Each system's mean score, and the differences between systems."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from reg_core.errors import InputError
from reg_core.report import Estimate
from reg_core.stats.analyses.reporting import is_significant
from reg_core.stats.bootstrap import Floats
from reg_core.stats.clusters import MIN_CLUSTERS, Clusters, StandardError
from reg_core.stats.inference import holm
from reg_core.wording import in_prose

_MAX_SYSTEMS = 60
_ONE_TEXT = "one text, so no interval"


class SystemMeans:
    """From answers with `system`, `_text` and `_person`, and a score for each. `names` has the highest mean first."""

    def __init__(self, answers: pd.DataFrame, scores: Floats) -> None:
        systems, names = pd.factorize(answers["system"].astype(object), sort=True)
        if len(names) > _MAX_SYSTEMS:
            raise InputError(f"there are {len(names):,} systems, and the limit is {_MAX_SYSTEMS}; are they passages?")
        sizes = np.bincount(systems)
        means = np.bincount(systems, scores) / sizes
        self.sizes: dict[str, int] = dict(zip(names, sizes.tolist(), strict=True))
        self.means: dict[str, float] = dict(zip(names, means.tolist(), strict=True))
        self.names = sorted(self.means, key=lambda name: -round(self.means[name], 9))
        self._texts, self._people = answers["_text"].to_numpy(), answers["_person"].to_numpy()
        self._clusters = Clusters(self._texts, self._people)
        self._rows = {name: systems == place for place, name in enumerate(names)}
        self._influence = (scores - means[systems]) / sizes[systems]

    def mean(self, name: str, *limits: float) -> Estimate:
        """`limits` are the ends of the scale, if they are known, which the interval then keeps within."""
        rows = self._rows[name]
        error = Clusters(self._texts[rows], self._people[rows]).error(self._influence[rows])
        return error.interval(self.means[name], *limits) if error else Estimate(self.means[name], reason=_ONE_TEXT)

    def pairs(self) -> list[dict[str, Any]]:
        """A row for each pair, the higher mean first. Holm's correction is over all of them."""
        rows: list[dict[str, Any]] = []
        for first, second in combinations(self.names, 2):
            gap, error = self.means[first] - self.means[second], self._error(first, second)
            rows.append(
                {
                    "first": first,
                    "second": second,
                    "difference": error.interval(gap)
                    if error
                    else Estimate(gap, reason="too few data for an interval"),
                    "se": error.size if error else None,
                    "p": error.p_value(gap) if error else None,
                }
            )
        return [{**row, "p_holm": p} for row, p in zip(rows, holm([row["p"] for row in rows]), strict=True)]

    def _error(self, first: str, second: str) -> StandardError | None:
        # A system with one text, or with one of the study's many people, shows nothing of how those vary.
        for rows in (self._rows[first], self._rows[second]):
            for everyone, clusters in ((self._clusters.texts, self._texts), (self._clusters.people, self._people)):
                if everyone >= MIN_CLUSTERS and np.ptp(clusters[rows]) == 0:
                    return None
        signs = self._rows[first] * 1.0 - self._rows[second]
        return self._clusters.error(signs * self._influence, parameters=len(self.names))


def lead_sentence(best: str, pairs: list[dict[str, Any]]) -> str:
    """Which systems the best one is shown to beat."""
    own = [pair for pair in pairs if pair["first"] == best]
    beaten = [pair["second"] for pair in own if is_significant(pair["p_holm"])]
    level = [pair["second"] for pair in own if not is_significant(pair["p_holm"])]
    corrected = " after Holm's correction" if len(pairs) > 1 else ""
    if all(pair["p"] is None for pair in own):
        return "The data are too few or too alike to test the difference." if own else ""
    if not level:
        return f"Its lead over {in_prose(beaten) if len(own) < 3 else 'every other system'} is significant{corrected}."
    if not beaten:
        return f"Its lead over {in_prose(level) if len(own) < 3 else 'the others'} is not significant{corrected}."
    return f"Its lead is significant{corrected} over {in_prose(beaten)}, but not over {in_prose(level)}."
