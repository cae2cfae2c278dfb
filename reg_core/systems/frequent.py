"""Most frequent choice, S1 to S4: section 6 of Belz and Varges, on the main-subject reference corpus."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

from reg_core.corpus import Option
from reg_core.formats.lines import read_json, write_json
from reg_core.forms import RefType
from reg_core.languages import ENGLISH, language_of
from reg_core.languages.base import plain_name
from reg_core.languages.english.words import RELATIVE_PRONOUNS, pronoun_gender
from reg_core.options import generic_options
from reg_core.realise import capitalise
from reg_core.roles import POSSESSIVE, SUBJECT
from reg_core.slots import Example, Slot
from reg_core.systems.base import OnProgress, Prediction, System, SystemInfo, ignore_progress

_FILE = "frequencies.json"
_LONGEST_DIFFERENCE = 6


class Category(NamedTuple):
    kind: str  # default, personal, relative, possessive, determiner, other or empty
    length: int = 0  # in words, less the default name's


def categorise(expression: str, reference_type: RefType, slot: Slot) -> Category:
    """The paper's classification (6.1). It has no place for a non-realised reference, which gets its own."""
    language = language_of(slot.language)
    words = (language.out_of_role(expression, POSSESSIVE) or expression).lower().split()
    default = plain_name(slot.name).lower().split()
    if not words:
        return Category("empty")
    if words in (default, slot.name.lower().split()):
        return Category("default")
    if reference_type == "pronoun":
        if language is ENGLISH and words[0] in RELATIVE_PRONOUNS:
            return Category("relative")
        return Category("possessive" if slot.role == POSSESSIVE else "personal")
    length = max(-_LONGEST_DIFFERENCE, min(len(words) - len(default), _LONGEST_DIFFERENCE))
    return Category(
        "determiner" if length and words[0] in language.articles | language.demonstratives else "other", length
    )


class _MostFrequent(System):
    """Picks the option whose category was most frequent in the slot's part of the corpus."""

    by_subdomain: ClassVar[bool] = False
    by_role: ClassVar[bool] = False

    def __init__(self) -> None:
        self._counts: dict[tuple[str, str], Counter[Category]] = defaultdict(Counter)

    def fit(self, train: Sequence[Example], dev: Sequence[Example], on_progress: OnProgress = ignore_progress) -> None:
        self._counts.clear()
        for example in train:
            category = categorise(example.answer, example.type, example.slot)
            for part in set(self._parts(example.slot)):
                self._counts[part][category] += 1

    def predict(self, slots: Sequence[Slot]) -> list[Prediction]:
        return [self._choose(slot) for slot in slots]

    def save(self, folder: Path) -> None:
        rows = [[*part, *category, n] for part, counts in self._counts.items() for category, n in counts.items()]
        write_json(folder / _FILE, sorted(rows))

    @classmethod
    def load(cls, folder: Path) -> Self:
        system = cls()
        for subdomain, role, kind, length, count in read_json(folder / _FILE):
            system._counts[subdomain, role][Category(kind, length)] = count
        return system

    def _parts(self, slot: Slot) -> list[tuple[str, str]]:
        """The slot's own frequency list, then the wider ones that settle ties and unseen subdomains."""
        role = slot.role if self.by_role and slot.role else ""
        return [(slot.subdomain if self.by_subdomain else "", role), ("", role), ("", "")]

    def _choose(self, slot: Slot) -> Prediction:
        lists = [self._counts[part] for part in self._parts(slot) if part in self._counts]

        def rank(option: Option) -> tuple[list[int], bool]:
            category = categorise(option.text, option.type, slot)
            return [counts[category] for counts in lists], not option.emphatic

        options: Sequence[Option] = slot.options or _generic_options(slot)
        if {"male", "female"} <= {pronoun_gender(option.text) for option in options}:
            options = sorted(options, key=_generic_options(slot).count, reverse=True)  # a tie goes to the likeliest
        best = max(options, key=rank)
        return Prediction(capitalise(best.text, slot.before, slot.name, slot.language), best.type)


def _generic_options(slot: Slot) -> list[Option]:
    referent = language_of(slot.language).describe(slot.name, slot.profile, gender=slot.gender)
    return generic_options(referent, slot.role or SUBJECT) or [Option(slot.name, "name")]


class FrequentS1(_MostFrequent):
    info = SystemInfo("Most frequent choice overall", options="required")


class FrequentS2(_MostFrequent):
    info = SystemInfo("Most frequent choice by subdomain", options="required")
    by_subdomain = True


class FrequentS3(_MostFrequent):
    info = SystemInfo("Most frequent choice by role", options="required")
    by_role = True


class FrequentS4(_MostFrequent):
    info = SystemInfo("Most frequent choice by subdomain and role", options="required")
    by_subdomain = by_role = True
