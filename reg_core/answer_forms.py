"""The form of a typed answer, as VaREG has them: name, pronoun, description, demonstrative, empty or other."""

import unicodedata
from collections.abc import Iterable
from typing import Self

from rapidfuzz.distance import DamerauLevenshtein

from reg_core.corpus import ANSWER_FORMS, AnswerForm, Option, Text
from reg_core.forms import RefType
from reg_core.languages import ENGLISH, PronounLists, Referent, language_of
from reg_core.languages.english import words as english
from reg_core.languages.english.word_classes import HONORIFICS, NAME_PARTICLES, word_class
from reg_core.options import original_option, referent_of
from reg_core.slots import Example

FIVE_FORMS = tuple(form for form in ANSWER_FORMS if form != "other")  # those that a distribution is over

NOTHING = ("", "-", "–", "—", "_")
_LETTERS_PER_SLIP = 5  # a name's word may be mistyped once for every so many letters
_LONGEST_ENDING = 3  # letters, as in `Petrovi`
_NO_NOUN = ("auxiliary", "coordinator", "subordinator", "preposition", "pronoun", "adverb", "or")
_OTHER_PEOPLE = english.word_set("i me my you your we us our")


class FormRule:
    """Gives a form to what people typed for one entity. `other` is for whatever does not seem to refer to it."""

    def __init__(self, referent: Referent, expressions: Iterable[Option] = ()) -> None:
        """`expressions` are known to refer to the entity."""
        self._referent, self._language = referent, referent.language
        own = [option for option in expressions if option.text]
        self._known = {tuple(self._words(option.text)): option.type for option in own}
        common = [option.text for option in own if option.type == "common"]
        if not self._language.capitalises_nouns:
            common = [words for words in common if not words.split()[-1].istitle()]  # `the senator Eva Holt`
        descriptions = [referent.noun, *common]
        self._nouns = {word for description in descriptions for word in self._words(description)[-1:]}
        names = [*referent.names, *(option.text for option in own if option.type == "name")]
        ordinary = self._nouns | self._language.plain_words | NAME_PARTICLES
        self._name_words = {word for name in names for word in self._words(name)} - ordinary
        if self._language is ENGLISH:
            self._name_words = {word for word in self._name_words - HONORIFICS if word_class(word) not in _NO_NOUN}

    @classmethod
    def for_entity(cls, text: Text, entity_id: str, pronouns: PronounLists | None = None) -> Self:
        """The rule for one of a text's entities. `entity_id` is a mention's `entity`."""
        entity = text.entities_by_id()[entity_id]
        chain = text.chains()[entity]
        expressions = [original_option(text, mention, entity.name) for mention in chain]
        return cls(referent_of(text, entity, chain, pronouns), expressions)

    def form(self, answer: str) -> AnswerForm:
        if answer.strip() in NOTHING:
            return "empty"
        if not (words := self._words(answer)):
            return "other"
        if self._language is ENGLISH:
            return self._english_form(words)
        if self._language.is_pronoun(answer.strip(" .,")):
            return "pronoun"
        if words[0] in self._language.demonstratives:
            return "demonstrative"
        if known := self._known.get(tuple(words)):
            return form_of(answer, known, self._language.code)
        if self._is_name(words):
            return "name"
        if words[0] in self._language.articles:
            return "description" if len(words) > 1 else "other"
        return "other" if self._language.articles and self._nouns.isdisjoint(words) else "description"

    def _english_form(self, words: list[str]) -> AnswerForm:
        if len(words) > 1 and words[-1] in english.REFLEXIVE_PRONOUNS:
            words = words[:-1]
        first, rest = words[0], words[1:]
        if first in english.DEMONSTRATIVES:
            clause = first == "that" and rest and (rest[0] in english.PRONOUNS or self._is_name(rest))
            return "other" if clause else "demonstrative"
        if first in _OTHER_PEOPLE and not rest:
            return "other"
        if first in english.PRONOUNS and not rest:
            return "pronoun" if self._agrees(first) else "other"
        if word_class(first) in _NO_NOUN or word_class(words[-1]) in (*_NO_NOUN, "determiner"):
            return "name" if self._known.get(tuple(words)) == "name" else "other"
        if first in ("a", "an"):
            return "description"
        if self._is_name(words):
            return "name"
        return "description" if first == "the" or words[-1] in self._nouns else "other"

    def _agrees(self, pronoun: str) -> bool:
        """A company may be `they`, but no person is `it` and no thing is `he`."""
        said, gender = english.pronoun_gender(pronoun), self._referent.known_gender
        if said is None or gender in (said, None):
            return True
        return said in ("male", "female") if gender == "unknown" else {said, gender} == {"neuter", "plural"}

    def _is_name(self, words: list[str]) -> bool:
        """At least half of the words, articles and titles aside, are the name's."""
        titles = HONORIFICS if self._language is ENGLISH else ()
        words = [word for word in words if word not in self._language.plain_words and word not in titles]
        if "".join(words) in map("".join, map(self._words, self._referent.names)):
            return True  # `Ticktock` for Tick Tock
        return 2 * sum(map(self._is_name_word, words)) >= len(words) > 0

    def _is_name_word(self, word: str) -> bool:
        if self._language is not ENGLISH and any(_is_inflected(word, own) for own in self._name_words):
            return True
        return any(DamerauLevenshtein.distance(word, own) <= len(own) // _LETTERS_PER_SLIP for own in self._name_words)

    def _words(self, expression: str) -> list[str]:
        words = self._language.words(unicodedata.normalize("NFKC", expression).lower())
        if self._language is ENGLISH:
            words = [word for word in words if word != "s"]  # of `Holt 's`
            words = ["its" if word == "it's" else english.without_possessive(word) for word in words]
        return [word for word in words if word[:1].isalnum()]


def _is_inflected(word: str, name_word: str) -> bool:
    """Whether it has the name's stem and another ending, as `Evu` has for Eva and `Praze` for Praha."""
    stem = name_word[:-1] if len(name_word) < 5 else name_word[:-2]
    return len(stem) > 1 and word.startswith(stem) and len(word) <= len(name_word) + _LONGEST_ENDING


def human_forms(example: Example) -> tuple[AnswerForm, ...]:
    """The form of each participant's answer: as the data labels it, or else by its option's type, or else by rule."""
    if example.human_forms or not example.human_answers:
        return example.human_forms
    slot = example.slot
    options = [Option(example.answer, example.type), *slot.options]
    known = {option.text.casefold(): form_of(option.text, option.type, slot.language) for option in options}
    if unknown := {answer.casefold() for answer in example.human_answers} - known.keys():
        used = [option.text for option in options]
        referent = language_of(slot.language).describe(slot.name, slot.profile, slot.subdomain, used, slot.gender)
        rule = FormRule(referent, options)
        known |= {answer: rule.form(answer) for answer in unknown}
    return tuple(known[answer.casefold()] for answer in example.human_answers)


def form_of(expression: str, reference_type: RefType, language: str = "") -> AnswerForm:
    """The form of an expression whose type is known, such as an option or a system's output."""
    if reference_type == "empty":
        return "empty"
    lexicon = language_of(language)
    words = lexicon.words(expression.lower())
    # A lone `that` is a relative pronoun where the corpus says so.
    if (
        words
        and words[0] in lexicon.demonstratives
        and not (reference_type == "pronoun" and lexicon.is_pronoun(expression))
    ):
        return "demonstrative"
    return "description" if reference_type == "common" else reference_type
