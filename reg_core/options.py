"""The expressions that could stand in a reference's place."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from reg_core.corpus import Entity, Mention, Option, Text, outermost
from reg_core.forms import TYPES
from reg_core.languages import ENGLISH, Language, PronounLists, Referent, language_of
from reg_core.realise import capitalise, lead_ins, starts_sentence
from reg_core.roles import POSSESSIVE, Role
from reg_core.slots import gaps

_NOMINAL = ("name", "common")


def with_options(text: Text, pronouns: PronounLists | None = None) -> Text:
    """Give options to each outermost mention that has none. `pronouns` are lists by language and role.

    All references to one entity in one role get the same list, so the list cannot tell which of them stood where.
    """
    apostrophe = "’" if text.body.count("’") > text.body.count("'") else "'"
    outer = set(outermost(text.mentions))
    filled: dict[object, Mention] = {}
    for entity, chain in text.chains().items():
        own = [mention for mention in chain if mention in outer]
        if roles := {mention.role for mention in own if not mention.options}:
            referent = referent_of(text, entity, chain, pronouns)
            used = [(mention.role, original_option(text, mention, entity.name)) for mention in own]
            lists = {role: _generate(referent, role, used, apostrophe) for role in roles}
            filled |= {m.key: replace(m, options=lists[m.role]) for m in own if not m.options}
    return replace(text, mentions=tuple(filled.get(mention.key, mention) for mention in text.mentions))


def shown_options(text: Text, pronouns: PronounLists | None = None) -> list[tuple[Option, ...]]:
    """For each outermost mention, the options to put before a person, capitalised for their place in the sentence.

    They are the file's own or generated, and hold the original once. Match an answer to it without regard to case.
    """
    slots, entities = outermost(with_options(text, pronouns).mentions), text.entities_by_id()
    names = [entities[slot.entity].name for slot in slots]
    originals = [original_option(text, slot, name) for slot, name in zip(slots, names, strict=True)]
    lists = []
    for slot, original, name in zip(slots, originals, names, strict=True):
        options = distinct(slot.options, name, text.language)
        lists.append(options if _key(original) in map(_key, options) else (*options, original))
    return [
        tuple(
            replace(option, text=capitalise(option.text, before, name, text.language))
            for option in distinct(options, name, text.language)
        )
        for options, name, before in zip(
            _disguise_originals(slots, lists, originals), names, lead_ins(gaps(text)), strict=True
        )
    ]


def referent_of(text: Text, entity: Entity, chain: Sequence[Mention], pronouns: PronounLists | None = None) -> Referent:
    """What a text says of one of its entities, whose marks are `chain`."""
    name, description, subdomain, expressions = _evidence(text, entity, chain)
    language = language_of(text.language, pronouns)
    gender = language.known_gender(subdomain, expressions, entity.gender)
    return language.describe(name, description, subdomain, expressions, gender)


def generic_options(referent: Referent, role: Role, apostrophe: str = "'", *, any_gender: bool = False) -> list[Option]:
    """The options that need no text: names, the category noun, pronouns, and perhaps the empty option.

    The pronouns are those of its likeliest gender or, with `any_gender`, of every gender that it may have.
    """
    language = referent.language
    # A corpus may name an entity by its only expression, such as `mě`, which fits no other role.
    names = [name for name in referent.names if name != name.lower() or not language.is_pronoun(name)]
    nominal = [Option(name, "name") for name in names]
    nominal += [Option(description, "common") for description in language.descriptions(referent)]
    words = (language.possible_pronouns if any_gender else language.pronouns_for)(referent, role)
    pronouns = [Option(word, "pronoun" if word else "empty") for word in words]
    return [*_in_role(nominal, role, apostrophe, language), *pronouns]


def original_option(text: Text, mention: Mention, name: str | None = None) -> Option:
    """The text's own expression, as it is written in mid-sentence. `name` is its entity's."""
    language = language_of(text.language)
    name = text.entities_by_id()[mention.entity].name if name is None else name
    written = " ".join(text.expression(mention).split())
    plain = language.mid_sentence(written, name)
    # A file that was read before its language was known has types that were guessed from English words.
    kind = "pronoun" if language is not ENGLISH and written and language.is_pronoun(written) else mention.type
    if language is not ENGLISH and _has_sentence_capital(text, mention, name, language):
        plain = plain[:1].lower() + plain[1:]
        kind = "common" if kind == "name" and plain.islower() else kind
    # Where every noun has a capital, only the entity's name tells `der Rhein` from `der Fluss`.
    if language.capitalises_nouns and kind == "common" and plain.split()[-1:] == name.split()[-1:]:
        kind = "name"
    return Option(plain, kind, language.is_emphatic(written))


def distinct(options: Iterable[Option], name: str = "", language: str = "") -> tuple[Option, ...]:
    """One of each, as written in mid-sentence, by type and then by alphabet whatever order they came in."""
    spelling = language_of(language)

    def order(option: Option) -> tuple[int, str, int, str]:
        # Of `Baba Mountain` and `Baba mountain`, the one spelled like the name comes first, or else the lower case.
        words = (spelling.out_of_role(option.text, POSSESSIVE) or option.text).split() if option.type == "name" else []
        return TYPES.index(option.type), _key(option), -len(set(words) & set(name.split())), option.text.swapcase()

    plain = (replace(option, text=spelling.mid_sentence(" ".join(option.text.split()), name)) for option in options)
    kept: dict[str, Option] = {}
    for option in sorted(plain, key=order):
        kept.setdefault(_key(option), option)
    return tuple(kept.values())


def _evidence(text: Text, entity: Entity, chain: Sequence[Mention]) -> tuple[str, str, str, list[str]]:
    """An entity's name, description, subdomain and expressions. The body and subdomain describe the main subject."""
    expressions = [text.expression(mention) for mention in chain]
    if entity != text.main_subject:
        return entity.name, entity.profile, "", expressions
    return entity.name, f"{entity.profile or text.profile}\n\n{text.body}".strip(), text.subdomain, expressions


