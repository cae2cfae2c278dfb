"""What the commands that turn corpus files into another file share."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reg_core.errors import InputError
from reg_core.wording import count
from regweb.cli.console import print_json, say

if TYPE_CHECKING:
    from reg_core.corpus import Text
    from reg_core.formats import Problem

Paths = Annotated[list[Path], typer.Argument(help="Files, folders or zips.")]
Out = Annotated[Path, typer.Option(help="A .jsonl, .csv, .conllu, .xml or .zip file, or a folder.")]
OutFormat = Annotated[
    str | None,
    typer.Option("--format", help="jsonl, grec, xml, csv, brat, conllu, conllu-files or mentions."),
]
InFormat = Annotated[
    str | None,
    typer.Option(
        "--from", help="A format, such as grec, csv, text, conllu, brat or doccano. By default, each file says."
    ),
]
Language = Annotated[str, typer.Option(help="A code such as de or pt-BR, for the texts that name no language.")]


class Conversion:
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
        say(f"Wrote {count(self.texts, 'text')} with {count(self.marks, 'mark')} to {out}.")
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
            self.notes.append(f"left out {count(repeats, 'repeat')} of a text that was already read")


def protect_input(paths: list[Path], out: Path) -> None:
    if out.exists() and any(path.exists() and path.samefile(out) for path in paths):
        raise InputError(f"{out} is also the input, and whatever was skipped would be lost; choose another --out")
