"""English, the one language with rules: for names, category nouns, gender, the possessive and emphatic forms."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from reg_core.languages.base import Gender, Language, Referent
from reg_core.languages.english.gender import known_gender, likeliest_gender
from reg_core.languages.english.referents import category_noun, names_of
from reg_core.languages.english.words import (
    ARTICLES,
    DEMONSTRATIVES,
    PRONOUNS,
    REFLEXIVE_PRONOUNS,
    personal_pronouns,
    possessive,
    reflexive_pronouns,
    relative_pronouns,
    without_possessive,
    word_set,
)
from reg_core.roles import OBJECT, POSSESSIVE, SUBJECT, Role
from reg_core.tokens import Span, mask_quoted_names

_MODIFIERS = word_set("modern modern-day present-day today's all both")
_NAMES_WITH_ARTICLE = ("The Hague", "The Gambia", "The Bahamas")


class English(Language):
    @cached_property
    def plain_words(self) -> frozenset[str]:
        return PRONOUNS | self.articles | self.demonstratives | _MODIFIERS

    def tokenize(self, body: str) -> list[Span]:
        """A name that English quotes from a script without spaces is one word, and one step for an annotator."""
        return super().tokenize(mask_quoted_names(body))

    def describe(
        self,
        name: str,
        description: str,
        subdomain: str = "",
        expressions: Iterable[str] = (),
        gender: Gender | None = None,
    ) -> Referent:
        noun, expressions = category_noun(description, subdomain), list(expressions)
        known = self.known_gender(subdomain, expressions, gender)
        guess = likeliest_gender(name, description, subdomain, noun, expressions)
        if gender is None or (gender == "unknown" and guess in ("male", "female")):
            gender = guess
        return Referent(self, names_of(name, description, noun, gender), noun, gender, known)

    def known_gender(self, subdomain: str, expressions: Iterable[str], stated: Gender | None) -> Gender | None:
        return known_gender(subdomain, expressions, stated)

    def descriptions(self, referent: Referent) -> tuple[str, ...]:
        return (f"the {referent.noun}",) if referent.noun and not referent.is_person else ()

    def pronouns_for(self, referent: Referent, role: Role) -> tuple[str, ...]:
        pronouns = (*personal_pronouns(referent.gender, role), *relative_pronouns(referent, role))
        if role == SUBJECT:
            return (*pronouns, "")
        return (*pronouns, *reflexive_pronouns(referent.gender)) if role == OBJECT else pronouns

    def possible_pronouns(self, referent: Referent, role: Role) -> tuple[str, ...]:
        """Where nothing says whether it is a person, both kinds, without the reflexives that would double the list."""
        if referent.known_gender:
            return self.pronouns_for(replace(referent, gender=referent.known_gender), role)
        genders: list[Gender] = ["unknown", "neuter", referent.gender]
        every = (word for gender in genders for word in self.pronouns_for(replace(referent, gender=gender), role))
        return tuple(word for word in dict.fromkeys(every) if word not in REFLEXIVE_PRONOUNS)

    def in_role(self, expression: str, role: Role | None, apostrophe: str = "'") -> str:
        return possessive(expression, apostrophe) if role == POSSESSIVE else expression

    def out_of_role(self, expression: str, role: Role | None) -> str:
        return without_possessive(expression) if role == POSSESSIVE else expression

    def name_in_role(self, name: str, role: Role | None) -> str:
        """Always `'s`, which is what saved models were trained on."""
        return f"{name}'s" if role == POSSESSIVE else name

    def is_emphatic(self, expression: str) -> bool:
        *head, last = expression.split() or [""]
        return bool(head) and last in REFLEXIVE_PRONOUNS

    def emphatic(self, expression: str, referent: Referent) -> str | None:
        if not expression or expression in REFLEXIVE_PRONOUNS:
            return None
        return f"{expression} {reflexive_pronouns(referent.gender)[0]}"

    def mid_sentence(self, expression: str, name: str = "") -> str:
        return expression if expression.startswith(_NAMES_WITH_ARTICLE) else super().mid_sentence(expression, name)


ENGLISH = English("en", "English", other_pronouns=PRONOUNS, articles=ARTICLES, demonstratives=DEMONSTRATIVES)
