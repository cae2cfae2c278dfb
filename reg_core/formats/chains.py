"""Spans, and the links or chains that join them, as a text's marks and entities. Every coreference format ends here."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from reg_core import limits
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.forms import referential_type
from reg_core.languages import ENGLISH, language_of
from reg_core.languages.english.words import without_possessive
from reg_core.records import Record, entity_records, read_mentions, read_text
from reg_core.roles import OBJECT, POSSESSIVE, UNKNOWN, Role, role_labelled

# What corpora and tools call a link between two mentions of one entity. Bridging joins two different entities.
_COREFERENCE = re.compile(
    r"[ck]o-?r[eé]f|anaph|cataph|antecedent|ident|same|equiv|alias|^(ana|cata|appos\w*|pred|disc|refer\w*|ref|link|)$"
)
_BRIDGING = re.compile("bridg|split|assoc|part|near|non")
_SPEAKERS = {"i", "me", "my", "mine", "myself", "you", "your", "yours", "yourself", "yourselves", "ourselves"}
_AFTER_HEAD = re.compile(r"\s*(?:[,(]|['’]s?$)|\s(?:of|in|at|on|to|for|from|with|by|who|whom|whose|which|that)\b")
_BRACKET = re.compile(r"\((?P<opening>[^()|]+)(?P<closed>\))?|(?P<closing>[^()|]+)\)")


@dataclass(slots=True)
class Span:
    """A mention as its file has it, in code points."""

    start: int
    end: int
    label: str = ""  # a role, another tool's word for one, or anything else
    id: str = ""  # by which links name it
    chain: str = ""  # its entity's id in the file
    fields: Record = field(default_factory=dict)  # the other keys of its record, such as its type


class Link(NamedTuple):
    source: str
    target: str
    label: str = ""

    @property
    def is_coreference(self) -> bool:
        return bool(_COREFERENCE.search(label := self.label.lower())) and not _BRIDGING.search(label)


def marked_text(
    record: Record,
    spans: Sequence[Span],
    roles: Sequence[Role],
    links: Iterable[Link] = (),
    entities: Mapping[str, Record] | None = None,
) -> Iterator[Text | str]:
    """Yield a remark on each thing that the text cannot hold, and then the text.

    Spans with roles, and with neither links nor chains, all refer to the main subject. Otherwise the spans that are
    joined make an entity, and each of the rest is its own. `entities` is what the file says about each chain.
    """
    if len(spans) > 10 * limits.MAX_MARKS_PER_TEXT:  # some tools repeat a span for each of its labels and links
        raise InputError(f"the text has {len(spans):,} marks, and the limit is {limits.MAX_MARKS_PER_TEXT:,}")
    text, remarks = read_text(record), list[str]()
    roles = [*roles, *(record.get("roles") or ())]
    links = _coreference(links, remarks)
    spans = [_trimmed(span, text.body) for span in _with_roles(spans, links, roles, remarks)]
    if links or any(span.chain or not span.label for span in spans):
        spans = _chained(spans, links, remarks)
        spans = [replace(span, fields=span.fields | {"type": _type(span, text)}) for span in spans]
        listed = {entity["id"]: entity for entity in entity_records(text.entities)}
        record = record | {"entities": _entities(spans, text.body, listed | dict(entities or {}))}
    marks = list(_marks(spans, text, roles, remarks))
    yield from remarks
    yield read_text(record | {"mentions": marks}, roles)


def are_roles(labels: Iterable[str], roles: Sequence[Role]) -> bool:
    """Whether a scheme marks roles. Beside "person" and "place", "object" is a kind of entity."""
    found = {role_labelled(label, roles) for label in labels if label}
    return found == {OBJECT} or bool(found - {OBJECT, None})


def read_brackets(cells: Sequence[str], name: Callable[[str], str] = str) -> list[tuple[str, int, int]]:
    """Pair brackets such as `(1`, `(2)` and `1)`: what each opening holds, with its first and last cell.

    A closing ends the latest opening that has the same `name`.
    """
    mentions: list[tuple[str, int, int]] = []
    opened: dict[str, list[int]] = defaultdict(list)
    for index, cell in enumerate(cells):
        for opening, closed, closing in _BRACKET.findall(cell):
            if opening:
                mentions.append((opening, index, index))
            if opening and not closed:
                opened[name(opening)].append(len(mentions) - 1)
            elif closing and not opened[name(closing)]:
                raise InputError(f"{closing[:40]}) closes a mention that was never opened")
            elif closing:
                number = opened[name(closing)].pop()
                mentions[number] = (*mentions[number][:2], index)
    if unclosed := next((label for label, stack in opened.items() if stack), None):
        raise InputError(f"a mention of {unclosed[:40]} is opened and never closed")
    return mentions


def _coreference(links: Iterable[Link], remarks: list[str]) -> list[Link]:
    kept = []
    for link in links:
        if link.is_coreference:
            kept.append(link)
        elif "bridg" in link.label.lower():
            remarks.append("bridging links were not read")
        else:
            remarks.append(f"links labelled {link.label[:40]!r} were not read, as that is no word for coreference")
    return kept


def _with_roles(spans: Sequence[Span], links: Sequence[Link], roles: Sequence[Role], remarks: list[str]) -> list[Span]:
    """Labels become roles. Among spans with roles, one with another label and no link is no mention."""
    if not are_roles({span.label for span in spans}, roles):
        return [replace(span, label="") for span in spans]
    labelled = [replace(span, label=role_labelled(span.label, roles) or "") for span in spans]
    linked = {end for link in links for end in (link.source, link.target)}
    kept = []
    for span, given in zip(labelled, spans, strict=True):
        if span.label or not given.label or span.chain or span.id in linked:
            kept.append(span)
        else:
            known = ", ".join(role for role in dict.fromkeys(roles) if role != UNKNOWN)
            remarks.append(f"marks labelled {given.label[:40]!r} were left out; the roles are {known}")
    return kept


def _trimmed(span: Span, body: str) -> Span:
    """A drag often takes the space beside a word, which is no part of the reference."""
    words = body[span.start : span.end]
    if words.isspace() or len(bare := words.strip()) == len(words):
        return span
    start = span.end - len(words.lstrip())
    return replace(span, start=start, end=start + len(bare))


def _chained(spans: Sequence[Span], links: Sequence[Link], remarks: list[str]) -> list[Span]:
    """Give every span its entity's id as its chain. The same words marked twice outside any chain become one span."""
    parents: dict[object, object] = {}

    def root(key: object) -> object:
        while (parent := parents.setdefault(key, key)) != key:
            parents[key] = key = parents[parent]
        return key

    def join(first: object, second: object) -> None:
        parents[root(first)] = root(second)

    spans = [replace(span, chain=span.chain or str(span.fields.get("entity") or "")) for span in spans]
    keys = [span.chain or (span.start, span.end, index * (span.start == span.end)) for index, span in enumerate(spans)]
    by_id = {span.id: key for span, key in zip(spans, keys, strict=True)}
    for link in links:
        if link.source in by_id and link.target in by_id:
            join(by_id[link.source], by_id[link.target])
        else:
            remarks.append("a link was left out, because one of its ends is no mark")
    chains = {root(span.chain): span.chain for span in reversed(spans) if span.chain}
    taken = {span.chain for span in spans}
    fresh = (name for number in count(1) if (name := f"e{number}") not in taken)
    distinct: dict[object, Span] = {}
    for index in sorted(range(len(spans)), key=lambda index: (spans[index].start, not spans[index].label)):
        if (entity := root(keys[index])) not in chains:
            chains[entity] = next(fresh)
        distinct.setdefault(index if spans[index].chain else keys[index], replace(spans[index], chain=chains[entity]))
    return list(distinct.values())


