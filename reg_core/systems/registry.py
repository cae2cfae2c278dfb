"""Every generator by name. A system's module is imported on first use, so only the neural ones load torch."""

import inspect
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from reg_core.errors import InputError
from reg_core.systems.base import System


@dataclass(frozen=True, slots=True)
class SystemInfo:
    location: str  # module:class, under reg_core
    summary: str
    needs_options: bool = False
    reads_profile: bool = False
    neural: bool = False
    upper_bound: bool = False  # it is lent the corpus's descriptions when it is run


SYSTEMS = {
    "frequent-s1": SystemInfo("systems.frequent:FrequentS1", "Most frequent choice overall", needs_options=True),
    "frequent-s2": SystemInfo("systems.frequent:FrequentS2", "Most frequent choice by subdomain", needs_options=True),
    "frequent-s3": SystemInfo("systems.frequent:FrequentS3", "Most frequent choice by role", needs_options=True),
    "frequent-s4": SystemInfo(
        "systems.frequent:FrequentS4", "Most frequent choice by subdomain and role", needs_options=True
    ),
    "onlyname": SystemInfo("systems.onlyname:OnlyName", "Always the name in the profile", reads_profile=True),
    "ferreira": SystemInfo("systems.ferreira:Ferreira", "Naive Bayes over forms", reads_profile=True, upper_bound=True),
    "neuralreg": SystemInfo("neural.neuralreg:NeuralREG", "NeuralREG with concatenative attention", neural=True),
    "profilereg": SystemInfo(
        "neural.profilereg:ProfileREG", "ProfileREG, which copies from a profile", reads_profile=True, neural=True
    ),
    "ranker": SystemInfo(
        "systems.ranker:Ranker", "A ranker of candidate expressions", needs_options=True, reads_profile=True
    ),
}


def system_info(name: str) -> SystemInfo:
    if name not in SYSTEMS:
        raise InputError(f"there is no system called {name!r}; use one of {', '.join(SYSTEMS)}")
    return SYSTEMS[name]


def system_class(name: str) -> type[System]:
    module, _, attribute = system_info(name).location.partition(":")
    try:
        return getattr(import_module(f"reg_core.{module}"), attribute)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != "torch":
            raise
        remedy = "run pip install '.[neural]' in regweb's source folder"
        raise InputError(f"{name} needs torch, from the extra regweb[neural]: {remedy}") from None


def takes_setting(name: str, setting: str) -> bool:
    try:
        inspect.signature(system_class(name)).bind_partial(**{setting: None})
    except TypeError:
        return False
    return True


def create(name: str, **settings: Any) -> System:
    """An untrained system. The settings are its constructor's keywords."""
    cls = system_class(name)
    for setting in settings:
        if not takes_setting(name, setting):
            known = ", ".join(inspect.signature(cls).parameters)
            raise InputError(f"{name} has no setting {setting!r}; " + (f"use {known}" if known else "it takes none"))
    return cls(**settings)
