"""Commands for generators: split data, train, predict, score, fetch the corpora and reproduce the papers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from reg_core.errors import InputError
from reg_core.wording import count
from regweb.cli.console import AsJson, Encoding, print_json, progress_bar, say

if TYPE_CHECKING:
    from reg_core.report import Report, Table
    from reg_core.systems.base import OnProgress, Progress

app = typer.Typer()
reproduce = typer.Typer(help="Compute a paper's tables from the real corpus.", no_args_is_help=True)
app.add_typer(reproduce, name="reproduce")

Data = Annotated[Path, typer.Option(exists=True, help="Texts (a file or a folder), or a folder of WebNLG rows.")]
Splits = Annotated[Path, typer.Option("--data", exists=True, help="A folder with train/, dev/ and perhaps test/.")]
Matching = Annotated[
    Literal["loose", "case", "exact"],
    typer.Option(help="`case` ignores letter case, and `loose` accents and punctuation too."),
]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Epochs = Annotated[int | None, typer.Option(min=1, help="The most passes over the data.")]
Embeddings = Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A GloVe file, for neural systems.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting of the system. May be repeated.")
]


def _table_file(path: Path | None) -> Path | None:
    """An unknown extension is refused before the work, not after it."""
    if path:
        from reg_core.report import format_of

        format_of(path)
    return path


TablesOut = Annotated[
    Path | None, typer.Option(callback=_table_file, help="Also write the tables here, in the extension's format.")
]


@app.command()
def split(
    source: Annotated[Path, typer.Argument(exists=True, help="WebNLG or texts. Existing splits are pooled.")],
    out: Annotated[Path, typer.Option(help="The folder for train/, dev/ and test/.")],
    by: Annotated[Literal["entity", "random", "mixed", "text"], typer.Option(help="What stays together.")] = "entity",
    seed: Seed = 1,
    encoding: Encoding = "utf-8",
) -> None:
    """Split data 8:1:1 into train, dev and test."""
    from reg_core.evaluation.splits import split_folder

    counts = split_folder(source, by, seed, out, encoding)
    say(f"References in {out}: {', '.join(f'{part} {size:,}' for part, size in counts.items())}.")


@app.command()
def train(
    system: Annotated[
        str,
        typer.Argument(
            help="frequent-s1 to frequent-s4, onlyname, ferreira, neuralreg, profilereg, ranker, llm, detector, "
            "or a system from another package."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The model's folder.")],
    data: Annotated[
        Path | None, typer.Option(exists=True, help="A folder with train/ and perhaps dev/, for a system that learns.")
    ] = None,
    context: Annotated[
        Literal["names", "gold"], typer.Option(help="Show other references as their entity's name, or as written.")
    ] = "names",
    seed: Seed = 1,
    epochs: Epochs = None,
    embeddings: Embeddings = None,
    prompt: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A file with the prompt's template, for llm.")
    ] = None,
    settings: Settings = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a system. The same command resumes a neural run that was interrupted."""
    from reg_core.evaluation.training import train_folder
    from reg_core.formats.lines import read_lines

    template = "\n".join(read_lines(prompt, encoding)) if prompt else None
    chosen = _settings(settings, epochs=epochs, embeddings=embeddings, prompt=template)
    with _showing_progress(system) as on_progress:
        info = train_folder(
            system, data, out, context=context, seed=seed, settings=chosen, encoding=encoding, on_progress=on_progress
        )
    learned = f", trained on {len(info.texts):,} texts" if info.texts else ""
    say(f"Saved {system} in {out}{learned}.")


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(exists=True, help="A folder made by `regweb train`.")],
    data: Data,
    out: Annotated[Path, typer.Option(help="The file to write: a line for each reference, and `_` for an empty one.")],
    profiles: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="By default, the profiles.json beside the data.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="For a language model: count the requests, show one, and send none.")
    ] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a model's expression for each reference."""
    from reg_core.evaluation import load_examples, run_model
    from reg_core.evaluation.outputs import write_output
    from reg_core.evaluation.scoring import Scoring
    from reg_core.systems import load_model
    from reg_core.systems.llm import LanguageModel

    if out.resolve() == data.resolve():
        raise InputError(f"{out} is the data itself: choose another file for the output")
    loaded = load_model(model)
    needs_options = loaded.system.info.needs_options
    examples = load_examples(data, loaded.info.context, profiles, options=needs_options, encoding=encoding)
    if isinstance(loaded.system, LanguageModel):
        requests = loaded.system.requests([example.slot for example in examples])
        chat = loaded.system.chat
        say(f"This takes {count(len(requests), 'request')}, of which {chat.count_new(requests):,} go to {chat.server}.")
        if dry_run:
            print(requests[0].transcript)
            return
        with progress_bar("Asking") as chat.on_progress:
            chat.ask(requests)
    elif dry_run:
        raise InputError(f"--dry-run is for language models, and {loaded.info.system} sends no requests")
    output = run_model(loaded, examples)
    unusable = loaded.system.chat.unusable.notes() if isinstance(loaded.system, LanguageModel) else []
    if not any(prediction.is_answer for prediction in output.predictions):
        raise InputError(" ".join([f"{output.system} gave no usable answer, so nothing was written.", *unusable]))
    write_output(output, out)
    say("\n".join([f"Wrote {len(examples):,} lines to {out}.", *unusable, *Scoring(examples, [output]).notes]))


