"""One reference for a typed slot. As in a rewritten text, no pronoun rests on a guess."""

from collections import defaultdict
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
    is_settled = gender not in (None, "unknown")
    if system.info.needs_options:
        options = generic_options(referent, role, any_gender=True)
        options = [option for option in options if not is_settled or _fits(option.text, referent)]
        slot = replace(slot, options=distinct(options or [Option(slot.name, "name")], slot.name, slot.language))
    (prediction,) = system.predict([slot])
    name = language.in_role(referent.names[0] if referent.names else slot.name, role) or slot.name
    name = capitalise(name, slot.before, slot.name, slot.language)

    # The name stands in for a pronoun. Merely dropping the pronouns would promote the empty reference.
    kept: dict[str, float] = defaultdict(float)
    for expression, probability in prediction.probabilities.items():
        if _fits(expression, referent):
            kept[name if expression.casefold() == name.casefold() else expression] += probability
        elif not is_settled or expression == prediction.text:
            kept[name] += probability
    total = sum(kept.values()) or 1
    probabilities = {expression: probability / total for expression, probability in kept.items()}

    note = "" if is_settled else f"Nothing settles the pronouns for “{slot.name}”, so the name stands in for them."
    is_outweighed = not is_settled and kept.get(name, 0) > kept.get(prediction.text, 1)
    if _fits(prediction.text, referent) and not is_outweighed:
        return replace(prediction, probabilities=probabilities), note
    note = note or f"The model wrote “{prediction.text}”, which is not known to fit “{slot.name}”, so the name stays."
    return Prediction(name, "name", probabilities), note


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
