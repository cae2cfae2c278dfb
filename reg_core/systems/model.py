"""A trained system with a record of what it learned from, in memory and as a folder of plain data."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from reg_core.errors import InputError
from reg_core.formats.lines import read_json, write_json
from reg_core.slots import Context, Example
from reg_core.systems.base import Generator, OnProgress, System, ignore_progress
from reg_core.systems.fingerprints import bodies_of, fingerprints, resembles, sketch, words_digest
from reg_core.systems.registry import create, system_class, system_info
from reg_core.version import VERSION

MANIFEST = "manifest.json"
DETECTOR = "detector"
_FORMAT = 1


@dataclass(frozen=True, slots=True)
class ModelInfo:
    system: str
    context: Context
    settings: Mapping[str, Any]
    texts: Mapping[str, str]  # the id and fingerprint of each text in train and dev
    entities: Sequence[str]  # those in train
    bodies: Mapping[str, str] | None = None  # their fingerprints whatever is marked; 0.1.0 kept none
    answered: Sequence[str] = field(default_factory=list)  # the ids of those whose participants' answers it learned
    sketches: Mapping[str, str] = field(default_factory=dict)  # by id; 0.2.0 kept none

    def learned_from(self, examples: Sequence[Example], among: Iterable[str] | None = None) -> list[str]:
        """The fingerprints of these examples' texts that it was trained on.

        Those have the words of a training text, whatever their id and marks. Or they are a corrected version of one:
        they have its id, and much of its wording or mostly entities from training.
        """
        known, entities = set(self.texts if among is None else among), set(self.entities)
        texts, bodies = fingerprints(example.slot for example in examples), bodies_of(examples)
        our_texts = {self.texts[text_id] for text_id in known}
        our_bodies = {digest for text_id, digest in (self.bodies or {}).items() if text_id in known}
        familiar: Counter[str] = Counter()  # references to entities from training, less the others
        for example in examples:
            familiar[example.slot.text_id] += 1 if example.slot.entity in entities else -1
        same = {text_id for text_id, each in texts.items() if each in our_texts}
        for text_id, body in bodies.items():
            is_corrected = text_id in known and (
                familiar[text_id] > 0 or resembles(body, self.sketches.get(text_id, ""))
            )
            if is_corrected or words_digest(body) in our_bodies:
                same.add(text_id)
        return sorted({texts[text_id] for text_id in same})


@dataclass(frozen=True, slots=True)
class Model:
    system: Generator
    info: ModelInfo


def train_model(
    name: str,
    train: Sequence[Example] = (),
    dev: Sequence[Example] = (),
    *,
    context: Context = "names",
    settings: Mapping[str, Any] | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Model:
    """Fit a system. `context` records how the examples were made, so that it predicts from the same kind."""
    settings = dict(settings or {})
    system = create(name, **settings)
    if not train and system_info(name).needs_data:
        raise InputError("there are no references to train on")
    learned: Sequence[Example] = ()
    if isinstance(system, System):
        learned = system.select(train, dev)
        system.fit(train, dev, on_progress)
    answered = {example.slot.text_id for example in learned if example.human_answers}
    bodies = bodies_of(learned)
    settings.pop("checkpoint", None)
    info = ModelInfo(
        system=name,
        context=context,
        settings=json.loads(json.dumps(settings, default=str)),
        texts=fingerprints(example.slot for example in learned),
        entities=sorted({each.slot.entity for each in train} & {each.slot.entity for each in learned}),
        bodies={text_id: words_digest(body) for text_id, body in bodies.items()},
        sketches={text_id: sketch(body) for text_id, body in bodies.items()},
        answered=sorted(answered) if system.info.learns_answers else [],
    )
    return Model(system, info)


def save_model(model: Model, folder: Path) -> None:
    """The manifest is written last, so a folder that has one is complete. It is all that a plain generator needs."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MANIFEST).unlink(missing_ok=True)
    if isinstance(model.system, System):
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
        return ModelInfo(**{each.name: manifest[each.name] for each in fields(ModelInfo) if each.name in manifest})
    except (KeyError, TypeError):
        raise InputError(f"{folder / MANIFEST} is not the manifest of a generator") from None


def load_model(folder: Path) -> Model:
    info = read_model_info(folder)
    if info.system == DETECTOR:
        raise InputError(f"{folder} is a detector, which finds references: give it to regweb suggest --model")
    cls = system_class(info.system)
    try:
        return Model(cls.load(folder) if issubclass(cls, System) else create(info.system, **info.settings), info)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{folder} is damaged: its {info.system} model cannot be read") from error
