"""Files, folders and zips into texts. A bad file or row is named with its cause, and the good ones are read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats import brat, doccano, grec, json_files, jsonl, label_studio, plain, tabular
from reg_core.formats.base import Items, Problem
from reg_core.formats.catalogue import SUFFIXES, format_named
from reg_core.formats.decoding import decode
from reg_core.formats.files import File, find_files

Paths = Path | str | Iterable[Path | str]
OnProgress = Callable[[int, int], None]

_BY_SUFFIX = {
    ".xml": "grec",
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".xlsm", ".xls"), "csv"),
    ".txt": "text",
    ".ann": "brat",
}
_RECORD_READERS = {"jsonl": jsonl.read_record, "doccano": doccano.read_record, "label-studio": label_studio.read_record}
_BRAT_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")


def read_paths(
    paths: Paths, *, format: str | None = None, encoding: str = "utf-8", on_progress: OnProgress | None = None
) -> Items:
    """Every text under the paths, in the order of their files' names, with a `Problem` for whatever was not read.

    A text with several annotators comes once for each, under one id. Progress is counted in bytes.
    """
    forced = format_named(format).name if format else None
    decode(b"", encoding)  # an unknown encoding is refused once, not for every file
    given = [Path(paths)] if isinstance(paths, Path | str) else [Path(path) for path in paths]
    report = on_progress or (lambda done, total: None)
    with ExitStack() as stack:
        found = list(find_files(given, encoding, stack))
        yield from (item for item in found if isinstance(item, Problem))
        files = [item for item in found if isinstance(item, File)]
        if not found:
            yield Problem(", ".join(path.name for path in given), "there are no files in it")
        corpus, done, total = _Corpus(files, forced), 0, sum(file.size for file in files)
        for file in files:
            file.on_progress = _share_of(report, done, file.size, total)
            yield from _read_file(corpus, file)
            done += file.size
            report(done, total)


def load_texts(
    paths: Paths,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    on_progress: OnProgress | None = None,
    notes: list[str] | None = None,
) -> list[Text]:
    """All the texts, or an `InputError` on the first that is skipped. `notes` receives the lesser problems."""
    texts = []
    for item in read_paths(paths, format=format, encoding=encoding, on_progress=on_progress):
        if isinstance(item, Text):
            texts.append(item)
        elif item.skipped:
            raise InputError(str(item))
        elif notes is not None:
            notes.append(str(item))
    return texts


def _share_of(report: OnProgress, done: int, size: int, total: int) -> Callable[[float], None]:
    return lambda share: report(done + int(share * size), total)


def _read_file(corpus: "_Corpus", file: File) -> Items:
    """A remark that holds for many of a file's entries is made once, at the end."""
    remarks: dict[str, Problem] = {}
    counts: Counter[str] = Counter()
    try:
        for item in corpus.read(file):
            if isinstance(item, Text):
                yield replace(item, split=file.split) if file.split and not item.split else item
            elif item.skipped:
                yield item
            else:
                remarks.setdefault(item.cause, item)
                counts[item.cause] += 1
    except InputError as error:
        yield Problem(file.name, str(error))
    for cause, first in remarks.items():
        yield replace(first, cause=f"{cause} (and {counts[cause] - 1:,} more times)") if counts[cause] > 1 else first


class _Corpus:
    """The files of one import, where a file's meaning can depend on those beside it."""

    def __init__(self, files: list[File], forced: str | None) -> None:
        self._forced = forced
        self._files = {(file.path.with_suffix(""), file.suffix): file for file in files}
        self._annotated = {stem for stem, suffix in self._files if suffix == ".ann"}
        folders_of: dict[str, set[str]] = defaultdict(set)
        for file in files:
            if file.suffix == ".ann":
                folders_of[file.path.name].add(file.folder)
        # Folders are annotators where the same brat file stands in several, and subdomains where plain texts do.
        self._folders_are_annotators = any(len(folders) > 1 for folders in folders_of.values())
        self._folders_are_subdomains = len({file.folder for file in files if file.suffix == ".txt"}) > 1
        self._json_folders = Counter(file.folder for file in files if _BY_SUFFIX.get(file.suffix) == "json")

    def read(self, file: File) -> Items:
        stem, folder = file.path.with_suffix(""), file.folder.rpartition("/")[2].removesuffix(".zip")
        name = self._forced or _BY_SUFFIX.get(file.suffix)
        if name != "text" or not self._forced:
            if file.path.name in _BRAT_SETTINGS or (file.suffix in (".txt", ".meta") and stem in self._annotated):
                return
            if name == "brat" and file.suffix != ".ann":
                name = _BY_SUFFIX.get(file.suffix)
        if name in ("grec", "xml"):
            yield from grec.read(file)
        elif name in ("csv", "xlsx"):
            yield from tabular.read(file)
        elif name == "text":
            yield from plain.read(file, folder if self._folders_are_subdomains else "")
        elif name == "brat":
            text, meta = (self._files.get((stem, suffix)) for suffix in (".txt", ".meta"))
            yield from brat.read(file, text, meta, folder if self._folders_are_annotators else "")
        elif name:
            yield from json_files.read(file, _RECORD_READERS.get(name))
        elif file.suffix == ".zip":
            raise InputError("a zip inside a zip is not opened; unpack it first")
        else:
            raise InputError(f"this kind of file is not read; use {', '.join(SUFFIXES)}, or name its format")
