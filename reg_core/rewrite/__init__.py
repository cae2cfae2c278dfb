"""Rewriting a text with natural references. A system chooses, among the options that keep each sentence sound."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from reg_core.corpus import Mention, Option, Text, outermost
from reg_core.forms import RefType
from reg_core.languages import ENGLISH, Gender, PronounLists, language_of
from reg_core.options import distinct, original_option, with_options
from reg_core.realise import capitalise, realise
from reg_core.rewrite.constraints import Constraints, sentences_since_last
from reg_core.rewrite.english import EnglishConstraints
from reg_core.rewrite.repeats import mark_repeats
from reg_core.slots import Context, Slot, examples_of, gaps
from reg_core.systems.base import Generator, Prediction
from reg_core.wording import count, in_prose

__all__ = ["Reference", "Rewritten", "rewrite"]

_Distribution = dict[Option, float]


@dataclass(frozen=True, slots=True)
class Reference:
    """A reference in the rewritten text. The probabilities are over the options that were allowed there."""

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
    notes: tuple[str, ...] = ()  # what held the rewriting back
    unknown_genders: tuple[str, ...] = ()  # the names of the entities that could get no pronoun


def rewrite(
    text: Text,
    system: Generator,
    gender: Gender | None = None,
    context: Context = "names",
    *,
    seed: int | None = None,
    pronouns: PronounLists | None = None,
) -> Rewritten:
    """Choose anew each marked reference or, in an English text without marks, each repeat of the subject's name.

    `gender` is the main subject's. An entity gets a pronoun only by a stated gender, its marked pronouns or the
    subdomain. `context` is the one that the system was trained with.
    With a `seed`, each expression is drawn by its probability. Without one, the likeliest is taken.
    """
    given, english = text, language_of(text.language) is ENGLISH
    if gender:
        text = replace(text, entities=(replace(text.main_subject, gender=gender), *text.entities[1:]))
    text = mark_repeats(text) if english and not text.mentions else replace(text, mentions=outermost(text.mentions))
    constraints = EnglishConstraints(text) if english else Constraints(text, pronouns)
    originals = [original_option(text, mention) for mention in text.mentions]
    slots = [example.slot for example in examples_of(with_options(text, pronouns), context)]
    slots = [
        replace(slot, options=distinct(constraints.allowed(slot, original), slot.name, slot.language))
        for slot, original in zip(slots, originals, strict=True)
    ]
    rng = None if seed is None else Random(f"{seed}:{text.body}")
    predictions = system.predict(slots)
    distributions, choices = _choose(slots, list(map(_distribution, slots, predictions, originals)), rng)
    unknown_genders = _unknown_genders(slots, constraints) if english else ()
    notes = _notes(unknown_genders, english)
    if failed := sum(not prediction.is_answer for prediction in predictions):
        notes += (f"The model gave no answer for {count(failed, 'reference')}, where the text's own words stay.",)
    passage = realise(gaps(text), [choice.text for choice in choices], [slot.name for slot in slots], text.language)
    mentions, references = [], []
    for mention, slot, choice, own, span in zip(
        text.mentions, slots, choices, distributions, passage.spans, strict=True
    ):
        mentions.append(Mention(*span, mention.role, choice.type, mention.entity))
        probabilities = {
            capitalise(o.text, slot.before, slot.name, slot.language): own[o] / sum(own.values()) for o in own
        }
        written = passage.text[span.start : span.end]
        references.append(Reference(*span, text.expression(mention), written, choice.type, probabilities))
    rewritten = replace(given, body=passage.text, mentions=tuple(mentions))
    return Rewritten(rewritten, tuple(references), notes, unknown_genders)


def _distribution(slot: Slot, prediction: Prediction, original: Option) -> _Distribution:
    """Likeliest first. Where a system writes something that is no option, the text's own expression stays."""
    options = {option.text.casefold(): option for option in slot.options}
    probabilities = sorted((prediction.probabilities or {prediction.text: 1.0}).items(), key=lambda item: -item[1])
    allowed = {options[text.casefold()]: p for text, p in probabilities if p and text.casefold() in options}
    return allowed or {options.get(original.text.casefold(), slot.options[0]): 1.0}


def _choose(
    slots: Sequence[Slot], distributions: Sequence[_Distribution], rng: Random | None
) -> tuple[list[_Distribution], list[Option]]:
    """The distributions that were chosen by, and the choices.

    A system judges each slot alone, so it may give a name or a noun twice running where something else would do.
    """
    kept: list[_Distribution] = []
    choices: list[Option] = []
    last: dict[str, Option] = {}
    for slot, own in zip(slots, distributions, strict=True):
        previous = last.get(slot.entity)
        if previous and previous.type in ("name", "common") and sentences_since_last(slot) in (0, 1):
            own = {option: p for option, p in own.items() if option.type != previous.type} or own
        last[slot.entity] = rng.choices(list(own), list(own.values()))[0] if rng else max(own, key=own.__getitem__)
        kept.append(own)
        choices.append(last[slot.entity])
    return kept, choices


def _unknown_genders(slots: Sequence[Slot], constraints: Constraints) -> tuple[str, ...]:
    references = Counter((slot.entity, slot.name) for slot in slots)
    return tuple(
        name
        for (entity, name), number in references.items()
        if number > 1 and constraints.referents[entity].known_gender in (None, "unknown")
    )


def _notes(unknown_genders: Sequence[str], english: bool) -> tuple[str, ...]:
    if not english:
        return ("Outside English, only marked subjects are rewritten, with the text's own names and pronouns.",)
    if not unknown_genders:
        return ()
    names = in_prose([f"“{name}”" for name in unknown_genders])
    return (f"Nothing settles the pronouns for {names}, so none was brought in. State them, or mark one in the text.",)
