"""Texts and mentions as plain JSON records, checked on the way in. Files, the API and the database all pass here."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

from reg_core import limits
from reg_core.corpus import ANSWER_FORMS, EMPTY, GENDERS, ORIGINS, Entity, Mention, Option, Text, in_order
from reg_core.errors import InputError
from reg_core.forms import TYPES, referential_type
from reg_core.roles import ROLES, UNKNOWN, Role, read_added_roles, roles_in

Record = dict[str, Any]
Choice = TypeVar("Choice", bound=str)

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?((?:-[a-z0-9]{1,8}){0,2})")
_DEFAULTS = {kind: [(field.name, field.default) for field in fields(kind)] for kind in (Text, Entity, Mention, Option)}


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


def read_text(record: object, roles: Sequence[Role] = ROLES) -> Text:
    """Its marks may have any of `roles`, any role that the record lists under "roles", or none."""
    if not isinstance(record, Mapping):
        raise InputError("a text must be a JSON object")
    for required in ("id", "title", "body"):
        if record.get(required) is None or not str(record[required]).strip():
            raise InputError(f"the text has no {required}")
    body = clean_string(record["body"], "the body", limits.MAX_TEXT_LENGTH)
    title = clean_string(record["title"], "the title")
    entities = read_entities(record.get("entities") or [], title)
    language = read_language(record.get("language") or "")
    roles = list(dict.fromkeys([*roles, *read_added_roles(record.get("roles") or [])]))
    return Text(
        id=_id(record["id"], "the id"),
        title=title,
        body=body,
        subdomain=clean_string(record.get("subdomain") or "", "the subdomain"),
        mentions=read_mentions(record.get("mentions") or [], body, entities, roles, language),
        source=clean_string(record.get("source") or "", "the source", limits.MAX_COMMENT_LENGTH),
        split=clean_string(record.get("split") or "", "the split"),
        profile=clean_string(record.get("profile") or "", "the profile", limits.MAX_TEXT_LENGTH),
        annotator=clean_string(record.get("annotator") or "", "the annotator"),
        language=language,
        entities=entities,
        suggested=bool(record.get("suggested")),
        empty_gold=bool(record.get("empty_gold")) and not record.get("mentions") and not record.get("annotator"),
    )


def read_language(value: object) -> str:
    """A BCP 47 tag in its usual spelling: "pt_br" becomes "pt-BR"."""
    tag = clean_string(value, "the language").strip().lower().replace("_", "-")
    if not tag:
        return ""
    if not (parts := _LANGUAGE_TAG.fullmatch(tag)):
        raise InputError(f"{tag[:40]!r} is no language code; use one such as de, zh or pt-BR")
    language, script, region, rest = parts.groups("")
    return language + script.title() + region.upper() + rest


def read_entities(records: object, title: str = "") -> tuple[Entity, ...]:
    """One without a name is called by its id, and a main subject without one by the text's title."""
    if not isinstance(records, list | tuple):
        raise InputError("the entities must be a list")
    if len(records) > limits.MAX_ENTITIES_PER_TEXT:
        raise InputError(f"the text has {len(records):,} entities, and the limit is {limits.MAX_ENTITIES_PER_TEXT:,}")
    entities: dict[str, Entity] = {}
    for record in records:
        entity = _read_entity(record, "" if entities else title)
        if entity.id in entities:
            raise InputError(f"two entities have the id {entity.id[:40]!r}")
        if entities and not entity.id:
            raise InputError(f"the entity {entity.name[:40]!r} has no id")
        entities[entity.id] = entity
    return tuple(entities.values())


def read_mentions(
    records: object, body: str, entities: Sequence[Entity] = (), roles: Sequence[Role] = ROLES, language: str = ""
) -> tuple[Mention, ...]:
    """Marks in reading order. They may nest but not cross, and one without a type gets it from its words.

    Where `entities` are listed, each mark gets one of their ids: the first one's, unless it names another.
    """
    if not isinstance(records, list | tuple):
        raise InputError("the mentions must be a list")
    if len(records) > limits.MAX_MARKS_PER_TEXT:
        raise InputError(f"the text has {len(records):,} marks, and the limit is {limits.MAX_MARKS_PER_TEXT:,}")
    mentions = in_order(_read_mention(record, body, roles, language) for record in records)
    _check_nesting(mentions)
    if not entities:
        return mentions
    if unlisted := {mention.entity for mention in mentions} - {"", *(entity.id for entity in entities)}:
        raise InputError(f"a mark names the entity {min(unlisted)[:40]!r}, which is not among the text's entities")
    return tuple(mention if mention.entity else replace(mention, entity=entities[0].id) for mention in mentions)


def stored_mentions(records: Sequence[Record], body: str, entities: Sequence[Entity] = ()) -> tuple[Mention, ...]:
    """Marks that were checked when they were stored. They keep their roles, whichever the project has now."""
    return read_mentions(records, body, entities, roles_in(record["role"] for record in records))


