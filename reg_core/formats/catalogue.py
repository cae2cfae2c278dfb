"""The formats by name."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats import brat, grec, jsonl, tabular
from reg_core.formats.losses import Losses


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    label: str
    suffix: str  # of a download
    media_type: str = ""
    write: Callable[[Iterable[Text], Losses], Iterator[bytes]] | None = field(default=None, repr=False)
    write_files: Callable[[Iterable[Text], Losses], Iterator[tuple[str, bytes]]] | None = field(
        default=None, repr=False
    )

    @property
    def writable(self) -> bool:
        return bool(self.write or self.write_files)


FORMATS = {
    each.name: each
    for each in (
        Format("jsonl", "JSONL", ".jsonl", "application/jsonl", write=jsonl.write),
        Format("grec", "GREC XML", ".zip", "application/zip", write_files=grec.write_files),
        Format("xml", "GREC XML in one file", ".xml", "application/xml", write=grec.write_document),
        Format("csv", "CSV", ".csv", "text/csv; charset=utf-8", write=tabular.write),
        Format("brat", "brat", ".zip", "application/zip", write_files=brat.write_files),
        Format("xlsx", "Excel", ".xlsx"),
        Format("text", "Plain text", ".txt"),
        Format("doccano", "doccano", ".jsonl"),
        Format("label-studio", "Label Studio", ".json"),
    )
}
SUFFIXES = (".xml", ".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".txt", ".ann", ".meta", ".zip")


def format_named(name: str) -> Format:
    try:
        return FORMATS[name.strip().lower().replace("_", "-")]
    except KeyError:
        raise InputError(f"{name!r} is no format; use one of {', '.join(FORMATS)}") from None
