"""A language model as a system: it chooses among a slot's options, or writes its own words."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple, Self

from reg_core.chat import Chat, FileCache, Reply, Request
from reg_core.chat.questions import letters, read_choice
from reg_core.chat.replies import CUT_OFF
from reg_core.chat.servers import server_at
from reg_core.corpus import EMPTY, Option
from reg_core.errors import InputError
from reg_core.formats.lines import read_json, write_json
from reg_core.forms import referential_type
from reg_core.slots import Example, Slot
from reg_core.systems.base import OnProgress, Prediction, System, SystemInfo, ignore_progress
from reg_core.systems.llm.prompts import GAP, fill, option_words, shuffled_options
from reg_core.systems.llm.settings import Settings
from reg_core.tokens import word_count

_FILE, _REPLIES = "llm.json", "replies.txt"
_MOST_WORDS_BEYOND_THE_NAME = 10


class _SolvedExample(NamedTuple):
    """An example for the prompt, as a turn that the model seems to have taken already."""

    entity: str
    question: str
    answer: str


class LanguageModel(System):
    """Takes `Settings` as keywords. Training only picks the prompt's examples."""

    info = SystemInfo(
        "A language model on a server that speaks OpenAI's chat API",
        options="required",
        needs_data=False,
        asks_server=True,
        uses_chat=True,
        settings=tuple(field.name for field in fields(Settings)),
    )

    def __init__(self, **settings: Any) -> None:
        self.settings = Settings.of(settings)
        self.info = replace(
            self.info,
            options="required" if self.settings.task == "choose" else "unused",
            reads_profile="{profile}" in self.settings.prompt,
        )
        self._examples: list[_SolvedExample] = []
        self._replies_path: Path | None = None
        self._chat: Chat | None = None

    @property
    def chat(self) -> Chat:
        """Unless one was set, it has the key that the environment gives to its address, and a cache in its folder."""
        if self._chat is None:
            self._chat = Chat(server_at(self.settings.url), FileCache(self._replies_path), self.settings.parallel)
        return self._chat

    @chat.setter
    def chat(self, chat: Chat) -> None:
        self._chat = chat

    def select(self, train: Sequence[Example], dev: Sequence[Example]) -> list[Example]:
        """Drawn by seed, with the types of expression taking turns so that the examples favour none."""
        usable = list(train)
        random.Random(self.settings.seed).shuffle(usable)
        by_type: dict[str, list[Example]] = {}
        for example in usable:
            same = by_type.setdefault(example.type, [])
            if len(same) < self.settings.examples and self._answer(example):
                same.append(example)
        return list(filter(None, chain.from_iterable(zip_longest(*by_type.values()))))[: self.settings.examples]

    def fit(self, train: Sequence[Example], dev: Sequence[Example], on_progress: OnProgress = ignore_progress) -> None:
        chosen = self.select(train, dev)
        self._examples = [
            _SolvedExample(each.slot.entity, self._question(each.slot), self._answer(each)) for each in chosen
        ]

    def requests(self, slots: Sequence[Slot]) -> list[Request]:
        """All that `predict` would ask: one for each slot and sample."""
        settings = self.settings
        if settings.task == "choose" and not all(slot.options for slot in slots):
            raise InputError("these references have no options to choose among; use a model whose task is write")
        return [
            Request(
                settings.model,
                messages,
                settings.temperature,
                settings.seed + sample,
                settings.max_tokens,
                logprobs=settings.task == "choose" and settings.samples == 1,
                about=f"“{slot.name}” in the text {slot.text_id}",
                failure_of=partial(self._failure, slot),
            )
            for slot, messages in zip(slots, map(self._messages, slots), strict=True)
            for sample in range(settings.samples)
        ]

    def predict(self, slots: Sequence[Slot]) -> list[Prediction]:
        replies, samples = self.chat.ask(self.requests(slots)), self.settings.samples
        return [self._read(slot, replies[index * samples : (index + 1) * samples]) for index, slot in enumerate(slots)]

    def signature(self) -> str:
        return self.settings.signature([tuple(each) for each in self._examples], len(self._examples))

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, {"settings": asdict(self.settings), "examples": self._examples})

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = read_json(folder / _FILE)
        system = cls(**saved["settings"])
        system._examples = [_SolvedExample(*map(str, each)) for each in saved["examples"]]
        system._replies_path = folder / _REPLIES
        return system

    def _options(self, slot: Slot) -> list[Option]:
        return shuffled_options(slot, self.settings.seed) if self.settings.task == "choose" else []

    def _question(self, slot: Slot) -> str:
        return fill(self.settings.prompt, slot, self._options(slot), self.settings.window)

    def _answer(self, example: Example) -> str:
        """The reply that would be right, or "" if no option is."""
        if self.settings.task == "write":
            return example.answer or EMPTY
        options = self._options(example.slot)
        labelled = zip(letters(len(options)), options, strict=True)
        return next((label for label, option in labelled if option.text.casefold() == example.answer.casefold()), "")

    def _messages(self, slot: Slot) -> list[dict[str, str]]:
        """An example about the same entity could be this very slot, so it is left out."""
        messages = []
        for shown in self._examples:
            if shown.entity != slot.entity:
                messages += [
                    {"role": "user", "content": shown.question},
                    {"role": "assistant", "content": shown.answer},
                ]
        return [*messages, {"role": "user", "content": self._question(slot)}]

    def _failure(self, slot: Slot, reply: Reply) -> str:
        return self._read(slot, [reply]).failure

    def _read(self, slot: Slot, replies: Sequence[Reply]) -> Prediction:
        if self.settings.task == "write":
            return _written(slot, replies)
        options = self._options(slot)
        choice = read_choice(replies, letters(len(options)), option_words(options))
        if choice.option is None:
            return Prediction.no_answer(choice.failure)
        probabilities = {option.text: p for option, p in zip(options, choice.probabilities, strict=False)}
        return Prediction(options[choice.option].text, options[choice.option].type, probabilities)


def _written(slot: Slot, replies: Sequence[Reply]) -> Prediction:
    """Of several samples, the commonest."""
    votes = Counter(words for reply in replies if (words := _expression(slot, reply)) is not None)
    if not votes:
        cause = CUT_OFF if replies[0].is_cut_off else "not a referring expression"
        return Prediction.no_answer(replies[0].failure or cause)
    best = votes.most_common(1)[0][0]
    probabilities = {words: n / votes.total() for words, n in votes.items()} if len(replies) > 1 else {}
    return Prediction(best, referential_type(best, slot.language), probabilities)


def _expression(slot: Slot, reply: Reply) -> str | None:
    """None for anything but a phrase: a sentence is an explanation or an apology."""
    words = reply.answer.strip('"“”*` ')
    if words == EMPTY and not reply.failure:
        return ""
    length = word_count(words)
    is_sentence = length > 2 and words[-1] in ".!?:。！？：؟" and words.split()[-1] not in slot.name
    is_long = length > word_count(slot.name) + _MOST_WORDS_BEYOND_THE_NAME
    if reply.failure or reply.is_cut_off or is_sentence or is_long or "\n" in words or GAP in words:
        return None
    return words if re.search(r"\w", words) else None
