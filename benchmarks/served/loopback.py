"""A server process, and a keep-alive connection to it."""

import http.client
import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from http.cookies import SimpleCookie
from pathlib import Path

HOST = "127.0.0.1"
_KEEP_ALIVE_SECONDS = 10


class Refused(Exception):
    pass


FAILURES = (Refused, OSError, http.client.HTTPException)


class Client:
    def __init__(self, port: int, headers: Mapping[str, str] | None = None) -> None:
        self.connection = http.client.HTTPConnection(HOST, port, timeout=60)
        self.headers, self.cookies = dict(headers or {}), dict[str, str]()
        self.location, self._used_at = "", 0.0

    def send(self, method: str, path: str, body: str | None = None, kind: str = "application/json") -> str:
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        headers = self.headers | {"Cookie": cookies} | ({"Content-Type": kind} if body else {})
        if time.monotonic() - self._used_at > _KEEP_ALIVE_SECONDS:
            self.connection.close()  # as a browser would notice, the server may have closed it by now
        self._used_at = time.monotonic()
        try:
            self.connection.request(method, path, body, headers)
            response = self.connection.getresponse()
            content = response.read().decode()
        except FAILURES:
            self.connection.close()
            raise
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: morsel.value for name, morsel in SimpleCookie(cookie).items()}
        if response.status >= 400:
            raise Refused(f"{method} {path}: {response.status} {content[:200]}")
        self.location = response.headers.get("Location", "")
        return content


@contextmanager
def server(command: Sequence[str], folder: Path, health: str) -> Iterator[int]:
    """Run `command --host HOST --port PORT` until the block ends, and yield the port."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    log = folder / "server.log"
    with log.open("w") as output:
        arguments = [*command, "--host", HOST, "--port", str(port)]
        process = subprocess.Popen(arguments, cwd=folder, stdout=output, stderr=output, start_new_session=True)
    try:
        while not _answers(port, health):
            if process.poll() is not None:
                raise SystemExit(log.read_text())
            time.sleep(0.2)
        yield port
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _answers(port: int, path: str) -> bool:
    with suppress(*FAILURES):
        return bool(Client(port).send("GET", path))
    return False
