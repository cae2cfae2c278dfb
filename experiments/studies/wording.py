"""What a study tells its participants, until a researcher edits it."""

_CONSENT = """\
This is a research study on how texts refer to people, places and things. {task}

- Taking part is voluntary. You can stop at any time by closing the page.
- We store your answers and the time that you take over them. We do not store your name or your IP address.
- If you came from a recruitment platform, we store your ID there, so that you can be rewarded.
- Answers may be published for research, under a random code.
- Until then, you can ask the researchers to erase yours.
"""

DEFAULT_WORDING = {
    "choice": {
        "title": "Choosing words in a text",
        "consent": _CONSENT.format(task="You will read a few short texts and fill in their gaps."),
        "instructions": """\
Each text is about one main subject, such as a person, a city or a river. The words that refer to it have been \
taken out.

At each gap, choose the words that fit best, so that the whole text reads well. Choose **(nothing)** where the \
sentence is best with no words in the gap.

There are no right or wrong answers: we want to know what reads best to you.
""",
        "comprehension_question": "What should you choose at each gap? | The words that make the text read best"
        " | The longest words in the list | The same words every time",
    },
    "preference": {
        "title": "Comparing two versions of a text",
        "consent": _CONSENT.format(task="You will read pairs of short passages and say which one you prefer."),
        "instructions": """\
Each page shows two versions of one passage. They may differ in only a few words, so please read both with care.

Choose the version that reads better. If neither does, choose **They are equally good**.

There are no right or wrong answers: we want to know what reads best to you.
""",
        "comprehension_question": "What should you do if neither version reads better? | Say that they are equally good"
        " | Choose the first version | Choose the shorter version",
    },
}


def parts_of(question: str) -> tuple[str, list[str]]:
    """`Which? | This | That` as the question and its choices."""
    text, *choices = (" ".join(part.split()) for part in question.split("|"))
    return text, list(dict.fromkeys(filter(None, choices)))
