"""Tables 3 and 4 of the corpus paper: how often each category of expression occurs, and how far that predicts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from reg_core.evaluation.caveats import overlaps
from reg_core.evaluation.outputs import Output, run_model
from reg_core.evaluation.scoring import Scoring
from reg_core.normalising import Match
from reg_core.report import Cell, Column, Table, signature
from reg_core.roles import roles_in
from reg_core.slots import Example
from reg_core.stats.bootstrap import SEED
from reg_core.systems import train_model
from reg_core.systems.frequent import Category, categorise

_CATEGORIES = {
    "default": "Default",
    "pronoun": "Pronoun",
    "determiner_longer": "Determiner, > d",
    "determiner_shorter": "Determiner, < d",
    "same_length": "Any, = d",
    "other_longer": "Other, > d",
    "other_shorter": "Other, < d",
    "empty": "Empty",
}
_NO_SUBDOMAIN = "(none)"


def frequency_table(examples: Sequence[Example], data: str = "") -> Table:
    """Table 3: the references in each category, overall, by subdomain and by role."""
    counted = [(example.slot, _column(categorise(example.answer, example.type, example.slot))) for example in examples]
    parts = [("All texts", Counter(column for _, column in counted))]
    for subdomain in _subdomains(examples):
        counts = Counter(column for slot, column in counted if slot.subdomain == subdomain)
        parts.append((f"Subdomain: {subdomain or _NO_SUBDOMAIN}", counts))
    for role in roles_in(slot.role for slot, _ in counted):
        parts.append((f"Role: {role}", Counter(column for slot, column in counted if slot.role == role)))
    return Table(
        slug="expression-frequencies",
        title="Frequencies of the categories of expression",
        reading="Each row counts the references in one part of the corpus; the default is the title, "
        "and d is its length in words.",
        columns=(
            Column("part", "References in"),
            Column("total", "Total", "count"),
            *(Column(key, label, "count") for key, label in _CATEGORIES.items()),
        ),
        rows=[
            {"part": part, "total": counts.total(), **{key: counts[key] for key in _CATEGORIES}}
            for part, counts in parts
            if counts
        ],
        signature=signature(**({"data": data} if data else {}), n=len(examples)),
    )


def frequent_outputs(train: Sequence[Example], test: Sequence[Example]) -> list[Output]:
    """S1 to S4, trained on `train` and run on `test`."""
    return [run_model(train_model(f"frequent-s{number}", train), test) for number in range(1, 5)]


def frequent_choice_table(
    train: Sequence[Example], test: Sequence[Example], match: Match = "case", seed: int = SEED, data: str = ""
) -> Table:
    """Table 4: each cell is one frequency list, scored on its own part of `test`. It has no rows without data."""
    subdomains = {f"subdomain_{index}": subdomain for index, subdomain in enumerate(_subdomains(test))}
    rows: list[dict[str, Cell]] = []
    scoring, notes = Scoring(test, (), match, seed, data), []
    if train and test:
        outputs = frequent_outputs(train, test)
        s1, s2, s3, s4 = (measures["accuracy"][0] for measures in Scoring(test, outputs, match).measured)
        masks = {key: np.array([e.slot.subdomain == name for e in test]) for key, name in subdomains.items()}
        for role in ("", *roles_in(example.slot.role for example in test)):
            in_row = np.array([role in ("", example.slot.role) for example in test], dtype=float)
            whole, by_subdomain = (s3, s4) if role else (s1, s2)
            cells = {key: (by_subdomain * in_row * mask, in_row * mask) for key, mask in masks.items()}
            if in_row.any():
                found = scoring.estimates({"all": (whole * in_row, in_row), **cells})
                rows.append({"role": role.capitalize() or "All", **found})
        overall = ", ".join(f"S{number} {right.mean():.1%}" for number, right in enumerate((s1, s2, s3, s4), 1))
        notes = [f"Over all references: {overall}.", *overlaps(test, outputs[:1])]
        if outputs[0].had_options:
            notes.append("Each list chose among options that include the corpus's own expression.")
    return Table(
        slug="most-frequent-choice",
        title="Accuracy of the most frequent choice",
        reading="Each cell is the accuracy of one frequency list on its own part of the test set: "
        "S1 in the corner, S2 along the first row, S3 down the first column, and S4 elsewhere.",
        columns=(
            Column("role", "Role"),
            Column("all", "All", "percent"),
            *(Column(key, subdomain or _NO_SUBDOMAIN, "percent") for key, subdomain in subdomains.items()),
        ),
        rows=rows,
        signature=f"{scoring.signature}|train:{len(train)}",
        notes=notes,
    )


def _column(category: Category) -> str:
    if category.kind in ("personal", "relative", "possessive"):
        return "pronoun"
    if category.kind in ("default", "empty"):
        return category.kind
    if not category.length:
        return "same_length"
    return f"{category.kind}_{'longer' if category.length > 0 else 'shorter'}"


def _subdomains(examples: Sequence[Example]) -> list[str]:
    return sorted({example.slot.subdomain for example in examples})
