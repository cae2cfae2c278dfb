"""Rewriting a text with natural references. A system chooses, among the options that keep each sentence sound."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reg_core.corpus import Mention, Option, Text, outermost
from reg_core.forms import REFLEXIVE_PRONOUNS, RELATIVE_PRONOUNS, RefType
from reg_core.options import distinct, generic_options, original_option, referent_of, with_options
from reg_core.realise import capitalise, realise
from reg_core.referents import Gender, Referent, pronoun_gender
from reg_core.slots import Context, Slot, examples_of, gaps
from reg_core.systems.base import Prediction, System
from reg_core.systems.detector import suggest
from reg_core.tokens import opens_sentence

_BEFORE_GAP = re.compile(r"\b(?:and|but|or|yet|then)\s+$")
_BEFORE_RELATIVE = re.compile(r"[\w)],\s+$")
_PLURAL_VERB = re.compile(r"\s+(?:are|were|have)\b")
# A name that is defined, glossed or set beside another noun cannot give way to a pronoun.
_NEEDS_NOUN_AFTER = re.compile(
    r"\s*[(\[]|,? (?:or|also|officially|formerly) (?:known|called|[A-Z])|, (?:an?|the|which|who) "
)
_NEEDS_NAME_BEFORE = re.compile(r"\b(?:name|named|called|known as|term|word|(?:city|state|island|town) of)\s+[\"“']?$")


@dataclass(frozen=True, slots=True)
class Reference:
    """A reference in the rewritten text. The probabilities are over the options that the sentence allows."""

    start: int
    end: int
    original: str
    expression: str
    type: RefType
    probabilities: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Rewritten:
    text: Text  # the new body, with a mark for each reference
    references: tuple[Reference, ...]


def rewrite(text: Text, system: System, gender: Gender | None = None, context: Context = "names") -> Rewritten:
    """Choose anew each marked reference or, in a text without marks, each repeat of the subject's name.

    `gender` is the main subject's, for a text that does not show it. `context` is the one the system was trained with.
    """
    marked = bool(text.mentions)
    text = replace(text, mentions=outermost(text.mentions or suggest(text)))
    slots = [example.slot for example in examples_of(with_options(text), context)]
    referents = _referents(text, gender)
    originals = [original_option(text, mention) for mention in text.mentions]
    for index, (mention, slot, original) in enumerate(zip(text.mentions, slots, originals, strict=True)):
        options = [original]
        if marked or mention.type == "name":
            options = _allowed(slot, original, referents[slot.entity], referents)
        slots[index] = replace(slot, options=distinct(options, slot.name))
    choices = [_choice(*each) for each in zip(slots, system.predict(slots), originals, strict=True)]
    passage = realise(gaps(text), [choice.text for choice in choices], [slot.name for slot in slots])
    mentions, references = [], []
    for mention, choice, (start, end) in zip(text.mentions, choices, passage.spans, strict=True):
        mentions.append(Mention(start, end, mention.role, choice.type, mention.entity))
        written = passage.text[start:end]
        references.append(Reference(start, end, text.expression(mention), written, choice.type, choice.probabilities))
    return Rewritten(replace(text, body=passage.text, mentions=tuple(mentions)), tuple(references))


def _referents(text: Text, gender: Gender | None) -> dict[str, Referent]:
    referents = {entity or text.title: referent_of(text, entity) for entity in {m.entity for m in text.mentions}}
    if gender and text.title in referents:
        referents[text.title] = replace(referents[text.title], gender=gender)
    return referents


def _allowed(slot: Slot, original: Option, referent: Referent, referents: Mapping[str, Referent]) -> list[Option]:
    """The options that leave the sentence grammatical, and that neither add nor lose anything that it says."""
    if all(other.entity != slot.entity for other in slot.earlier):
        return [
            original if original.type in ("name", "common") else generic_options(referent, slot.role or "subject")[0]
        ]
    if _is_bound(original) or _describes(original) or _NEEDS_NAME_BEFORE.search(slot.before[-30:]):
        return [original]
    generic = generic_options(referent, slot.role or "subject")
    nominal = [o for o in slot.options if o.type in ("name", "common") and not (o.emphatic or _describes(o))]
    options = [original, *nominal]
    if not _NEEDS_NOUN_AFTER.match(slot.after):
        rival = slot.earlier[-1].entity != slot.entity and referents[slot.earlier[-1].entity].gender == referent.gender
        options += [
            option for option in generic if _may_shorten(option, slot, referent.gender != "unknown" and not rival)
        ]
    if slot.role != "subject":
        return options
    plural = _is_plural(original) or bool(_PLURAL_VERB.match(slot.after))
    return [option for option in options if option == original or _agrees(option, plural)]


def _may_shorten(option: Option, slot: Slot, personal: bool) -> bool:
    before = slot.before[-40:]
    if option.type == "empty":
        return bool(_BEFORE_GAP.search(before)) and not opens_sentence(before)
    if option.text in RELATIVE_PRONOUNS:
        return option.text != "that" and slot.role != "object" and bool(_BEFORE_RELATIVE.search(before))
    return personal and option.type == "pronoun" and option.text not in REFLEXIVE_PRONOUNS


def _is_bound(option: Option) -> bool:
    """Relative, reflexive and emphatic pronouns belong to the syntax of their sentence."""
    return option.emphatic or option.text in RELATIVE_PRONOUNS | REFLEXIVE_PRONOUNS


def _describes(option: Option) -> bool:
    """`the 862 mile long river` says something, and `the river` does not."""
    return option.type == "common" and len(option.text.split()) > 2


def _is_plural(option: Option) -> bool:
    return pronoun_gender(option.text) == "plural" or (option.type == "common" and option.text.endswith("s"))


def _agrees(option: Option, plural: bool) -> bool:
    if option.type == "name":
        return not plural or option.text.endswith("s")
    return option.type == "empty" or option.text in RELATIVE_PRONOUNS or _is_plural(option) == plural


def _choice(slot: Slot, prediction: Prediction, original: Option) -> Prediction:
    """A system that writes freely may leave the options, and then the text's own expression stays if it can."""
    options: Sequence[Option] = slot.options
    for wanted in (prediction.text, original.text):
        for option in options:
            if option.text.casefold() == wanted.casefold():
                return Prediction(option.text, option.type, _placed(prediction.probabilities, slot))
    return Prediction(options[0].text, options[0].type)


def _placed(probabilities: Mapping[str, float], slot: Slot) -> dict[str, float]:
    return {capitalise(text, slot.before, slot.name): share for text, share in probabilities.items()}
