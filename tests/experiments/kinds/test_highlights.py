from experiments.kinds.preference.task import differences


def test_only_the_differing_words_are_marked_in_a_long_repetitive_passage():
    filler = "and so it rose, and so it fell. " * 60
    first, second = (
        f"The Arle’s bank {filler}it ends.\n\nThen ran.",
        f"Its bank {filler}the big river ends.\n\nThen it ran.",
    )
    in_first, in_second = differences(first, second)
    assert [first[start:end] for start, end in in_first] == ["The Arle’s", "it"]
    assert [second[start:end] for start, end in in_second] == ["Its", "the big river", "it"]


def test_a_script_without_spaces_is_marked_by_characters():
    assert differences("我很喜欢林城的桥。", "我很喜欢它的桥。") == [[(4, 6)], [(4, 5)]]
