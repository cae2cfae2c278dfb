"""Commands on studies."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reg_core.errors import InputError
from regweb.cli.console import AsJson, Encoding, print_json, say
from regweb.database import open_database

if TYPE_CHECKING:
    from experiments.models import Study

app = typer.Typer()
commands = typer.Typer(help="Create, import, plan, open, pause, close and export studies.", no_args_is_help=True)
app.add_typer(commands, name="study")


@commands.command()
def create(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml")], encoding: Encoding = "utf-8", as_json: AsJson = False
) -> None:
    """Create a draft study from a TOML file. The encoding is that of its table of passages, if it has one."""
    content = file.read_bytes()
    open_database()
    from django.db import transaction

    from annotate.base.accounts.operator import adopt_orphans
    from annotate.base.projects.services import create_project
    from annotate.models import Project
    from experiments.design.table import TableFile
    from experiments.studies.services import create_study
    from experiments.studies.settings import read_toml

    try:
        settings = read_toml(content)
        if isinstance(table := settings.get("passages"), str):
            settings["passages"] = TableFile((file.parent / table.replace("\x00", "")).read_bytes(), encoding)
        named = settings.get("project")
        if table and isinstance(named, str) and not Project.objects.filter(slug=named).exists():
            with transaction.atomic():  # a table needs no corpus, so nothing else has to come first
                study = create_study(settings, create_project(named))
            adopt_orphans()
            say(f"Created the project “{named}”.")
        else:
            study = create_study(settings)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    _show_draft(study, as_json)


@commands.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip")],
    project: Annotated[str, typer.Option(help="The project to put it in, which needs none of its texts.")],
    slug: Annotated[str, typer.Option(help="Its short name. By default, the original's with -copy.")] = "",
    as_json: AsJson = False,
) -> None:
    """Create a draft of the very same material from a study's zip, which `regweb report SLUG --out FILE.zip` writes."""
    open_database()
    from annotate.base.projects.services import find_project
    from experiments.results.archive import import_study

    into = find_project(project)
    try:
        study = import_study(file, into, slug)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    _show_draft(study, as_json)


@commands.command()
def plan(
    slug: str,
    difference: Annotated[
        float | None, typer.Option(help="The smallest difference that matters: in points, or a share such as 0.1.")
    ] = None,
    budget: Annotated[float | None, typer.Option(help="The most to pay, at the study's hourly rate.")] = None,
    participants: Annotated[int | None, typer.Option(help="The number of people.")] = None,
    as_json: AsJson = False,
) -> None:
    """Propose the size that gives the most for the money, or without a goal show the study's own. Nothing changes."""
    study = _find(slug)
    from experiments.studies.planning import plan_of, proposal_for

    if (difference, budget, participants) == (None, None, None):
        found = plan_of(study)
    else:
        found = proposal_for(study, difference=difference, budget=budget, participants=participants)
    if as_json:
        return print_json(found.to_record())
    for key, figure in found.to_record().items():
        if key != "detectable":
            print(f"{key:16}{figure:9,.0f}")
    settings = ", ".join(f"{key} = {value}" for key, value in found.settings.items())
    lines = [
        found.finding.replace("**", ""),
        found.advice,
        settings and f"To use it, set {settings}.",
        found.assumptions,
    ]
    return print("", *filter(None, lines), sep="\n")


@commands.command("open")
def open_(slug: str, as_json: AsJson = False) -> None:
    """Let participants in, and print their link. This freezes the study's items, options and rules."""
    study = _find(slug)
    from annotate.base.addresses import link_caution
    from experiments.studies.services import open_study
    from regweb.address import site_address

    open_study(study)
    _show(study, as_json, _link(study))
    if caution := link_caution(_link(study)):
        say(f"{caution} See {site_address()}/help/hosting")


@commands.command()
def pause(slug: str, as_json: AsJson = False) -> None:
    """Let nobody new in. Those who have begun carry on."""
    study = _find(slug)
    from experiments.studies.services import pause_study

    pause_study(study)
    _show(study, as_json, f"Paused {slug}.")


@commands.command()
def close(slug: str, as_json: AsJson = False) -> None:
    """Hand out no more items."""
    study = _find(slug)
    from experiments.studies.services import close_study

    close_study(study)
    _show(study, as_json, f"Closed {slug}.")


@commands.command()
def export(
    slug: str,
    out: Annotated[Path, typer.Option(help="The answers (.csv), the test set (.jsonl) or the settings (.toml).")],
    participants: Annotated[bool, typer.Option("--participants", help="A CSV row per participant instead.")] = False,
    platform_ids: Annotated[bool, typer.Option("--platform-ids", help="Add the platform's IDs to a CSV.")] = False,
    payments: Annotated[bool, typer.Option("--payments", help="Whom to pay instead, and why, as .csv.")] = False,
    preregistration: Annotated[bool, typer.Option("--preregistration", help="The plan instead, as .md.")] = False,
    datasheet: Annotated[
        bool, typer.Option("--datasheet", help="The Human Evaluation Datasheet instead, as .json or .md.")
    ] = False,
) -> None:
    """Export a study's answers, a row each."""
    suffix = out.suffix.lower()
    flags = [
        ("--payments", payments, [".csv"]),
        ("--preregistration", preregistration, [".md"]),
        ("--datasheet", datasheet, [".json", ".md"]),
    ]
    if given := [(flag, suffixes) for flag, is_given, suffixes in flags if is_given]:
        flag, suffixes = given[0]
        if suffix not in suffixes or len(given) > 1 or participants or platform_ids:
            raise InputError(f"{out}: {flag} goes to {' or '.join(suffixes)}, and takes no other flag")
    elif suffix not in (".csv", ".jsonl", ".toml") or (suffix != ".csv" and (participants or platform_ids)):
        raise InputError(f"{out}: answers and participants go to .csv, the test set to .jsonl and settings to .toml")
    study = _find(slug)
    from experiments.participants.payments import payments_csv
    from experiments.results import exports
    from experiments.results.report import current_datasheet
    from experiments.studies.preregistration import preregistration_of
    from experiments.studies.settings import as_toml
    from reg_core.formats.writing import write_texts, write_whole

    if datasheet:
        sheet = current_datasheet(study)
        write_whole(out, [(sheet.as_json() if suffix == ".json" else sheet.as_markdown()).encode()])
    elif preregistration:
        write_whole(out, [preregistration_of(study).encode()])
    elif payments:
        write_whole(out, map(str.encode, payments_csv(study)))
    elif suffix == ".jsonl":
        write_texts(exports.texts_with_answers(study), out)
    elif suffix == ".toml":
        write_whole(out, [as_toml(study).encode()])
    else:
        lines = (exports.participants_csv if participants else exports.answers_csv)(study, platform_ids)
        write_whole(out, map(str.encode, lines))
    say(f"Wrote {out}.")


def _find(slug: str) -> "Study":
    open_database()
    from experiments.studies.services import find_study

    return find_study(slug)


def _link(study: "Study") -> str:
    from experiments.studies.platforms import entry_link
    from regweb.address import site_address

    return entry_link(study, site_address())


def _show_draft(study: "Study", as_json: bool) -> None:
    from experiments.studies.cautions import cautions

    for note in study.notes + cautions(study):
        say(note)
    _show(study, as_json, f"Created a draft. To let participants in: regweb study open {study.slug}")


def _show(study: "Study", as_json: bool, message: str) -> None:
    if as_json:
        sizes = {"texts": study.sampled.count(), "items": study.pool.items.count()}
        print_json({"slug": study.slug, "state": study.state, "link": _link(study), **sizes})
    else:
        print(message)
