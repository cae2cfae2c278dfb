"""Plain text: a file is one text, and its name is the title."""

import re
import unicodedata

from reg_core.formats.base import Items, stable_id
from reg_core.formats.files import File
from reg_core.records import read_text


def read(file: File, subdomain: str = "") -> Items:
    title, body = title_of(file), tidy(file.text())
    yield read_text({"id": stable_id(title, body), "title": title, "subdomain": subdomain, "body": body})


def title_of(file: File) -> str:
    return unicodedata.normalize("NFC", file.path.stem).replace("_", " ").strip()  # macOS decomposes accents in names


def tidy(body: str) -> str:
    """A body that no offsets point into yet, the same on whatever system it was saved."""
    return re.sub(r"\r\n?", "\n", body).strip()
