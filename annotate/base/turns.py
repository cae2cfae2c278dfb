"""Short requests that run one at a time in each process.

Threads that run side by side hand the interpreter over at every query. That costs more than it overlaps, and each of
them holds the database's locks for several times as long.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_WAIT = 0.05  # seconds. By then, whoever has the turn is itself waiting for something

_turn = threading.Lock()
_own = threading.local()


@contextmanager
def in_turn() -> Iterator[None]:
    _own.has_turn = _turn.acquire(timeout=_LONGEST_WAIT)
    try:
        yield
    finally:
        give_way()


def give_way() -> None:
    """Let the next request begin, as this one is about to wait for the disk."""
    if getattr(_own, "has_turn", False):
        _own.has_turn = False
        _turn.release()
