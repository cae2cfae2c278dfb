"""Participants and a researcher as browsers, which know only what the pages say.

They share one event loop, and speak just enough HTTP/1.1, so that the cores are left to the server.
"""

import asyncio
import gzip
import random
import re
import ssl
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

from served.loopback import Refused
from served.measuring import Timings

THOUGHT_SECONDS = (2, 6)
DRAFT_PAUSE_SECONDS = 2  # as in static/js/draft.js
_TRIES = 5
_HEADER = re.compile(r"\n(location|content-length|content-encoding|transfer-encoding): ([^\r]*)", re.IGNORECASE)

Form = dict[str, str]


@dataclass
class Site:
    url: str
    ca_file: str | None = None
    waits: dict[str, Timings] = field(default_factory=lambda: defaultdict(Timings))
    failures: Counter[str] = field(default_factory=Counter)  # of single requests, each of which is tried again

    def __post_init__(self) -> None:
        self.address = urlsplit(self.url)
        self.tls = ssl.create_default_context(cafile=self.ca_file) if self.address.scheme == "https" else None


class Browser:
    """One keep-alive connection."""

    def __init__(self, site: Site, path: str, cookie: str = "") -> None:
        self.site, self.path, self.page = site, path, ""
        self._headers = f"Host: {site.address.netloc}\r\nAccept-Encoding: gzip\r\n"
        self._headers += f"Cookie: {cookie}\r\n" if cookie else ""
        self._cached: set[str] = set()
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def timed(self, name: str, act: Awaitable[object]) -> None:
        started = time.perf_counter()
        await act
        self.site.waits[name].milliseconds.append(1000 * (time.perf_counter() - started))

    async def load(self, form: Form | None = None) -> None:
        """All that someone waits for: the request, its redirect, and any style or script that is not cached yet."""
        location, body = await self.request(self.path, form)
        while location:
            self.path = location
            location, body = await self.request(self.path)
        self.page = body.decode()
        for asset in set(re.findall(r'"(/static/[^"]+)"', self.page)) - self._cached:
            await self.request(asset)
            self._cached.add(asset)

    async def request(self, path: str, form: Form | None = None) -> tuple[str, bytes]:
        """Where it redirects, and its body. A failure is tried again a second later, as by a reload."""
        for _ in range(_TRIES):
            try:
                return await self._request(path, form)
            except (Refused, OSError, EOFError) as error:
                self.site.failures[str(error) or type(error).__name__] += 1
                self.close()
                await asyncio.sleep(1)
        raise Refused(f"{path} failed {_TRIES} times; the failures so far are {dict(self.site.failures)}")

    def hidden(self) -> Form:
        return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.page.partition("</form>")[0]))

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
            self._streams = None

    async def _request(self, path: str, form: Form | None) -> tuple[str, bytes]:
        if not self._streams:
            address = self.site.address
            self._streams = await asyncio.open_connection(address.hostname, address.port, ssl=self.site.tls)
        reader, writer = self._streams
        if form:
            sent = urlencode(form)
            kind = f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(sent)}"
            writer.write(f"POST {path} HTTP/1.1\r\n{self._headers}{kind}\r\n\r\n{sent}".encode())
        else:
            writer.write(f"GET {path} HTTP/1.1\r\n{self._headers}\r\n".encode())
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        headers = {name.lower(): value for name, value in _HEADER.findall(head)}
        if headers.get("transfer-encoding") == "chunked":
            body = await _chunks(reader)
        else:
            body = await reader.readexactly(int(headers.get("content-length", 0)))
        if (code := int(head.split(" ", 2)[1])) >= 400:
            raise Refused(f"status {code}")
        return headers.get("location", ""), gzip.decompress(body) if headers.get("content-encoding") == "gzip" else body


async def take_part(site: Site, link: str, delay: float, draft_pause: float, rng: random.Random) -> tuple[str, int]:
    """One person in a choice or rating study. Returns how it ended, and how many answers were acknowledged."""
    await asyncio.sleep(delay)
    browser, answered = Browser(site, link), 0
    await browser.timed("open the link", browser.load())
    while not (ended := re.search(r'data-outcome="(\w+)"', browser.page)):
        form, thought = browser.hidden(), rng.uniform(*THOUGHT_SECONDS)
        choices = {gap: rng.choice("01") for gap in re.findall(r'<select[^>]* name="([^"]+)"', browser.page)}
        choices |= {scale: rng.choice("123") for scale in re.findall(r'type="radio" name="([^"]+)"', browser.page)}
        await _fill_in(browser, form, choices, thought, draft_pause)
        step = {"trial": "answer", "instructions": "start"}.get(form.get("step", ""), "consent")
        await browser.timed(step, browser.load(form | choices))
        answered += step == "answer" and browser.hidden().get("trial") != form["trial"]
    browser.close()
    return ended[1], answered


async def watch_results(browser: Browser) -> None:
    """Reload once a second, until cancelled."""
    while True:
        began = time.monotonic()
        await browser.timed("Results", browser.load())
        await _sleep_until(began + 1)


async def _fill_in(browser: Browser, form: Form, choices: Form, thought: float, draft_pause: float) -> None:
    """Make the choices at even steps. Like the page, send what has changed, but not within the pause after a draft."""
    began, step, saved = time.monotonic(), thought / (len(choices) + 1), 0
    while saved < len(choices):
        await _sleep_until(began + step * (saved + 1))
        made = max(saved + 1, int((time.monotonic() - began) / step)) if draft_pause else saved + 1
        changed, saved = dict(list(choices.items())[saved:made]), made
        await browser.timed("draft", browser.request(browser.path, form | changed | {"draft": "1"}))
        if draft_pause and time.monotonic() + draft_pause >= began + thought:
            break
        await asyncio.sleep(draft_pause)
    await _sleep_until(began + thought)


async def _chunks(reader: asyncio.StreamReader) -> bytes:
    body = b""
    while size := int(await reader.readuntil(b"\r\n"), 16):
        body += (await reader.readexactly(size + 2))[:-2]
    await reader.readexactly(2)
    return body


async def _sleep_until(moment: float) -> None:
    await asyncio.sleep(moment - time.monotonic())