def read_option(record: object, language: str = "") -> Option:
    if isinstance(record, str):
        record = {"text": record}
    if not isinstance(record, Mapping):
        raise InputError("an option must be text or a JSON object")
    text = _expression(record.get("text"), "an option")
    return Option(
        text=text,
        type=_one_of(record.get("type") or referential_type(text, language), TYPES, "type"),
        emphatic=bool(record.get("emphatic")),
        head=clean_string(record.get("head") or "", "an option's head"),
        case=clean_string(record.get("case") or "", "an option's case"),
    )


def text_record(text: Text) -> Record:
    record = _set_fields(text) | {"subdomain": text.subdomain, "mentions": mention_records(text.mentions)}
    if text.entities:
        record["entities"] = entity_records(text.entities)
    if added := roles_in({mention.role for mention in text.mentions} - {UNKNOWN})[len(ROLES) :]:
        record["roles"] = list(added)
    return record


def entity_records(entities: Iterable[Entity]) -> list[Record]:
    return [_set_fields(entity) for entity in entities]


def mention_records(mentions: Iterable[Mention]) -> list[Record]:
    records = []
    for mention in mentions:
        record = _set_fields(mention)
        if mention.options:
            record["options"] = [option_record(option) for option in mention.options]
        if mention.answers:
            record["answers"] = [answer or EMPTY for answer in mention.answers]
        if mention.answer_forms:
            record["answer_forms"] = list(mention.answer_forms)
        records.append(record)
    return records


def option_record(option: Option) -> Record:
    return _set_fields(option) | {"text": option.text or EMPTY}


def _set_fields(item: Text | Entity | Mention | Option) -> Record:
    return {name: value for name, default in _DEFAULTS[type(item)] if (value := getattr(item, name)) != default}


def _read_entity(record: object, default_name: str) -> Entity:
    if not isinstance(record, Mapping):
        raise InputError("an entity must be a JSON object")
    entity_id = _id(record.get("id"), "an entity's id")
    return Entity(
        id=entity_id,
        name=clean_string(record.get("name") or "", "an entity's name").strip() or default_name or entity_id,
        profile=clean_string(record.get("profile") or "", "an entity's profile", limits.MAX_TEXT_LENGTH),
        gender=_one_of(record["gender"], GENDERS, "gender") if record.get("gender") else None,
    )


def _id(value: object, what: str) -> str:
    if value is None:
        return ""
    return clean_string(str(value) if type(value) is int else value, what)


def _read_mention(record: object, body: str, roles: Sequence[Role], language: str) -> Mention:
    if not isinstance(record, Mapping):
        raise InputError("a mark must be a JSON object")
    start, end = record.get("start"), record.get("end")
    if type(start) is not int or type(end) is not int:
        raise InputError("a mark needs whole numbers for its start and end")
    if not 0 <= start <= end <= len(body):
        raise InputError(f"the mark at {start}–{end} does not fit a text of {len(body)} characters")
    role = UNKNOWN if record.get("role") in (None, "", UNKNOWN) else _one_of(record["role"], roles, "role")
    if start == end:
        start = end = len(body) - len(body[start:].lstrip())
    elif body[start:end].isspace():
        raise InputError(f"the mark at {start}–{end} covers only spaces")
    kind = _one_of(record.get("type") or referential_type(body[start:end], language), TYPES, "type")
    if (kind == "empty") != (start == end):
        raise InputError(f"the mark at {start}–{end} has the type {kind}; a mark is empty exactly when it has no width")
    answers = tuple(_expression(answer, "an answer") for answer in _list(record, "answers"))
    answer_forms = tuple(_one_of(form, ANSWER_FORMS, "form") for form in _list(record, "answer_forms"))
    if answer_forms and len(answer_forms) != len(answers):
        raise InputError(f"the mark at {start}–{end} needs one form for each of its answers")
    return Mention(
        start=start,
        end=end,
        role=role,
        type=kind,
        entity=_id(record.get("entity"), "a mark's entity"),
        options=tuple(read_option(option, language) for option in _list(record, "options")),
        answers=answers,
        origin=_one_of(record.get("origin") or "manual", ORIGINS, "origin"),
        comment=clean_string(record.get("comment") or "", "a comment", limits.MAX_COMMENT_LENGTH),
        unsure=bool(record.get("unsure")),
        answer_forms=answer_forms,
        head=head if type(head := record.get("head")) is int and 0 <= head < end - start else None,
    )


def _check_nesting(mentions: tuple[Mention, ...]) -> None:
    """Words are marked once. One place may have a non-realised reference for each entity in each role."""
    enclosing: list[Mention] = []
    places = set()
    for mention in mentions:
        if (place := mention.key if mention.is_empty else (mention.start, mention.end)) in places:
            raise InputError(f"{mention.start}–{mention.end} is marked twice")
        places.add(place)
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


def _one_of(value: object, choices: Sequence[Choice], what: str) -> Choice:
    if isinstance(value, str) and (word := value.strip().lower()) in choices:
        return choices[choices.index(word)]
    raise InputError(f"{ascii(value)[:40]} is no {what}; use one of {', '.join(choices)}")
