"""Writing CorefUD. A text has no syntax trees, so roles and types go into each mention's own fields."""

import json
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from urllib.parse import quote

from reg_core.corpus import Mention, Text, in_order
from reg_core.formats.base import VERSION, Losses, stable_id
from reg_core.formats.corefud.layout import OWN_COMMENT, PARAGRAPH_BREAK, escape_spaces
from reg_core.formats.files import FileNames
from reg_core.languages import language_of
from reg_core.records import text_record
from reg_core.roles import role_definition
from reg_core.tokens import Span, sentence_starts

_CLITIC = re.compile(r"(?<=\w)['’]s\b")
_NO_HEADS = (
    "Some mentions have no known head word. CorefUD needs one, so each names its first word and says headknown:no. "
    "Give the CorefUD scorer -x, which matches whole mentions and not their heads."
)
_SEVERAL_VERSIONS = (
    "A text stands more than once in this file, so its later versions have other ids. "
    "To compare annotators with the CorefUD scorer, write a file for each text and annotator (conllu-files)."
)


def write(texts: Iterable[Text], losses: Losses) -> Iterator[bytes]:
    uses: Counter[str] = Counter()
    for text, marks in _versions(texts, losses):
        name = _document_id(text)
        uses[name] += 1
        if uses[name] > 1:
            losses.advise(_SEVERAL_VERSIONS)
        yield _document(text, marks, name if uses[name] == 1 else f"{name}~{uses[name]}", losses)


def write_files(texts: Iterable[Text], losses: Losses) -> Iterator[tuple[str, bytes]]:
    names = FileNames()
    for text, marks in _versions(texts, losses):
        yield names.stem(text) + ".conllu", _document(text, marks, _document_id(text), losses)


def _versions(texts: Iterable[Text], losses: Losses) -> Iterator[tuple[Text, list[Mention]]]:
    """Each text with the marks of all its annotators, since the scorer needs their words and sentences to agree."""
    for _, group in groupby(texts, key=lambda text: (text.id, text.body)):
        versions = []
        for text in group:
            losses.add_fields(text.mentions, "options", "answers", "origin", "comment", "unsure")
            trimmed = [_trimmed(text, mention) for mention in text.mentions]
            changed = sum(new != old for new, old in zip(trimmed, text.mentions, strict=True))
            losses.add("the spaces at the edges of", "mark", changed)
            versions.append(replace(text, mentions=in_order(trimmed)))
        marks = [mention for text in versions for mention in text.mentions]
        yield from ((text, marks) for text in versions)


def _document_id(text: Text) -> str:
    return re.sub(r"[\s/]+", "_", text.id.strip())  # a slash in a sentence's id would name a parallel treebank


def _document(text: Text, marks: Sequence[Mention], name: str, losses: Losses) -> bytes:
    return "".join(f"{line}\n" for line in _lines(text, marks, name, losses)).encode()


def _trimmed(text: Text, mention: Mention) -> Mention:
    expression = text.expression(mention)
    start = mention.start + len(expression) - len(expression.lstrip())
    return replace(mention, start=start, end=start + len(expression.strip()))


def _lines(text: Text, marks: Sequence[Mention], name: str, losses: Losses) -> Iterator[str]:
    """The ids of entities and sentences must differ throughout a file, so they follow from the document's `name`."""
    prefix = f"d{stable_id(name, '')[:8]}"
    eids = {entity_id: f"{prefix}e{number}" for number, entity_id in enumerate(text.entities_by_id(), 1)}
    own = {key: value for key, value in text_record(text).items() if value and key not in ("body", "mentions")}
    own |= {"eids": {eid: entity_id for entity_id, eid in eids.items()}, "version": VERSION}
    yield f"# newdoc id = {name}"
    yield "# global.Entity = eid-etype-head-other"
    yield f"# meta::title = {' '.join(text.title.split())}"
    yield f"# {OWN_COMMENT} = {json.dumps(own)}"
    words = _words(text, marks)
    next_starts = {word: following.start for word, following in pairwise(words)}
    brackets, zeros = _brackets(text.mentions, words, eids, losses)
    previous_end = 0
    for number, sentence in enumerate(_sentences(text, marks, words), 1):
        if number == 1 or PARAGRAPH_BREAK in text.body[previous_end : sentence[0].start]:
            yield "# newpar"
        yield f"# sent_id = {name}-{number}"
        yield f"# text = {' '.join(text.body[sentence[0].start : sentence[-1].end].split())}"
        for index, word in enumerate(sentence):
            misc = [f"Entity={brackets[word]}"] if word in brackets else []
            misc += _spacing(text.body, word, next_starts.get(word), word == sentence[-1], word == words[0])
            yield from _empty_nodes(index, index + 1, zeros[word.start])
            yield _row(str(index + 1), text.body[word.start : word.end], misc)
        if sentence[-1] == words[-1]:
            yield from _empty_nodes(len(sentence), len(sentence), zeros[len(text.body)])
        yield ""
        previous_end = sentence[-1].end


