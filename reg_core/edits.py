"""Where a mark lies after its text's body has been corrected.

Sentences are paired first, wherever they have moved to, and words are aligned only within a pair. So a deleted
sentence's marks cannot land on the same words in its neighbour. A mark whose new place is in doubt gets none.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import pairwise
from typing import NamedTuple

import regex
from rapidfuzz.distance import Indel, LCSseq, Levenshtein

from reg_core.languages import language_of
from reg_core.tokens import Span, tokenize

# Abbreviations and colons end a sentence here too: a cut that depends on no word stays put when words change.
_SENTENCE_END = regex.compile(r"""[.!?:…؟।]["'”’»)\]]*\s|[。！？][”’」』）]*|\n[^\S\n]*\n""")
_APOSTROPHES = str.maketrans("'’", "``")  # a mark may begin or end at one, as in "l’île" and "Mira's"
_MIN_SIMILARITY = 0.5
_MIN_SIMILARITY_IF_MOVED = 0.75  # with no neighbour to vouch for it, a sentence may only be of the same pattern
_MIN_CONTAINED = 0.8  # the share of a sentence's words that a much longer one must hold to be its new form
_RARE = 8  # a word that more sentences hold does not help to find one
_MAX_LCS_CELLS = 10**8


class _Body:
    """A body's tokens, and its sentences as ranges of them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = tokenize(text.translate(_APOSTROPHES))
        self.tokens = [text[start:end] for start, end in self.spans]
        ends = (self.token_at(match.end()) for match in _SENTENCE_END.finditer(text))
        self.cuts = sorted({0, *ends, len(self.tokens)})
        self.sentences = [
            [token.casefold() for token in self.tokens[start:end] if token[0].isalnum()]
            for start, end in pairwise(self.cuts)
        ]

    def token_at(self, offset: int) -> int:
        """The token that holds this offset, or else the next one."""
        return bisect_right(self.spans, offset, key=lambda span: span.end)

    def words(self, sentences: range) -> list[str]:
        return [word for sentence in sentences for word in self.sentences[sentence]]

    def tokens_of(self, sentences: range) -> range:
        return range(self.cuts[sentences.start], self.cuts[sentences.stop])

    def opens_paragraph(self, sentence: int) -> bool:
        first = self.cuts[sentence]
        return first in (0, len(self.spans)) or "\n" in self.text[self.spans[first - 1].end : self.spans[first].start]

    def places_of(self, tokens: list[str], within: range) -> list[int]:
        firsts = (first for first in within if self.tokens[first] == tokens[0])
        return [first for first in firsts if self.tokens[first : first + len(tokens)] == tokens]


class _Pair(NamedTuple):
    """A stretch of the old body, and what it has become."""

    old: range
    new: range


class Edit:
    """Two bodies of one text. `language` is its tag."""

    def __init__(self, old: str, new: str, language: str = "") -> None:
        self._old, self._new, self._language = _Body(old), _Body(new), language_of(language)
        self._kept: dict[int, int] = {}  # for each unchanged token, its index in the new body
        self._pair_of: dict[int, _Pair] = {}  # by old token
        for sentences in _paired_sentences(self._old, self._new):
            pair = _Pair(self._old.tokens_of(sentences.old), self._new.tokens_of(sentences.new))
            self._pair_of |= dict.fromkeys(pair.old, pair)
            before, after = self._old.tokens[_slice(pair.old)], self._new.tokens[_slice(pair.new)]
            self._kept |= {pair.old[one]: pair.new[other] for one, other in _unchanged(before, after)}
        self._kept_in_order = [-1, *sorted(self._kept), len(self._old.spans)]

    def moved(self, start: int, end: int) -> Span | None:
        """None if the mark's words have changed, or if they could be either of two."""
        old, new = self._old, self._new
        if start == end:
            return self._moved_gap(start)
        covered = range(old.token_at(start), bisect_left(old.spans, end, key=lambda span: span.start))
        shift = self._shift(covered, start, end) if covered else None
        if shift is None or covered[0] + shift < 0 or covered[-1] + shift >= len(new.spans):
            return None
        # A mark may take part of a word, such as a noun without its particle, and the rest of that word may change.
        first, last = old.spans[covered[0]], old.spans[covered[-1]]
        new_first, new_last = new.spans[covered[0] + shift], new.spans[covered[-1] + shift]
        span = Span(
            new_first.start if start <= first.start else new_first.end - (first.end - start),
            new_last.end if end >= last.end else new_last.start + (end - last.start),
        )
        is_same = span.start >= 0 and "".join(old.text[start:end].split()) == "".join(new.text[slice(*span)].split())
        return span if is_same else None

    def all_moved(self, spans: Iterable[tuple[int, int]]) -> dict[tuple[int, int], Span]:
        """The new places of one person's marks, less any that would now cross another or take its place."""
        found = [(new, old) for old in set(spans) if (new := self.moved(*old))]
        places: dict[tuple[int, int], Span] = {}
        enclosing: list[Span] = []
        previous = None
        for new, old in sorted(
            found, key=lambda pair: (pair[0].start, pair[0].end > pair[0].start, -pair[0].end, pair)
        ):
            while enclosing and enclosing[-1].end <= new.start:
                enclosing.pop()
            if new != previous and not (enclosing and new.end > enclosing[-1].end):
                places[old] = previous = new
                enclosing.append(new)
        return places

    def _shift(self, covered: range, start: int, end: int) -> int | None:
        """By how many tokens a mark has moved."""
        if shifts := {self._kept[token] - token for token in covered if token in self._kept}:
            return shifts.pop() if len(shifts) == 1 else None
        if not (pair := self._pair_of.get(covered[0])):
            return None
        if start > self._old.spans[covered[0]].start or end < self._old.spans[covered[-1]].end:
            changed = self._changed_before(covered[0], pair)
            return changed.new.start - changed.old.start if changed.new else None
        # Words that have moved within their sentence. One pronoun is too like another to be followed.
        tokens = self._old.tokens[_slice(covered)]
        before, after = self._old.places_of(tokens, pair.old), self._new.places_of(tokens, pair.new)
        is_unique = len(before) == len(after) == 1 and not self._language.is_pronoun(self._old.text[start:end])
        return after[0] - covered[0] if is_unique else None

    def _moved_gap(self, offset: int) -> Span | None:
        """A non-realised reference stays before its word, or before the one that replaces it."""
        old, new = self._old, self._new
        following = old.token_at(offset)
        if not (pair := self._pair_of.get(min(following, len(old.spans) - 1))):
            return None
        if following < len(old.spans) and offset > old.spans[following].start:  # inside a word
            word = self.moved(offset, old.spans[following].end)
            return word and Span(word.start, word.start)
        changed = self._changed_before(following, pair)
        if len(changed.old) > len(changed.new) + 1 or self._may_realise(changed):
            return None
        if following == changed.old.stop:
            token = changed.new.stop
        elif changed.new and (following == changed.old.start or len(changed.old) == len(changed.new)):
            token = changed.new.start + following - changed.old.start
        else:
            return None
        offset = new.spans[token].start if token < len(new.spans) else len(new.text)
        return Span(offset, offset)

    def _changed_before(self, token: int, pair: _Pair) -> _Pair:
        """What lies between the last unchanged token before this one and the next unchanged one."""
        at = bisect_left(self._kept_in_order, token)
        left, right = self._kept_in_order[at - 1 : at + 1]
        old_start, new_start = (
            (left + 1, self._kept[left] + 1) if left in pair.old else (pair.old.start, pair.new.start)
        )
        old_stop, new_stop = (right, self._kept[right]) if right in pair.old else (pair.old.stop, pair.new.stop)
        return _Pair(range(old_start, old_stop), range(new_start, new_stop))

    def _may_realise(self, changed: _Pair) -> bool:
        """Whether the new words could be the reference that was left out: a pronoun, or an added noun phrase."""
        language, has_grown = self._language, len(changed.new) > len(changed.old)
        added = set(self._new.tokens[_slice(changed.new)]) - set(self._old.tokens[_slice(changed.old)])
        return any(
            language.is_pronoun(word) or (has_grown and (word[0].isupper() or word in language.plain_words))
            for word in added
        )


