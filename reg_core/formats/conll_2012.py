"""CoNLL-2012, as in OntoNotes and LitBank: a word a line, with brackets such as `(1` and `1)` in the last column."""

import re
from collections.abc import Iterator
from itertools import accumulate

from reg_core import limits
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats.base import Items, attempt, stable_id
from reg_core.formats.chains import Span, marked_text, read_brackets
from reg_core.formats.files import File, check_length

SUFFIXES = (".conll", ".gold_conll", ".v4_gold_conll", ".v4_auto_conll", ".v9_gold_conll")

_BEGIN = re.compile(r"#\s*begin document\s*(?:\((.*)\)|([^;]*));?\s*(?:part\s+(\d{1,9}))?", re.IGNORECASE)
_BRACKETS = re.compile(r"[-_*]|(\|?(\(\w++\)?|\w++\)))+")
_PENN_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_PENN_ESCAPES |= {"/.": ".", "/?": "?", "/-": "-"}


def detect(file: File) -> bool:
    return file.suffix.endswith("conll") or (file.suffix in (".txt", ".tsv") and bool(_BEGIN.match(file.opening())))


def read(file: File) -> Items:
    for lines in file.documents(_BEGIN):
        yield from attempt(f"{file.name}, line {lines[0][0]}", _read_document, lines, file)


def _read_document(lines: list[tuple[int, str]], file: File) -> Iterator[Text | str]:
    """The file has no spacing, so a space follows every word."""
    check_length(lines)
    words: list[str] = []
    brackets: list[str] = []
    for number, line in lines:
        if (columns := line.split()) and not line.startswith("#"):
            words.append(_word(columns, number))
            brackets.append(columns[-1])
            if not _BRACKETS.fullmatch(columns[-1]):
                cause = f"its last column is {columns[-1][:40]!r}, where coreference such as (1) or - is expected"
                raise InputError(f"line {number:,} is not CoNLL-2012: {cause}")
    body, starts = " ".join(words), list(accumulate((len(word) + 1 for word in words), initial=0))
    spans = [Span(starts[first], starts[last + 1] - 1, chain=chain) for chain, first, last in read_brackets(brackets)]
    begin = next(filter(None, (_BEGIN.match(line) for _, line in lines)), None)
    name = (begin[1] or begin[2] or "").strip() if begin else ""
    part = f"_{int(begin[3])}" if begin and begin[3] and int(begin[3]) else ""
    title = ((name or file.title) + part)[: limits.MAX_NAME_LENGTH]
    record = {"id": title if name else stable_id(title, body), "title": title, "body": body}
    yield from marked_text(record | file.language_and_split(), spans, file.roles)


def _word(columns: list[str], number: int) -> str:
    """It follows the document, its part and the word's number. Shorter layouts leave out the first two."""
    numbers = [index for index, cell in enumerate(columns[:3]) if cell.isdecimal()]
    index = 3 if numbers[-2:] == [1, 2] and len(columns) > 4 else numbers[0] + 1 if numbers else len(columns)
    if index > len(columns) - 2:
        raise InputError(f"line {number:,} is not CoNLL-2012, which has a document, a part, a number, a word and more")
    return _PENN_ESCAPES.get(columns[index], columns[index])
