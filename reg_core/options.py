"""The expressions that could stand in a reference's place."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from reg_core.corpus import ROLES, Mention, Option, Role, Text, outermost
from reg_core.forms import REFLEXIVE_PRONOUNS, TYPES
from reg_core.realise import capitalise, lead_ins, mid_sentence
from reg_core.referents import Referent, describe, possessive, without_possessive
from reg_core.slots import gaps


def with_options(text: Text) -> Text:
    """Give options to each outermost mention that has none.

    All references to one entity in one role get the same list, so the list cannot tell which of them stood where.
    """
    outer = outermost(text.mentions)
    generated = {}
    for entity in {mention.entity for mention in outer if not mention.options}:
        referent = referent_of(text, entity)
        own = [mention for mention in outer if mention.entity == entity]
        used = [(mention.role, original_option(text, mention)) for mention in own]
        generated[entity] = {role: _generate(referent, role, used, _apostrophe(text)) for role in ROLES}
    filled = {m.key: replace(m, options=generated[m.entity][m.role]) for m in outer if not m.options}
    return replace(text, mentions=tuple(filled.get(mention.key, mention) for mention in text.mentions))


def shown_options(text: Text) -> list[tuple[Option, ...]]:
    """For each outermost mention, the options to put before a person, capitalised for their place in the sentence.

    They are the file's own or generated, and hold the original once. Match an answer to it without regard to case.
    """
    shown = []
    for mention, before in zip(outermost(with_options(text).mentions), lead_ins(gaps(text)), strict=True):
        name = mention.entity or text.title
        options = distinct(mention.options, name)
        original = original_option(text, mention)
        if all(_key(option) != _key(original) for option in options):
            options = distinct([*options, original], name)
        shown.append(tuple(replace(option, text=capitalise(option.text, before, name)) for option in options))
    return shown


def referent_of(text: Text, entity: str = "") -> Referent:
    """What a text says of its main subject, or of another entity that it has marks for."""
    expressions = [text.expression(mention) for mention in text.mentions if mention.entity == entity]
    if entity:
        return describe(entity, "", "", expressions)
    return describe(text.title, f"{text.profile}\n\n{text.body}".strip(), text.subdomain, expressions)


def generic_options(referent: Referent, role: Role, apostrophe: str = "'") -> list[Option]:
    """The options that need no text: names, the category noun, pronouns, and for a subject the empty option."""
    nominal = [Option(name, "name") for name in referent.names]
    if referent.noun and not referent.is_person:
        nominal.append(Option(f"the {referent.noun}", "common"))
    pronouns = [*referent.pronouns(role), *referent.relatives(role), *(referent.reflexives if role == "object" else ())]
    return [
        *(_in_case(option, role, apostrophe) for option in nominal),
        *(Option(pronoun, "pronoun") for pronoun in pronouns),
        *([Option("", "empty")] if role == "subject" else []),
    ]


def original_option(text: Text, mention: Mention) -> Option:
    """The text's own expression, as it is written in mid-sentence."""
    words = text.expression(mention).split()
    emphatic = len(words) > 1 and words[-1] in REFLEXIVE_PRONOUNS
    return Option(mid_sentence(" ".join(words), mention.entity or text.title), mention.type, emphatic)


def distinct(options: Iterable[Option], name: str = "") -> tuple[Option, ...]:
    """One of each, as written in mid-sentence, by type and then by alphabet whatever order they came in."""
    plain = (replace(option, text=mid_sentence(" ".join(option.text.split()), name)) for option in options)
    kept: dict[str, Option] = {}
    for option in sorted(plain, key=lambda option: (TYPES.index(option.type), _key(option), _spelling(option, name))):
        kept.setdefault(_key(option), option)
    return tuple(kept.values())


def _generate(
    referent: Referent, role: Role, used: Sequence[tuple[Role, Option]], apostrophe: str
) -> tuple[Option, ...]:
    in_role = [option for used_role, option in used if used_role == role]
    nominal = [_bare(option, used_role) for used_role, option in used if option.type in ("name", "common")]
    others = [*generic_options(referent, role, apostrophe), *(_in_case(o, role, apostrophe) for o in nominal)]
    # The text's own `Wales'` stands for the rule's `Wales's`: the two side by side would show which is the author's.
    spelled = {_key(_bare(option, role)) for option in in_role if not option.emphatic}
    options = in_role + [option for option in others if _key(_bare(option, role)) not in spelled]
    if any(option.emphatic for option in in_role):
        plain = [option for option in options if option.text and not option.emphatic]
        options += [
            replace(option, text=f"{option.text} {referent.reflexives[0]}", emphatic=True)
            for option in plain
            if option.text not in REFLEXIVE_PRONOUNS
        ]
    return distinct(options, referent.names[0] if referent.names else "")


def _bare(option: Option, role: Role) -> Option:
    """Without the possessive ending or the emphatic `itself`."""
    text = option.text.rpartition(" ")[0] if option.emphatic else option.text
    return Option(without_possessive(text) if role == "possessive" else text, option.type)


def _in_case(option: Option, role: Role, apostrophe: str) -> Option:
    return replace(option, text=possessive(option.text, apostrophe)) if role == "possessive" else option


def _apostrophe(text: Text) -> str:
    return "’" if text.body.count("’") > text.body.count("'") else "'"


def _spelling(option: Option, name: str) -> tuple[int, str]:
    """Of twins such as `Baba Mountain` and `Baba mountain`, the one spelled like the name, or else in lower case."""
    words = without_possessive(option.text).split() if option.type == "name" else []
    return -len(set(words) & set(name.split())), option.text.swapcase()


def _key(option: Option) -> str:
    return option.text.casefold()
