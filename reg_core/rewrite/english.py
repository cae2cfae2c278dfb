"""Which options may replace an English reference without breaking its sentence or changing what the text says."""

import re
from collections.abc import Mapping
from dataclasses import replace

from reg_core.corpus import Option, Text
from reg_core.languages import Gender, Referent
from reg_core.languages.english.words import REFLEXIVE_PRONOUNS, RELATIVE_PRONOUNS, pronoun_gender, without_possessive
from reg_core.options import generic_options
from reg_core.rewrite.constraints import FAR, Constraints, is_first, sentences_since_last
from reg_core.roles import OBJECT, POSSESSIVE, SUBJECT
from reg_core.slots import Slot
from reg_core.tokens import opens_sentence, sentence_starts

_NEAR = 60  # characters of context that the patterns look at
_CONJUNCTION = re.compile(r"\b(?:and|but|or|yet|then)\s+$")
_COMMA = re.compile(r",\s+$")
_PLURAL_VERB = re.compile(r"\s+(?:are|were|have)\b")
# The name is the topic here, or has a word of its own in front: `called Kenya`, `the city of Leeds`, `modern Athens`.
_NAMING = re.compile(
    r"\b(?:name|named|called|known as|term|word|(?:city|state|island|town|province|village|settlement) of"
    r"|officially|formerly|modern|ancient|present-day|downtown|(?:north|south|east|west)(?:ern)?|central)\s+[\"“']?$|[\"“]$"
)
# A gloss, an apposition or a coordination follows, and a pronoun cannot carry it.
_GLOSSED = re.compile(r"\s*[(\[]|, (?:an?|the|or|also|officially|formerly|which|who|whose) | (?:and|or) [A-Z]")


class EnglishConstraints(Constraints):
    def __init__(self, text: Text) -> None:
        super().__init__(text)
        self._genders = {entity: referent.known_gender for entity, referent in self.referents.items()}
        self._used = {without_possessive(text.expression(mention)).casefold() for mention in text.mentions}

    def allowed(self, slot: Slot, original: Option) -> list[Option]:
        referent, gender = self.referents[slot.entity], self._genders[slot.entity]
        # No pronoun, surname or description may rest on a guess at what the entity is.
        referent = replace(referent, gender=gender or "neuter")
        generic = generic_options(referent, slot.role or SUBJECT)
        if gender is None:
            generic = [option for option in generic if option.type in ("name", "empty")]
        elif gender == "plural":  # `they` may be people or things
            generic = [option for option in generic if option.text not in ("which", "that")]
        if is_first(slot):
            return [original if original.type in ("name", "common") or not referent.names else generic[0]]
        if _is_fixed(original, slot):
            return [original]
        options = [option for option in slot.options if self._is_name_in_use(option, referent)]
        # Another of the text's nouns, such as `the shield`, may lean on the words around it, so it stays where it is.
        options += [option for option in generic if option.type == "common"]
        if not _GLOSSED.match(slot.after):
            options += [option for option in generic if _is_understood(option, slot, referent, self._genders)]
        pronouns = [option for option in options if pronoun_gender(option.text)]
        if pronouns and referent.is_person and slot.role == POSSESSIVE and _shares_subject(slot):
            return pronouns  # in `She lives in Vale's house`, Vale is someone else
        if slot.role == SUBJECT:
            plural = _is_plural(original) or bool(_PLURAL_VERB.match(slot.after))
            options = [option for option in options if _agrees(option, plural)]
        return [original, *options]

    def _is_name_in_use(self, option: Option, referent: Referent) -> bool:
        """A surname always serves, but Mount Charleston is `Charleston` only if the text says so."""
        name = without_possessive(option.text).casefold()
        known = referent.is_person or name in self._used or "".join(referent.names[:1]).casefold().startswith(name)
        return option.type == "name" and not option.emphatic and known


def _is_fixed(original: Option, slot: Slot) -> bool:
    before = slot.before[-_NEAR:]
    if original.type == "empty":
        return not _CONJUNCTION.search(before)
    bound = original.emphatic or original.text in RELATIVE_PRONOUNS | REFLEXIVE_PRONOUNS
    describes = original.type == "common" and len(original.text.split()) > 2  # `the 862 mile long river`
    return bound or describes or (original.type == "name" and bool(_NAMING.search(before)))


def _is_understood(option: Option, slot: Slot, referent: Referent, genders: Mapping[str, Gender | None]) -> bool:
    """Whether a reader would find the entity from a pronoun or a gap."""
    last, back = slot.earlier[-1], sentences_since_last(slot)
    before = slot.before[-_NEAR:]
    continues_subject = back == 0 and last.entity == slot.entity and last.role == SUBJECT
    if option.type == "empty":
        return bool(_CONJUNCTION.search(before)) and back == 0 and _shares_subject(slot)
    if option.text in RELATIVE_PRONOUNS:
        plain = option.text != "that" and slot.role != OBJECT
        return plain and back == 0 and last.entity == slot.entity and bool(_COMMA.search(before)) and _is_aside(slot)
    if option.type != "pronoun" or referent.gender == "unknown" or option.text in REFLEXIVE_PRONOUNS:
        return False
    if last.entity != slot.entity and _may_share(genders[last.entity], referent):
        return False
    if slot.role == OBJECT and _CONJUNCTION.search(before):
        return False  # `between Peru and it`
    if slot.role == OBJECT and continues_subject and len(slot.before[last.end :].split()) < 3:
        return False  # in `Ada taught her`, `her` is someone else
    if referent.is_person:
        return back is not None
    # Any noun may be an `it`: in `A caldera lies on its top`, the top is the caldera's.
    return back == 0 or (back == 1 and (slot.role == SUBJECT or opens_sentence(before)))


def _may_share(rival: Gender | None, referent: Referent) -> bool:
    """Whether the referent's pronoun could be taken for a rival's."""
    return rival in (None, referent.gender) or (rival == "unknown" and referent.is_person)


def _shares_subject(slot: Slot) -> bool:
    """`Its name is Tor, and was given` has lost its subject: the sentence's last marked subject must be the entity."""
    start = sentence_starts(slot.before[-FAR:] + "X")[-1] + max(0, len(slot.before) - FAR)
    subjects = [other for other in slot.earlier if other.start >= start and other.role == SUBJECT]
    return bool(subjects) and subjects[-1].entity == slot.entity


def _is_aside(slot: Slot) -> bool:
    """A relative clause needs a finished statement before it, which `Although Ada left, Ada won` has not."""
    last = slot.earlier[-1]
    return last.role == SUBJECT and opens_sentence(slot.before[: last.start])


def _is_plural(option: Option) -> bool:
    return pronoun_gender(option.text) == "plural" or (option.type == "common" and option.text.endswith("s"))


def _agrees(option: Option, plural: bool) -> bool:
    if option.type == "name":
        return not plural or option.text.endswith("s")
    return option.type == "empty" or option.text in RELATIVE_PRONOUNS or _is_plural(option) == plural
