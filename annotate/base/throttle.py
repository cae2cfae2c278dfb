"""Rate limits by client address. The counts stay in the process's memory, so no address is ever stored."""

import time
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from django.conf import settings

_MOST_COUNTED = 100_000  # addresses in a minute


def over_limit(environ: Mapping[str, Any], action: str, per_minute: int) -> bool:
    """Count one `action` by this client, and say whether it has passed its allowance for the current minute."""
    counts, key = counts_of(_minute()), (action, _address(environ))
    if key in counts or len(counts) < _MOST_COUNTED:
        counts[key] += 1
    return counts[key] > per_minute


@lru_cache(maxsize=1)
def counts_of(minute: int) -> Counter[tuple[str, str]]:
    return Counter()


def _minute() -> int:
    return int(time.time() // 60)


def _address(environ: Mapping[str, Any]) -> str:
    # The proxy appends the address that it saw; anything before that is the client's own claim.
    forwarded = environ.get("HTTP_X_FORWARDED_FOR", "") if settings.BEHIND_HTTPS_PROXY else ""
    return forwarded.rpartition(",")[2].strip() or environ.get("REMOTE_ADDR", "")