def _generate(
    referent: Referent, role: Role, used: Sequence[tuple[Role, Option]], apostrophe: str
) -> tuple[Option, ...]:
    language = referent.language
    own = [option for used_role, option in used if used_role == role]
    nominal = [_bare(option, used_role, language) for used_role, option in used if option.type in _NOMINAL]
    built = generic_options(referent, role, apostrophe, any_gender=True)
    built += _in_role(filter(None, nominal), role, apostrophe, language)
    # The text's own `Wales'` stands for the rule's `Wales's`: the two side by side would show which is the author's.
    spelled = {_key(_bare(option, role, language) or option) for option in own if not option.emphatic}
    options = own + [option for option in built if _key(_bare(option, role, language) or option) not in spelled]
    if any(option.emphatic for option in own):
        twins = [(option, language.emphatic(option.text, referent)) for option in options if not option.emphatic]
        options += [replace(option, text=twin, emphatic=True) for option, twin in twins if twin]
    return distinct(options, referent.names[0] if referent.names else "", language.code)


def _bare(option: Option, role: Role, language: Language) -> Option | None:
    """Without the possessive ending or the emphatic `itself`. None where the language's ending is not known."""
    words = language.out_of_role(option.text.rpartition(" ")[0] if option.emphatic else option.text, role)
    return None if words is None else Option(words, option.type)


def _in_role(options: Iterable[Option], role: Role, apostrophe: str, language: Language) -> list[Option]:
    return [replace(o, text=words) for o in options if (words := language.in_role(o.text, role, apostrophe))]


def _has_sentence_capital(text: Text, mention: Mention, name: str, language: Language) -> bool:
    """Whether the first word has its capital only because it opens a sentence, as `Město` may."""
    first = "".join(language.words(text.expression(mention))[:1])
    if not first.istitle() or first in language.words(name) or language.capitalises_nouns:
        return False
    ordinary = mention.type != "name" or f" {first.lower()} " in text.body
    return ordinary and starts_sentence(text.body[max(0, mention.start - 60) : mention.start])


def _disguise_originals(
    slots: Sequence[Mention], lists: Sequence[Sequence[Option]], originals: Sequence[Option]
) -> list[list[Option]]:
    """Mend the lists of a corpus that, like GREC, gives each option an emphatic twin (`the city itself`).

    GREC adds an unusual original to its own slot's list alone, and without a twin. Either would point to it.
    """
    mended = [list(options) for options in lists]
    keys = [frozenset(map(_key, options)) for options in lists]
    known = Counter(keys)
    groups: dict[tuple[str, Role], list[int]] = defaultdict(list)
    for index, slot in enumerate(slots):
        groups[slot.entity, slot.role].append(index)
    for group in groups.values():
        pooled = list(dict.fromkeys(option for index in group for option in lists[index]))
        if not any(option.emphatic for option in pooled):
            continue
        uses = Counter(key for index in group for key in keys[index])
        own = {index: _key(originals[index]) for index in group}
        elsewhere = known - Counter(keys[index] for index in group)  # the lists of other roles
        added = any(keys[index] - {key} in (known if uses[key] == 1 else elsewhere) for index, key in own.items())
        for index in group:
            options = pooled if added else lists[index]
            mended[index] = [*options, *_missing_twins(options, set(own.values()))]
    return mended


def _missing_twins(options: Sequence[Option], originals: set[str]) -> list[Option]:
    twins = {_key(option).rpartition(" ")[0]: option for option in options if option.emphatic}
    if len(twins) < 2:
        return []
    ending = next(iter(twins.values())).text.rpartition(" ")[2]
    lone = originals - twins.keys() - {"", ending}
    return [replace(o, text=f"{o.text} {ending}", emphatic=True) for o in options if _key(o) in lone and not o.emphatic]


def _key(option: Option) -> str:
    return option.text.casefold()
