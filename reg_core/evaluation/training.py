"""Training into a model folder, for the command and the app alike."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from reg_core.errors import InputError
from reg_core.evaluation.data import load_training, text_examples, training_texts
from reg_core.slots import Context, Example
from reg_core.systems import ModelInfo, System, create, save_model, train_model
from reg_core.systems.base import OnProgress, ignore_progress
from reg_core.systems.fingerprints import fingerprints
from reg_core.systems.model import DETECTOR, MANIFEST, read_model_info, write_manifest
from reg_core.systems.registry import system_info

CHECKPOINT = ".checkpoint"

ReadExamples = Callable[[bool], tuple[list[Example], list[Example]]]  # train and dev, told whether they need options


def train_folder(
    name: str,
    data: Path | ReadExamples | None,
    out: Path,
    *,
    context: Context = "names",
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    encoding: str = "utf-8",
    on_progress: OnProgress = ignore_progress,
) -> ModelInfo:
    """Train and save. A system with checkpoints keeps one in `out` until it is done, and resumes from it.

    `seed` goes only to systems that draw random numbers, and `data` may be None for one that needs none.
    """
    settings = dict(settings or {})
    if (out / MANIFEST).is_file() and (other := read_model_info(out).system) != name:
        raise InputError(f"{out} holds a model of {other}: delete it, or choose another folder")
    if name == DETECTOR:
        if settings:
            raise InputError(f"the detector has no setting {next(iter(settings))!r}; it takes none")
        if not isinstance(data, Path):
            raise InputError("the detector learns from marked texts: give --data")
        return _train_detector(data, out, encoding, on_progress)
    declared = system_info(name)
    if seed is not None and "seed" in declared.settings:
        settings.setdefault("seed", seed)
    system = create(name, **settings)  # a bad setting or a missing torch is refused before the data is read
    if data is None and declared.needs_data:
        raise InputError(f"{name} learns from marked texts: give --data")
    options = system.info.needs_options
    if isinstance(data, Path):
        train, dev = load_training(data, context, options=options, encoding=encoding)
    else:
        train, dev = data(options) if data and isinstance(system, System) else ([], [])
    out.mkdir(parents=True, exist_ok=True)
    if "checkpoint" in declared.settings:
        (out / CHECKPOINT).mkdir(exist_ok=True)
        settings.setdefault("checkpoint", out / CHECKPOINT)
    model = train_model(name, train, dev, context=context, settings=settings, on_progress=on_progress)
    save_model(model, out)
    shutil.rmtree(out / CHECKPOINT, ignore_errors=True)
    return model.info


def _train_detector(data: Path, out: Path, encoding: str, on_progress: OnProgress) -> ModelInfo:
    from reg_core.systems.detector import Detector

    train, dev = training_texts(data, encoding)
    out.mkdir(parents=True, exist_ok=True)
    detector = Detector()
    detector.fit(train, dev, on_progress)
    detector.save(out)
    texts = fingerprints(example.slot for example in text_examples([*train, *dev]))
    info = ModelInfo(DETECTOR, "gold", {}, texts, sorted({text.title for text in train}))
    write_manifest(info, out)
    return info
