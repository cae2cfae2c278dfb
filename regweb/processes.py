"""The processes behind `regweb serve` and `regweb worker`."""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, close_old_connections, connections, reset_queries

from reg_core.errors import InputError
from regweb.database import set_up_django

QUEUES = ("default", "training")  # a process each, so that short jobs never wait behind training
_THREADS = 4
_CONNECTIONS = 10_000  # in each process. Idle ones count, and a newcomer waits until one of them is closed
_RESTART_SECONDS = 2
# A thread gives up the interpreter at each query. By default it then waits 5 ms to get it back, holding its locks.
_SWITCH_SECONDS = 0.0005


def checked_ip(host: str, port: int) -> str:
    """The host's IP address, since Granian takes no name, once the port is seen to be free there.

    Granian shares its port, so a second server would start without complaint and get half the requests.
    """
    try:
        family, *_, (ip, *_) = min(socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))  # IPv4 first
        socket.create_server((ip, port), family=family).close()
        return str(ip)
    except (OSError, OverflowError, UnicodeError) as error:
        cause = str(error).partition(" (while")[0].rpartition("] ")[2]
        raise InputError(f"cannot listen on {host}, port {port} ({cause}); change --port or --host") from error


def serve_web(host: str, port: int, processes: int) -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    multiprocessing.set_start_method("spawn", force=True)  # a forked child would share open database connections
    _allow_many_connections()
    server = Granian(
        "regweb.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        backpressure=_CONNECTIONS,
        blocking_threads=_THREADS,
        blocking_threads_idle_timeout=600,  # a new thread must connect and compile its queries again
        log_level=LogLevels.error,
        static_path_route=["/static"],  # so that styles and scripts never queue behind a crowd's answers
        static_path_mount=settings.STATICFILES_DIRS,
        static_path_expires=60,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
    )
    # Closing the terminal sends SIGHUP, at which Granian would only restart its processes. `nohup` still holds.
    under_nohup = hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    on_hang_up = (lambda *_: None) if under_nohup else server.signal_handler_interrupt
    server.signal_handler_reload = on_hang_up  # type: ignore[method-assign]
    server.serve(target_loader=_load_application, wrap_loader=False)


@contextmanager
def job_workers() -> Iterator[None]:
    """Keep a worker running for each queue. They end with this process, however it ends."""
    ended = threading.Event()
    keepers = [threading.Thread(target=_keep_running, args=(queue, ended), daemon=True) for queue in QUEUES]
    for keeper in keepers:
        keeper.start()
    try:
        yield
    finally:
        ended.set()
        for keeper in keepers:
            keeper.join()


@contextmanager
def ended_with_this_process(pid: int) -> Iterator[None]:
    """End another program if this process is killed during the block."""
    watcher = multiprocessing.get_context("spawn").Process(target=_end_after_parent, args=(pid,))
    watcher.start()
    try:
        yield
    finally:
        watcher.kill()
        watcher.join()


def wait_for_a_signal() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    while True:
        time.sleep(3600)


def _allow_many_connections() -> None:
    """Each is an open file, of which a process usually gets 1,024, or 256 on macOS, unless it asks for more."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _CONNECTIONS + 200
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, min(wanted, most) if most > 0 else wanted), most))


def _end_after_parent(pid: int) -> None:
    if hasattr(os, "setsid"):
        os.setsid()  # so that it outlives a signal to the whole group
    if parent := multiprocessing.parent_process():
        parent.join()
    with suppress(OSError):
        os.kill(pid, signal.SIGTERM)


def _keep_running(queue: str, ended: threading.Event) -> None:
    while not ended.is_set():
        process = multiprocessing.get_context("spawn").Process(target=_work, args=(queue,))
        process.start()
        while process.is_alive() and not ended.wait(0.2):
            pass
        process.kill()
        process.join()
        ended.wait(_RESTART_SECONDS)


def _work(queue: str) -> None:
    _die_with(multiprocessing.parent_process())
    _let_people_go_first()
    set_up_django()
    from annotate.base.jobs.worker import work

    work(queue)


def _let_people_go_first() -> None:
    """Linux leaves a core to a job that is merely nice, while requests queue for the other."""
    with suppress(AttributeError, OSError):  # not every system has these
        os.nice(10)
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def _load_application() -> Callable[..., Any]:
    _die_with(multiprocessing.parent_process())
    set_up_django()
    from django.urls import reverse

    from regweb.quick_drafts import took_draft
    from regweb.wsgi import application

    reverse("health")  # imports the views now, rather than during someone's first request
    _tidy_less()
    gc.freeze()  # or each full collection would walk through all that was imported, and stall every thread
    sys.setswitchinterval(_SWITCH_SECONDS)
    with_django = _in_one_piece(application)

    def respond(environ: dict[str, Any], start_response: Callable[..., Any]) -> Any:
        _check_the_connection()
        if not took_draft(environ):
            return with_django(environ, start_response)
        start_response("204 No Content", [])
        return []

    return respond


def _tidy_less() -> None:
    """Django tidies up before and after every request. Here, only the check of the connection has anything to do."""
    from django.core.cache import close_caches
    from django.core.handlers.base import reset_urlconf
    from django.core.signals import request_finished, request_started

    for receiver in (close_old_connections, reset_queries, close_caches, reset_urlconf):
        request_started.disconnect(receiver)
        request_finished.disconnect(receiver)


def _check_the_connection() -> None:
    """After an error, and otherwise once a second."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    if database.errors_occurred or not database.autocommit or time.monotonic() > getattr(database, "checked_until", 0):
        database.close_if_unusable_or_obsolete()
        database.checked_until = time.monotonic() + 1


def _in_one_piece(application: Callable[..., Any]) -> Callable[..., Any]:
    """Granian sends a list at once, and hands any other iterable from thread to thread piece by piece."""

    def respond(environ: dict[str, Any], start_response: Callable[..., Any]) -> Any:
        response = application(environ, start_response)
        if response.streaming:
            return response
        with closing(response):
            return [b"".join(response)]

    return respond


def _die_with(parent: BaseProcess | None) -> None:
    """After `kill -9` of the parent, no child may go on holding its port."""

    def watch(sentinel: int) -> None:
        wait([sentinel])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C reaches every child; none should print a traceback
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the parent decides
    if parent:
        threading.Thread(target=watch, args=(parent.sentinel,), daemon=True).start()
