"""Reading CorefUD, a document at a time. A mention's head word gives its role and its type."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import conllu
from conllu.exceptions import ParseException

from reg_core import limits
from reg_core.corpus import Gender, Text
from reg_core.errors import InputError
from reg_core.formats.base import Items, attempt, check_version, stable_id
from reg_core.formats.chains import Span, marked_text, read_brackets
from reg_core.formats.corefud.layout import OWN_COMMENT, Node, lay_out
from reg_core.formats.decoding import parse_json
from reg_core.formats.files import File, check_length
from reg_core.records import Record
from reg_core.roles import OTHER, POSSESSIVE, ROLES, Role, role_definition

_COLUMNS = 10
_COMMENT = re.compile(r"^#\s*(newdoc|sent_id|global\.\w+|text =)", re.MULTILINE)
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")
_FIELD_NAMES = re.compile(r"#\s*global\.Entity\s*=\s*(\S+)")
_PART = re.compile(r"\[(\d+)/\d+\]$")
_ROLE_OF = {relation: role for role in ROLES for relation in role_definition(role).relations}
_TYPE_OF = {"PRON": "pronoun", "DET": "pronoun", "PROPN": "name"}
_GENDERS: dict[str, Gender] = {"Masc": "male", "Fem": "female", "Neut": "neuter"}


class _Bracketed(NamedTuple):
    """A mention as the file has it."""

    span: Span
    head: Node
    is_person: bool


def detect(file: File) -> bool:
    return file.suffix == ".conllu" or (file.suffix == ".conll" and bool(_COMMENT.search(file.opening())))


def read(file: File) -> Items:
    names: list[str] = []
    for lines in file.documents(_NEW_DOCUMENT):
        if declared := next(filter(None, (_FIELD_NAMES.match(line) for _, line in lines)), None):
            names = declared[1].split("-")
        yield from attempt(f"{file.name}, line {lines[0][0]}", _read_document, lines, names, file)


def _read_document(lines: list[tuple[int, str]], names: Sequence[str], file: File) -> Iterator[Text | str]:
    sentences = _parse(lines)
    comments = {key: value for sentence in reversed(sentences) for key, value in sentence.metadata.items()}
    body, nodes = lay_out(sentences)
    own = _own_fields(comments[OWN_COMMENT]) if comments.get(OWN_COMMENT) else None
    remarks: list[str] = []
    mentions = list(_mentions(nodes, names, own is not None, remarks))
    spans = [mention.span for mention in mentions]
    if own is not None:  # it lists its entities under its own ids, and states every field
        for span in spans:
            span.chain, span.fields["entity"] = "", own.get("eids", {}).get(span.chain, span.chain)
        yield from marked_text({"language": file.language} | own | {"body": body}, spans, [*file.roles, OTHER])
        return
    title = (comments.get("meta::title") or comments.get("newdoc id") or file.path.stem)[: limits.MAX_NAME_LENGTH]
    record = file.language_and_split() | {
        "id": comments.get("newdoc id") or stable_id(title, body),
        "title": title,
        "body": body,
        "subdomain": comments.get("meta::genre"),
        "source": comments.get("meta::sourceURL"),
    }
    yield from remarks
    yield from marked_text(record, spans, [*file.roles, OTHER], entities=_entities(mentions))
    if not record["language"]:
        yield "nothing names its language, so it is taken to be English; if it is not, import it with its language"


def _parse(lines: list[tuple[int, str]]) -> conllu.SentenceList:
    check_length(lines)
    for number, line in lines:
        if line.strip() and not line.startswith("#") and (columns := line.count("\t") + 1) != _COLUMNS:
            raise InputError(f"line {number:,} has {columns} of CoNLL-U's {_COLUMNS} columns, which tabs separate")
    try:
        sentences = conllu.parse("\n".join(line for _, line in lines), field_parsers={"misc": _parse_misc})
    except ParseException as error:
        raise InputError(f"not valid CoNLL-U: {str(error)[:100]}") from None
    if not any(sentences):
        raise InputError("no sentence follows")
    if any(token["id"] is None or len(token) < _COLUMNS for sentence in sentences for token in sentence):
        raise InputError("not valid CoNLL-U: a word has no number, or an empty column")
    return sentences


def _parse_misc(columns: Sequence[str], index: int) -> dict[str, str]:
    """The library would cut a value at a second equals sign, and so lose brackets."""
    pairs = (pair.partition("=") for pair in columns[index].split("|"))
    return {key: value for key, _, value in pairs if value}


def _own_fields(comment: str) -> Record:
    own = parse_json(comment)
    if not isinstance(own, dict) or not isinstance(own.get("eids", {}), dict):
        raise InputError(f"the comment “{OWN_COMMENT}” must hold a JSON object")
    check_version(own.get("version"))
    return own


def _mentions(nodes: Sequence[Node], names: Sequence[str], is_own: bool, remarks: list[str]) -> Iterator[_Bracketed]:
    """`names` are those of the fields in a bracket. Some treebanks have a type and a name there, and no id."""
    cells = [node.token["misc"].get("Entity", "") for node in nodes]
    if not names:
        has_ids = any(re.search(r"\([^-()]*\d", cell) for cell in cells)
        names = ("eid", "etype", "head", "other") if has_ids else ("etype", "identity")
    id_field = next((name for name in ("eid", "GRP") if name in names), "")
    if not id_field and any(cells):
        remarks.append("its mentions have no entity ids, so only those with the same identity were made one entity")

    def closes_as(bracket: str) -> str:
        return _fields(bracket, names).get(id_field) or bracket.partition("-")[0]

    parents = [_parent_index(node) for node in nodes]
    for number, (opening, first, last) in enumerate(read_brackets(cells, closes_as), 1):
        fields = _fields(opening, names)
        if part := _PART.search(closes_as(opening)):
            remarks += ["a discontinuous mention was left out"] if part[1] == "1" else []
            continue
        inside = range(first, last + 1)
        opening_word = next((nodes[index] for index in inside if not nodes[index].is_empty), nodes[first])
        closing_word = next((nodes[index] for index in reversed(inside) if not nodes[index].is_empty), nodes[first])
        head = None if (index := _head(parents, inside, fields.get("head", ""))) is None else nodes[index]
        span = Span(opening_word.start, closing_word.end, fields.get("role") or _role(head or opening_word))
        span.chain = fields.get(id_field) or unquote(fields.get("identity", "")).strip("_") or f"mention {number}"
        span.fields["type"] = "empty" if opening_word.is_empty else fields.get("type") or _type(head or opening_word)
        if head and not head.is_empty and (not is_own or fields.get("headknown") == "yes"):
            span.fields["head"] = head.start - span.start
        yield _Bracketed(span, head or opening_word, fields.get("etype") == "person")


def _fields(opening: str, names: Sequence[str]) -> dict[str, str]:
    """The values by name, with the `key:value` pairs that stand under "other"."""
    fields = dict(zip(names, opening.split("-", len(names) - 1), strict=False))
    pairs = (pair.partition(":") for pair in fields.pop("other", "").split(","))
    return {key: unquote(value) for key, _, value in pairs if value} | fields


def _head(parents: Sequence[int], inside: range, stated: str) -> int | None:
    """The head word that the file states, or else the first word whose parent is outside the mention."""
    if stated.isdecimal() and len(stated) < 6 and 1 <= int(stated) <= len(inside):
        return inside[int(stated) - 1]
    return next((index for index in inside if parents[index] not in inside), None)


def _parent_index(node: Node) -> int:
    """What can head no mention is its own parent."""
    if node.is_empty or node.token["upos"] == "PUNCT" or node.relation == "_":
        return node.index
    return node.parent.index if node.parent else -1


def _role(head: Node) -> Role:
    """Empty where the file has no syntax."""
    if head.relation == "_":
        return ""
    if head.feature("Poss") == "Yes" and head.relation in ("det", "amod", "nmod"):
        return POSSESSIVE
    if head.relation == "conj" and head.parent and head.parent.token["upos"] != "VERB":
        head = head.parent  # "Anna and Ben left": each has the role of the first
    parts = head.relation.split(":")
    return _ROLE_OF.get(":".join(parts[:2])) or _ROLE_OF.get(parts[0], OTHER)


def _type(head: Node) -> str | None:
    return None if head.token["upos"] == "_" else _TYPE_OF.get(head.token["upos"], "common")


def _entities(mentions: Sequence[_Bracketed]) -> dict[str, Record]:
    """Each entity's gender. One that has zeros alone is named after its dropped pronoun."""
    chains: dict[str, list[_Bracketed]] = defaultdict(list)
    for mention in mentions:
        chains[mention.span.chain].append(mention)
    entities: dict[str, Record] = {entity: {"gender": _gender(chain)} for entity, chain in chains.items()}
    for entity, chain in chains.items():
        if all(mention.span.start == mention.span.end for mention in chain):
            entities[entity]["name"] = str(chain[0].head.token["form"]).strip("_")[: limits.MAX_NAME_LENGTH]
    return entities


def _gender(chain: Sequence[_Bracketed]) -> Gender | None:
    """That of its third-person pronouns, if they agree."""
    heads = [mention.head for mention in chain if mention.head.token["upos"] == "PRON"]
    pronouns = [head for head in heads if head.feature("PronType") == "Prs" and head.feature("Person") in ("3", "")]
    genders: set[Gender | None] = {
        "plural" if head.feature("Number") == "Plur" else _GENDERS.get(head.feature("Gender")) for head in pronouns
    }
    if len(genders := genders - {None}) == 1:
        return genders.pop()
    return "unknown" if chain[0].is_person else None
