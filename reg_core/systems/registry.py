"""Every system by name: regweb's own, and those that other packages offer as entry points of `regweb.systems`."""

import inspect
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from reg_core.errors import InputError
from reg_core.systems.base import Generator, System, SystemInfo

GROUP = "regweb.systems"

_BUILT_IN = {
    "frequent-s1": "reg_core.systems.frequent:FrequentS1",
    "frequent-s2": "reg_core.systems.frequent:FrequentS2",
    "frequent-s3": "reg_core.systems.frequent:FrequentS3",
    "frequent-s4": "reg_core.systems.frequent:FrequentS4",
    "onlyname": "reg_core.systems.onlyname:OnlyName",
    "ferreira": "reg_core.systems.ferreira:Ferreira",
    "neuralreg": "reg_core.neural.neuralreg:NeuralREG",
    "profilereg": "reg_core.neural.profilereg:ProfileREG",
    "ranker": "reg_core.systems.ranker:Ranker",
    "llm": "reg_core.systems.llm:LanguageModel",
}
# Importing these classes would load torch.
_DECLARED_APART = {
    "neuralreg": "reg_core.neural.settings:NEURALREG",
    "profilereg": "reg_core.neural.settings:PROFILEREG",
}
_PRINT_INFO = "import sys; from reg_core.systems.registry import print_info; print_info(*sys.argv[1:])"


class _Systems(Mapping[str, SystemInfo]):
    """What each system declares. Reading it never loads torch."""

    def __iter__(self) -> Iterator[str]:
        return iter(_locations())

    def __len__(self) -> int:
        return len(_locations())

    def __contains__(self, name: object) -> bool:
        return name in _BUILT_IN or name in _locations()

    def __getitem__(self, name: str) -> SystemInfo:
        if name in _DECLARED_APART:
            return EntryPoint(name, _DECLARED_APART[name], GROUP).load()
        entry = _entry(name)
        if name in _BUILT_IN or entry.module in sys.modules:
            return _declared(_load(entry))
        return _declared_elsewhere(entry.name, entry.value)


SYSTEMS = _Systems()


def system_info(name: str) -> SystemInfo:
    _require(name)
    return SYSTEMS[name]


def system_class(name: str) -> type[Generator]:
    _require(name)
    return _load(_entry(name))


def create(name: str, **settings: Any) -> Any:
    """An untrained system. The settings are its constructor's keywords."""
    cls = system_class(name)
    signature = inspect.signature(cls)
    for setting in settings:
        try:
            signature.bind_partial(**{setting: None})
        except TypeError:
            hint = f"use {', '.join(signature.parameters)}" if signature.parameters else "it takes none"
            raise InputError(f"{name} has no setting {setting!r}; {hint}") from None
    try:
        signature.bind(**settings)
    except TypeError as error:
        raise InputError(f"{name} lacks a setting: {error}") from None
    return cls(**settings)


def read_settings(pairs: Iterable[str]) -> dict[str, Any]:
    """Each pair is KEY=VALUE, as people type it. A value is JSON (`0.3`, `true`) where it can be, or else text."""
    settings = {}
    for pair in pairs:
        key, equals, typed = pair.partition("=")
        if not equals:
            raise InputError(f"a setting is KEY=VALUE, and {pair!r} has no =")
        try:
            value = json.loads(typed.lower() if typed.strip().isalpha() else typed, parse_constant=str)
        except ValueError:
            value = typed
        settings[key.strip().replace("-", "_")] = value
    return settings


def print_info(name: str, location: str) -> None:
    """The child's side of `_declared_elsewhere`."""
    try:
        print(f"\n{json.dumps(asdict(_declared(_load(EntryPoint(name, location, GROUP)))))}")
    except InputError as error:
        sys.exit(str(error))


def _locations() -> dict[str, str]:
    """Another package cannot take the name of one of regweb's own."""
    offered = {entry.name: entry.value for entry in entry_points(group=GROUP) if entry.name not in _BUILT_IN}
    return _BUILT_IN | dict(sorted(offered.items()))


def _entry(name: str) -> EntryPoint:
    return EntryPoint(name, _BUILT_IN.get(name) or _locations()[name], GROUP)


def _require(name: str) -> None:
    if name not in SYSTEMS:
        raise InputError(f"there is no system called {name!r}; use one of {', '.join(SYSTEMS)}")


def _load(entry: EntryPoint) -> type[Generator]:
    try:
        cls = entry.load()
    except (ImportError, AttributeError) as error:
        if (error.name or "").partition(".")[0] == "torch":
            remedy = "run pip install '.[neural]' in regweb's source folder, or wait until ./run has installed it"
            raise InputError(f"{entry.name} needs torch, from the extra regweb[neural]: {remedy}") from None
        raise InputError(f"the system {entry.name} cannot be imported: {error}") from error
    if not (isinstance(cls, type) and issubclass(cls, Generator)):
        raise InputError(f"the system {entry.name} ({entry.value}) is no subclass of reg_core.systems.Generator")
    return cls


def _declared(cls: type[Generator]) -> SystemInfo:
    """The class's `info`, with what its docstring, its constructor and its base class already say."""
    return replace(
        cls.info,
        summary=cls.info.summary or (cls.__doc__ or "").strip().partition("\n")[0].rstrip("."),
        settings=cls.info.settings or tuple(inspect.signature(cls).parameters),
        needs_data=cls.info.needs_data and issubclass(cls, System),
    )


@cache
def _declared_elsewhere(name: str, location: str) -> SystemInfo:
    """Another package may import torch, or fail, so a process that only lists it asks a child process."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", _PRINT_INFO, name, location]
    child = subprocess.run(command, env=environment, capture_output=True, text=True)
    if child.returncode:
        raise InputError(child.stderr.strip().rpartition("\n")[2])
    return SystemInfo(**json.loads(child.stdout.splitlines()[-1]))
