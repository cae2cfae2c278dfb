"""A language as lists of words. It builds no expression, since it does not know how words inflect."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

from reg_core.roles import POSSESSIVE, Role
from reg_core.tokens import Span, tokenize

Gender = Literal["male", "female", "neuter", "plural", "unknown"]  # unknown: a person, and nothing says which
GENDERS: tuple[Gender, ...] = get_args(Gender)


@dataclass(frozen=True, slots=True)
class Referent:
    """What a language calls an entity."""

    language: "Language"
    names: tuple[str, ...]  # the full name first, then the shorter ones, each with its article if it takes one
    noun: str = ""  # "river"; "" when nothing says what it is
    gender: Gender = "unknown"  # the likeliest, for a model's features and for suggestions
    known_gender: Gender | None = None  # what is settled, which alone may decide a pronoun

    @property
    def is_person(self) -> bool:
        return self.gender in ("male", "female", "unknown")


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    name: str = ""
    pronouns: Mapping[Role, tuple[str, ...]] = field(default_factory=dict)  # by role; "" is the empty option
    subject_by_gender: Mapping[Gender, str] = field(default_factory=dict)
    other_pronouns: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()
    demonstratives: frozenset[str] = frozenset()
    prefixes: frozenset[str] = frozenset()
    suffixes: frozenset[str] = frozenset()
    space: str = " "
    elides: bool = False
    capitalises_nouns: bool = False

    @cached_property
    def all_pronouns(self) -> frozenset[str]:
        return self.other_pronouns | {word.lower() for words in self.pronouns.values() for word in words if word}

    @cached_property
    def plain_words(self) -> frozenset[str]:
        """Words that open an expression without being part of a name, and so have no capital of their own."""
        return self.all_pronouns | self.articles | self.demonstratives

    def tokenize(self, body: str) -> list[Span]:
        return tokenize(body, elision=self.elides)

    def words(self, expression: str) -> list[str]:
        """The expression's words, with `l’` spelled as the lists spell it."""
        return [expression[start:end].replace("’", "'") for start, end in self.tokenize(expression)]

    def is_pronoun(self, expression: str) -> bool:
        """Whether it is made of pronouns alone, as `she herself` is."""
        return self.all_pronouns.issuperset(expression.lower().replace("’", "'").split())

    def describe(
        self,
        name: str,
        description: str,
        subdomain: str = "",
        expressions: Iterable[str] = (),
        gender: Gender | None = None,
    ) -> Referent:
        """Work out a referent from its name, a text about it, expressions that refer to it, and its stated gender."""
        return Referent(self, tuple(filter(None, [plain_name(name)])), gender=gender or "unknown", known_gender=gender)

    def known_gender(self, subdomain: str, expressions: Iterable[str], stated: Gender | None) -> Gender | None:
        """The gender that is stated or settled. None if it may be a person or a thing."""
        return stated

    def descriptions(self, referent: Referent) -> tuple[str, ...]:
        """Descriptions that need no text, such as `the river`."""
        return ()

    def pronouns_for(self, referent: Referent, role: Role) -> tuple[str, ...]:
        """The pronouns for its likeliest gender, with "" where the reference may be left out."""
        return self.pronouns.get(role, ())

    def possible_pronouns(self, referent: Referent, role: Role) -> tuple[str, ...]:
        """The same for every gender that it may have."""
        return self.pronouns_for(referent, role)

    def in_role(self, expression: str, role: Role | None, apostrophe: str = "'") -> str | None:
        """A name or description as the role needs it, or None where that cannot be built."""
        return None if role == POSSESSIVE else expression

    def out_of_role(self, expression: str, role: Role | None) -> str | None:
        """The reverse of `in_role`."""
        return None if role == POSSESSIVE else expression

    def name_in_role(self, name: str, role: Role | None) -> str:
        """A name that stands in for a reference in a system's context."""
        return self.in_role(name, role) or name

    def is_emphatic(self, expression: str) -> bool:
        return False

    def emphatic(self, expression: str, referent: Referent) -> str | None:
        """`Etna itself` for `Etna`, or None where there is no such form."""
        return None

    def mid_sentence(self, expression: str, name: str = "") -> str:
        """`The city` becomes `the city` and `His` becomes `his`, but `US` and the entity's `name` stay."""
        opening = " ".join(name.split()[:2])
        if expression == name or (" " in opening and expression.startswith(opening)):
            return expression
        first = expression.partition(" ")[0]
        if self.elides:
            first = re.sub("['’].*", "'", first)
        if first.lower() in self.plain_words and first == first.capitalize():
            return expression[0].lower() + expression[1:]
        return expression


def plain_name(title: str) -> str:
    """A title without the brackets that tell it from its namesakes: `Georgia (country)` is `Georgia`."""
    return " ".join(re.sub(r"\s\([^()]*\)\s*$", "", title).split())
