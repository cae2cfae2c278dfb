from dataclasses import replace

from reg_core.corpus import Entity, Mention, Text
from reg_core.entities import aligned


def version(owners, *names):
    """Word n belongs to the entity `owners[n]`, and "." is the main subject."""
    marks = [Mention(n, n + 1, "subject", "name", key.strip(".")) for n, key in enumerate(owners) if key != " "]
    named = dict(zip(sorted(set(owners) - {".", " "}), names or "ABCDE", strict=False))
    entities = (Entity("", "Title"), *(Entity(key, name) for key, name in named.items()))
    return Text("t", "Title", "x" * len(owners), mentions=tuple(marks), entities=entities)


def owners(texts):
    return [[mention.entity for mention in text.mentions] for text in texts]


def test_ids_do_not_matter_and_the_main_subject_is_never_swapped():
    assert owners(aligned([version(".aab"), version(".bba")])) == [["", "a", "a", "b"]] * 2
    assert owners(aligned([version("..a"), version("aa.")])) == [["", "", "a"], ["a-2", "a-2", ""]]


def test_the_pairing_shares_the_most_spans_although_the_largest_overlap_is_not_in_it():
    first, second = aligned([version("aaaaabb"), version("cccddcc")])
    assert owners([second]) == [list("bbbaabb")]
    assert first.entities == second.entities


def test_neither_an_id_nor_a_name_nor_coming_first_pairs_entities_whose_spans_differ():
    anna, bea = Entity("a", "Anna"), Entity("b", "Bea")
    versions = [replace(version("ab"), entities=(anna, bea)), replace(version("ba"), entities=(anna, bea))]
    assert owners(aligned(versions)) == [["a", "b"]] * 2


def test_an_entity_that_shares_no_span_is_known_by_its_id_and_name():
    given = replace(version("  "), entities=(Entity("", "Title"), Entity("a", "Anna", "A botanist.")))
    assert aligned([given, version("a ", "Anna"), version(" a", "Anna")])[2].entities == given.entities
    assert owners(aligned([version("a ", "Anna"), version(" a", "Bea")])) == [["a"], ["a-2"]]
