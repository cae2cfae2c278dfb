"""What a language's words mean for options, forms, gender and rewriting.

English has rules. Any other language has at most lists of words, and no English rule ever runs on it.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from importlib.resources import files
from typing import Any

from reg_core.languages.base import Gender as Gender
from reg_core.languages.base import Language as Language
from reg_core.languages.base import Referent as Referent
from reg_core.languages.english import ENGLISH as ENGLISH

# A project's own pronouns, by language and then by role. "_" is the empty option.
PronounLists = Mapping[str, Mapping[str, Sequence[str]]]

_WORD_LISTS = ("other_pronouns", "articles", "demonstratives", "prefixes", "suffixes")


def language_of(code: str, pronouns: PronounLists | None = None) -> Language:
    """The language of a tag such as `de` or `pt-BR`. No tag means English. `pronouns` replace the default lists."""
    language = _language(code)
    if language is ENGLISH or not pronouns or language.code not in pronouns:
        return language
    return replace(language, pronouns={**language.pronouns, **_by_role(pronouns[language.code])})


@lru_cache(maxsize=256)
def _language(code: str) -> Language:
    primary = re.split("[-_]", code.strip().lower())[0]
    if primary in ("", "en", "eng"):
        return ENGLISH
    entry = dict(_catalogue().get(primary, {}))
    entry.pop("codes", None)
    entry |= {key: frozenset(entry.get(key, "").split()) for key in _WORD_LISTS}
    pronouns = _by_role({role: words.split() for role, words in entry.pop("pronouns", {}).items()})
    return Language(primary, pronouns=pronouns, **entry)


@lru_cache(maxsize=1)
def _catalogue() -> dict[str, dict[str, Any]]:
    """Each language under its two-letter code, and under those of three letters."""
    entries = tomllib.loads(files(__name__).joinpath("catalogue.toml").read_text("utf-8"))
    return {code: entry for short, entry in entries.items() for code in (short, *entry["codes"].split())}


def _by_role(lists: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, ...]]:
    return {role: tuple("" if word == "_" else word for word in words) for role, words in lists.items()}
