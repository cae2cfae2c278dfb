"""A seeded sample of texts, balanced over subdomains and annotators."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple


class Candidate(NamedTuple):
    text_id: str
    subdomain: str = ""
    annotators: tuple[int, ...] = ()


def balanced_sample(candidates: Iterable[Candidate], size: int, seed: int) -> list[str]:
    """Subdomains take turns, and each gives a text by whichever annotators have the fewest in the sample so far."""
    strata: dict[str, dict[tuple[int, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    for each in sorted(candidates, key=lambda candidate: _seeded_key(candidate.text_id, seed)):
        strata[each.subdomain][each.annotators].append(each.text_id)
    chosen: list[str] = []
    used: Counter[int] = Counter()
    turns = sorted(strata, key=lambda subdomain: _seeded_key(subdomain, seed))
    while turns := [subdomain for subdomain in turns if strata[subdomain]]:
        for subdomain in turns:
            if len(chosen) == size:
                return chosen
            teams = strata[subdomain]
            team = min(teams, key=lambda team: sum(used[person] for person in team or (0,)) / max(len(team), 1))
            chosen.append(teams[team].pop())
            used.update(team or (0,))
            if not teams[team]:
                del teams[team]
    return chosen


def _seeded_key(name: str, seed: int) -> bytes:
    """A seeded sort key, so that the sample depends on neither the database nor the order of import."""
    return sha256(f"{seed}:{name}".encode()).digest()
