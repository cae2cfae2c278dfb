"""Seeded edits to a marked text that know where each mark ends up. The benchmark uses them too."""

import re
from collections import Counter

from reg_core.edits import Edit
from reg_core.tokens import sentence_starts

_NEW_WORDS = ["also", "quite", "was", "in", "of", "and", "remains", "formerly", "large", "1902"]


class Draft:
    """A body as paragraphs of sentences of characters, each with the offset that it had, or None if it is new."""

    def __init__(self, text, random, others=()):
        self.text, self.random, self.others = text, random, others
        self.paragraphs = _paragraphs(text.body, original=True)
        self.unmarked = set(range(len(text.body))) - {at for m in text.mentions for at in range(m.start, m.end)}

    def change_words(self):
        """The word on each side of half the marks is replaced or misspelled, or gets a new word beside it."""
        words = [match.span() for match in re.finditer(r"\w+", self.text.body)]
        gaps = {mention.start for mention in self.text.mentions if mention.is_empty}
        chosen = set()
        for mention in self.random.sample(self.text.mentions, (len(self.text.mentions) + 1) // 2):
            chosen.update([word for word in words if word[1] <= mention.start][-1:])
            chosen.update([word for word in words if word[0] >= mention.end][:1])
        for start, end in sorted(chosen):
            # A copy of a word nearby would leave it open which of the two is the new one.
            near = re.findall(r"\w+", self.text.body[max(0, start - 30) : end + 30])
            word, other = self.text.body[start:end], self.random.choice([w for w in _NEW_WORDS if w not in near])
            longer = [] if {start, end + 1} & gaps else [f"{word} {other}", f"{other} {word}"]
            if self.unmarked.issuperset(range(start, end)):
                self._replace(start, end, self.random.choice([other, word + "e", *longer]))

    def _replace(self, start, end, words):
        for sentence in (sentence for paragraph in self.paragraphs for sentence in paragraph):
            offsets = [offset for _, offset in sentence]
            if start in offsets:
                at = offsets.index(start)
                sentence[at : at + end - start] = [(words[0], start), *((letter, None) for letter in words[1:])]

    def insert_sentence(self):
        paragraph = self.random.choice(self.paragraphs)
        paragraph.insert(self.random.randint(0, len(paragraph)), self.random.choice(self._foreign_paragraph()))

    def delete_sentence(self):
        paragraph = self.random.choice(self.paragraphs)
        if len(paragraph) > 1:
            paragraph.pop(self.random.randrange(len(paragraph)))

    def swap_sentences(self):
        places = [(paragraph, at) for paragraph in self.paragraphs for at in range(len(paragraph))]
        (one, first), (other, second) = self.random.choice(places), self.random.choice(places)
        one[first], other[second] = other[second], one[first]

    def insert_paragraph(self):
        self.paragraphs.insert(self.random.randint(0, len(self.paragraphs)), self._foreign_paragraph())

    def delete_paragraph(self):
        if len(self.paragraphs) > 1:
            self.paragraphs.pop(self.random.randrange(len(self.paragraphs)))

    def swap_paragraphs(self):
        if len(self.paragraphs) > 1:
            one, other = self.random.sample(range(len(self.paragraphs)), 2)
            self.paragraphs[one], self.paragraphs[other] = self.paragraphs[other], self.paragraphs[one]

    def all_at_once(self):
        for edit in EDITS[:-1]:
            edit(self)

    def _foreign_paragraph(self):
        other = self.random.choice([text for text in self.others if text.title != self.text.title])
        return self.random.choice(_paragraphs(other.body, original=False))

    def outcome(self, edit_of=Edit):
        """Of the marks whose words are still there, how many were `kept` or `lost`; and how many were `misplaced`."""
        characters = []
        for paragraph in self.paragraphs:
            for sentence in paragraph:
                characters += [*sentence, (" ", None)]
            characters[-1:] = [("\n", None)] * 2
        now_at = {offset: at for at, (_, offset) in enumerate(characters)}
        edit, tally = edit_of(self.text.body, "".join(letter for letter, _ in characters[:-2])), Counter()
        for mention in self.text.mentions:
            start = now_at.get(mention.start)
            right = None if start is None else (start, start + mention.end - mention.start)
            if found := edit.moved(mention.start, mention.end):
                tally["kept" if found == right else "misplaced"] += 1
            elif right:
                tally["lost"] += 1
        return tally


EDITS = [
    Draft.change_words,
    Draft.insert_sentence,
    Draft.delete_sentence,
    Draft.swap_sentences,
    Draft.insert_paragraph,
    Draft.delete_paragraph,
    Draft.swap_paragraphs,
    Draft.all_at_once,
]


def _paragraphs(body, original):
    starts, paragraphs = sentence_starts(body), [[]]
    for start, end in zip(starts, [*starts[1:], len(body)], strict=True):
        words = body[start:end].rstrip()
        paragraphs[-1].append([(letter, start + at if original else None) for at, letter in enumerate(words)])
        if "\n" in body[start + len(words) : end] and end < len(body):
            paragraphs.append([])
    return paragraphs
