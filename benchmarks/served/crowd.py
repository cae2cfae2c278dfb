"""Participants and a researcher as browsers, which know only what the pages say.

They share one event loop, and speak just enough HTTP/1.1, so that the cores are left to the server.
"""

import asyncio
import random
import re
import ssl
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Awaitable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from served.loopback import Refused
from served.measuring import Timings

THOUGHT_SECONDS = (2, 6)
DRAFT_PAUSE_SECONDS = 2  # as in static/js/draft.js
_TRIES = 5
_BUFFER = memoryview(bytearray(2**16))  # which all connections read into, one at a time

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


class Reply(NamedTuple):
    status: int
    location: str
    body: bytes


class Connection(asyncio.BufferedProtocol):
    """It is kept alive, and carries one request at a time."""

    transport: asyncio.Transport

    def connection_made(self, transport: Any) -> None:
        self.transport, self._received = transport, b""
        self._reply: asyncio.Future[Reply] | None = None

    def send(self, request: str) -> Awaitable[Reply]:
        self._received, self._reply = b"", asyncio.get_running_loop().create_future()
        self.transport.write(request.encode())
        return self._reply

    def get_buffer(self, size: int) -> memoryview:
        return _BUFFER

    def buffer_updated(self, size: int) -> None:
        self._received += _BUFFER[:size]
        if self._reply and not self._reply.done() and (reply := _whole_reply(self._received)):
            self._reply.set_result(reply)

    def connection_lost(self, error: Exception | None) -> None:
        if self._reply and not self._reply.done():
            self._reply.set_exception(error or EOFError())


class Browser:
    def __init__(self, site: Site, path: str, cookie: str = "") -> None:
        self.site, self.path, self.page = site, path, ""
        self._headers = f"Host: {site.address.netloc}\r\nAccept-Encoding: gzip\r\n"
        self._headers += f"Cookie: {cookie}\r\n" if cookie else ""
        self._cached: set[str] = set()
        self._connection: Connection | None = None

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
        if action := re.search(r' action="(/s/[^"]+)"', self.page):
            self.path = action[1]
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
        if self._connection:
            self._connection.transport.close()

    async def _request(self, path: str, form: Form | None) -> tuple[str, bytes]:
        if not self._connection or self._connection.transport.is_closing():
            address, connect = self.site.address, asyncio.get_running_loop().create_connection
            _, self._connection = await connect(Connection, address.hostname, address.port, ssl=self.site.tls)
        if form:
            sent = "&".join(map("=".join, form.items()))  # none of it needs quoting
            kind = f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(sent)}"
            reply = await self._connection.send(f"POST {path} HTTP/1.1\r\n{self._headers}{kind}\r\n\r\n{sent}")
        else:
            reply = await self._connection.send(f"GET {path} HTTP/1.1\r\n{self._headers}\r\n")
        if reply.status >= 400:
            raise Refused(f"status {reply.status}")
        return reply.location, reply.body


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
        await browser.timed(step, browser.load(form | choices | {"direct": "1"}))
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
        await browser.timed("draft", browser.request(browser.path, {"draft": "1"} | form | changed))
        if draft_pause and time.monotonic() + draft_pause >= began + thought:
            break
        await asyncio.sleep(draft_pause)
    await _sleep_until(began + thought)


def _whole_reply(received: bytes) -> Reply | None:
    head, has_head, body = received.partition(b"\r\n\r\n")
    if not has_head:
        return None
    words = head.lower()

    def header(name: bytes) -> bytes:
        start = words.find(b"\n%b: " % name)
        return head[start + len(name) + 3 :].partition(b"\r")[0] if start > 0 else b""

    if header(b"transfer-encoding"):
        if not received.endswith(b"\r\n0\r\n\r\n"):
            return None
        body = b"".join(_chunks(body))
    elif len(body) < int(header(b"content-length") or 0):
        return None
    body = zlib.decompress(body, wbits=31) if header(b"content-encoding") else body
    return Reply(int(head[9:12]), header(b"location").decode(), body)


def _chunks(body: bytes) -> Iterator[bytes]:
    while body:
        size, _, body = body.partition(b"\r\n")
        yield body[: int(size, 16)]
        body = body[int(size, 16) + 2 :]


async def _sleep_until(moment: float) -> None:
    await asyncio.sleep(moment - time.monotonic())
