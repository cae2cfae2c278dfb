"""Matching up the entities of several versions of one text, each of which has its own ids.

Review and agreement both pair them here, so that the two cannot differ.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

from reg_core.corpus import Text


def aligned(versions: Sequence[Text]) -> list[Text]:
    """The versions with one list of entities, so that marks can be compared by `Mention.key`.

    Each is paired with those before it. An entity keeps the id and name that it first had.
    """
    if not any(text.entities or any(mention.entity for mention in text.mentions) for text in versions):
        return list(versions)
    main = versions[0].main_subject
    entities = {main.id: main}
    given = {entity.id: entity.name for entity, mentions in versions[0].chains().items() if not mentions}
    relabelled: list[Text] = []
    title_subject = None
    for text in versions:
        own, ids = text.entities_by_id(), _partners(relabelled, text, title_subject)
        # An entity that shares no span may still be the main subject, or one that the first version only lists.
        unpaired = {key: key for key, entity in own.items() if given.get(key) == entity.name}
        unpaired[text.main_subject.id] = main.id
        taken = set(ids.values())
        for key, entity in own.items():
            if key not in ids:
                is_known = key in unpaired and unpaired[key] not in taken
                ids[key] = unpaired[key] if is_known else _free_id(key, entities)
                taken.add(ids[key])
            entities.setdefault(ids[key], replace(entity, id=ids[key]))
        if title_subject is None and text.mentions and _has_title_subject(text):
            title_subject = ids[""]
        marks = tuple(replace(mention, entity=ids[mention.entity]) for mention in text.mentions)
        relabelled.append(replace(text, mentions=marks))
    listed = tuple(entities.values())
    return [replace(text, entities=listed) for text in relabelled]


def partners(first: Text, second: Text) -> dict[str, str]:
    """The first version's entity for each of the second's that has one: one to one, sharing the most spans.

    Ids and names count for nothing, except that "" is the subject of the title wherever both have it.
    """
    return _partners([first], second, "" if _has_title_subject(first) else None)


def _partners(earlier: Sequence[Text], text: Text, title_subject: str | None) -> dict[str, str]:
    fixed = {"": title_subject} if title_subject is not None and _has_title_subject(text) else {}
    owners = defaultdict(list)
    for mention in chain.from_iterable(version.mentions for version in earlier):
        if mention.entity not in fixed.values():
            owners[mention.start, mention.end].append(mention)
    shared: dict[tuple[str, str], float] = defaultdict(float)
    for mention in text.mentions:
        for other in owners.get((mention.start, mention.end), ()) if mention.entity not in fixed else ():
            # The role decides between equals, such as two non-realised references in one place.
            shared[mention.entity, other.entity] += 1 + 1e-4 * (mention.role == other.role)
    return fixed | best_pairs(shared)


def best_pairs(weights: Mapping[tuple[str, str], float]) -> dict[str, str]:
    """The one-to-one pairing with the greatest sum of these positive weights."""
    own, others = (sorted({pair[side] for pair in weights}) for side in (0, 1))
    if len(weights) == len(own) == len(others):  # no entity has two candidates
        return dict(weights.keys())
    # These are slow to import, and most texts never need them.
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    row, column = ({key: number for number, key in enumerate(side)} for side in (own, others))
    cells = [(1 + weight, row[one], column[other]) for (one, other), weight in weights.items()]
    # Every row must be matched, so each gets a column of its own that stands for no partner.
    cells += [(1, number, len(others) + number) for number in range(len(own))]
    values, rows, columns = zip(*cells, strict=True)
    matched = min_weight_full_bipartite_matching(csr_array((values, (rows, columns))), maximize=True)
    return {own[one]: others[other] for one, other in zip(*matched, strict=True) if other < len(others)}


def _has_title_subject(text: Text) -> bool:
    return any(not entity.id for entity in text.entities) or any(not mention.entity for mention in text.mentions)


def _free_id(wanted: str, taken: Collection[str]) -> str:
    # Only the main subject may have the empty id.
    candidates = chain([wanted or "main"], (f"{wanted or 'main'}-{n}" for n in count(2)))
    return next(key for key in candidates if key not in taken)
