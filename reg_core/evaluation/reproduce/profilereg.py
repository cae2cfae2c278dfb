"""Tables 2 and 4 and Figure 3 of the ProfileREG paper, beside its own figures."""

from collections.abc import Mapping
from dataclasses import replace

from reg_core.corpus import SPLITS
from reg_core.errors import InputError
from reg_core.evaluation.breakdowns import seen_table, switch_figure, switch_table
from reg_core.evaluation.caveats import overlaps
from reg_core.evaluation.outputs import Output, read_output
from reg_core.evaluation.reproduce import published
from reg_core.evaluation.reproduce.runs import Condition, Split, Workspace
from reg_core.evaluation.scores import SCORE_COLUMNS, comparison_table
from reg_core.evaluation.scoring import Scoring
from reg_core.fetch import has_published_training_contexts
from reg_core.formats import webnlg
from reg_core.normalising import Match
from reg_core.report import Cell, Column, Report, Table, signature
from reg_core.systems import Prediction

_SPLITS: dict[Split, str] = {"original": "Original", "entity": "Entity-separated", "random": "Random"}
_ENTITY_NAME = "entity's name"
_AUTHORS_OUTPUT = "neuralreg, its authors' output"
_CONDITIONS = (
    *(Condition("original", system) for system in ("onlyname", "ferreira", "neuralreg", "profilereg")),
    Condition("original", "profilereg", "gold"),
    *(Condition("entity", system) for system in ("onlyname", "ferreira", "profilereg")),
    *(Condition("random", system) for system in ("onlyname", "ferreira", "profilereg")),
    Condition("mixed", "profilereg"),
)

Outputs = Mapping[Condition, Output]


def reproduce_profilereg(space: Workspace) -> Report:
    if not all(webnlg.is_webnlg(space.data / split) for split in SPLITS):
        raise InputError(f"{space.data} must hold WebNLG's train, dev and test, as regweb fetch webnlg makes them")
    outputs = {condition: output for condition in _CONDITIONS if (output := space.output(condition))}
    for split in _SPLITS:
        names = [Prediction(example.slot.name, "name") for example in space.test(split)]
        outputs[Condition(split, _ENTITY_NAME)] = Output(_ENTITY_NAME, names)
    if (path := space.data / "outputs" / "neuralreg-catt.test.txt").is_file():
        theirs = replace(read_output(path, space.test("original")), system=_AUTHORS_OUTPUT)
        outputs[Condition("original", _AUTHORS_OUTPUT)] = theirs
    tables = [_table_2(space, outputs, "loose"), _table_2(space, outputs, "case"), _leads(space, outputs)]
    figures = []
    if mixed := outputs.get(Condition("mixed", "profilereg")):
        tables.append(_table_4(space, mixed))
    if random := outputs.get(Condition("random", "profilereg")):
        switch = switch_table(Scoring(space.test("random"), [random], seed=space.seed, data=f"random-{space.seed}"))
        tables.append(replace(switch, title="Figure 3. The switch by form, on Random"))
        figures.append(switch_figure(space.test("random"), random))
    report = Report("ProfileREG and its baselines on WebNLG", [table for table in tables if table.rows], figures)
    if has_published_training_contexts(space.data):
        return report
    return report.with_note("The context files of train differ from the published ones.")


def _table_2(space: Workspace, outputs: Outputs, match: Match) -> Table:
    rows: list[dict[str, Cell]] = []
    for split, label in _SPLITS.items():
        for system in (_ENTITY_NAME, "onlyname", "ferreira", "neuralreg", _AUTHORS_OUTPUT, "profilereg"):
            for condition, output in outputs.items():
                if (condition.split, condition.system) == (split, system):
                    (found,) = Scoring(space.test(split), [output], match, space.seed).against_corpus
                    values = {key: value if key == "accuracy" else value.value for key, value in found.items()}
                    rows.append({"split": label, "system": output.label, "context": output.context, **values})
            if match == "loose" and (figures := published.TABLE_2.get((split, system))):
                paper = dict(zip(published.TABLE_2_MEASURES, figures, strict=True)) | {"type_accuracy": None}
                rows.append({"split": label, "system": f"{system} in the paper", "context": "gold", **paper})
    notes = [
        "The paper's entity-separated and random splits are other draws, and a draw moves every score.",
        "Ferreira is given the corpus's own descriptions, so its scores are an upper bound.",
        *_notes(space, outputs),
    ]
    if missing := [space.name(condition) for condition in _CONDITIONS if condition not in outputs]:
        notes.append(f"Not trained yet: {', '.join(missing)}.")
    return Table(
        slug=f"table-2-{match}",
        title=f"Table 2. Three splits, {match} match",
        reading="With the context “names” a system sees other references as their entities' names, "
        "and with “gold” as they were written.",
        columns=(Column("split", "Split"), Column("system", "System"), Column("context", "Context"), *SCORE_COLUMNS),
        rows=rows,
        signature=_signature(space, match),
        notes=notes,
    )


def _leads(space: Workspace, outputs: Outputs) -> Table:
    """ProfileREG's accuracy against that of each other system on the same draw."""
    rows = [
        {**comparison_table(Scoring(space.test(split), [ours, other], seed=space.seed)).rows[0], "split": label}
        for split, label in _SPLITS.items()
        if (ours := outputs.get(Condition(split, "profilereg")))
        for condition, other in outputs.items()
        if condition.split == split and condition.system != "profilereg"
    ]
    return Table(
        slug="profilereg-leads",
        title="ProfileREG's lead in accuracy, with the context “names”",
        reading="Each row is a paired test on one draw, and an interval that holds 0 shows no clear lead.",
        columns=(
            Column("split", "Split"),
            Column("second", "Over"),
            Column("difference", "Difference", "percent"),
            Column("p", "p", "p"),
        ),
        rows=rows,
        signature=_signature(space, "loose"),
        notes=_notes(space, outputs),
    )


def _notes(space: Workspace, outputs: Outputs) -> list[str]:
    found = (
        f"{_SPLITS.get(condition.split, condition.split.capitalize())}: {note}"
        for condition, output in outputs.items()
        for note in overlaps(space.test(condition.split, condition.context), [output])
    )
    return ["Every system generated its expressions: WebNLG has no options.", *dict.fromkeys(found)]


def _table_4(space: Workspace, output: Output) -> Table:
    matches: tuple[Match, ...] = ("loose", "case")
    loose, case = (
        seen_table(Scoring(space.test("mixed"), [output], m, space.seed, f"mixed-{space.seed}")) for m in matches
    )
    rows = []
    for row, strict in zip(loose.rows, case.rows, strict=True):
        accuracy, support = published.TABLE_4[str(row["entities"]), str(row["form"])]
        rows.append({**row, "case": strict["accuracy"], "paper": accuracy, "paper_support": support})
    return replace(
        loose,
        slug="table-4",
        title="Table 4. ProfileREG on seen and unseen entities",
        columns=(
            *loose.columns[1:-1],
            Column("case", "With case match", "percent"),
            Column("paper", "In the paper", "percent"),
            Column("paper_support", "Its references", "count"),
            loose.columns[-1],
        ),
        rows=rows,
    )


def _signature(space: Workspace, match: Match) -> str:
    sizes = "+".join(str(len(space.test(split))) for split in _SPLITS)
    return signature(data=space.data.resolve().name, match=match, seed=space.seed, n=sizes)
