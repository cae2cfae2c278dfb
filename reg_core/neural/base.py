"""What ProfileREG and NeuralREG share: fitting, choosing among options, spelling, saving and loading."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from reg_core.corpus import Option
from reg_core.errors import InputError
from reg_core.formats.lines import read_json, write_json
from reg_core.forms import referential_type
from reg_core.neural import training
from reg_core.neural.glove import read_glove
from reg_core.neural.settings import Settings
from reg_core.neural.vocabulary import Spelling, Vocabulary
from reg_core.neural.words import WORD
from reg_core.normalising import normalise
from reg_core.realise import capitalise
from reg_core.slots import Example, Slot
from reg_core.systems.base import OnProgress, Prediction, System, ignore_progress

AnySettings = TypeVar("AnySettings", bound=Settings)
AnyNetwork = TypeVar("AnyNetwork", bound=nn.Module)
Switches = Sequence[Sequence[float]]  # COPY, PRO and GEN for each word; empty for a network without a switch

_VERSION = 2
_DESCRIPTION, _WEIGHTS = "network.json", "weights.safetensors"
_DECODING_BATCH = 256
_SCORING_BATCH = 24  # slots, each with a dozen options or so


class Decoded(NamedTuple):
    words: Sequence[str]
    switches: Switches = ()


class Scored(NamedTuple):
    log_probability: float
    switches: Switches = ()


class NeuralSystem(System, Generic[AnySettings, AnyNetwork]):
    settings_type: ClassVar[type[Any]]
    settings: AnySettings
    network: AnyNetwork
    vocabulary: Vocabulary
    spelling: Spelling

    def __init__(self, **settings: Any) -> None:
        self.settings = self.settings_type.of(settings)
        self._device = training.choose_device(self.settings.device)

    @abstractmethod
    def _build_vocabulary(self, train: Sequence[Example]) -> Vocabulary: ...

    @abstractmethod
    def _build_network(self) -> AnyNetwork:
        """A network whose word embeddings are `words`."""

    @abstractmethod
    def _training_set(self, train: Sequence[Example]) -> training.TrainingSet: ...

    @abstractmethod
    def _decode(self, slots: Sequence[Slot]) -> list[Decoded]: ...

    @abstractmethod
    def _score(self, slots: Sequence[Slot], expressions: Sequence[tuple[int, str]]) -> list[Scored]:
        """Score expressions, each given with the position of its slot."""

    def prepare(self, train: Sequence[Example]) -> training.TrainingSet:
        """Set up an untrained network for these examples."""
        if not train:
            raise InputError("there are no references to train on")
        self.vocabulary = self._build_vocabulary(train)
        self.spelling = Spelling.of((example.answer for example in train), self.settings.fold_spelling)
        if self.settings.embeddings:
            rows, vectors = read_glove(
                Path(self.settings.embeddings), self.vocabulary.index, self.settings.fold_spelling
            )
            self.settings = replace(self.settings, embedding_size=vectors.shape[1])
        torch.manual_seed(self.settings.seed)
        self.network = self._build_network()
        if self.settings.embeddings:
            self.network.get_parameter("words.weight").data[rows] = vectors
        self.network.to(self._device)
        return self._training_set(train)

    def fit(self, train: Sequence[Example], dev: Sequence[Example], on_progress: OnProgress = ignore_progress) -> None:
        def dev_accuracy() -> float:
            pairs = zip(self.predict([example.slot for example in dev]), dev, strict=True)
            return fmean(normalise(said.text, "loose") == normalise(gold.answer, "loose") for said, gold in pairs)

        training_set, folder = self.prepare(train), self.settings.checkpoint
        checkpoint = training.Checkpoint(Path(folder), self._fingerprint(train, dev)) if folder else None
        training.train(
            self.network, training_set, self.settings, dev_accuracy if dev else None, checkpoint, on_progress
        )

    @torch.no_grad()
    def predict(self, slots: Sequence[Slot]) -> list[Prediction]:
        """The likeliest option where a slot has options, and otherwise the greedy decoder's words."""
        self.network.eval()
        predictions: dict[int, Prediction] = {}
        for with_options in (True, False):
            size, predict = (_SCORING_BATCH, self._pick_options) if with_options else (_DECODING_BATCH, self._generate)
            order = [index for index, slot in enumerate(slots) if bool(slot.options) == with_options]
            order.sort(key=lambda index: slots[index].entity)  # so that a batch has few profiles
            for start in range(0, len(order), size):
                batch = order[start : start + size]
                predictions.update(zip(batch, predict([slots[index] for index in batch]), strict=True))
        return [predictions[index] for index in range(len(slots))]

    def save(self, folder: Path) -> None:
        parts = {"vocabulary": asdict(self.vocabulary), "spelling": asdict(self.spelling)}
        write_json(folder / _DESCRIPTION, {"version": _VERSION, "settings": self.settings.portable(), **parts})
        save_file(training.weights_of(self.network), folder / _WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> Self:
        description = read_json(folder / _DESCRIPTION)
        try:
            if description["version"] > _VERSION:
                raise InputError(f"{folder} holds a network from a later release of regweb")
            system = cls(**cls.settings_type.BEFORE_THEY_EXISTED | description["settings"])
            system.vocabulary = Vocabulary(**description["vocabulary"])
            system.spelling = Spelling(**description["spelling"])
            system.network = system._build_network()
            system.network.load_state_dict(load_file(folder / _WEIGHTS))
        except (KeyError, TypeError, OSError, RuntimeError, SafetensorError):
            raise InputError(f"{folder}: {_DESCRIPTION} or {_WEIGHTS} is missing or damaged") from None
        system.network.to(system._device)
        return system

    def _generate(self, slots: Sequence[Slot]) -> Iterator[Prediction]:
        for slot, (words, switches) in zip(slots, self._decode(slots), strict=True):
            text = capitalise(self.spelling.join(words), slot.before, slot.name, slot.language)
            if words:
                words = [text[: len(words[0])], *words[1:]]
            yield Prediction(text, referential_type(text, slot.language), switches=_with_words(words, switches))

    def _pick_options(self, slots: Sequence[Slot]) -> Iterator[Prediction]:
        offered = [_distinct(slot.options) for slot in slots]
        expressions = [(index, option.text) for index, options in enumerate(offered) for option in options]
        all_scores = iter(self._score(slots, expressions))
        for slot, options in zip(slots, offered, strict=True):
            scores = [next(all_scores) for _ in options]
            shares = torch.tensor([score.log_probability for score in scores], dtype=torch.float64).softmax(0)
            best = int(shares.argmax())
            text = capitalise(options[best].text, slot.before, slot.name, slot.language)
            probabilities = {option.text: share for option, share in zip(options, shares.tolist(), strict=True)}
            switches = _with_words(WORD.findall(text), scores[best].switches)
            yield Prediction(text, options[best].type, probabilities, switches)

    def _fingerprint(self, train: Sequence[Example], dev: Sequence[Example]) -> str:
        """A digest of the data and settings. It omits the stopping rule, so that a run can be extended."""
        settings = self.settings.portable() | {"epochs": None, "patience": None}
        digest = sha256(json.dumps([type(self).__name__, settings, len(train), self.vocabulary.words]).encode())
        for example in (*train, *dev):
            slot = example.slot
            seen = slot.entity, slot.name, slot.profile, slot.before, slot.after, slot.role, example.answer
            digest.update(json.dumps(seen).encode())
        return digest.hexdigest()


def _distinct(options: Sequence[Option]) -> list[Option]:
    """The first of each expression: the networks cannot tell `his` from `His`."""
    kept: dict[str, Option] = {}
    for option in options:
        kept.setdefault(option.text.lower(), option)
    return list(kept.values())


def _with_words(words: Sequence[str], switches: Switches) -> tuple[tuple[str, float, float, float], ...]:
    return tuple((word, copy, pro, gen) for word, (copy, pro, gen) in zip(words, switches, strict=False))
