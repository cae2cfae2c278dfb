"""The training loop of both neural systems, and the checkpoints from which an interrupted run goes on."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from reg_core.errors import InputError
from reg_core.neural.layers import RaggedLSTM
from reg_core.neural.settings import Settings
from reg_core.systems.base import OnProgress, Progress

_BATCHES_PER_REPORT = 10
_CHECKPOINT_FILE, _CHECKPOINT_VERSION = "checkpoint.safetensors", "1"


@dataclass(frozen=True)
class TrainingSet:
    """What a system hands to the loop. A batch is a list of positions in the training set."""

    size: int
    order: Callable[[np.random.Generator], Sequence[int]]
    loss: Callable[[Sequence[int]], Tensor]


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """Separate copies, since cuDNN keeps an LSTM's weights in one block and safetensors wants them apart."""
    return {name: tensor.to("cpu", copy=True) for name, tensor in network.state_dict().items()}


@dataclass
class TrainingState:
    network: nn.Module
    optimiser: Optimizer
    history: list[dict[str, float]] = field(default_factory=list)  # each finished epoch's metrics
    best: dict[str, Tensor] = field(default_factory=dict)  # the weights of the best epoch


@dataclass(frozen=True)
class Checkpoint:
    """The state after an epoch, in one safetensors file."""

    folder: Path
    fingerprint: str  # of the data and the settings: another run's checkpoint is ignored

    def write(self, state: TrainingState) -> None:
        parts = {"network": weights_of(state.network), "best": state.best, **state.optimiser.state_dict()["state"]}
        tensors = {f"{part}/{name}": tensor for part, named in parts.items() for name, tensor in named.items()}
        metadata = {
            "version": _CHECKPOINT_VERSION,
            "fingerprint": self.fingerprint,
            "history": json.dumps(state.history),
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        unfinished = self.folder / f"{_CHECKPOINT_FILE}.part"
        save_file(tensors, unfinished, metadata)
        unfinished.replace(self.folder / _CHECKPOINT_FILE)

    def restore(self, state: TrainingState) -> None:
        path = self.folder / _CHECKPOINT_FILE
        if not path.is_file():
            return
        parts: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata() or {}
                if (metadata.get("version"), metadata.get("fingerprint")) != (_CHECKPOINT_VERSION, self.fingerprint):
                    return
                for key in file.offset_keys():
                    part, name = key.split("/")
                    parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
        except SafetensorError:
            raise InputError(f"{path} is damaged; delete it to train from the start") from None
        state.network.load_state_dict(parts.pop("network"))
        state.best, state.history = parts.pop("best"), json.loads(metadata["history"])
        moments = {int(parameter): named for parameter, named in parts.items()}
        state.optimiser.load_state_dict(state.optimiser.state_dict() | {"state": moments})


def choose_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(device for device, found in present.items() if found)
    if not present[name]:
        raise InputError(f"torch finds no {name} device on this machine")
    return torch.device(name)


def train(
    network: nn.Module,
    training_set: TrainingSet,
    settings: Settings,
    dev_accuracy: Callable[[], float] | None,
    checkpoint: Checkpoint | None,
    on_progress: OnProgress,
) -> None:
    """Leaves the network with the weights of its best epoch, or of its last if there is no dev set."""
    state = start_training(network, settings)
    if checkpoint:
        checkpoint.restore(state)
    per_epoch = math.ceil(training_set.size / settings.batch_size)
    total = per_epoch * max(settings.epochs, len(state.history))
    for epoch, metrics in enumerate(state.history, 1):
        on_progress(Progress(epoch * per_epoch, total, metrics))

    while (epoch := len(state.history)) < settings.epochs and _since_best(state) < settings.patience:
        network.train()
        loss = 0.0
        for done, batch in enumerate(epoch_batches(training_set, settings, epoch), epoch * per_epoch):
            if done % _BATCHES_PER_REPORT == 0:
                on_progress(Progress(done, total))
            rate = settings.learning_rate * (1 - done / total if settings.decay else 1)
            loss += update(state, training_set.loss(batch), rate, settings) * len(batch) / training_set.size
        if not math.isfinite(loss):
            raise InputError("training diverged; try a lower learning_rate")
        metrics = {"epoch": epoch + 1, "loss": loss} | ({"dev_accuracy": dev_accuracy()} if dev_accuracy else {})
        state.history.append(metrics)
        if _since_best(state) == 0:
            state.best = weights_of(network)
        if checkpoint:
            checkpoint.write(state)
        on_progress(Progress((epoch + 1) * per_epoch, total, metrics))
    network.load_state_dict(state.best)


def start_training(network: nn.Module, settings: Settings) -> TrainingState:
    on_cpu = next(network.parameters()).device.type == "cpu"
    for layer in network.modules():
        if isinstance(layer, RaggedLSTM):
            layer.in_16_bits = settings.bfloat16 and on_cpu and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return TrainingState(network, torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True))


def epoch_batches(training_set: TrainingSet, settings: Settings, epoch: int) -> list[Sequence[int]]:
    """Seeds each epoch anew, so a resumed run draws what an unbroken one would."""
    random = np.random.default_rng([settings.seed, epoch])
    torch.manual_seed(int(random.integers(2**32)))
    order = training_set.order(random)
    batches = [order[start : start + settings.batch_size] for start in range(0, len(order), settings.batch_size)]
    return [batches[index] for index in random.permutation(len(batches))]


def update(state: TrainingState, loss: Tensor, rate: float, settings: Settings) -> float:
    state.optimiser.zero_grad()
    torch.set_flush_denormal(True)  # gradients through attention underflow, and a CPU is ten times slower on those
    try:
        loss.backward()
    finally:
        torch.set_flush_denormal(False)
    nn.utils.clip_grad_norm_(state.network.parameters(), settings.max_gradient_norm)
    state.optimiser.param_groups[0]["lr"] = rate
    state.optimiser.step()
    return loss.item()


def _since_best(state: TrainingState) -> int:
    """Epochs since the best dev accuracy. On a tie the later epoch is the best, as it has had more training."""
    latest_first = [metrics.get("dev_accuracy", 0.0) for metrics in reversed(state.history)]
    return latest_first.index(max(latest_first)) if latest_first else 0
