"""The `regweb` command, without the measure that the variable WITHOUT names. Its child processes import this too."""

import os
import sys
from collections.abc import Callable
from typing import Any

from annotate.base import precompiled
from regweb import environment, processes
from regweb.cli import main


def plain_orm() -> None:
    def update(build: Callable[..., precompiled.Update]) -> Callable[..., int]:
        def run(*arguments: Any) -> int:
            rows, values = build(*arguments)
            return rows.update(**values)

        return run

    precompiled.select = lambda build: lambda *arguments: list(build(*arguments))
    precompiled.update = update
    precompiled.insert_all = lambda rows: [new.save() or new for new in rows]


def djangos_sessions() -> None:
    compiled = precompiled.select

    def select(build: Callable[..., Any]) -> Callable[..., Any]:
        return (
            (lambda *arguments: list(build(*arguments))) if build.__module__ == "regweb.sessions" else compiled(build)
        )

    precompiled.select = select


def djangos_sqlite() -> None:
    ours = environment.database
    environment.database = lambda home: ours(home) | {"ENGINE": "django.db.backends.sqlite3"}


def iterated_responses() -> None:
    processes._in_one_piece = lambda application: application


def pythons_switch_interval() -> None:
    processes._SWITCH_SECONDS = sys.getswitchinterval()


MEASURES = {
    "nothing": lambda: None,
    "precompiled": plain_orm,
    "sessions": djangos_sessions,
    "sqlite": djangos_sqlite,
    "whole-responses": iterated_responses,
    "switch-interval": pythons_switch_interval,
}
MEASURES[os.environ.get("WITHOUT", "nothing")]()

if __name__ == "__main__":
    main()
