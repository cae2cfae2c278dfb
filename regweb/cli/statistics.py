"""Statistics on anyone's data."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from reg_core.errors import InputError
from reg_core.report import Report, format_of, render
from regweb.cli.console import AsJson, Encoding, print_json, say

app = typer.Typer()


class Ties(StrEnum):
    davidson = "davidson"
    half = "half"


File = Annotated[Path, typer.Argument(help="A CSV, TSV or XLSX file with a row for each answer.")]
Group = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of texts, which are resampled whole.")]
Seed = Annotated[int, typer.Option(min=0, help="The seed of the bootstrap.")]
Resamples = Annotated[int, typer.Option(min=0, max=100_000, help="Bootstrap resamples; 0 gives no intervals.")]
Out = Annotated[
    Path | None, typer.Option(help="Also write the tables (.csv, .xlsx, .tex, .md, .json, .txt) or chart (.svg, .pdf).")
]


def _column(what: str) -> Any:
    return typer.Option(metavar="COLUMN", help=f"The column of {what}.")


@app.command()
def agreement(
    file: File,
    group: Group = None,
    item: Annotated[str, _column("items")] = "item",
    rater: Annotated[str, _column("raters")] = "rater",
    label: Annotated[str, _column("labels; an empty cell is a missing answer")] = "label",
    seed: Seed = 1,
    resamples: Resamples = 1000,
    encoding: Encoding = "utf-8",
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Raw agreement, Krippendorff's alpha, Fleiss' and Cohen's kappa and Gwet's AC1, with intervals."""
    from reg_core.stats import agreement_file_report

    report = agreement_file_report(
        file, item=item, rater=rater, label=label, group=group, encoding=encoding, seed=seed, resamples=resamples
    )
    _write(report, out, file)
    if not as_json:
        return _show(report)
    record = report.to_record()
    table = record["tables"][0]
    overall = {key: cell for key, cell in table["rows"][0].items() if key != "group"}
    return print_json({**overall, "notes": table["notes"], "signature": table["signature"], "report": record})


@app.command()
def preferences(
    file: File,
    group: Group = None,
    ties: Annotated[Ties, typer.Option(help="Davidson's model of ties, or a tie as half a win.")] = Ties.davidson,
    left: Annotated[str, _column("systems shown on the left")] = "left",
    right: Annotated[str, _column("systems shown on the right")] = "right",
    winner: Annotated[str, _column("winners: left, right or tie")] = "winner",
    item: Annotated[str | None, _column("items, for agreement between participants")] = None,
    participant: Annotated[str | None, _column("participants")] = None,
    seed: Seed = 1,
    resamples: Resamples = 1000,
    encoding: Encoding = "utf-8",
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Sign tests, a Bradley-Terry ranking, agreement and side bias from pairwise judgements."""
    from reg_core.stats import preference_file_report

    report = preference_file_report(
        file,
        left=left,
        right=right,
        winner=winner,
        group=group,
        item=item,
        participant=participant,
        ties=ties.value,
        encoding=encoding,
        seed=seed,
        resamples=resamples,
    )
    _write(report, out, file)
    if not as_json:
        return _show(report)
    record = report.to_record()
    ranking = next(table for table in record["tables"] if table["slug"] == "ranking")
    systems = [_flatten_score(**row) for row in ranking["rows"]]
    return print_json(
        {"systems": systems, "notes": ranking["notes"], "signature": ranking["signature"], "report": record}
    )


def _flatten_score(name: str, score: dict[str, Any], **totals: int) -> dict[str, Any]:
    interval = {key: part for key, part in score.items() if key != "value"}
    return {"name": name, "score": score["value"], **interval, **totals}


def _show(report: Report) -> None:
    typer.echo(render(report, "text"), nl=False)  # as UTF-8, which a name may need whatever the locale


def _write(report: Report, out: Path | None, file: Path) -> None:
    if out is None:
        return
    if out.exists() and out.samefile(file):
        raise InputError(f"{out} holds the answers; write the tables to another file")
    if (suffix := out.suffix.lower()) not in (".svg", ".pdf"):
        out.write_bytes(render(report, format_of(out)))
    elif report.figures:
        out.write_bytes(render(report.figures[0], suffix[1:]))
    else:
        raise InputError(f"{out}: this report has no chart")
    say(f"Wrote {out}.")
