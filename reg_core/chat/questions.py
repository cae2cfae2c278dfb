"""Questions with lettered options, and reading a model's choice and its probability from the reply."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count, islice, product
from string import ascii_uppercase
from typing import NamedTuple

from reg_core.chat.replies import CUT_OFF, Reply

# A label as a word of its own, so not the 5 of 5.5, of -5 or of 5th.
_LABEL = r"(?<![\w'’-])(?<!\d[.,])(?P<label>[A-Za-z]{1,2}|\d{1,3})(?![\w'’]|[.,]\d)"
_OPENING = re.compile(rf"\W*(?:(?:option|passage|text|version) )?{_LABEL}(?P<gloss>.*)", re.I)
_VERDICT = re.compile(
    r"(?:^|[.!?,;] )[^\w\n]{0,9}(?:(?:so|but|thus|therefore|overall),? )?(?:(?:the|my) )?"
    r"(?:(?:final|best|correct|overall) )?(?:answer|choice|verdict|rating|score|(?<=best )option)"
    rf"(?: is\b|[*\"]*:)\W*(?:(?:option|passage|text|version) )?{_LABEL}(?=(?P<gloss>.*))",
    re.I | re.M,
)
_SECOND_THOUGHT = re.compile(r"\b(?:wait|actually|correction|instead|second thought)\b", re.I)
_DECORATION = " \t.\"“”'*`()[]{}$"
_LONGEST_REPLY = 20_000  # characters after the reasoning; a longer one is no choice


class Choice(NamedTuple):
    option: int | None  # its index, or None where the reply is no answer
    probabilities: Sequence[float] = ()  # for each option, where they are known
    failure: str = ""


def letters(number: int) -> list[str]:
    """A to Z, and then AA, AB and so on."""
    every = ("".join(each) for length in count(1) for each in product(ascii_uppercase, repeat=length))
    return list(islice(every, number))


def list_options(options: Sequence[str]) -> str:
    return "\n".join(f"{label}. {option}" for label, option in zip(letters(len(options)), options, strict=True))


def read_choice(replies: Sequence[Reply], labels: Sequence[str], options: Sequence[str] = ()) -> Choice:
    """Of one reply, with the server's probabilities. Of several samples, the commonest, with their shares."""
    found = [_chosen(reply, labels, options or [""] * len(labels)) for reply in replies]
    votes = Counter(index for index in found if index is not None)
    if not votes:
        cause = CUT_OFF if replies[0].is_cut_off else "not one of the options"
        return Choice(None, failure=replies[0].failure or cause)
    index = votes.most_common(1)[0][0]
    if len(replies) == 1:
        return Choice(index, _probabilities(replies[0], labels, labels[index]))
    return Choice(index, [votes[each] / votes.total() for each in range(len(labels))])


def choice_failure(labels: Sequence[str], options: Sequence[str], reply: Reply) -> str:
    """Why the reply is no answer, or "" if it is one."""
    return read_choice([reply], labels, options).failure


def _chosen(reply: Reply, labels: Sequence[str], options: Sequence[str]) -> int | None:
    """The option that the reply chooses beyond doubt.

    That is the whole reply, or else a stated verdict, a label on a line of its own, or the label that opens the reply.
    The first of these that the reply has decides, and if it names two options, there is no answer.
    """
    text = reply.answer
    if reply.failure or len(text) > _LONGEST_REPLY:
        return None
    spelled = [index for index, option in enumerate(options) if option and _bare(option) == _bare(text)]
    if len(spelled) == 1 and text.strip(_DECORATION) not in labels and not reply.is_cut_off:
        return spelled[0]
    if labels[-1].isdecimal():
        text = re.sub(rf"(?<=\d) ?(?:/|out of) ?{labels[-1]}\b", "", text)
    lines = [found for start in re.finditer(r"(?m)^.*\w", text) if (found := _OPENING.match(text, start.start()))]
    verdicts = [_Claim(found, labels, options) for found in _VERDICT.finditer(text)]
    claims = [each for each in verdicts if each.follows_form]
    if not claims:
        openings = [_Claim(found, labels, options) for found in lines]
        claims = [each for each in openings if each.is_bare] or [each for each in openings[:1] if each.opens_reply]
    if len({claim.index for claim in claims}) != 1:
        return None
    # What comes before the answer in a reply that was cut off may be reasoning, with more of it to come.
    if reply.is_cut_off and (claims[0].found.start() > 0 or not (claims[0].is_bare or claims[0].repeats_option)):
        return None
    return claims[-1].index if claims[-1].stands() else None