@app.command()
def score(
    data: Data,
    output: Annotated[Path, typer.Option(exists=True, dir_okay=False, help="A line for each reference.")],
    match: Matching = "loose",
    against: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="Another output, for a paired test. May be repeated."),
    ] = None,
    seed: Seed = 1,
    out: TablesOut = None,
    as_json: AsJson = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Score an output against the corpus, and against any participants' answers that the data holds."""
    from reg_core.evaluation import load_examples, score_report
    from reg_core.evaluation.outputs import read_output
    from reg_core.evaluation.scores import summary

    examples = load_examples(data, options=True, encoding=encoding)
    paths = [output, *(against or ())]
    outputs = [read_output(path, examples, encoding) for path in paths]
    if len({each.system for each in outputs}) < len(outputs):
        outputs = [replace(each, system=str(path)) for each, path in zip(outputs, paths, strict=True)]
    report = score_report(examples, outputs, match, seed, data.resolve().name)
    _show(report, out, as_json, {**summary(report, outputs[0]), "n": len(examples)})


@app.command()
def fetch(
    corpus: Annotated[Literal["grec", "webnlg"], typer.Argument(help="The corpus to download.")],
    out: Annotated[Path, typer.Option(help="The folder for train/, dev/ and test/.")],
    base_url: Annotated[str, typer.Option(help="GitHub, or a mirror with its paths.")] = "https://github.com",
) -> None:
    """Download a corpus from its pinned commit, and verify it."""
    from reg_core.fetch import fetch as download

    with progress_bar(f"Downloading {corpus}") as advance:
        written = download(corpus, out, base_url, advance)
    say(f"Wrote {written:,} verified files to {out}.")


@reproduce.command()
def grec(
    data: Splits, match: Matching = "case", seed: Seed = 1, out: TablesOut = None, as_json: AsJson = False
) -> None:
    """Tables 3 and 4 of the corpus paper: categories of expression, and the most frequent choice."""
    from reg_core.evaluation.reproduce.grec import reproduce_grec

    _show(reproduce_grec(data, match, seed), out, as_json)


@reproduce.command()
def profilereg(
    data: Splits,
    work: Annotated[Path, typer.Option(help="Keeps splits, models and outputs for reuse.")] = Path("profilereg-runs"),
    train_missing: Annotated[
        bool, typer.Option("--train/--no-train", help="Train the missing neural models, or leave them out.")
    ] = True,
    seed: Seed = 1,
    epochs: Epochs = None,
    embeddings: Embeddings = None,
    settings: Settings = None,
    out: TablesOut = None,
    as_json: AsJson = False,
) -> None:
    """Tables 2 and 4 of the ProfileREG paper, beside its own figures."""
    from reg_core.evaluation.reproduce.profilereg import reproduce_profilereg
    from reg_core.evaluation.reproduce.runs import Workspace

    chosen = _settings(settings, epochs=epochs, embeddings=embeddings)
    _show(reproduce_profilereg(Workspace(data, work, seed, chosen, train_missing, _showing_progress)), out, as_json)


def _settings(pairs: list[str] | None, **named: object) -> dict[str, Any]:
    from reg_core.systems.registry import read_settings

    return {key: value for key, value in named.items() if value is not None} | read_settings(pairs or ())


@contextmanager
def _showing_progress(name: str) -> Iterator["OnProgress"]:
    with progress_bar(f"Training {name}") as advance:

        def show(progress: "Progress") -> None:
            advance(progress.done, progress.total)
            if progress.metrics:
                figures = (f"{key.replace('_', ' ')} {value:.4g}" for key, value in progress.metrics.items())
                say(f"{name}: {', '.join(figures)}")

        yield show


def _show(report: "Report", out: Path | None, as_json: bool, summary: dict[str, Any] | None = None) -> None:
    from reg_core.report import format_of, render

    if as_json:
        print_json(report.to_record() | (summary or {}))
    else:
        tables = [_upright(table) if table.slug == "scores" else table for table in report.tables]
        print(render(replace(report, tables=tables), "text").decode(), end="")
    if out:
        out.write_bytes(render(report, format_of(out)))


def _upright(table: "Table") -> "Table":
    """A row for each measure and a column for each system, since eight intervals do not fit across a terminal."""
    from reg_core.report import Column, format_cell

    systems = {str(index): row for index, row in enumerate(table.rows)}
    return replace(
        table,
        columns=[Column("measure", "Measure"), *(Column(key, str(row["system"])) for key, row in systems.items())],
        rows=[
            {"measure": column.label} | {key: format_cell(row[column.key], column) for key, row in systems.items()}
            for column in table.columns[1:]
        ],
    )
