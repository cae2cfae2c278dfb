"""A kind's task as a language model takes it: its pages as plain text, with one question a request."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, NamedTuple

from experiments.kinds.base.display import ShownSource, ShownVersion
from experiments.kinds.base.task import Answer, K
from experiments.models import Stimulus
from experiments.phrases import say


class Option(NamedTuple):
    label: str  # what the model replies
    words: str
    answer: str  # as `Analysis.listed` gives a participant's


class Question(NamedTuple):
    page: Sequence[str]  # the paragraphs that a participant would read above the options
    options: Sequence[Option]
    position: int = 0  # among those
    order: Sequence[int] = ()  # the stimulus's versions, as they are shown


class Label(NamedTuple):
    """A person's or a model's answer, as `reg_core.stats.judge_report` takes it."""

    item: str
    label: str
    scale: str = ""
    system: str = ""
    left: str = ""
    right: str = ""


class Judging(ABC, Generic[K]):
    method: str  # for a paper's methods; it completes the sentence “It …”
    level = "nominal"
    reply_with = "Reply with the letter of your answer, and nothing else."

    def __init__(self, kind: K) -> None:
        self.kind = kind

    @abstractmethod
    def questions(self, stimulus: Stimulus) -> Iterable[Question]:
        """Called inside `speaking`, so `say` gives the study's language."""

    @abstractmethod
    def label(self, stimulus: Stimulus, order: Sequence[int], position: int, answer: str) -> Label: ...

    @abstractmethod
    def answer(self, stimulus: Stimulus, order: Sequence[int], replies: Mapping[int, str]) -> Answer:
        """A page's replies, by position, as a participant's answer. A position that has none may get any."""


def as_markdown(passage: ShownVersion) -> str:
    """What the page highlights is in bold."""
    return "".join(f"**{each.text or '___'}**" if each.marked else each.text for each in passage.stretches)


def source_paragraphs(sources: Sequence[ShownSource]) -> list[str]:
    return [f"{say('Source')}:\n{source.text}" for source in sources]
