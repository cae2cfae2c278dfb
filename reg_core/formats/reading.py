"""Files, folders and zips into texts. A bad file or row is named with its cause, and the good ones are read."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from reg_core import limits
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats.base import Items, Problem
from reg_core.formats.catalogue import format_named, format_of
from reg_core.formats.decoding import decode
from reg_core.formats.files import Batch, File, find_files, split_named
from reg_core.records import read_language
from reg_core.roles import ROLES, UNKNOWN, Role

Paths = Path | str | Iterable[Path | str]
OnProgress = Callable[[int, int], None]

_PROBLEMS_PER_FILE = 1_000


def read_paths(
    paths: Paths,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    on_progress: OnProgress | None = None,
    language: str = "",
    roles: Sequence[Role] = ROLES,
) -> Items:
    """Every text under the paths, in the order of their files' names, with a `Problem` for whatever was not read.

    A text with several annotators comes once for each, under one id. Progress is counted in bytes. `language` is
    for the texts that name none. Marks may have any of `roles`, and those that their file declares.
    """
    forced = format_named(format).name if format else None
    decode(b"", encoding)  # an unknown encoding is refused once, not for every file
    language = read_language(language)
    given = [Path(paths)] if isinstance(paths, Path | str) else [Path(path) for path in paths]
    report = on_progress or (lambda done, total: None)
    with ExitStack() as stack:
        found = list(find_files(given, encoding, stack))
        yield from (item for item in found if isinstance(item, Problem))
        files = [item for item in found if isinstance(item, File)]
        if not found:
            yield Problem(", ".join(path.name for path in given), "there are no files in it")
        batch, done, total = Batch(files, forced), 0, sum(file.size for file in files)
        texts = 0
        for file in files:
            file.batch, file.roles, file.language = batch, (*roles, UNKNOWN), language
        for file in files:
            file.on_progress = _share_of(report, done, file.size, total)
            for item in _read_file(file):
                texts += isinstance(item, Text)
                if texts > limits.MAX_TEXTS_PER_IMPORT:
                    cause = f"this and all after it were not read; the limit is {limits.MAX_TEXTS_PER_IMPORT:,} texts"
                    yield Problem(f"{file.name}, after {texts - 1:,} texts", cause)
                    return
                yield item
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


def _entries(file: File) -> Items:
    if file.is_about_corpus and not file.beside(".ann"):
        yield Problem(file.name, "taken to be about the corpus, and not read as a text", skipped=False)
    elif read := (format := format_of(file)).read:
        yield from read(file)
    else:
        raise InputError(f"{format.label} can be written but not read")


def _with_offsets_checked(items: Items, file: File) -> Items:
    """An editor that decomposes accents shifts every offset after them, which a mark's edge may give away."""
    for item in items:
        yield item
        if isinstance(item, Text):
            edges = (edge for mention in item.mentions for edge in (mention.start, mention.end))
            if any(unicodedata.combining(item.body[edge]) for edge in edges if edge < len(item.body)):
                cause = "a mark parts a letter from its accent; check that the text was not changed after marking"
                yield Problem(f"{file.name}, text {item.id}", cause, skipped=False)


def _read_file(file: File) -> Items:
    """A remark that holds for many of a file's entries is made once, at the end."""
    remarks: dict[str, Problem] = {}
    counts: Counter[str] = Counter()
    skipped = more_remarks = 0
    try:
        for item in _with_offsets_checked(_entries(file), file):
            if isinstance(item, Text):
                split = split_named(item.split) or item.split or file.split
                yield replace(item, split=split, language=item.language or file.language)
            elif item.skipped:
                skipped += 1
                if skipped <= _PROBLEMS_PER_FILE:
                    yield item
            elif item.cause in remarks or len(remarks) < _PROBLEMS_PER_FILE:
                remarks.setdefault(item.cause, item)
                counts[item.cause] += 1
            else:
                more_remarks += 1
    except InputError as error:
        yield Problem(file.name, str(error))
    if skipped > _PROBLEMS_PER_FILE:
        yield Problem(file.name, f"{skipped - _PROBLEMS_PER_FILE:,} more of its entries were skipped")
    for cause, first in remarks.items():
        yield replace(first, cause=f"{cause} ({counts[cause]:,} times in this file)") if counts[cause] > 1 else first
    if more_remarks:
        yield Problem(file.name, f"{more_remarks:,} more things were left out of its texts", skipped=False)
