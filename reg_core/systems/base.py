"""The interface that every generator has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from reg_core.forms import RefType
from reg_core.slots import Example, Slot


@dataclass(frozen=True, slots=True)
class Prediction:
    text: str  # "" for a non-realised reference
    type: RefType
    probabilities: Mapping[str, float] = field(default_factory=dict)  # by candidate expression
    switches: tuple[tuple[str, float, float, float], ...] = ()  # ProfileREG: each token with COPY, PRO and GEN


@dataclass(frozen=True, slots=True)
class Progress:
    """How far training has come. `metrics` is filled at the end of an epoch, and makes a point on the curve."""

    done: int
    total: int
    metrics: Mapping[str, float] = field(default_factory=dict)


OnProgress = Callable[[Progress], None]  # may raise to stop the training


def ignore_progress(progress: Progress) -> None:
    """For callers that do not watch."""


class System(ABC):
    @abstractmethod
    def fit(self, train: Sequence[Example], dev: Sequence[Example], on_progress: OnProgress = ignore_progress) -> None:
        """Learn from `train`, and use `dev`, which may be empty, only to choose and to stop."""

    @abstractmethod
    def predict(self, slots: Sequence[Slot]) -> list[Prediction]:
        """One prediction for each slot, in order."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write plain data (JSON, safetensors) into an existing folder."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Self: ...
