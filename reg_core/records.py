"""Texts and mentions as plain JSON records, checked on the way in. Files, the API and the database all pass here."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any, TypeVar

from reg_core import limits
from reg_core.corpus import EMPTY, ORIGINS, ROLES, Mention, Option, Text, in_order
from reg_core.errors import InputError
from reg_core.forms import TYPES, referential_type

Record = dict[str, Any]
Choice = TypeVar("Choice", bound=str)

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_DEFAULTS = {kind: [(field.name, field.default) for field in fields(kind)] for kind in (Text, Mention, Option)}


def clean_string(value: object, what: str, limit: int = limits.MAX_NAME_LENGTH) -> str:
    """Refuse what is no text, is too long, or would be stored by SQLite and refused by PostgreSQL."""
    if not isinstance(value, str):
        raise InputError(f"{what} must be text")
    if len(value) > limit:
        raise InputError(f"{what} has {len(value):,} characters, and the limit is {limit:,}")
    if found := _UNSTORABLE.search(value):
        kind = "a NUL byte" if found.group() == "\x00" else "a lone surrogate"
        raise InputError(f"{what} holds {kind} at character {found.start() + 1}")
    return value


def read_text(record: object) -> Text:
    if not isinstance(record, Mapping):
        raise InputError("a text must be a JSON object")
    for required in ("id", "title", "body"):
        if record.get(required) is None or not str(record[required]).strip():
            raise InputError(f"the text has no {required}")
    body = clean_string(record["body"], "the body", limits.MAX_TEXT_LENGTH)
    return Text(
        id=clean_string(str(record["id"]) if type(record["id"]) is int else record["id"], "the id"),
        title=clean_string(record["title"], "the title"),
        body=body,
        subdomain=clean_string(record.get("subdomain") or "", "the subdomain"),
        mentions=read_mentions(record.get("mentions") or [], body),
        source=clean_string(record.get("source") or "", "the source", limits.MAX_COMMENT_LENGTH),
        split=clean_string(record.get("split") or "", "the split"),
        profile=clean_string(record.get("profile") or "", "the profile", limits.MAX_TEXT_LENGTH),
        annotator=clean_string(record.get("annotator") or "", "the annotator"),
    )


def read_mentions(records: object, body: str) -> tuple[Mention, ...]:
    """Marks in reading order. They may nest but not cross, and one without a type gets it from its words."""
    if not isinstance(records, list | tuple):
        raise InputError("the mentions must be a list")
    if len(records) > limits.MAX_MARKS_PER_TEXT:
        raise InputError(f"the text has {len(records):,} marks, and the limit is {limits.MAX_MARKS_PER_TEXT:,}")
    mentions = in_order(_read_mention(record, body) for record in records)
    _check_nesting(mentions)
    return mentions


def read_option(record: object) -> Option:
    if isinstance(record, str):
        record = {"text": record}
    if not isinstance(record, Mapping):
        raise InputError("an option must be text or a JSON object")
    text = _expression(record.get("text"), "an option")
    return Option(
        text=text,
        type=_one_of(record.get("type") or referential_type(text), TYPES, "type"),
        emphatic=bool(record.get("emphatic")),
        head=clean_string(record.get("head") or "", "an option's head"),
        case=clean_string(record.get("case") or "", "an option's case"),
    )


def text_record(text: Text) -> Record:
    return _set_fields(text) | {"subdomain": text.subdomain, "mentions": mention_records(text.mentions)}


def mention_records(mentions: Iterable[Mention]) -> list[Record]:
    records = []
    for mention in mentions:
        record = _set_fields(mention)
        if mention.options:
            record["options"] = [option_record(option) for option in mention.options]
        if mention.answers:
            record["answers"] = [answer or EMPTY for answer in mention.answers]
        records.append(record)
    return records


def option_record(option: Option) -> Record:
    return _set_fields(option) | {"text": option.text or EMPTY}


def _set_fields(item: Text | Mention | Option) -> Record:
    return {name: value for name, default in _DEFAULTS[type(item)] if (value := getattr(item, name)) != default}


def _read_mention(record: object, body: str) -> Mention:
    if not isinstance(record, Mapping):
        raise InputError("a mark must be a JSON object")
    start, end = record.get("start"), record.get("end")
    if type(start) is not int or type(end) is not int:
        raise InputError("a mark needs whole numbers for its start and end")
    if not 0 <= start <= end <= len(body):
        raise InputError(f"the mark at {start}–{end} does not fit a text of {len(body)} characters")
    role = _one_of(record.get("role"), ROLES, "role")
    if start == end:
        start = end = len(body) - len(body[start:].lstrip())
    elif body[start:end].isspace():
        raise InputError(f"the mark at {start}–{end} covers only spaces")
    kind = _one_of(record.get("type") or referential_type(body[start:end]), TYPES, "type")
    if (kind == "empty") != (start == end):
        raise InputError(f"the mark at {start}–{end} has the type {kind}; a mark is empty exactly when it has no width")
    return Mention(
        start=start,
        end=end,
        role=role,
        type=kind,
        entity=clean_string(record.get("entity") or "", "a mark's entity"),
        options=tuple(read_option(option) for option in _list(record, "options")),
        answers=tuple(_expression(answer, "an answer") for answer in _list(record, "answers")),
        origin=_one_of(record.get("origin") or "manual", ORIGINS, "origin"),
        comment=clean_string(record.get("comment") or "", "a comment", limits.MAX_COMMENT_LENGTH),
        unsure=bool(record.get("unsure")),
    )


def _check_nesting(mentions: tuple[Mention, ...]) -> None:
    enclosing: list[Mention] = []
    for mention in mentions:
        if enclosing and (enclosing[-1].start, enclosing[-1].end) == (mention.start, mention.end):
            raise InputError(f"{mention.start}–{mention.end} is marked twice")
        while enclosing and enclosing[-1].end <= mention.start:
            enclosing.pop()
        if enclosing and mention.end > (outer := enclosing[-1]).end:
            raise InputError(f"the marks at {outer.start}–{outer.end} and {mention.start}–{mention.end} cross")
        enclosing.append(mention)


def _expression(value: object, what: str) -> str:
    text = clean_string(value, what, limits.MAX_COMMENT_LENGTH)
    return "" if text == EMPTY else text


def _list(record: Mapping[str, Any], key: str) -> list[Any]:
    value = record.get(key) or []
    if not isinstance(value, list):
        raise InputError(f"a mark's {key} must be a list")
    return value


def _one_of(value: object, choices: tuple[Choice, ...], what: str) -> Choice:
    if isinstance(value, str) and (word := value.strip().lower()) in choices:
        return choices[choices.index(word)]
    raise InputError(f"{ascii(value)[:40]} is no {what}; use one of {', '.join(choices)}")
