"""Texts into a file, a folder or a download, one at a time."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats.archives import zip_stream
from reg_core.formats.base import Losses
from reg_core.formats.catalogue import FORMATS, Format, format_named

# A suffix stands for the first format that is written with it, and a folder for GREC.
_BY_SUFFIX = {each.suffix: each.name for each in reversed(FORMATS.values()) if each.writable}
_BY_SUFFIX |= {".ndjson": "jsonl", "": "grec"}


def stream_texts(texts: Iterable[Text], format: str, notes: list[str]) -> Iterator[bytes]:
    """The bytes of a download. Once they are all out, `notes` says what the format could not hold."""
    return _stream(texts, _writable(format), notes)


def write_texts(texts: Iterable[Text], path: Path | str, format: str | None = None) -> list[str]:
    """Write a file, or a folder where each text has a file and the path is no .zip. Returns what was not held."""
    path, notes = Path(path), list[str]()
    chosen = _format_for(path, format)
    if chosen.write_files and path.suffix.lower() != ".zip":
        losses = Losses()
        path.mkdir(parents=True, exist_ok=True)
        for name, data in chosen.write_files(texts, losses):
            write_whole(path / name, [data])
        return losses.notes(chosen.label)
    if path.is_dir():
        raise InputError(f"{path} is a folder, and {chosen.label} is written to a file")
    write_whole(path, _stream(texts, chosen, notes))
    return notes


def _format_for(path: Path, name: str | None) -> Format:
    suffix = "" if path.is_dir() else path.suffix.lower()
    if name is None and suffix not in _BY_SUFFIX:
        suffixes = ", ".join(dict.fromkeys(each.suffix for each in FORMATS.values() if each.writable))
        raise InputError(f"cannot write {suffix} files; use {suffixes} or a folder, or name a format")
    chosen = _writable(name or _BY_SUFFIX[suffix])
    if chosen.name in ("grec", "xml") and suffix in (".xml", ".zip"):
        return FORMATS[_BY_SUFFIX[suffix]]
    if chosen.name == "conllu" and suffix == ".zip":
        return FORMATS["conllu-files"]
    if chosen.write_files and suffix in _BY_SUFFIX.keys() - {".zip", ""}:
        raise InputError(f"{chosen.label} is a file for each text, so write it to a .zip or a folder")
    return chosen


def _writable(name: str) -> Format:
    if not (chosen := format_named(name)).writable:
        choices = ", ".join(each.name for each in FORMATS.values() if each.writable)
        raise InputError(f"{chosen.label} can be read but not written; use one of {choices}")
    return chosen


def _stream(texts: Iterable[Text], chosen: Format, notes: list[str]) -> Iterator[bytes]:
    losses = Losses()
    if chosen.write:
        yield from chosen.write(texts, losses)
    elif chosen.write_files:
        yield from zip_stream(chosen.write_files(texts, losses))
    notes += losses.notes(chosen.label)


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """An older file of that name stays until the new one is complete, even where it is the input."""
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as stream:
            stream.writelines(chunks)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{path.name[-100:]}")
    try:
        with partial.open("wb") as stream:
            stream.writelines(chunks)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
