"""Scores for parts of the data: by role, by subdomain, and as in the ProfileREG paper's Table 4 and Figure 3."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reg_core.evaluation.measures import kind_of
from reg_core.evaluation.outputs import Output
from reg_core.evaluation.scoring import SYSTEM, TASK, Scoring, system_cells
from reg_core.report import Cell, Column, Figure, Series, Table
from reg_core.roles import roles_in
from reg_core.slots import Example
from reg_core.stats.bootstrap import Floats

_MOST_PARTS = 30
_BY_PART = {"accuracy": "Accuracy", "type_accuracy": "Type accuracy"}
_SWITCHES = ("copy", "pro", "gen")
_SWITCH_READING = "For each form in the corpus, how far the model copied from the profile, said a pronoun or generated."


def role_table(scoring: Scoring) -> Table:
    roles = [example.slot.role or "" for example in scoring.examples]
    parts = [role for role in roles_in(roles) if role in roles]
    return _by_part(scoring, "role", roles, parts)


def subdomain_table(scoring: Scoring) -> Table:
    subdomains = [example.slot.subdomain or "(none)" for example in scoring.examples]
    parts = sorted(part for part, _ in Counter(subdomains).most_common(_MOST_PARTS))
    return _by_part(scoring, "subdomain", subdomains, parts)


def seen_table(scoring: Scoring) -> Table:
    """Has rows for each output whose model knew some of these entities and not others."""
    examples = scoring.examples
    forms = np.array([kind_of(example.answer, example) for example in examples])
    rows: list[dict[str, Cell]] = []
    for output, measures in zip(scoring.outputs, scoring.measured, strict=True):
        seen = np.isin([example.slot.entity for example in examples], list(output.seen_entities))
        if seen.all() or not seen.any():
            continue
        right, _ = measures["accuracy"]
        for entities, group in (("seen", seen), ("unseen", ~seen)):
            masks = {form: group & (forms == form) for form in sorted(set(forms[group].tolist()))} | {"total": group}
            found = scoring.estimates({form: (right * mask, 1.0 * mask) for form, mask in masks.items()})
            rows += [
                {
                    **system_cells(output),
                    "entities": entities,
                    "form": form,
                    "accuracy": replace(found[form], n=None),
                    "support": int(mask.sum()),
                }
                for form, mask in masks.items()
            ]
    return scoring.table(
        slug="seen-unseen",
        title="Seen and unseen entities",
        reading="Accuracy by the corpus's form, for entities in the training data and for those not in it.",
        columns=(
            SYSTEM,
            Column("entities", "Entities"),
            Column("form", "Form"),
            Column("accuracy", "Accuracy", "percent"),
            Column("support", "References", "count"),
            TASK,
        ),
        rows=rows,
    )


def switch_table(scoring: Scoring) -> Table:
    """Has rows for each output that carries ProfileREG's switch."""
    return scoring.table(
        slug="switch",
        title="The switch by form",
        reading=_SWITCH_READING,
        columns=(
            SYSTEM,
            Column("form", "Form"),
            *(Column(switch, switch.upper(), "decimal", 3) for switch in _SWITCHES),
            Column("support", "References", "count"),
            TASK,
        ),
        rows=[
            {
                **system_cells(output),
                "form": form,
                **dict(zip(_SWITCHES, switches.mean(axis=0).tolist(), strict=True)),
                "support": len(switches),
            }
            for output in scoring.outputs
            for form, switches in _switches_by_form(scoring.examples, output).items()
        ],
        notes=[
            "The mean is taken over the tokens of each output, and then over the references.",
        ],
    )


def switch_figure(examples: Sequence[Example], output: Output, number: int = 1) -> Figure:
    by_form = _switches_by_form(examples, output)
    return Figure(
        slug=f"switch-{number}",
        title=f"The switch by form: {output.system}",
        reading=_SWITCH_READING,
        kind="grouped",
        categories=list(by_form),
        series=[
            Series(switch.upper(), [float(switches[:, index].mean()) for switches in by_form.values()])
            for index, switch in enumerate(_SWITCHES)
        ],
        axis="Mean probability",
    )


def _by_part(scoring: Scoring, key: str, labels: Sequence[str], parts: Sequence[str]) -> Table:
    """Has no rows unless there are several parts. `labels` name each example's part."""
    rows: list[dict[str, Cell]] = []
    for output, measures in zip(scoring.outputs, scoring.measured, strict=True):
        for part in parts if len(parts) > 1 else ():
            mask = 1.0 * (np.array(labels) == part)
            found = scoring.estimates({name: (measures[name][0] * mask, mask) for name in _BY_PART})
            cells = {name: replace(estimate, n=None) for name, estimate in found.items()}
            rows.append({**system_cells(output), key: part, **cells, "support": int(mask.sum())})
    left_out = len(set(labels)) - len(parts)
    notes = [f"The {left_out:,} smallest of them are not shown."] if len(parts) == _MOST_PARTS and left_out else []
    return scoring.table(
        slug=f"by-{key}",
        title=f"Accuracy by {key}",
        reading=f"Each system's accuracy on the references of one {key}.",
        columns=(
            SYSTEM,
            Column(key, key.capitalize()),
            *(Column(name, label, "percent") for name, label in _BY_PART.items()),
            Column("support", "References", "count"),
            TASK,
        ),
        rows=rows,
        notes=notes,
    )


def _switches_by_form(examples: Sequence[Example], output: Output) -> dict[str, Floats]:
    """For each form, its references × COPY, PRO and GEN."""
    means: dict[str, list[Floats]] = {}
    for example, prediction in zip(examples, output.predictions, strict=True):
        if prediction.switches:
            mean = np.mean([token[1:] for token in prediction.switches], axis=0)
            means.setdefault(kind_of(example.answer, example), []).append(mean)
    return {form: np.array(means[form]) for form in sorted(means)}
