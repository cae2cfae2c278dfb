"""What the neural systems need and take. This module needs no torch, so forms and commands may read it."""

from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

from reg_core.errors import InputError
from reg_core.systems.base import SystemInfo

DEVICES = ("auto", "cpu", "cuda", "mps")
_MAY_BE_ZERO = {"seed", "min_generated"}
_FRACTIONS = {"dropout", "hide_rare", "feature_dropout", "pronoun_boost"}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """NeuralREG's settings, all of which ProfileREG has too. docs/profilereg.md explains each."""

    # How a saved model behaves whose file does not name these settings.
    BEFORE_THEY_EXISTED: ClassVar[dict[str, Any]] = {}

    seed: int = 1
    epochs: int = 6
    patience: int = 5
    batch_size: int = 64
    learning_rate: float = 0.0037
    decay: bool = True
    max_gradient_norm: float = 5.0
    dropout: float = 0.2
    embedding_size: int = 100
    hidden_size: int = 100
    context_words: int = 20
    max_words: int = 20
    fold_spelling: bool = True
    bfloat16: bool = True
    embeddings: str = ""
    device: str = "auto"
    checkpoint: str = ""

    def __post_init__(self) -> None:
        for field in fields(self):
            _check(field.name, getattr(self, field.name), type(field.default))
        if self.device not in DEVICES:
            raise InputError(f"{self.device!r} is no device; use one of {', '.join(DEVICES)}")

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        """Settings from keywords as a caller has them: paths may be `Path`s, and None means the default."""
        defaults = {field.name: field.default for field in fields(cls)}
        if unknown := sorted(values.keys() - defaults.keys()):
            raise InputError(f"{unknown[0]!r} is no setting; use one of {', '.join(defaults)}")
        given = {name: value for name, value in values.items() if value is not None}
        return cls(**given | {name: str(value) for name, value in given.items() if type(defaults[name]) is str})

    def portable(self) -> dict[str, Any]:
        """The settings that describe the model, without those that describe the machine it trained on."""
        return {name: value for name, value in vars(self).items() if name not in ("device", "checkpoint")}


@dataclass(frozen=True, kw_only=True)
class ProfileSettings(Settings):
    BEFORE_THEY_EXISTED: ClassVar[dict[str, Any]] = {
        "separate_pronouns": False,
        "features": False,
        "pronoun_boost": 0.0,
    }

    epochs: int = 3
    context_words: int = 12
    character_size: int = 32
    character_hidden_size: int = 50
    profile_words: int = 48
    group_size: int = 8
    name_first: bool = True
    word_shapes: bool = True
    mark_mentions: bool = True
    mention_words: int = 1
    read_back: bool = True
    min_generated: int = 3
    hide_rare: float = 0.5
    average_steps: bool = False
    separate_pronouns: bool = True
    features: bool = True
    feature_dropout: float = 0.3
    pronoun_boost: float = 0.6


# ProfileREG as published, with none of regweb's departures.
PAPER: dict[str, Any] = {
    "epochs": 35,
    "decay": False,
    "dropout": 0.5,
    "context_words": 80,
    "fold_spelling": False,
    "bfloat16": False,
    "character_size": 100,
    "profile_words": 1000,
    "group_size": 1,
    "name_first": False,
    "word_shapes": False,
    "mark_mentions": False,
    "mention_words": 80,
    "read_back": False,
    "min_generated": 0,
    "hide_rare": 0.0,
    "average_steps": True,
    "separate_pronouns": False,
    "features": False,
    "pronoun_boost": 0.0,
}

# For either system: a model that trains in seconds, to try things out.
TINY: dict[str, Any] = {"epochs": 3, "embedding_size": 16, "hidden_size": 16, "batch_size": 16, "learning_rate": 0.02}

NEURALREG = SystemInfo(
    "NeuralREG with concatenative attention",
    neural=True,
    slow=True,
    settings=tuple(field.name for field in fields(Settings)),
    sizes={"tiny": TINY},
)
PROFILEREG = replace(
    NEURALREG,
    summary="ProfileREG, which copies from a profile",
    reads_profile=True,
    settings=tuple(field.name for field in fields(ProfileSettings)),
    sizes={"tiny": TINY, "paper": PAPER},
)


def _check(name: str, value: Any, kind: type) -> None:
    if kind is bool:
        valid, wanted = type(value) is bool, "true or false"
    elif kind is int:
        least = 0 if name in _MAY_BE_ZERO else 1
        valid, wanted = type(value) is int and least <= value < 2**32, f"a whole number from {least} to {2**32 - 1}"
    elif name in _FRACTIONS:
        valid, wanted = type(value) in (int, float) and 0 <= value < 1, "at least 0 and below 1"
    elif kind is float:
        valid, wanted = type(value) in (int, float) and 0 < value < float("inf"), "a number above 0"
    else:
        valid, wanted = isinstance(value, str), "text"
    if not valid:
        raise InputError(f"the setting {name} must be {wanted}, and is {value!r}")
