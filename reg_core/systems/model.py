"""A trained system with a record of what it learned from, in memory and as a folder of plain data."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from hashlib import sha256
from pathlib import Path
from typing import Any

from reg_core.errors import InputError
from reg_core.formats.lines import read_json, write_json
from reg_core.slots import Context, Example, Neighbour, Slot
from reg_core.systems.base import OnProgress, System, ignore_progress
from reg_core.systems.registry import create, system_class
from reg_core.version import VERSION

MANIFEST = "manifest.json"
DETECTOR = "detector"
_FORMAT = 1


@dataclass(frozen=True, slots=True)
class ModelInfo:
    system: str
    context: Context
    settings: Mapping[str, Any]
    texts: Mapping[str, str]  # the ID and fingerprint of each text in train and dev
    entities: Sequence[str]  # those in train


@dataclass(frozen=True, slots=True)
class Model:
    system: System
    info: ModelInfo


def train_model(
    name: str,
    train: Sequence[Example],
    dev: Sequence[Example] = (),
    *,
    context: Context = "names",
    settings: Mapping[str, Any] | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Model:
    """Fit a system. `context` records how the examples were made, so that it predicts from the same kind."""
    if not train:
        raise InputError("there are no references to train on")
    settings = dict(settings or {})
    system = create(name, **settings)
    system.fit(train, dev, on_progress)
    settings.pop("checkpoint", None)
    texts = fingerprints(example.slot for example in (*train, *dev))
    entities = sorted({example.slot.entity for example in train})
    return Model(system, ModelInfo(name, context, json.loads(json.dumps(settings, default=str)), texts, entities))


def save_model(model: Model, folder: Path) -> None:
    """The manifest is written last, so a folder that has one is complete."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MANIFEST).unlink(missing_ok=True)
    model.system.save(folder)
    write_manifest(model.info, folder)


def write_manifest(info: ModelInfo, folder: Path) -> None:
    write_json(folder / MANIFEST, {"format": _FORMAT, "regweb": VERSION, **asdict(info)})


def read_model_info(folder: Path) -> ModelInfo:
    """What a saved model is, without loading it or torch."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is no saved generator: it has no {MANIFEST}")
    manifest = read_json(folder / MANIFEST)
    try:
        if manifest["format"] > _FORMAT:
            raise InputError(f"{folder} was saved by regweb {manifest['regweb']}: upgrade to load it")
        return ModelInfo(**{field.name: manifest[field.name] for field in fields(ModelInfo)})
    except (KeyError, TypeError):
        raise InputError(f"{folder / MANIFEST} is not the manifest of a generator") from None


def load_model(folder: Path) -> Model:
    info = read_model_info(folder)
    if info.system == DETECTOR:
        raise InputError(f"{folder} is a detector, which finds references: give it to regweb suggest --model")
    cls = system_class(info.system)
    try:
        return Model(cls.load(folder), info)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder} is damaged: its {info.system} model cannot be read") from error


def fingerprints(slots: Iterable[Slot]) -> dict[str, str]:
    """For each text ID, a digest of the text's words and entities.

    It tells the same text under another ID, and another text under the same ID, whichever context was used.
    """
    found: dict[str, str] = {}
    for slot in slots:
        if slot.text_id not in found:
            passage = f"{_by_entity(slot.before, slot.earlier)} {slot.entity} {_by_entity(slot.after, slot.later)}"
            letters = "".join(passage.replace("_", " ").split())
            found[slot.text_id] = sha256(letters.encode()).hexdigest()[:16]
    return found


def _by_entity(context: str, neighbours: Sequence[Neighbour]) -> str:
    pieces, position = [], 0
    for neighbour in neighbours:
        pieces += [context[position : neighbour.start], neighbour.entity]
        position = neighbour.end
    return "".join([*pieces, context[position:]])