def _words(text: Text, marks: Sequence[Mention]) -> list[Span]:
    """The language's tokens, cut before "'s" and wherever a mention starts or ends."""
    edges = {edge for span in language_of(text.language).tokenize(text.body) for edge in span}
    edges |= {edge for mention in marks for edge in (mention.start, mention.end)}
    edges |= {clitic.start() for clitic in _CLITIC.finditer(text.body)}
    words = []
    for run in re.finditer(r"\S+", text.body):
        cuts = [run.start(), *(edge for edge in range(run.start() + 1, run.end()) if edge in edges), run.end()]
        words += [Span(*pair) for pair in pairwise(cuts)]
    return words


def _sentences(text: Text, marks: Sequence[Mention], words: Sequence[Span]) -> list[list[Span]]:
    """No sentence ends inside a mention, which CorefUD forbids."""
    starts, ends = (
        set(sentence_starts(text.body)),
        {mark.start: mark.end for mark in sorted(marks, key=lambda m: m.end)},
    )
    sentences: list[list[Span]] = []
    marked_until = 0
    for word in words:
        if not sentences or (word.start in starts and word.start >= marked_until):
            sentences.append([])
        sentences[-1].append(word)
        marked_until = max(marked_until, ends.get(word.start, 0))
    return sentences


def _brackets(
    mentions: Sequence[Mention], words: Sequence[Span], eids: dict[str, str], losses: Losses
) -> tuple[dict[Span, str], dict[int, list[tuple[str, str]]]]:
    """The value of `Entity=` for each word; and for each of the zeros at an offset, that value and its relation."""
    starts = [word.start for word in words]
    zero_starts = [mention.start for mention in mentions if mention.is_empty]
    brackets: dict[Span, str] = defaultdict(str)
    closing: dict[Span, str] = defaultdict(str)
    zeros: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for mention in mentions:
        eid, role = eids[mention.entity], quote(mention.role, safe="").replace("-", "%2D")
        other = f"role:{role},type:{mention.type}"
        if mention.is_empty:
            relation = next(iter(role_definition(mention.role).relations), "dep")
            zeros[mention.start].append((f"({eid}--1-{other})", relation))
            continue
        offsets = (mention.start, mention.start + (mention.head or 0), mention.end - 1)
        first, head, last = (bisect_right(starts, offset) - 1 for offset in offsets)
        # The empty nodes among a mention's words count towards its head's number.
        number = head - first + 1 + bisect_right(zero_starts, starts[head]) - bisect_right(zero_starts, mention.start)
        if mention.head is not None:
            other += ",headknown:yes"
        elif first < last:
            other += ",headknown:no"
            losses.advise(_NO_HEADS)
        brackets[words[first]] += f"({eid}--{number}-{other}{')' if first == last else ''}"
        if first < last:
            closing[words[last]] = f"{eid}){closing[words[last]]}"
    for word, closed in closing.items():
        brackets[word] += closed
    return dict(brackets), zeros


def _spacing(body: str, word: Span, next_start: int | None, ends_sentence: bool, is_first: bool) -> list[str]:
    after = body[word.end : next_start]
    is_usual = after == "" if next_start is None else after == " " or (after == PARAGRAPH_BREAK and ends_sentence)
    misc = [] if is_usual else [f"SpacesAfter={escape_spaces(after)}" if after else "SpaceAfter=No"]
    if is_first and word.start:
        misc.append(f"SpacesBefore={escape_spaces(body[: word.start])}")
    return misc


def _empty_nodes(after_word: int, parent: int, zeros: Sequence[tuple[str, str]]) -> Iterator[str]:
    """The scorer pairs zeros by their parent and relation. With no tree, the word beside a zero is its parent."""
    for number, (bracket, relation) in enumerate(zeros, 1):
        yield _row(f"{after_word}.{number}", "_", [f"Entity={bracket}"], f"{parent}:{relation}")


def _row(number: str, form: str, misc: Sequence[str], dependency: str = "_") -> str:
    parent = "_" if "." in number else "0"  # the scorer warns of every word without one
    return "\t".join([number, form, *"____", parent, "_", dependency, "|".join(misc) or "_"])