class _Claim:
    """A place where a reply seems to give its answer: a label, and the rest of its line, which is its gloss."""

    def __init__(self, found: re.Match[str], labels: Sequence[str], options: Sequence[str]) -> None:
        self.found, self.labels, self.options = found, labels, options
        label, self.gloss = found["label"], found["gloss"]
        self.is_bare = not self.gloss.strip(_DECORATION + "!\r")
        # In lower case, a label with words after it is likelier a word.
        label = label.upper() if self.is_bare or self.gloss[0] in ".)" else label
        self.index = labels.index(label) if label in labels else None
        self.words = _bare(self.gloss.lstrip(_DECORATION + ":-–—="))
        self.repeats_option = self.index is not None and bool(self.words) and self.words == _bare(options[self.index])
        self.is_bare &= self.index is not None or label.isdecimal()

    @property
    def follows_form(self) -> bool:
        """Since “A” and “I” are also words, a label needs the line's end, punctuation or a reason after it."""
        is_label = self.index is not None or self.found["label"].isdecimal()
        return is_label and bool(re.match(r"\s*(?:$|[.,:!()\]}*`\"”=–—-]|because\b|since\b)", self.gloss))

    @property
    def opens_reply(self) -> bool:
        """“A: …” and “1. …” before a sentence of the model's own begin a list."""
        starts_list = self.index == 0 and re.match(r"\W*(?:A\W?\W?:|1[.):])", self.found[0])
        has_own_words = not self.repeats_option and not 0 < len(self.words.split()) <= 2
        return self.found.start() == 0 and self.follows_form and not (starts_list and has_own_words)

    def stands(self) -> bool:
        """False if the reply goes on to another option. After a clear answer, comments on the others are fine."""
        if self.index is None or (not self.repeats_option and self.words in filter(None, map(_bare, self.options))):
            return False
        is_clear = self.is_bare or self.repeats_option
        rest = self.found.string[self.found.end("gloss" if is_clear else "label") :]
        may_comment = is_clear and not _SECOND_THOUGHT.search(rest)
        for other in re.finditer(_LABEL, rest.replace("-", " ")):
            before, after = rest[max(0, other.start() - 8) : other.start()], rest[other.end() : other.end() + 2]
            is_subject = bool(re.match(r" [a-z]", after))
            is_comment = before.endswith(("than ", "over ", "nlike ")) or (is_subject and may_comment)
            is_rival = other["label"] in self.labels and other["label"] != self.labels[self.index]
            if is_rival and not is_comment and not (is_subject and other["label"] == "I"):
                return False
        return True


def _probabilities(reply: Reply, labels: Sequence[str], chosen: str) -> list[float]:
    """The probability of each label at the token where the model wrote its own. A label of two tokens has none."""
    if len(re.findall(rf"(?m)\b{chosen}\b(?! [a-z])", reply.text)) != 1:  # the first might head a list
        return []
    alternatives = next((alternatives for token, alternatives in reply.tokens if token.strip(" \n*([") == chosen), {})
    weights = [sum(p for token, p in alternatives.items() if token.strip(" \n*([") == label) for label in labels]
    total = sum(weights)
    return [weight / total for weight in weights] if total > 0 and all(len(each) == 1 for each in labels) else []


def _bare(text: str) -> str:
    return text.strip(_DECORATION + "\r").casefold()
