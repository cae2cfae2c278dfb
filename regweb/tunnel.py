"""A public address for `regweb serve --share`, from one of Cloudflare's quick tunnels."""

import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from queue import Empty, Queue

from reg_core.errors import InputError
from regweb.processes import ended_with_this_process

_ADDRESS = re.compile(r"https://(?!api\.)[a-z0-9-]+\.trycloudflare\.com")  # api. is where it asks for one
_START_SECONDS = 45
_HOW_TO_GET_IT = (
    "--share needs Cloudflare’s program cloudflared, which is free and needs no account. Install it with "
    "`brew install cloudflared` on macOS or `winget install Cloudflare.cloudflared` on Windows, or download it from "
    "https://github.com/cloudflare/cloudflared/releases, and run this again"
)


@contextmanager
def quick_tunnel(local_address: str) -> Iterator[str]:
    """Yield the public address. The tunnel closes with the block, or with this process."""
    program = shutil.which("cloudflared")
    if not program:
        raise InputError(_HOW_TO_GET_IT)
    # The user's own configuration, in a file or in variables, would win over --url and publish some other service.
    command = [program, "tunnel", "--config", "", "--no-autoupdate", "--url", local_address]
    environment = {name: value for name, value in os.environ.items() if not name.upper().startswith("TUNNEL_")}
    tunnel = subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,  # it then gets no Ctrl-C, so that an end that nobody asked for can be told apart
    )
    news: Queue[str] = Queue()
    closing = threading.Event()
    threading.Thread(target=_follow, args=(tunnel.stdout, news, closing), daemon=True).start()
    try:
        with ended_with_this_process(tunnel.pid):
            yield _address_from(news)
    finally:
        closing.set()
        tunnel.kill()
        tunnel.wait()


def _follow(log: Iterable[str], news: Queue[str], closing: threading.Event) -> None:
    """Pass on the address, or else the log's last line. Reading on keeps the log's pipe from filling."""
    address, last = None, "it printed nothing"
    for line in log:
        last = line.strip() or last
        if not address and (address := _ADDRESS.search(line)):
            news.put(address[0])
    if not address:
        news.put(last)
    elif not closing.is_set():
        print(
            "cloudflared has stopped, so the public address is dead. Start regweb again.", file=sys.stderr, flush=True
        )


def _address_from(news: Queue[str]) -> str:
    try:
        said = news.get(timeout=_START_SECONDS)
    except Empty:
        raise InputError(f"cloudflared gave no address in {_START_SECONDS} seconds; check your connection") from None
    if not _ADDRESS.fullmatch(said):
        raise InputError(f"cloudflared could not open a tunnel: {said}")
    return said
