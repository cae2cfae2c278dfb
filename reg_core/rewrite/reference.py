"""One reference for a typed slot. As in a rewritten text, no pronoun rests on a guess."""

from dataclasses import replace

from reg_core.corpus import Option
from reg_core.languages import ENGLISH, PronounLists, Referent, language_of
from reg_core.languages.english.words import pronoun_gender
from reg_core.options import distinct, generic_options
from reg_core.realise import capitalise
from reg_core.roles import SUBJECT
from reg_core.slots import Slot
from reg_core.systems.base import Generator, Prediction


def choose_reference(slot: Slot, system: Generator, pronouns: PronounLists | None = None) -> tuple[Prediction, str]:
    """The system's reference, and a note if a pronoun could not be used."""
    language, role = language_of(slot.language, pronouns), slot.role or SUBJECT
    gender = language.known_gender(slot.subdomain, (), slot.gender)
    description = f"{slot.profile}\n\n{slot.before}{slot.name}{slot.after}"
    referent = language.describe(slot.name, description, slot.subdomain, (), gender)
    if system.info.needs_options:
        options = [option for option in generic_options(referent, role) if _fits(option.text, referent)]
        slot = replace(slot, options=distinct(options or [Option(slot.name, "name")], slot.name, slot.language))
    (prediction,) = system.predict([slot])
    note = ""
    if gender in (None, "unknown"):
        note = f"Nothing settles the pronouns for “{slot.name}”, so none is offered. State them to allow one."
    shares = {text: share for text, share in prediction.probabilities.items() if share and _fits(text, referent)}
    if len(shares) < len(prediction.probabilities):
        prediction = replace(prediction, probabilities={text: shares[text] / sum(shares.values()) for text in shares})
    if _fits(prediction.text, referent):
        return prediction, note
    name = language.in_role(referent.names[0] if referent.names else slot.name, role) or slot.name
    note = note or f"The model wrote “{prediction.text}”, which is not known to fit “{slot.name}”, so the name stays."
    return Prediction(capitalise(name, slot.before, slot.name, slot.language), "name"), note


def _fits(expression: str, referent: Referent) -> bool:
    """False for a pronoun that the referent is not known to take. Outside English, only subject pronouns are known."""
    language, gender, words = referent.language, referent.known_gender, expression.lower().split()
    if not words or expression in referent.names or not language.is_pronoun(expression):
        return True
    if language is not ENGLISH:
        return words == [language.subject_by_gender.get(gender or "unknown")]
    if said := set(filter(None, map(pronoun_gender, words))):
        return said == {gender}
    if words[0] in ("who", "whom", "which", "that"):
        return gender == "plural" or (gender is not None and referent.is_person == words[0].startswith("who"))
    return words == ["whose"]
