import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from rapidfuzz.distance import LCSseq

from experiments.kinds.base.display import shown, sources_of
from experiments.kinds.base.judging import Judging, Label, Option, Question, as_markdown, source_paragraphs
from experiments.kinds.base.task import Answer, Decide, Problem, Task
from experiments.kinds.preference.kind import Preference
from experiments.models import TIE, Page, Stimulus
from experiments.phrases import say
from reg_core.tokens import tokenize

_LETTERS = {"left": "A", "right": "B", TIE: "C"}  # the tie comes last, so that a version and its option share a letter


def verdicts(forced: bool) -> dict[str, str]:
    tie = {} if forced else {TIE: say("They are equally good")}
    return {"left": say("A reads better"), **tie, "right": say("B reads better")}


class PreferenceTask(Task[Preference]):
    """Two passages, side by side. An answer has the system `preferred` and its `side`, each of which may be a tie."""

    def __init__(self, kind: Preference, page: Page, form: Mapping[str, str]) -> None:
        super().__init__(kind, page, form)
        versions = self.stimulus.versions
        if kind.highlight:
            marked = differences(*(version["passage"] for version in versions))
        else:
            marked = [version["spans"] if kind.study.has_table else [] for version in versions]
        self.left, self.right = (shown(versions[index], marked[index]) for index in page.order)
        self.sources = sources_of(versions) if kind.show_source else []
        self.verdicts = verdicts(kind.forced_choice)
        left, right = page.shown_versions
        self.answer_of = {"left": left["system"], TIE: TIE, "right": right["system"]}
        self.side = form["choice"] if form.get("choice") in self.verdicts else ""

    def own_answer(self) -> Answer:
        return {"preferred": self.answer_of[self.side], "side": self.side}

    def own_problems(self) -> list[Problem]:
        advice = say("Choose a version, or say they are equal") if TIE in self.verdicts else say("Choose a version")
        return [] if self.side else [Problem("choice", advice)]

    def check_options(self) -> list[str]:
        return list(self.verdicts.values())

    def own_simulation(self, rng: random.Random, decide: Decide | None) -> dict[str, str]:
        """`decide(first, second)` gives one of the two systems, or TIE, which a forced choice settles by chance."""
        systems = [version["system"] for version in self.stimulus.versions]
        winner = decide(*systems) if decide else rng.choice([*systems, TIE])
        sides = [side for side in self.verdicts if self.answer_of[side] == winner]
        return {"choice": sides[0] if sides else rng.choice(list(self.verdicts))}


class PreferenceJudging(Judging[Preference]):
    method = "saw every pair in both orders, and an answer that changed with the order counted as a tie"

    def questions(self, stimulus: Stimulus) -> Iterator[Question]:
        task = [say("Which version reads better?"), say("Consider {criterion}.", criterion=self.kind.study.criterion)]
        if self.kind.highlight:
            task.append(say("Words that differ may be highlighted."))
        if self.kind.forced_choice:
            task.append(say("Choose one even if they seem alike."))
        for order in ([0, 1], [1, 0]):
            pair = PreferenceTask(self.kind, Page(stimulus=stimulus, order=order), {})
            page = [
                *source_paragraphs(pair.sources),
                f"{say('Version A')}:\n{as_markdown(pair.left)}",
                f"{say('Version B')}:\n{as_markdown(pair.right)}",
                " ".join(task),
            ]
            options = (Option(_LETTERS[side], words, pair.answer_of[side]) for side, words in pair.verdicts.items())
            yield Question(page, sorted(options), order=order)

    def label(self, stimulus: Stimulus, order: Sequence[int], position: int, answer: str) -> Label:
        left, right = (stimulus.versions[index]["system"] for index in order)
        return Label(stimulus.label, answer, left=left, right=right)

    def answer(self, stimulus: Stimulus, order: Sequence[int], replies: Mapping[int, str]) -> Answer:
        sides = {stimulus.versions[index]["system"]: side for index, side in zip(order, ("left", "right"), strict=True)}
        return {"preferred": replies[0], "side": sides.get(replies[0], TIE)}


def differences(first: str, second: str) -> list[list[tuple[int, int]]]:
    """For each passage, the spans of the words that the other lacks."""
    edits = LCSseq.editops(_words(first), _words(second))
    return [
        _spans(first, {edit.src_pos for edit in edits if edit.tag == "delete"}),
        _spans(second, {edit.dest_pos for edit in edits if edit.tag == "insert"}),
    ]


def _words(passage: str) -> list[str]:
    """In a script without spaces, each character is one."""
    return [passage[start:end] for start, end in tokenize(passage)]


def _spans(passage: str, marked: set[int]) -> list[tuple[int, int]]:
    spans = []
    for differs, numbered in groupby(enumerate(tokenize(passage)), lambda each: each[0] in marked):
        if differs:
            words = [word for _, word in numbered]
            spans.append((words[0].start, words[-1].end))
    return spans
