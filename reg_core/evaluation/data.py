"""Examples from whatever a path holds: WebNLG's rows, or texts in any annotation format."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from reg_core.corpus import SPLITS, Text
from reg_core.errors import InputError
from reg_core.formats import webnlg
from reg_core.slots import Context, Example, examples_of


def load_examples(
    path: Path,
    context: Context = "names",
    profiles: Path | None = None,
    *,
    options: bool = False,
    encoding: str = "utf-8",
) -> list[Example]:
    """An example for each reference, in the order of the data (files by name).

    Without `profiles`, a profiles.json in the folder or beside it is used. `options` generates the missing ones.
    """
    path = Path(path)
    profiles = profiles or find_profiles(path)
    by_entity = webnlg.read_profiles(Path(profiles)) if profiles else {}
    if webnlg.is_webnlg(path):
        examples = webnlg.row_examples(webnlg.read_webnlg(path, encoding), by_entity, context)
    elif any(webnlg.is_webnlg(path / split) for split in SPLITS):
        raise InputError(f"{path} holds WebNLG's splits: name one of them, such as {path / 'test'}")
    else:
        from reg_core.formats import load_texts

        examples = text_examples(load_texts([path], encoding=encoding), context, by_entity, options=options)
    if not examples:
        raise InputError(f"{path} holds no marked references")
    return examples


def text_examples(
    texts: Iterable[Text],
    context: Context = "names",
    profiles: Mapping[str, str] | None = None,
    *,
    options: bool = False,
) -> list[Example]:
    """The examples of many texts. `profiles` are by entity, which for a main subject is the title."""
    if options:
        from reg_core.options import with_options

        texts = map(with_options, texts)
    examples = [example for text in texts for example in examples_of(text, context)]
    profiles = profiles or {}
    return [
        replace(example, slot=replace(example.slot, profile=profile))
        if (profile := profiles.get(example.slot.entity))
        else example
        for example in examples
    ]


def find_profiles(path: Path) -> Path | None:
    candidates = (folder / webnlg.PROFILES_FILE for folder in (path, *path.resolve().parents[: 1 + path.is_file()]))
    return next((candidate for candidate in candidates if candidate.is_file()), None)
