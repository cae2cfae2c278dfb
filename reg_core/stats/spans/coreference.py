"""Agreement on which mentions belong together: MUC, B-cubed, CEAF-e and their mean."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from reg_core.corpus import Mention
from reg_core.report import Column, Table
from reg_core.stats.analyses.reporting import Analysis, Row
from reg_core.stats.bootstrap import Floats

MEASURES = ("MUC", "B-cubed", "CEAF-e")
MEAN = "Mean (CoNLL score)"
METHOD = (
    "Two annotators' entities were matched one to one so as to share the most spans, and a mark counts as the same "
    "only if its entity is too; coreference is scored by MUC, B-cubed, CEAF-e and the mean of their F1."
)

_F1 = Column("f1", "F1", "decimal")
_Place = tuple[int, int, str]
_Entities = dict[_Place, str]  # the entity of each mention


def coreference_counts(key: Iterable[Mention], response: Iterable[Mention]) -> Floats:
    """(with singletons, without) × MEASURES × (recall, precision) × (numerator, denominator), for one text."""
    sides = _entities(key), _entities(response)
    return np.array([_counts(*sides), _counts(*map(_without_singletons, sides))])


def coreference_table(counts: Floats, annotators: Sequence[str], analysis: Analysis, notes: list[str]) -> Table:
    """From `coreference_counts` for each text. Recall and precision need a key, so they take two annotators."""

    def scores(sums: Floats) -> Floats:
        parts = sums.reshape(len(sums), len(MEASURES), 2, 2)
        recall, precision = np.moveaxis(parts[..., 0] / np.maximum(parts[..., 1], 1e-9), 2, 0)
        f1 = np.where(parts[..., 1].any(axis=2), 2 * recall * precision / np.maximum(recall + precision, 1e-9), np.nan)
        return np.column_stack([f1, f1.mean(axis=1), recall, precision])

    rows: list[Row] = []
    for variant, singletons in enumerate(("Kept", "Dropped")):
        draws = analysis.resample(counts[:, variant].reshape(len(counts), -1), scores)
        for place, name in enumerate((*MEASURES, MEAN)):
            cells = {"f1": place} if name == MEAN else {"f1": place, "recall": place + 4, "precision": place + 7}
            estimates = {
                key: draws.estimate(index, reason="no entity has two mentions") for key, index in cells.items()
            }
            rows.append({"singletons": singletons, "measure": name, **estimates})
    sided = [Column("recall", "Recall", "decimal"), Column("precision", "Precision", "decimal")]
    has_key = len(annotators) == 2
    return analysis.table(
        "coreference",
        "Agreement on entities",
        "How alike two annotators' chains of mentions are, from 0 to 1: MUC counts links, B-cubed mentions and CEAF-e "
        "entities. A singleton is an entity with one mention.",
        [Column("singletons", "Singletons"), Column("measure", "Measure"), *(sided if has_key else []), _F1],
        rows,
        [f"Recall and precision take {annotators[0]} as the key." if has_key else "", *notes],
    )


def _entities(mentions: Iterable[Mention]) -> _Entities:
    # Several references of no width can stand in one place, and only their roles tell them apart.
    return {(one.start, one.end, one.role if one.is_empty else ""): one.entity for one in mentions}


def _without_singletons(entities: _Entities) -> _Entities:
    sizes = Counter(entities.values())
    return {place: entity for place, entity in entities.items() if sizes[entity] > 1}


def _counts(key: _Entities, response: _Entities) -> list[list[list[float]]]:
    tallies = Counter(key.values()), Counter(response.values())
    sizes = [np.array(list(tally.values()), dtype=float) for tally in tallies]
    row, column = ({entity: number for number, entity in enumerate(tally)} for tally in tallies)
    shared = np.zeros((len(row), len(column)))
    for place in key.keys() & response.keys():
        shared[row[key[place]], column[response[place]]] += 1
    links = shared.sum() - np.count_nonzero(shared)
    likeness = 2 * shared / (sizes[0][:, None] + sizes[1])
    matched = likeness[linear_sum_assignment(likeness, maximize=True)].sum()
    return [
        [[links, (side - 1).sum()] for side in sizes],
        [[((shared**2).sum(axis=1 - axis) / side).sum(), side.sum()] for axis, side in enumerate(sizes)],
        [[matched, len(side)] for side in sizes],
    ]
