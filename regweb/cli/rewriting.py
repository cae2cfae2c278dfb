"""The command that gives real text natural references."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from regweb.cli.batch import Conversion, InFormat, OutFormat, Paths, protect_input
from regweb.cli.console import AsJson, Encoding, progress_bar

if TYPE_CHECKING:
    from reg_core.corpus import Text

_MOST_NOTES = 3

app = typer.Typer()


@app.command()
def rewrite(
    model: Annotated[Path, typer.Argument(exists=True, help="A folder made by `regweb train`.")],
    paths: Paths,
    out: Annotated[Path, typer.Option(help="A .txt file for the words alone, or a corpus file with the marks too.")],
    gender: Annotated[
        Literal["male", "female", "neuter", "plural"] | None,
        typer.Option(help="The main subjects' gender. Without it, a pronoun needs marked ones or a subdomain."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="Draw each expression by its probability. By default, the likeliest is taken.")
    ] = None,
    format: OutFormat = None,
    source_format: InFormat = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Choose anew each marked reference or, in a text without marks, each repeat of the subject's name."""
    from reg_core import rewrite as rewriting
    from reg_core.formats import read_paths
    from reg_core.systems import load_model

    protect_input(paths, out)
    loaded = load_model(model)
    notes: Counter[str] = Counter()
    unsettled: set[str] = set()

    def change(text: "Text") -> "Text":
        rewritten = rewriting.rewrite(text, loaded.system, gender, loaded.info.context, seed=seed)
        notes.update(rewritten.notes)
        unsettled.update(rewritten.unknown_genders)
        return rewritten.text

    with progress_bar("Rewriting") as advance:
        items = read_paths(paths, format=source_format, encoding=encoding, on_progress=advance)
        run = _Rewriting(items, change)
        run.write(out, format)
    run.notes += list(notes)[:_MOST_NOTES]
    if len(notes) > _MOST_NOTES:
        run.notes.append(f"and the like for {len(notes) - _MOST_NOTES:,} more")
    if unsettled and not gender:
        run.notes.append("--gender female, male, neuter or plural states the main subjects' gender")
    if run.texts and not run.marks:
        run.notes.append("no reference was found: a text without marks needs its subject's name as its title")
    run.finish(out, as_json)


class _Rewriting(Conversion):
    def write(self, out: Path, format: str | None) -> None:
        from reg_core.formats.lines import write_lines

        if (format or out.suffix).lower() not in ("text", ".txt"):
            super().write(out, format)
        elif bodies := [text.body for text in self._distinct_texts()]:
            out.parent.mkdir(parents=True, exist_ok=True)
            write_lines(out, ["\n\n".join(bodies)])
