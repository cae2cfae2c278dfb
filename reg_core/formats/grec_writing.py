"""Writing GREC XML, with regweb's own fields in added attributes."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import chain, islice

from reg_core.corpus import EMPTY, SPLITS, Mention, Option, Text, outermost
from reg_core.formats.base import VERSION, Losses
from reg_core.formats.files import FileNames
from reg_core.formats.grec import awaits_word
from reg_core.languages.english.words import RELATIVE_PRONOUNS
from reg_core.roles import POSSESSIVE, ROLES, role_definition, roles_in

_DECLARATION = b'<?xml version="1.0" encoding="utf-8"?>\n'
_IN_ATTRIBUTES = str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_files(texts: Iterable[Text], losses: Losses) -> Iterator[tuple[str, bytes]]:
    names = FileNames()
    for text in texts:
        # The folder alone names the split, so that moving a file moves its text.
        yield names.stem(text) + ".xml", _DECLARATION + _write_text(text, losses, with_split=text.split not in SPLITS)


def write_document(texts: Iterable[Text], losses: Losses) -> Iterator[bytes]:
    """One text is a plain GREC file; any other number stand under a GREC element."""
    rest = iter(texts)
    first = list(islice(rest, 2))
    yield _DECLARATION + (b"" if len(first) == 1 else b"<GREC>\n")
    for text in chain(first, rest):
        yield _write_text(text, losses, with_split=True)
    if len(first) != 1:
        yield b"</GREC>\n"


def _write_text(text: Text, losses: Losses, with_split: bool) -> bytes:
    mentions = outermost(text.mentions)
    losses.add("nested references, and leaves out", "inner mark", len(text.mentions) - len(mentions))
    losses.add_fields(mentions, "answers", "head", "comment", "unsure")
    attributes = {
        "ID": text.id,
        "REGWEB-VERSION": str(VERSION),
        "SEMCAT": "" if mentions else text.subdomain,
        "SOURCE": text.source,
        "SPLIT": text.split if with_split else "",
        "ANNOTATOR": text.annotator,
        "PROFILE": text.profile,
        "LANGUAGE": text.language,
        "ROLES": " ".join(roles_in(mention.role for mention in mentions)[len(ROLES) :]),
        "SUGGESTED": "yes" if text.suggested else "",
        "EMPTY-GOLD": "yes" if text.empty_gold else "",
    }
    parts = [_tag("TEXT", attributes), "\n", _element("TITLE", {}, text.title)]
    for entity in text.entities:
        fields = {"ID": entity.id, "NAME": entity.name, "GENDER": entity.gender or "", "PROFILE": entity.profile}
        parts.append(_element("ENTITY", fields, ""))
    parts.append("\n<PARAGRAPH>")
    position, lead = 0, ""
    for number, mention in enumerate(mentions, 1):
        parts += _write_running_text(lead + text.body[position : mention.start]), _write_ref(text, mention, number)
        position = mention.end
        lead = " " if mention.is_empty and awaits_word(text.body[:position]) else ""
    parts += _write_running_text(lead + text.body[position:]), "</PARAGRAPH>\n</TEXT>\n"
    xml, replaced = _NOT_IN_XML.subn("\ufffd", "".join(parts))
    losses.add("control characters, and writes U+FFFD for", "character", replaced)
    return xml.encode()


def _write_running_text(text: str) -> str:
    pieces = (f"\n{_escape(piece)}\n" if piece else "\n" for piece in text.split("\n\n"))
    return "</PARAGRAPH>\n<PARAGRAPH>".join(pieces)


def _write_ref(text: Text, mention: Mention, number: int) -> str:
    attributes = {
        "ID": f"{text.id}.{number}",
        "SEMCAT": text.subdomain,
        "SYNCAT": role_definition(mention.role).syncat,
        "ENTITY": mention.entity,
        "ORIGIN": "" if mention.origin == "manual" else mention.origin,
    }
    own = _write_refex(_own_option(text.expression(mention), mention))
    alternatives = "".join(map(_write_refex, mention.options))
    return f"{_tag('REF', attributes)}\n{own}<ALT-REFEX>\n{alternatives}</ALT-REFEX>\n</REF>"


def _own_option(expression: str, mention: Mention) -> Option:
    """The reference's own attributes are those of its option or, failing one, follow from its type and role."""
    for option in mention.options:
        if (option.text.lower(), option.type) == (expression.lower(), mention.type):
            return Option(expression, option.type, option.emphatic, option.head, option.case)
    words = expression.lower().split()
    if not words:
        return Option("", "empty")
    emphatic = len(words) > 1 and words[-1].endswith(("self", "selves"))
    if mention.type == "pronoun":
        head = "rel-pron" if words[0] in RELATIVE_PRONOUNS else "pronoun"
        return Option(expression, "pronoun", emphatic, head, role_definition(mention.role).case)
    return Option(expression, mention.type, emphatic, "nominal", "genitive" if mention.role == POSSESSIVE else "plain")


def _write_refex(option: Option) -> str:
    emphatic = "yes" if option.emphatic else "" if option.type == "empty" else "no"
    attributes = {"REG08-TYPE": option.type, "EMPHATIC": emphatic, "HEAD": option.head, "CASE": option.case}
    return _element("REFEX", attributes, option.text or EMPTY)


def _element(name: str, attributes: dict[str, str], content: str) -> str:
    space = {"xml:space": "preserve" if content != content.strip() else ""}
    return f"{_tag(name, attributes | space)}{_escape(content)}</{name}>\n"


def _tag(name: str, attributes: dict[str, str]) -> str:
    values = {key: _escape(value).translate(_IN_ATTRIBUTES) for key, value in attributes.items() if value}
    written = "".join(f' {key}="{value}"' for key, value in values.items())
    return f"<{name}{written}>"


def _escape(text: str) -> str:
    return escape(text, quote=False).replace("\r", "&#13;")
