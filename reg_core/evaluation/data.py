"""Examples from whatever a path holds: WebNLG's rows, or texts in any annotation format."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from reg_core.corpus import SPLITS, Text
from reg_core.errors import InputError
from reg_core.formats import load_texts, webnlg
from reg_core.languages import PronounLists
from reg_core.options import with_options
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
    by_entity = _load_profiles(path, profiles)
    if webnlg.is_webnlg(path):
        examples = webnlg.row_examples(webnlg.read_webnlg(path, encoding), by_entity, context)
    elif any(webnlg.is_webnlg(path / split) for split in SPLITS):
        raise InputError(f"{path} holds WebNLG's splits: name one of them, such as {path / 'test'}")
    else:
        examples = text_examples(load_texts([path], encoding=encoding), context, by_entity, options=options)
    if not examples:
        raise InputError(f"{path} holds no marked references")
    return examples


def load_training(
    path: Path, context: Context = "names", *, options: bool = False, encoding: str = "utf-8"
) -> tuple[list[Example], list[Example]]:
    """The train and dev examples of a folder with train/ and perhaps dev/, or of texts that name their splits."""
    if webnlg.is_webnlg(path):
        return load_examples(path, context, encoding=encoding), []
    if webnlg.is_webnlg(path / "train"):
        dev = load_examples(path / "dev", context, encoding=encoding) if webnlg.is_webnlg(path / "dev") else []
        return load_examples(path / "train", context, encoding=encoding), dev
    profiles = _load_profiles(path)
    train, dev = (text_examples(texts, context, profiles, options=options) for texts in training_texts(path, encoding))
    return train, dev


def training_texts(path: Path, encoding: str = "utf-8") -> tuple[list[Text], list[Text]]:
    """The train and dev texts. Those of the test split are left out."""
    if webnlg.is_webnlg(path) or webnlg.is_webnlg(path / "train"):
        raise InputError(f"{path} holds WebNLG's rows, and this needs texts with marks")
    if (path / "train").is_dir():
        has_dev = (path / "dev").is_dir() and any((path / "dev").iterdir())
        dev = load_texts(path / "dev", encoding=encoding) if has_dev else []
        return load_texts(path / "train", encoding=encoding), dev
    texts = load_texts(path, encoding=encoding)
    if not (train := [text for text in texts if text.split not in ("dev", "test")]):
        raise InputError(f"{path} holds only dev and test texts, so there is nothing to train on")
    return train, [text for text in texts if text.split == "dev"]


def text_examples(
    texts: Iterable[Text],
    context: Context = "names",
    profiles: Mapping[str, str] | None = None,
    *,
    options: bool = False,
    pronouns: PronounLists | None = None,
) -> list[Example]:
    """The examples of many texts. `profiles` are by entity, which for a main subject is the title."""
    if options:
        texts = (with_options(text, pronouns) for text in texts)
    return [example for text in texts for example in examples_of(text, context, profiles)]


def _load_profiles(data: Path, profiles: Path | None = None) -> dict[str, str]:
    found = profiles or find_profiles(data)
    return webnlg.read_profiles(Path(found)) if found else {}


def find_profiles(path: Path) -> Path | None:
    candidates = (folder / webnlg.PROFILES_FILE for folder in (path, *path.resolve().parents[: 1 + path.is_file()]))
    return next((candidate for candidate in candidates if candidate.is_file()), None)
