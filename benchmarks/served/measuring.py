"""Timing cycles, whatever the tool."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from served.loopback import FAILURES

Cycle = Callable[[], None]


@dataclass
class Timings:
    milliseconds: list[float] = field(default_factory=list)  # of the cycles that succeeded
    errors: list[Exception] = field(default_factory=list)
    seconds: float = 0

    def measure(self, cycle: Cycle) -> None:
        started = time.perf_counter()
        try:
            cycle()
            self.milliseconds.append(1000 * (time.perf_counter() - started))
        except FAILURES as error:
            self.errors.append(error)

    def percentile(self, share: int) -> float:
        return sorted(self.milliseconds)[(len(self.milliseconds) - 1) * share // 100]

    @property
    def median(self) -> float:
        return self.percentile(50)

    @property
    def per_second(self) -> float:
        return len(self.milliseconds) / self.seconds


def by_turns(cycles: Sequence[Cycle], count: int = 200, turn: int = 20) -> list[Timings]:
    """One client at a time. They take turns, so that a passing load falls on all alike; the first turn warms up."""
    timings = [Timings() for _ in cycles]
    for number in range(1 + count // turn):
        for cycle, own in zip(cycles, timings, strict=True):
            for _ in range(turn):
                (own if number else Timings()).measure(cycle)
    return timings


def together(cycles: Sequence[Cycle], seconds: float) -> Timings:
    """All clients at once, each without a pause."""
    timings, started = Timings(), time.perf_counter()

    def work(cycle: Cycle) -> None:
        while time.perf_counter() - started < seconds:
            timings.measure(cycle)

    with ThreadPoolExecutor(len(cycles)) as pool:
        list(pool.map(work, cycles))
    timings.seconds = time.perf_counter() - started
    return timings


def cold_page_bytes(url: str, cookies: dict[str, str]) -> int:
    """What Chromium fetches for a page with an empty cache. Requests to other hosts are blocked, and not counted."""
    import shutil

    from playwright.sync_api import sync_playwright

    origin = "/".join(url.split("/")[:3]) + "/"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page, requests = browser.new_page(), []
        page.context.add_cookies([{"name": name, "value": value, "url": origin} for name, value in cookies.items()])
        page.route(lambda address: not address.startswith(origin), lambda route: route.abort())
        page.on("requestfinished", lambda request: requests.append(request))
        page.goto(url, wait_until="networkidle")
        assert page.url == url, f"{url} led to {page.url}"
        sizes = [request.sizes() for request in list(requests)]
    return sum(size["responseHeadersSize"] + size["responseBodySize"] for size in sizes)
