"""Texts whose marks are written inline, as in `[s She] met [p her] aunt and [s] left`."""

import re
import tomllib
from pathlib import Path

from django.utils.text import slugify

from reg_core.corpus import ROLES, Text
from reg_core.records import Record, read_text

_PIECE = re.compile(r"(.*?)(?:\[([sop])(?:\] | ([^\]]+)\])|\Z)", re.DOTALL)
_ROLE_OF = {role[0]: role for role in ROLES}
_SOURCE = "Written and labelled by a language model, for regweb’s sample project."


def marked_text(marked: str, **fields: str) -> Text:
    body = ""
    mentions: list[Record] = []
    for plain, initial, words in _PIECE.findall(marked):
        body += plain
        if initial:
            mentions.append({"start": len(body), "end": len(body) + len(words), "role": _ROLE_OF[initial]})
            body += words
    return read_text({"body": body, "mentions": mentions, **fields})


def sample_texts() -> list[Text]:
    subdomains = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [
        marked_text(marked, id=slugify(title), title=title, subdomain=subdomain, source=_SOURCE)
        for subdomain, texts in subdomains.items()
        for title, marked in texts.items()
    ]
