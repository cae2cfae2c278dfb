"""The command that gives real text natural references."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from regweb.cli.batch import InFormat, Out, OutFormat, Paths, Run
from regweb.cli.console import AsJson, Encoding, progress_bar

app = typer.Typer()


@app.command()
def rewrite(
    model: Annotated[Path, typer.Argument(exists=True, help="A folder made by `regweb train`.")],
    paths: Paths,
    out: Out,
    gender: Annotated[
        Literal["male", "female", "neuter", "plural"] | None,
        typer.Option(help="The main subjects' gender. By default, each text's own words say."),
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

    loaded = load_model(model)
    with progress_bar("Rewriting") as advance:
        items = read_paths(paths, format=source_format, encoding=encoding, on_progress=advance)
        run = Run(items, lambda text: rewriting.rewrite(text, loaded.system, gender, loaded.info.context).text)
        run.write(out, format)
    run.finish(out, as_json)
