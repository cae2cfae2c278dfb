"""Commands on corpus files, which need no database."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reg_core.errors import InputError
from regweb.cli.console import AsJson, Encoding, print_json, progress_bar, say

if TYPE_CHECKING:
    from reg_core.corpus import Text
    from reg_core.formats import Problem

app = typer.Typer()

_Paths = Annotated[list[Path], typer.Argument(help="Files, folders or zips.")]
_Out = Annotated[Path, typer.Option(help="A .jsonl, .csv, .xml or .zip file, or a folder.")]
_OutFormat = Annotated[
    str | None, typer.Option("--format", help="jsonl, grec, xml, csv or brat. By default, the extension of --out says.")
]
_InFormat = Annotated[
    str | None,
    typer.Option(
        "--from", help="grec, jsonl, text, csv, xlsx, brat, doccano or label-studio. By default, each file says."
    ),
]


@app.command()
def convert(
    paths: _Paths,
    out: _Out,
    format: _OutFormat = None,
    source_format: _InFormat = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Convert corpus files to another format, and say what it cannot hold."""
    from reg_core.formats import read_paths

    _protect(paths, out)
    with progress_bar("Converting") as advance:
        run = _Run(read_paths(paths, format=source_format, encoding=encoding, on_progress=advance))
        run.write(out, format)
    run.finish(out, as_json)


@app.command()
def suggest(
    paths: _Paths,
    out: _Out,
    model: Annotated[Path | None, typer.Option(help="A folder from `regweb train detector`. Else, rules.")] = None,
    format: _OutFormat = None,
    source_format: _InFormat = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Mark the references to each text's main subject, in place of any marks that it has."""
    from dataclasses import replace

    from reg_core.formats import read_paths
    from reg_core.systems import detector

    _protect(paths, out)
    trained = detector.Detector.load(model) if model else None
    with progress_bar("Suggesting") as advance:
        items = read_paths(paths, format=source_format, encoding=encoding, on_progress=advance)
        run = _Run(items, lambda text: replace(text, mentions=detector.suggest(text, trained), annotator=""))
        run.write(out, format)
    run.finish(out, as_json)


@app.command()
def wikipedia(
    titles: Annotated[Path, typer.Argument(help="A file with a title or an article's address on each line.")],
    out: _Out,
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

    _protect([titles], out)
    lines = read_lines(titles, encoding)
    with progress_bar("Fetching") as advance:
        if profiles:
            found, problems = fetch_profiles(lines, api_url=api, contact=contact, on_progress=advance)
            run = _Run([])
            run.problems, run.texts = problems, len(found)
            if found:
                write_json(out, [{"entity": title, "profile": profile} for title, profile in found.items()])
        else:
            run = _Run(
                fetch_introductions(lines, api_url=api, contact=contact, subdomain=subdomain, on_progress=advance)
            )
            run.write(out, None)
    run.finish(out, as_json)


class _Run:
    """Writes the good texts as they come, and fails at the end if anything was skipped."""

    def __init__(self, items: Iterable["Text | Problem"], change: Callable[["Text"], "Text"] | None = None) -> None:
        self._items, self._change = items, change
        self.texts = self.marks = 0
        self.problems: list[Problem] = []
        self.notes: list[str] = []

    def write(self, out: Path, format: str | None) -> None:
        from itertools import chain, islice

        from reg_core.formats import write_texts

        texts = self._distinct_texts()
        if first := list(islice(texts, 1)):  # or a file of that name would be emptied for nothing
            self.notes += write_texts(chain(first, texts), out, format)

    def finish(self, out: Path, as_json: bool) -> None:
        skipped = [problem for problem in self.problems if problem.skipped]
        notes = [*(str(problem) for problem in self.problems if not problem.skipped), *self.notes]
        for line in (*(f"Skipped {problem}" for problem in skipped), *(f"Note: {note}" for note in notes)):
            say(line)
        if as_json:
            problems = [{"where": problem.where, "cause": problem.cause} for problem in skipped]
            print_json({"texts": self.texts, "marks": self.marks, "skipped": problems, "notes": notes})
        if not self.texts:
            raise InputError("no text could be read, so nothing was written")
        say(f"Wrote {_count(self.texts, 'text')} with {_count(self.marks, 'mark')} to {out}.")
        if skipped:
            raise typer.Exit(1)

    def _distinct_texts(self) -> Iterator["Text"]:
        from reg_core.formats import Problem

        seen: dict[tuple[str, str], int] = {}
        repeats = 0
        for item in self._items:
            if isinstance(item, Problem):
                self.problems.append(item)
                continue
            text = self._change(item) if self._change else item
            key, content = (text.id, text.annotator), hash((text.body, text.mentions))
            if key not in seen:
                seen[key] = content
                self.texts += 1
                self.marks += len(text.mentions)
                yield text
            elif seen[key] == content:
                repeats += 1
            else:
                self.problems.append(
                    Problem(f"text {text.id}", "an earlier text has this id, with other words or marks")
                )
        if repeats:
            self.notes.append(f"left out {_count(repeats, 'repeat')} of a text that was already read")


def _protect(paths: list[Path], out: Path) -> None:
    if out.exists() and any(path.exists() and path.samefile(out) for path in paths):
        raise InputError(f"{out} is also the input, and whatever was skipped would be lost; choose another --out")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
