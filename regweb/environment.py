"""Settings from the environment and the home folder. Each mistake gets a message that names its variable."""

import json
import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

from reg_core.chat.servers import listed_servers
from reg_core.errors import InputError

_SQLITE_PRAGMAS = (
    "journal_mode=WAL",
    "journal_size_limit=50000000",
    "synchronous=FULL",
    "fullfsync=ON",  # on macOS, a plain fsync leaves a commit in the drive's cache
    "secure_delete=ON",  # blanks deleted rows
)


def public_url() -> str:
    url = os.environ.get("REGWEB_URL", "").rstrip("/").lower()
    if url and not re.fullmatch(r"https?://[^/?#@\s]+", url):
        raise ImproperlyConfigured("REGWEB_URL must be like https://regweb.example.org, with no path after the host")
    return url


def whole_number(name: str, default: int) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number")
    return int(value)


def database(home: Path) -> dict[str, Any]:
    url = os.environ.get("DATABASE_URL") or "sqlite://"
    try:
        config = environ.Env.db_url_config(url) if url.startswith(("sqlite:", "postgres:", "postgresql:")) else {}
    except ValueError:
        config = {}
    if not config:
        raise ImproperlyConfigured("DATABASE_URL must be like postgres://USER:PASSWORD@HOST/NAME")
    if url.startswith("sqlite:"):
        if config["NAME"] == ":memory:":
            config["NAME"] = home / "regweb.sqlite3"
        config["ENGINE"] = "regweb.sqlite"
        config["OPTIONS"] = {
            "timeout": 30,
            # Otherwise SQLite refuses a transaction that reads and then writes while another one is open.
            "transaction_mode": "IMMEDIATE",
            "init_command": "; ".join(f"PRAGMA {pragma}" for pragma in _SQLITE_PRAGMAS),
        }
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def llm_servers() -> dict[str, dict[str, Any]]:
    try:
        return listed_servers()
    except InputError as error:
        raise ImproperlyConfigured(str(error)) from None


def storage(home: Path) -> dict[str, Any]:
    given = os.environ.get("REGWEB_STORAGE")
    if not given:
        return {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": home / "files"}}
    try:
        config = json.loads(given)
    except ValueError:
        config = None
    if not isinstance(config, dict) or "BACKEND" not in config:
        raise ImproperlyConfigured('REGWEB_STORAGE must be JSON like {"BACKEND": "…", "OPTIONS": {…}}')
    return config


def home_folder() -> Path:
    home = Path(os.environ.get("REGWEB_HOME") or platformdirs.user_data_dir("regweb")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def generated_secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        # Linking a finished file means that processes which start together all end up with the same key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(50), file=draft, flush=True)
            os.link(draft.name, path)
    return path.read_text().strip()
