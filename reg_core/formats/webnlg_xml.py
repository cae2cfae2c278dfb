"""Enriched WebNLG: `benchmark > entries > entry > lex`, each with a `text`, its `template` and its `references`."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from rapidfuzz.distance import Levenshtein

from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats.base import Items, attempt, stable_id
from reg_core.formats.chains import Span, marked_text
from reg_core.formats.files import File, split_named
from reg_core.formats.webnlg import entity_name
from reg_core.formats.xml_files import elements
from reg_core.limits import MAX_NAME_LENGTH

_TAG = re.compile(r"((?:AGENT|PATIENT|BRIDGE)-\d+)")
_TYPES = {"name": "name", "pronoun": "pronoun", "description": "common", "demonstrative": "common"}
_LONGEST = 5_000  # characters; the time for aligning grows with the square of this


def detect(file: File) -> bool:
    return file.suffix == ".xml" and "<benchmark" in file.opening()


def read(file: File) -> Items:
    for entry in elements(file, ["entry"]):
        for lex in entry.iterfind("lex"):
            name = f"entry {entry.get('eid', '')[:40]}, text {lex.get('lid', '')[:40]}"
            yield from attempt(f"{file.name}, {name}", _read_lex, lex, entry, file)


def _read_lex(lex: Element, entry: Element, file: File) -> Iterator[Text | str]:
    """The corpus before its enrichment has the words directly in `lex`, and no references."""
    body = " ".join((lex.findtext("text") or lex.text or "").split())
    if not body:
        raise InputError("the text is empty")
    references = lex.findall("references/reference")
    spans, entities = [], {}
    for reference, place in zip(references, _places(references, lex.findtext("template") or "", body), strict=True):
        if place is None:
            yield "a reference was left out, because its words are not in the text"
            continue
        entity = (reference.get("entity") or reference.get("tag") or "")[:MAX_NAME_LENGTH]
        spans.append(Span(*place, chain=entity, fields={"type": _TYPES.get(reference.get("type", ""))}))
        entities[entity] = {"name": entity_name(entity).strip('"')}
    chains = [span.chain for span in spans]
    title = entities[max(chains, key=chains.count)]["name"] if chains else ""
    title = title or " ".join(body.split()[:6])[:MAX_NAME_LENGTH]
    # The entries' ids start again in every file, and one wording may come up in several entries or splits.
    origin = [file.split, *(entry.get(key, "") for key in ("category", "size", "eid")), lex.get("lid", "")]
    record = {
        "id": "-".join([*filter(None, origin), stable_id("", body)[:8]]),
        "title": title,
        "body": body,
        "subdomain": entry.get("category"),
        "language": lex.get("lang") or file.language,
        "split": next(filter(None, map(split_named, re.split(r"[-_.]", file.path.stem))), ""),
    }
    yield from marked_text(record, spans, file.roles, entities=entities)


def _places(references: Sequence[Element], template: str, body: str) -> Iterator[tuple[int, int] | None]:
    """Fill the template with the references, and align that with the text, since "It" is also in "Italy".

    The template and the references are tokenised and the text is not, so spaces play no part.
    """
    if max(len(template), len(body), sum(len(each.text or " ") for each in references)) > _LONGEST:
        raise InputError(f"a text of WebNLG may have up to {_LONGEST:,} characters")
    pieces, filled, spans = _TAG.split(_untokenised(template)), "", []
    position = 0
    for reference in references:
        tag = reference.get("tag", "")
        if tag in pieces[position:]:
            found = pieces.index(tag, position)
            filled, position = filled + _bare("".join(pieces[position:found])), found + 1
        spans.append((len(filled), len(filled := filled + _bare(_untokenised(reference.text)))))
    filled += _bare("".join(pieces[position:]))
    offsets, bare = [offset for offset, character in enumerate(body) if character != " "], _bare(body)
    aligned = {
        block.a + step: block.b + step
        for block in Levenshtein.editops(filled, bare).as_matching_blocks()
        for step in range(block.size)
    }
    for start, end in spans:
        words = filled[start:end]
        kept = [aligned[index] - (index - start) for index in range(start, end) if index in aligned]
        first = next((first for first in kept if first >= 0 and bare.startswith(words, first)), None)
        if first is not None:
            yield offsets[first], offsets[first + len(words) - 1] + 1
        elif len(kept) > 0.8 * len(words):  # the annotators mended a letter or two
            inside = [aligned[index] for index in range(start, end) if index in aligned]
            yield offsets[inside[0]], offsets[inside[-1]] + 1
        else:
            yield None


def _bare(words: str) -> str:
    """In lower case and without spaces, letter for letter."""
    return "".join(letter.lower()[0] for letter in words if not letter.isspace())


def _untokenised(words: str | None) -> str:
    return (words or "").replace("``", '"').replace("''", '"')
