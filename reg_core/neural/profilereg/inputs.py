"""Slots as numbers.

The decoder's output is a *choice*: below `vocabulary.generated` it is that word of the vocabulary, and from there on
it is a word that can only be copied, numbered by its first place in the profile.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from reg_core.languages.english.words import ARTICLES, PRONOUNS
from reg_core.neural.settings import ProfileSettings
from reg_core.neural.vocabulary import END, SPECIAL_WORDS, UNKNOWN, Vocabulary
from reg_core.neural.words import WORD, Piece, pieces_after, pieces_before, word_key, word_keys
from reg_core.roles import ROLES
from reg_core.slots import Example, Slot
from reg_core.systems.ranker.context import place_of
from reg_core.systems.ranker.entities import Entity

PLAIN, OTHER_ENTITY, SAME_ENTITY = range(3)  # a context word's mark; the slot's own is its role
MARKS = 3 + len(ROLES)
SHAPES = 5 * 4  # five kinds of word, in the name or not, and in both name and profile or not
_MAX_CHARACTERS = 16
_COMMON = 5  # a word is rare unless this many entities use it
_MIN_FEATURE_COUNT = 5


class Context(NamedTuple):
    words: list[int]
    marks: list[int]


@dataclass(frozen=True, eq=False)
class Profile:
    """The lists have an entry for each word. A word that may not be copied has the choice UNKNOWN."""

    written: list[str]
    words: list[int]
    shapes: list[int]
    characters: list[tuple[int, ...]]
    choices: list[int]
    choice_of: dict[str, int]


class Item(NamedTuple):
    profile: Profile
    before: Context
    after: Context
    features: list[int]


class Reader:
    """Turns slots into items. Slots with one name and profile get the same `Profile` object."""

    def __init__(self, vocabulary: Vocabulary, settings: ProfileSettings) -> None:
        self._vocabulary, self._settings = vocabulary, settings
        self._characters = {character: number for number, character in enumerate(vocabulary.characters, 1)}
        self._features = {feature: number for number, feature in enumerate(vocabulary.features)}
        self._profiles: dict[tuple[str, str], Profile] = {}

    def item(self, slot: Slot) -> Item:
        if (slot.name, slot.profile) not in self._profiles:
            self._profiles[slot.name, slot.profile] = self._profile(slot)
        (before, before_marks), (after, after_marks) = _contexts(slot, self._settings)
        role = 3 + ROLES.index(slot.role) if slot.role in ROLES else PLAIN  # an added role has no mark
        features = _features(slot) if self._features else []
        return Item(
            self._profiles[slot.name, slot.profile],
            Context([*self._vocabulary.ids(before), END], [*before_marks, role]),
            Context([END, *self._vocabulary.ids(after)], [role, *after_marks]),
            [self._features[feature] for feature in features if feature in self._features],
        )

    def target(self, expression: str, profile: Profile) -> list[int]:
        """The choices that produce an expression. A word that can be neither copied nor generated is UNKNOWN."""
        keys = word_keys(expression, self._settings.fold_spelling)
        generated = self._vocabulary.generated_ids(keys)
        return [*(profile.choice_of.get(key, word) for key, word in zip(keys, generated, strict=True)), END]

    def _profile(self, slot: Slot) -> Profile:
        written, keys, name_length = _profile_words(slot, self._settings)
        words, generated = self._vocabulary.ids(keys), self._vocabulary.generated
        choice_of: dict[str, int] = {}
        for place, (key, word) in enumerate(zip(keys, words, strict=True)):
            choice_of.setdefault(key, word if UNKNOWN < word < generated else generated + place)
        if self._settings.separate_pronouns:
            # A title such as "It's Great to Be Young" is still copied whole.
            for pronoun in (choice_of.keys() & PRONOUNS) - set(word_keys(slot.name, self._settings.fold_spelling)):
                del choice_of[pronoun]
        shared = set(keys[:name_length]) & set(keys[name_length:])
        shapes = [
            4 * _kind(word) + 2 * (place < name_length) + (key in shared) if self._settings.word_shapes else 0
            for place, (word, key) in enumerate(zip(written, keys, strict=True))
        ]
        characters = [tuple(self._characters.get(char, UNKNOWN) for char in key[:_MAX_CHARACTERS]) for key in keys]
        return Profile(written, words, shapes, characters, [choice_of.get(key, UNKNOWN) for key in keys], choice_of)


def build_vocabulary(train: Sequence[Example], settings: ProfileSettings) -> Vocabulary:
    profiles: dict[tuple[str, str], set[str]] = {}
    used_by: defaultdict[str, set[str]] = defaultdict(set)  # entity → its words, but for other entities' names
    in_passages: set[str] = set()
    not_copied: Counter[str] = Counter()
    for example in train:
        slot = example.slot
        if (profile := profiles.get((slot.name, slot.profile))) is None:
            profile = profiles[slot.name, slot.profile] = set(_profile_words(slot, settings)[1])
            used_by[slot.entity] |= profile
        answer = word_keys(example.answer, settings.fold_spelling)
        not_copied.update(word for word in answer if word not in profile)
        in_passages.update(answer)
        for words, marks in _contexts(slot, settings):
            in_passages.update(words)
            used_by[slot.entity].update(word for word, mark in zip(words, marks, strict=True) if mark == PLAIN)
    entities = Counter(word for words in used_by.values() for word in words)
    # A word of one profile alone is left to the character encoder, unless GloVe can say more about it.
    keep_all = settings.embeddings or not settings.min_generated
    known = in_passages | {word for word, count in entities.items() if count > 1 or keep_all}
    generated = {word for word, count in not_copied.items() if count >= settings.min_generated}
    vocabulary = Vocabulary.of(
        generated=generated | ARTICLES | PRONOUNS if settings.min_generated else known,
        common=(word for word in known if entities[word] >= _COMMON),
        rare=known,
    )
    return replace(
        vocabulary,
        characters="".join(sorted({character for word in entities for character in word})),
        features=_frequent_features(train) if settings.features else [],
        pronoun_share=sum(example.answer.lower() in PRONOUNS for example in train) / len(train),
    )


def _frequent_features(train: Sequence[Example]) -> list[str]:
    counts = Counter(feature for example in train for feature in _features(example.slot))
    return sorted(feature for feature, count in counts.items() if count >= _MIN_FEATURE_COUNT)


def _features(slot: Slot) -> list[str]:
    """The ranker's features of the slot's place in the discourse, and of its entity's gender and kind."""
    # Without its context and options, so that all the slots of an entity share one entry of the cache.
    entity = Slot(
        "", slot.name, slot.profile, "", "", slot.role, (), slot.subdomain, language=slot.language, gender=slot.gender
    )
    return list(dict.fromkeys([*place_of(slot).features, *_entity_features(entity)]))


