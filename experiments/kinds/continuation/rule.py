"""The rule that codes a continuation by its first word, and abstains wherever that does not settle it."""

import re
import unicodedata
from collections.abc import Sequence

from experiments.design.table import parts_of
from experiments.kinds.base.coding import Labels
from reg_core.languages import language_of
from reg_core.roles import SUBJECT

# After these, the first word is only a part of the expression, as in `Ada and Tom` or `they both`.
_GOES_ON = {
    "en": "and or both",
    "de": "und oder beide",
    "nl": "en of beiden allebei",
    "fr": "et ou",
    "es": "y e o u",
    "pt": "e ou",
    "cs": "a i nebo",
    "ar": "و أو",
}
_GOES_ON_UNSPACED = "们們的和与與跟俩倆"
_ENGLISH_SUBJECTS = ("he", "she", "it", "they")
_CONTRACTION = re.compile(r"'(s|d|ll|re|ve)\b")


def code_by_rule(prompt: str, words: str, characters: str, pronouns: str, language: str) -> Labels:
    """`characters` and `pronouns` are a table's cells. A character may have several pronouns, as in `she, her`."""
    names, lexicon, primary = parts_of(characters), language_of(language), language.partition("-")[0].lower() or "en"
    owners: dict[str, list[str]] = {}
    for name, cell in zip(names, pronouns.split("|"), strict=False):
        for pronoun in _listed(cell):
            owners.setdefault(pronoun, []).append(name)
    is_spaced, words = bool(lexicon.space), _plain(words).lstrip(" .,…:;\"'“„«-–—")

    # Where the prompt ends in a pronoun, that is the expression, and the answer's first word is something else.
    if pronoun := final_pronoun(prompt, pronouns, language):
        words, names = f"{pronoun}{lexicon.space}{words}", []

    candidates = [(pronoun, own, "pronoun") for pronoun, own in owners.items()]
    for name in names:
        is_description = " " in name and name.split()[0].lower() in lexicon.articles
        candidates.append((_plain(name), [name], "description" if is_description else "name"))
    for start, own, form in sorted(candidates, key=lambda each: len(each[0]), reverse=True):
        if words.startswith(start):
            rest = words.removeprefix(start)
            if form == "pronoun" and primary == "en":
                rest = _CONTRACTION.sub("", rest, 1)
            if _is_whole(rest, is_spaced, _GOES_ON.get(primary, "").split()):
                return {"referent": own[0], "form": form} if len(own) == 1 else {}
    return {}


def final_pronoun(prompt: str, pronouns: str, language: str) -> str:
    """The pronoun that a prompt ends in, if it is one of the table's or of the language's subjects."""
    lexicon, ending = language_of(language), _plain(prompt[-100:]).rstrip(" _…")
    known = sorted(filter(None, _listed(pronouns).union(lexicon.pronouns.get(SUBJECT, _ENGLISH_SUBJECTS))), key=len)
    boundary = r"(?<!\w)" if lexicon.space else ""
    return next((each for each in reversed(known) if re.search(f"{boundary}{re.escape(each)}$", ending)), "")


def _listed(pronouns: str) -> set[str]:
    return set(re.findall(r"[^\s,/|]+", _plain(pronouns)))


def _is_whole(rest: str, is_spaced: bool, joiners: Sequence[str]) -> bool:
    if not is_spaced:
        return not rest.startswith(tuple(_GOES_ON_UNSPACED))
    return not re.match(r"[\w'-]", rest) and next(iter(rest.split()), "") not in (*joiners, "&")


def _plain(words: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", words).lower().replace("’", "'").split())
