import random

import pytest

from reg_core.chat import Reply
from reg_core.chat.questions import letters, read_choice

OPTIONS = ["Arle", "it", "the river", "its", "which", "itself", "the Arle", "that", "(no words)"]


def chosen(text, ending="stop"):
    return read_choice([Reply(text, ending)], letters(9), OPTIONS).option


@pytest.mark.parametrize(
    "text",
    [
        *(
            "B",
            " b\n",
            "B. it",
            "b) it",
            "**B**",
            "(B)",
            "[[B]]",
            "Option B",
            "It",
            '"it".',
            "B - it",
            "B\r\n\r\nGood.",
        ),
        *("Answer: B", "The answer is B.", "**Answer:** B", '{"answer": "B"}', "Answer:\nB", "The best option is B."),
        "<think>A or C?</think>\nB",
        "Answer: A, or is it?\n</think>\n\nB",
        "A: repeats the name.\nB: reads well.\nAnswer: B",
        "A: clumsy. B: reads well. Answer: B",
        "At first I leaned to [[A]], but the verdict is [[B]].",
        "A repeats the name, and C is long.\n\nB",
        "B\n\nI find that C repeats too much.",
        "B. It reads better than A.",
        "Answer: B because it is short",
    ],
)
def test_a_plain_choice_is_read(text):
    assert chosen(text) == 1


@pytest.mark.parametrize(
    "text",
    [
        *("", "Z", "A pronoun would be best", "I cannot say", "B or C", "B, C", "A\nB", "B/C", "B. the river", "Not B"),
        *("Answer: B or C", "Answer: A\nAnswer: B", "The answer is not A.", "The worst choice is A.", "<think>B"),
        "A: repeats the name.\nB: reads well.",
        "A. Arle\nB. it\nC. the river",
        "A: repeats the name in every sentence. The second is better.",
        "A. It repeats the name, so B is better.",
        "Answer: A\nWait, B is better.",
        "Answer:\nA: clumsy\nB: good",
        "**A**\nclumsy\n**B**\ngood",
        "The answer is a pronoun.",
    ],
)
def test_a_doubtful_reply_is_no_answer(text):
    assert chosen(text) is None


@pytest.mark.parametrize(
    ("text", "index"),
    [
        *[(text, 1) for text in ("B", "B. it", "B\n\nExplanation: the")],
        *[(text, None) for text in ("A. It repeats the", "Hm, the answer is A.\nBut then", "the river")],
    ],
)
def test_a_reply_that_was_cut_off_counts_only_if_it_began_with_its_answer(text, index):
    assert chosen(text, "length") == index


@pytest.mark.parametrize(
    ("text", "rating"),
    [
        *[(text, 5) for text in ("Rating: 5", "5/7", "**Score:** 5 out of 7", "5 - Good", "5 (good)", "5. Quite good")],
        ("1 - Very bad", 1),
        ("1. The grammar is correct.\n2. The pronouns are clear.\nRating: 6", 6),
        *[(text, None) for text in ("5.5", "5,5", "5 or 6", "5-6", "8", "-1", "5/10", "5 errors", "Rating: 9\n5")],
        *[(text, None) for text in ("1. The grammar is correct.", "1. Fine\n2. Clear", "Grammar score: 5")],
    ],
)
def test_a_rating_is_read_as_models_write_it(text, rating):
    index = read_choice([Reply(text)], list("1234567")).option
    assert (None if index is None else index + 1) == rating


@pytest.mark.parametrize("labels", ["ABC", "1234567"])
def test_comments_on_each_option_never_decide_the_answer(labels):
    rng = random.Random(1)
    for _ in range(300):
        style, between = rng.choice(["{}: {}", "{}. {}", "**{}**: {}", "({}) {}", "- {} - {}"]), rng.choice(" \n")
        comments = [style.format(each, rng.choice(["Good.", "It repeats the name."])) for each in labels]
        index = rng.randrange(len(labels))
        verdict = rng.choice(["Answer: {}", "So the answer is {}.", "**Final verdict:** [[{}]]", "\n{}"])
        assert read_choice([Reply(between.join(comments))], labels).option is None
        assert read_choice([Reply(between.join([*comments, verdict.format(labels[index])]))], labels).option == index