@lru_cache(maxsize=2**11)
def _entity_features(slot: Slot) -> list[str]:
    return Entity(slot).features


def _profile_words(slot: Slot, settings: ProfileSettings) -> tuple[list[str], list[str], int]:
    """The words as written, their keys, and how many of them are the name that was put in front."""
    fold, end = settings.fold_spelling, SPECIAL_WORDS[END]
    written = WORD.findall(slot.profile or slot.name)[: settings.profile_words]
    name = WORD.findall(slot.name)[: settings.profile_words] if settings.name_first else []
    if slot.name.islower():  # an identifier, so take the capitals from the profile
        spelled = {word_key(word, fold): word for word in reversed(written)}
        name = [spelled.get(word_key(word, fold), word.capitalize()) for word in name]
    if settings.name_first or not written:
        written = [*name, end, *written]
    return written, [word_key(word, fold) for word in written], len(name)


def _kind(word: str) -> int:
    if word[0].isdigit():
        return 4
    if not word[0].isalpha():
        return 3
    return 2 if len(word) > 1 and word.isupper() else int(word[0].isupper())


def _contexts(slot: Slot, settings: ProfileSettings) -> list[tuple[list[str], list[int]]]:
    """The words nearest the slot on each side, in reading order, with their marks."""

    def nearest(pieces: Iterator[Piece], step: int) -> tuple[list[str], list[int]]:
        words: list[str] = []
        marks: list[int] = []
        for text, entity in pieces:
            keys = word_keys(text, settings.fold_spelling)[: None if entity is None else settings.mention_words]
            words += keys[::step]
            marked = entity is not None and settings.mark_mentions
            marks += [(SAME_ENTITY if entity == slot.entity else OTHER_ENTITY) if marked else PLAIN] * len(keys)
            if len(words) >= settings.context_words:
                break
        return words[: settings.context_words][::step], marks[: settings.context_words][::step]

    return [nearest(pieces_before(slot.before, slot.earlier), -1), nearest(pieces_after(slot.after, slot.later), 1)]
