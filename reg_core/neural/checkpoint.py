"""Training's state after an epoch, in one safetensors file, so that an interrupted run can go on."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from reg_core.errors import InputError

_FILE = "checkpoint.safetensors"
_VERSION = "1"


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
    folder: Path
    fingerprint: str  # of the data and the settings: another run's checkpoint is ignored

    def write(self, state: TrainingState) -> None:
        parts = {"network": weights_of(state.network), "best": state.best, **state.optimiser.state_dict()["state"]}
        tensors = {f"{part}/{name}": tensor for part, named in parts.items() for name, tensor in named.items()}
        metadata = {"version": _VERSION, "fingerprint": self.fingerprint, "history": json.dumps(state.history)}
        self.folder.mkdir(parents=True, exist_ok=True)
        unfinished = self.folder / f"{_FILE}.part"
        save_file(tensors, unfinished, metadata)
        unfinished.replace(self.folder / _FILE)

    def restore(self, state: TrainingState) -> None:
        path = self.folder / _FILE
        if not path.is_file():
            return
        parts: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata() or {}
                if (metadata.get("version"), metadata.get("fingerprint")) != (_VERSION, self.fingerprint):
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
