"""The per-text counts behind the span tables, gathered in one pass over the texts."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reg_core.corpus import MarkKey, Text
from reg_core.errors import InputError
from reg_core.languages import language_of
from reg_core.roles import UNKNOWN, Role, roles_in
from reg_core.stats.bootstrap import Floats
from reg_core.stats.marks import (
    COREFERENCE_MEASURES,
    Matches,
    coreference_counts,
    match,
    paired_keys,
    word_coincidences,
)

EMPTY_MARKS = "empty"


@dataclass(frozen=True, slots=True)
class SpanCounts:
    """Every array has a row for each of `texts`: those that two or more annotators finished."""

    texts: Sequence[Text]
    role_names: Sequence[Role]  # none if no mark has one
    scopes: Sequence[str]  # the marks that are compared: all, those of each role, and the empty ones
    finished: int  # texts that anyone finished
    annotators: Floats
    marks: Floats  # × scopes
    matches: Floats  # × scopes × the fields of Matches, summed over pairs of annotators
    words: Floats  # × scopes × alpha's counts on where the marks are
    roles: Floats  # × alpha's counts on the roles of spans that several annotators marked
    confusion: Floats  # × one annotator's role × the other's role, or no mark
    pairs: dict[tuple[str, str], list[Matches]]  # a pair of annotators' matches on each text that both finished
    workload: Counter[str]
    coreference: Floats | None  # × `coreference_counts`, summed over pairs, if any text has several entities


def count_spans(texts: Iterable[Text]) -> SpanCounts:
    versions = _versions(texts)
    shared = [versions[key] for key in sorted(versions) if len(versions[key]) > 1]
    every = [version for text in shared for version in text.values()]
    used = {mark.role for version in every for mark in version.mentions}
    roles = () if used == {UNKNOWN} else roles_in(used - {UNKNOWN})
    scopes = ("all", *roles, EMPTY_MARKS)
    has_entities = any(len({mark.entity for mark in version.mentions}) > 1 for version in every)
    counts = SpanCounts(
        role_names=roles,
        scopes=scopes,
        texts=[next(iter(text.values())) for text in shared],
        finished=len(versions),
        annotators=np.array([len(text) for text in shared], dtype=float),
        marks=np.zeros((len(shared), len(scopes))),
        matches=np.zeros((len(shared), len(scopes), len(Matches._fields))),
        words=np.zeros((len(shared), len(scopes), 5)),
        roles=np.zeros((len(shared), 1 + len(roles))),
        confusion=np.zeros((len(shared), len(roles), len(roles) + 1)),
        pairs=defaultdict(list),
        workload=Counter(annotator for text in versions.values() for annotator in text),
        coreference=np.zeros((len(shared), 2, len(COREFERENCE_MEASURES), 2, 2)) if has_entities else None,
    )
    for row, text in enumerate(shared):
        _count_places(counts, row, dict(sorted(text.items())))
        _count_roles(counts, row, list(text.values()))
    return counts


def _versions(texts: Iterable[Text]) -> dict[str, dict[str, Text]]:
    versions: dict[str, dict[str, Text]] = defaultdict(dict)
    for text in texts:
        others = versions[text.id]
        if not text.annotator:
            raise InputError(f"text {text.id} names no annotator; agreement needs each annotator's own marks")
        if text.annotator in others:
            raise InputError(f"text {text.id} is there twice for the annotator {text.annotator}")
        if others and next(iter(others.values())).body != text.body:
            raise InputError(f"the annotators of text {text.id} marked different wordings of it")
        others[text.annotator] = text
    return versions


def _count_places(counts: SpanCounts, row: int, versions: Mapping[str, Text]) -> None:
    text = counts.texts[row]
    words = language_of(text.language).tokenize(text.body)
    starts, ends = [word.start for word in words], [word.end for word in words]
    keys = [[mention.key for mention in version.mentions] for version in versions.values()]
    pairs = [paired_keys(*pair) for pair in combinations(versions.values(), 2)]
    for place, scope in enumerate(counts.scopes):
        own = [_within(marks, scope) for marks in keys]
        counts.words[row, place] = word_coincidences(own, starts, ends)
        counts.marks[row, place] = sum(map(len, own))
        matches = [match(_within(first, scope), _within(second, scope)) for first, second in pairs]
        counts.matches[row, place] = [sum(column) for column in zip(*matches, strict=True)]
        if scope == "all":
            for names, matched in zip(combinations(versions, 2), matches, strict=True):
                counts.pairs[names].append(matched)
    if counts.coreference is not None:
        counts.coreference[row] = np.sum([coreference_counts(*pair) for pair in pairs], axis=0)


def _within(marks: list[MarkKey], scope: str) -> list[MarkKey]:
    if scope == "all":
        return marks
    return [key for key in marks if (key[0] == key[1] if scope == EMPTY_MARKS else key[2] == scope)]


def _count_roles(counts: SpanCounts, row: int, versions: Sequence[Text]) -> None:
    """Whoever marked a span and gave it no role has no vote on it."""
    roles = counts.role_names
    places = {role: place for place, role in enumerate((*roles, None))}
    agreeing, totals = 0.0, [0] * len(roles)
    confusion = [[0] * (len(roles) + 1) for _ in roles]
    labelled = _roles_by_span(versions)
    for span in set().union(*labelled):
        votes = [0] * (len(roles) + 1)
        for marks in labelled:
            if marks.get(span) != UNKNOWN:
                votes[places[marks.get(span)]] += 1
        markers = sum(votes[:-1])
        for role, given in enumerate(votes[:-1]):
            if not given:
                continue
            for other, answered in enumerate(votes):
                confusion[role][other] += given * (answered - (other == role))
            if markers > 1:
                agreeing += given * (given - 1) / (markers - 1)
                totals[role] += given
    counts.roles[row] = [agreeing, *totals]
    counts.confusion[row] = np.reshape(confusion, counts.confusion.shape[1:])


def _roles_by_span(versions: Sequence[Text]) -> list[dict[Hashable, Role]]:
    """Where anyone has several non-realised references in one place, only their roles say which is which."""
    gaps = [Counter(mention.start for mention in text.mentions if mention.is_empty) for text in versions]
    crowded = {offset for own in gaps for offset, number in own.items() if number > 1}
    return [
        {(m.start, m.end, m.role if m.is_empty and m.start in crowded else ""): m.role for m in text.mentions}
        for text in versions
    ]