def _slice(indices: range) -> slice:
    return slice(indices.start, indices.stop)


def _unchanged(old: list[str], new: list[str]) -> set[tuple[int, int]]:
    """The tokens that are matched alike whether the two are aligned from their starts or from their ends."""
    # The longest common subsequence keeps the most words, but needs memory for every pair of them.
    align = LCSseq.editops if len(old) * len(new) < _MAX_LCS_CELLS else Levenshtein.editops

    def matches(one: list[str], other: list[str]) -> set[tuple[int, int]]:
        blocks = align(one, other).as_matching_blocks()
        return {(block.a + step, block.b + step) for block in blocks for step in range(block.size)}

    backwards = {(len(old) - 1 - one, len(new) - 1 - other) for one, other in matches(old[::-1], new[::-1])}
    return matches(old, new) & backwards


def _similarity(old: Sequence[str], new: Sequence[str]) -> float:
    """From 0 to 1: the mean over words and over letters, so that a mended spelling is a small change."""
    return (Indel.normalized_similarity(old, new) + Indel.normalized_similarity(" ".join(old), " ".join(new))) / 2


def _paired_sentences(old: _Body, new: _Body) -> Iterator[_Pair]:
    """Each pair takes in the unpaired neighbours that make it more alike: a sentence may have been split or joined."""
    partners = _best_partners(old, new)
    free = set(range(len(old.sentences))) - partners.keys(), set(range(len(new.sentences))) - set(partners.values())

    def similarity(pair: _Pair) -> float:
        return _similarity(old.words(pair.old), new.words(pair.new))

    for one, other in partners.items():
        pair = _Pair(range(one, one + 1), range(other, other + 1))
        while old.words(pair.old) != new.words(pair.new):
            wider = [_Pair(sentences, pair.new) for sentences in _widened(pair.old, free[0])]
            wider += [_Pair(pair.old, sentences) for sentences in _widened(pair.new, free[1])]
            if not wider or (best := max([pair, *wider], key=similarity)) == pair:
                break
            pair = best
        free[0].difference_update(pair.old)
        free[1].difference_update(pair.new)
        yield pair


