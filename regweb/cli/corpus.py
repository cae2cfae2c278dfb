"""Commands on corpus files, which need no database."""

from pathlib import Path
from typing import Annotated

import typer

from regweb.cli.batch import Conversion, InFormat, Language, Out, OutFormat, Paths, protect_input
from regweb.cli.console import AsJson, Encoding, progress_bar

app = typer.Typer()


@app.command()
def convert(
    paths: Paths,
    out: Out,
    format: OutFormat = None,
    source_format: InFormat = None,
    encoding: Encoding = "utf-8",
    language: Language = "",
    as_json: AsJson = False,
) -> None:
    """Convert corpus files to another format, and say what it cannot hold."""
    from reg_core.formats import read_paths

    protect_input(paths, out)
    with progress_bar("Converting") as advance:
        conversion = Conversion(
            read_paths(paths, format=source_format, encoding=encoding, on_progress=advance, language=language)
        )
        conversion.write(out, format)
    conversion.finish(out, as_json)


@app.command()
def suggest(
    paths: Paths,
    out: Out,
    model: Annotated[Path | None, typer.Option(help="A folder from `regweb train detector`. Else, rules.")] = None,
    format: OutFormat = None,
    source_format: InFormat = None,
    encoding: Encoding = "utf-8",
    language: Language = "",
    as_json: AsJson = False,
) -> None:
    """Mark the references to each text's main subject, in place of any marks that it has."""
    from dataclasses import replace

    from reg_core.corpus import Text
    from reg_core.formats import read_paths
    from reg_core.systems import detector

    protect_input(paths, out)
    trained = detector.Detector.load(model) if model else None

    def marked(text: Text) -> Text:
        mentions = detector.suggest(text, trained)
        if note := detector.limit_note(mentions):
            conversion.notes.append(f"{text.title} (id {text.id}): {note}")
        return replace(text, mentions=mentions, annotator="", empty_gold=False)

    with progress_bar("Suggesting") as advance:
        items = read_paths(paths, format=source_format, encoding=encoding, on_progress=advance, language=language)
        conversion = Conversion(items, marked)
        conversion.write(out, format)
    conversion.finish(out, as_json)


@app.command()
def wikipedia(
    titles: Annotated[Path, typer.Argument(help="A file with a title or an article's address on each line.")],
    out: Out,
    contact: Annotated[str, typer.Option(help="Your e-mail address or web page, which Wikipedia asks for.")],
    api: Annotated[str, typer.Option(envvar="REGWEB_WIKIPEDIA_API")] = "https://en.wikipedia.org/w/api.php",
    subdomain: Annotated[str, typer.Option(help="The subdomain of all these texts.")] = "",
    profiles: Annotated[bool, typer.Option("--profiles", help="Write three-sentence profiles as JSON.")] = False,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Fetch the introductions of Wikipedia articles, with their attribution."""
    from reg_core.formats.lines import read_lines, write_json
    from reg_core.wikipedia import fetch_introductions, fetch_profiles

    protect_input([titles], out)
    lines = read_lines(titles, encoding)
    with progress_bar("Fetching") as advance:
        if profiles:
            found, problems = fetch_profiles(lines, api_url=api, contact=contact, on_progress=advance)
            conversion = Conversion([])
            conversion.problems, conversion.texts = problems, len(found)
            if found:
                write_json(out, [{"entity": title, "profile": profile} for title, profile in found.items()])
        else:
            conversion = Conversion(
                fetch_introductions(lines, api_url=api, contact=contact, subdomain=subdomain, on_progress=advance)
            )
            conversion.write(out, None)
    conversion.finish(out, as_json)
