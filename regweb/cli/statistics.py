"""Statistics on anyone's data: a command for each analysis of a file, made from the options that it declares."""

from collections.abc import Callable
from inspect import Parameter, Signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from reg_core.errors import InputError
from reg_core.stats.analyses.files import FILE_ANALYSES, FileAnalysis, Option
from regweb.cli.console import AsJson, Encoding, print_json, say

if TYPE_CHECKING:
    from reg_core.report import Report

app = typer.Typer()

Out = Annotated[
    Path | None, typer.Option(help="Also write the tables (.csv, .xlsx, .tex, .md, .json, .txt) or chart (.svg, .pdf).")
]
More = Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")]


def _command(analysis: FileAnalysis) -> Callable[..., None]:
    # "--scale a b" gives b as a further argument, which joins the one list that an analysis requires.
    several = next((option.name for option in analysis.options if option.kind is list and option.is_required), "")

    def run(file: Path, out: Path | None, as_json: bool, more: list[str] | None = None, **given: Any) -> None:
        from reg_core.report import render

        if more:
            given[several] = [*given[several], *more]
        report = analysis.function(file, **{name: value for name, value in given.items() if value is not None})
        if out:
            _write(report, out, file)
        if as_json:
            print_json(_summary(analysis, report))
        else:
            typer.echo(render(report, "text"), nl=False)  # as UTF-8, which a name may need whatever the locale

    file = Annotated[Path, typer.Argument(help=f"A CSV, TSV or XLSX file. {analysis.about}")]
    parameters = [
        _parameter("file", file, Parameter.empty),
        *([_parameter("more", More, None)] if several else []),
        *map(_option, analysis.options),
        _parameter("encoding", Encoding, "utf-8"),
        _parameter("out", Out, None),
        _parameter("as_json", AsJson, False),
    ]
    command: Any = run
    command.__signature__ = Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _parameter(name: str, annotation: Any, default: Any) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def _option(option: Option) -> Parameter:
    is_list = option.kind is list
    kind: Any = Literal[tuple(option.choices)] if option.choices else list[str] if is_list else option.kind
    default = None if is_list and not option.is_required else option.default
    is_labelled = option.label and not option.choices
    hints = [f"{option.label}." if is_labelled else "", option.help, "It can be repeated." if is_list else ""]
    described = typer.Option(
        f"--{option.flag or option.name.replace('_', '-')}",
        help=" ".join(filter(None, hints)),
        metavar=option.metavar or None,
        show_default=bool(default),
        min=option.bounds[0],
        max=option.bounds[1],
    )
    return _parameter(option.name, Annotated[kind, described], default)


def _summary(analysis: FileAnalysis, report: "Report") -> dict[str, Any]:
    assert report.findings
    notes = list(dict.fromkeys(note for table in report.tables for note in table.notes))
    about = {"notes": notes, "signature": report.tables[0].signature, "report": report.to_record()}
    return analysis.summary(report.findings) | about


def _write(report: "Report", out: Path, file: Path) -> None:
    from reg_core.report import format_of, render

    if out.exists() and out.samefile(file):
        raise InputError(f"{out} holds the answers; write the tables to another file")
    if (suffix := out.suffix.lower()) not in (".svg", ".pdf"):
        out.write_bytes(render(report, format_of(out)))
    elif report.figures:
        out.write_bytes(render(report.figures[0], suffix[1:]))
    else:
        raise InputError(f"{out}: this report has no chart")
    say(f"Wrote {out}.")


for each in FILE_ANALYSES.values():
    app.command(each.name, help=each.function.__doc__)(_command(each))
