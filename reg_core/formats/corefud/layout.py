"""A document's words as running text, and the escapes by which CoNLL-U keeps unusual spacing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from conllu import TokenList

OWN_COMMENT = "regweb"  # holds, as JSON, the fields that CoNLL-U has no place for
PARAGRAPH_BREAK = "\n\n"

_MOST_PARTS = 50  # of a multiword token
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}
_UNESCAPED = {escape: character for character, escape in _ESCAPES.items()} | {r"\p": "|", r"\\": "\\"}


@dataclass(slots=True)
class Node:
    """A word, or an empty node, with its place in the body."""

    token: dict[str, Any]
    sentence: dict[Any, "Node"]  # by id
    index: int  # among the document's nodes
    start: int = 0
    end: int = 0

    @property
    def is_empty(self) -> bool:
        return isinstance(self.token["id"], tuple)

    @property
    def relation(self) -> str:
        return self._dependency()[0]

    @property
    def parent(self) -> "Node | None":
        return self.sentence.get(self._dependency()[1])

    def feature(self, name: str) -> str:
        return (self.token["feats"] or {}).get(name) or ""

    def _dependency(self) -> tuple[str, Any]:
        if self.is_empty and isinstance(self.token["deps"], list):
            relation, parent = self.token["deps"][0]
            return relation, parent
        return self.token["deprel"], self.token["head"]


def lay_out(sentences: Sequence[TokenList]) -> tuple[str, list[Node]]:
    """An empty node stands at the start of the next word, and adds nothing to the text."""
    body, space, is_stated = "", "", True
    nodes: list[Node] = []
    waiting: list[Node] = []  # empty nodes
    for sentence in sentences:
        if not is_stated and any(key.startswith("newpar") for key in sentence.metadata):
            space = PARAGRAPH_BREAK
        by_id: dict[Any, Node] = {}
        inside: dict[int, tuple[int, int]] = {}  # the spans of a multiword token's words
        forms = {token["id"]: token["form"] for token in sentence}
        for token in sentence:
            node, misc = Node(token, by_id, len(nodes)), token["misc"]
            is_multiword = node.is_empty and token["id"][1] == "-"
            if node.is_empty and not is_multiword:
                waiting.append(node)
            elif token["id"] in inside:
                node.start, node.end = inside[token["id"]]
            else:
                body += space + unescape_spaces(misc.get("SpacesBefore", ""))
                node.start, node.end = len(body), len(body) + len(token["form"])
                body += token["form"]
                is_stated = "SpacesAfter" in misc
                space = unescape_spaces(misc.get("SpacesAfter", "" if misc.get("SpaceAfter") == "No" else " "))
            if is_multiword:
                inside = _word_spans(node, forms)
                continue
            by_id[token["id"]] = node
            nodes.append(node)
            while waiting and not node.is_empty:
                empty = waiting.pop()
                empty.start = empty.end = node.start
    body += space if is_stated else ""
    for empty in waiting:
        empty.start = empty.end = len(body)
    return body, nodes


def _word_spans(multiword: Node, forms: dict[Any, str]) -> dict[int, tuple[int, int]]:
    """The words of "Anna's" each have their part of it. Those of "del", which are "de" and "el", all have the whole."""
    first, _, last = multiword.token["id"]
    words = {number: forms[number] for number in range(first, min(last, first + _MOST_PARTS) + 1) if number in forms}
    if "".join(words.values()) != multiword.token["form"]:
        return dict.fromkeys(words, (multiword.start, multiword.end))
    spans, start = {}, multiword.start
    for number, form in words.items():
        spans[number] = start, start + len(form)
        start += len(form)
    return spans


def escape_spaces(spaces: str) -> str:
    return "".join(_ESCAPES.get(character) or f"\\u{ord(character):04X}" for character in spaces)


def unescape_spaces(written: str) -> str:
    return re.sub(
        r"\\u([0-9A-Fa-f]{4})|\\.",
        lambda found: chr(int(found[1], 16)) if found[1] else _UNESCAPED.get(found[0], ""),
        written,
    )