def _widened(sentences: range, free: set[int]) -> Iterator[range]:
    """With 1, 2, 4 and so on of the free sentences on either side."""
    for step, edge in ((-1, sentences[0]), (1, sentences[-1])):
        added = 1
        while edge + step * added in free:
            if added.bit_count() == 1:
                yield range(min(sentences.start, edge + step * added), max(sentences.stop, edge + step * added + 1))
            added += 1


def _best_partners(old: _Body, new: _Body) -> dict[int, int]:
    """The new sentence for each old one that has one, the most alike first. Their neighbours decide between equals."""
    last = len(old.sentences) - 1, len(new.sentences) - 1

    @cache
    def similarity(one: int, other: int) -> float:
        if 0 <= one <= last[0] and 0 <= other <= last[1]:
            return _similarity(old.sentences[one], new.sentences[other])
        return (one, other) in ((-1, -1), (last[0] + 1, last[1] + 1))

    def offer(one: int, other: int, in_place: bool) -> None:
        if not (0 <= one <= last[0] and 0 <= other <= last[1]):
            return
        before, after = old.sentences[one], new.sentences[other]
        shorter = min(len(before), len(after))
        is_contained = (in_place or shorter > 5) and LCSseq.similarity(before, after) >= _MIN_CONTAINED * shorter > 0
        if similarity(one, other) >= (_MIN_SIMILARITY if in_place else _MIN_SIMILARITY_IF_MOVED) or is_contained:
            # A neighbour in the same paragraph is the better witness, since paragraphs move whole.
            context = sum(
                similarity(one + step, other + step) * (0.002 if old.opens_paragraph(one + (step > 0)) else 0.01)
                for step in (-1, 1)
            )
            heappush(waiting, (-similarity(one, other) - context, one, other))

    waiting: list[tuple[float, int, int]] = []
    for one, other in _candidates(old, new):
        offer(one, other, in_place=False)
    offer(0, 0, in_place=True)
    offer(*last, in_place=True)
    partners: dict[int, int] = {}
    taken: set[int] = set()
    while waiting:
        _, one, other = heappop(waiting)
        if one not in partners and other not in taken:
            partners[one] = other
            taken.add(other)
            offer(one - 1, other - 1, in_place=True)
            offer(one + 1, other + 1, in_place=True)
    return partners


def _candidates(old: _Body, new: _Body) -> Iterator[tuple[int, int]]:
    """Sentences that are the same, or share a rare word or two. Comparing all with all would be slow on a long text."""

    def keys(words: list[str]) -> set[tuple[str, ...]]:
        return {tuple(words), *zip(words), *pairwise(words)}

    holders: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for other, words in enumerate(new.sentences):
        for key in keys(words):
            holders[key].append(other)
    for one, words in enumerate(old.sentences):
        rarest = sorted((len(found), found) for key in keys(words) if 0 < len(found := holders.get(key, ())) <= _RARE)
        same = holders.get(tuple(words), [])[:_RARE]
        yield from ((one, other) for other in {*same, *(other for _, found in rarest[:20] for other in found)})
