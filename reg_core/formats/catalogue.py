"""The formats by name. A new format needs its module and a line here."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats import (
    brat,
    conll_2012,
    corefud,
    grec_writing,
    json_files,
    tabular,
    webanno,
    webnlg_texts,
    webnlg_xml,
    xml_files,
)
from reg_core.formats.base import Items, Losses
from reg_core.formats.files import File

_Writer = Callable[[Iterable[Text], Losses], Iterator[bytes]]
_FolderWriter = Callable[[Iterable[Text], Losses], Iterator[tuple[str, bytes]]]


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    label: str
    suffix: str  # of a download
    read: Callable[[File], Items] | None = field(default=None, repr=False)
    detect: Callable[[File], bool] | None = field(default=None, repr=False)  # none where another format's reader tells
    write: _Writer | None = field(default=None, repr=False)
    write_files: _FolderWriter | None = field(default=None, repr=False)
    has_several_files: bool = False  # for one text, so that naming it cannot make every file one of its own

    @property
    def writable(self) -> bool:
        return bool(self.write or self.write_files)

    @property
    def media_type(self) -> str:
        return _MEDIA_TYPES.get(self.suffix, "text/plain; charset=utf-8")


_MEDIA_TYPES = {
    ".jsonl": "application/jsonl",
    ".zip": "application/zip",
    ".xml": "application/xml",
    ".csv": "text/csv; charset=utf-8",
}
_WORKBOOKS = (".xlsx", ".xlsm", ".xls")

# In the order in which the export page offers them.
FORMATS = {
    each.name: each
    for each in (
        Format("jsonl", "JSONL", ".jsonl", json_files.read, json_files.detect, json_files.write),
        Format("grec", "GREC XML", ".zip", xml_files.read, xml_files.detect, write_files=grec_writing.write_files),
        Format("xml", "GREC XML in one file", ".xml", xml_files.read, write=grec_writing.write_document),
        Format("csv", "CSV", ".csv", tabular.read, tabular.is_delimited, tabular.write),
        Format("brat", "brat", ".zip", brat.read, brat.detect, write_files=brat.write_files, has_several_files=True),
        Format("conllu", "CorefUD", ".conllu", corefud.read, corefud.detect, corefud.write),
        Format("conllu-files", "CorefUD, a file for each text and annotator", ".zip", write_files=corefud.write_files),
        Format("mentions", "CSV with a row for each mention", ".csv", write=tabular.write_mentions),
        Format("xlsx", "Excel", ".xlsx", tabular.read, lambda file: file.suffix in _WORKBOOKS),
        Format("text", "Plain text", ".txt", tabular.read_plain, tabular.is_plain),
        Format("conll-2012", "CoNLL-2012", ".conll", conll_2012.read, conll_2012.detect),
        Format("webanno", "WebAnno TSV", ".tsv", webanno.read, webanno.detect),
        Format("grec-neg", "GREC-NEG", ".xml", xml_files.read),
        Format("vareg", "VaREG", ".xml", xml_files.read),
        Format("webnlg", "WebNLG", ".txt", webnlg_texts.read, webnlg_texts.detect, has_several_files=True),
        Format("webnlg-xml", "Enriched WebNLG", ".xml", webnlg_xml.read, webnlg_xml.detect),
        Format("doccano", "doccano", ".jsonl", json_files.read),
        Format("label-studio", "Label Studio", ".json", json_files.read),
        Format("prodigy", "Prodigy", ".jsonl", json_files.read),
    )
}
# These go by a suffix that other formats share, so they are asked last.
_GENERAL = ("conll-2012", "grec", "jsonl", "csv", "text")
_IN_ORDER_OF_ASKING = [
    *(each for each in FORMATS.values() if each.name not in _GENERAL),
    *map(FORMATS.__getitem__, _GENERAL),
]
SUFFIXES = (
    *json_files.SUFFIXES,
    ".xml",
    ".csv",
    ".tsv",
    ".txt",
    *_WORKBOOKS,
    ".ann",
    ".meta",
    ".conllu",
    *conll_2012.SUFFIXES,
    ".zip",
)


def format_of(file: File) -> Format:
    """The format that the user named, or else the first that knows the file for its own."""
    if file.batch.format and not FORMATS[file.batch.format].has_several_files:
        return FORMATS[file.batch.format]
    if found := next((each for each in _IN_ORDER_OF_ASKING if each.detect and each.detect(file)), None):
        return found
    if file.suffix == ".zip":
        raise InputError("a zip inside a zip is not opened; unpack it first")
    raise InputError(f"this kind of file is not read; use {', '.join(SUFFIXES)}, or name its format")


def format_named(name: str) -> Format:
    key = name.strip().lower().replace("_", "-")
    try:
        return FORMATS["conllu" if key == "corefud" else key]
    except KeyError:
        raise InputError(f"{name!r} is no format; use one of {', '.join(FORMATS)}") from None
