"""Commands for whoever runs the server."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from reg_core.errors import InputError
from regweb.cli.console import AsJson, print_json, say
from regweb.database import open_database

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: int = 8000,
    processes: Annotated[int, typer.Option(min=1, help="Web processes.")] = min(os.cpu_count() or 1, 2),
    worker: Annotated[bool, typer.Option(help="Also run background jobs.")] = True,
    share: Annotated[bool, typer.Option("--share", help="Get a public address for a pilot, with cloudflared.")] = False,
) -> None:
    """Serve the site. Until the first researcher has a password, print a one-time link for them."""
    from contextlib import ExitStack

    from regweb.address import local_address, remember_address
    from regweb.processes import checked_ip, job_workers, serve_web
    from regweb.tunnel import quick_tunnel

    ip = checked_ip(host, port)
    address = local_address(host, port)
    with ExitStack() as running:
        if share:
            if os.environ.get("REGWEB_URL"):
                raise InputError("--share gets an address of its own; unset REGWEB_URL, or leave out --share")
            os.environ.pop("REGWEB_DEBUG", None)  # tracebacks are not for the public
            # The settings, here and in every child process, follow it.
            os.environ["REGWEB_URL"] = running.enter_context(quick_tunnel(local_address(ip, port)))
        open_database()
        remember_address(os.environ["REGWEB_URL"] if share else address)
        running.callback(remember_address, address)
        _welcome(host, share)
        if worker:
            running.enter_context(job_workers())
        serve_web(ip, port, processes)


def _welcome(host: str, is_shared: bool) -> None:
    from django.conf import settings

    from annotate.base import disk
    from annotate.base.accounts.operator import first_researchers_link
    from regweb.address import site_address

    print(f"regweb is at {site_address()}/", flush=True)
    say(f"Its home folder is {settings.HOME}. Ctrl-C stops it.")
    if is_shared:
        say(
            "Anyone can open that address, after a few seconds. It suits a pilot: it changes at each start, "
            "and its traffic passes through Cloudflare, which does not promise to keep it up."
        )
    elif not settings.PUBLIC_URL and host not in ("127.0.0.1", "localhost", "::1"):
        say("To let other machines in, set REGWEB_URL to the address that they will open.")
    if disk.is_full():
        say("The disk is full, so nothing can be saved until you free some space.")
    elif link := first_researchers_link():
        print(f"Sign in as “researcher” with this link, which works once: {site_address()}{link}", flush=True)


@app.command()
def worker() -> None:
    """Run background jobs, and serve nothing."""
    from regweb.processes import job_workers, wait_for_a_signal

    open_database()
    say("Waiting for jobs.")
    with job_workers():
        wait_for_a_signal()


@app.command()
def user(
    name: str,
    project: Annotated[str | None, typer.Option(metavar="SLUG", help="Without one, they may start projects.")] = None,
    role: Annotated[Literal["annotator", "researcher"] | None, typer.Option(help="New members are annotators.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make an account, or let its owner back in: print a one-time sign-in link and a new API token."""
    open_database()
    from annotate.base.accounts.links import issue_link
    from annotate.base.accounts.operator import admit
    from annotate.base.accounts.tokens import issue_token
    from annotate.base.projects.services import find_project
    from regweb.address import site_address

    account = admit(name, find_project(project) if project else None, role)
    link, token = site_address() + issue_link(account), issue_token(account, "Made by regweb user")
    if as_json:
        print_json({"link": link, "token": token})
    else:
        print(f"Sign-in link (works once): {link}\nAPI token: {token}")


@app.command()
def backup(out: Annotated[Path, typer.Option(help="The zip to write.")]) -> None:
    """Save the database and the stored files. It is safe while serving."""
    open_database()
    from regweb.backup import write_backup

    say(f"Saved {write_backup(out):,} rows to {out}.")


@app.command()
def restore(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Discard the projects that are there now.")] = False,
) -> None:
    """Bring a backup back, into SQLite or PostgreSQL. Stop the servers first."""
    open_database()
    from regweb.backup import restore_backup

    say(f"Restored {restore_backup(file, replace):,} rows.")
    say("Under another secret key than before, everyone must sign in again; `regweb user NAME` prints a link.")