def _type(span: Span, text: Text) -> str:
    """Any noun phrase may be a mention here, so in English its head decides: "her boat in Oslo" is no name."""
    if stated := span.fields.get("type"):
        return str(stated)
    expression = text.body[span.start : min(span.end, span.start + limits.MAX_NAME_LENGTH)]
    guess = referential_type(expression, text.language)
    if guess in ("empty", "pronoun") or language_of(text.language) is not ENGLISH:
        return guess
    if expression.lower() in _SPEAKERS:
        return "pronoun"
    head = (_AFTER_HEAD.split(expression, 1)[0].split() or [expression])[-1]
    return "common" if head.islower() else "name"


def _entities(spans: Sequence[Span], body: str, given: Mapping[str, Record]) -> list[Record]:
    """The entity with the most mentions comes first, as the main subject."""
    chains: dict[str, list[Span]] = defaultdict(list)
    for span in spans:
        chains[span.chain].append(span)
    main_subject = max(chains, key=lambda entity: len(chains[entity]), default=None)
    return [
        {"id": entity, "name": _name(chains[entity], body)} | given.get(entity, {})
        for entity in sorted(chains, key=lambda entity: entity != main_subject)
    ]


def _name(chain: Sequence[Span], body: str) -> str:
    """Its commonest name, or failing that its commonest description or pronoun."""

    def as_name(span: Span) -> str:
        words = " ".join(body[span.start : min(span.end, span.start + limits.MAX_NAME_LENGTH)].split())
        return (without_possessive(words) or words) if span.label in (POSSESSIVE, "") else words

    for kind in ("name", "common", "pronoun"):
        if uses := Counter(as_name(span) for span in chain if span.fields["type"] == kind):
            return uses.most_common(1)[0][0]
    return ""


def _marks(spans: Sequence[Span], text: Text, roles: Sequence[Role], remarks: list[str]) -> Iterator[Record]:
    """The records of the spans that a text can hold, which may nest but not cross."""
    enclosing: list[Span] = []
    zeros: set[tuple[int, str, Role]] = set()
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        entity = span.chain or span.fields.get("entity", "")
        mark = span.fields | {"start": span.start, "end": span.end, "role": span.label or UNKNOWN, "entity": entity}
        while enclosing and enclosing[-1].end <= span.start:
            enclosing.pop()
        try:
            (mention,) = read_mentions([mark], text.body, roles=roles)
        except InputError as error:
            remarks.append(f"a mark was left out: {error}")
            continue
        if mention.is_empty and (mention.start, entity, mention.role) in zeros:
            remarks.append("a second zero for one entity and role in one place was left out")
        elif mention.is_empty:
            zeros.add((mention.start, entity, mention.role))
            yield mark
        elif enclosing and (span.start, span.end) == (enclosing[-1].start, enclosing[-1].end):
            remarks.append("a mention with the same span as another was left out")
        elif enclosing and span.end > enclosing[-1].end:
            remarks.append("a mention that crosses another was left out")
        else:
            enclosing.append(span)
            yield mark
