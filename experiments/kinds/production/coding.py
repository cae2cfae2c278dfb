"""The form of each typed answer: the rule's, unless a researcher has corrected it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from annotate.base import handout
from annotate.base.batching import batches
from experiments.models import Page, Stimulus, Study, StudyText
from reg_core.answer_forms import FormRule
from reg_core.corpus import AnswerForm, outermost
from reg_core.languages import PronounLists


class Coder:
    """For one text. Answers that differ only in letter case are one answer, within an entity."""

    def __init__(self, stimulus: Stimulus, pronouns: PronounLists) -> None:
        self.stimulus, self.sampled, text = stimulus, stimulus.text, stimulus.frozen
        self.entities = [slot.entity for slot in outermost(text.mentions)]  # by slot
        self._rules = {entity: FormRule.for_entity(text, entity, pronouns) for entity in set(self.entities)}
        self._ruled: dict[tuple[str, str], AnswerForm] = {}

    def by_rule(self, entity: str, answer: str) -> AnswerForm:
        key = entity, answer.lower()
        if key not in self._ruled:
            self._ruled[key] = self._rules[entity].form(answer)
        return self._ruled[key]

    def form(self, entity: str, answer: str) -> AnswerForm:
        return self.sampled.coding.get(_digest(entity, answer)) or self.by_rule(entity, answer)


class DistinctAnswer(NamedTuple):
    sampled: StudyText
    meant: str  # the entity's name
    words: str
    times: int
    by_rule: AnswerForm
    form: AnswerForm
    digest: str

    @property
    def field(self) -> str:
        return f"{self.sampled.pk}-{self.digest}"

    @property
    def is_corrected(self) -> bool:
        return self.form != self.by_rule


def distinct_answers(study: Study) -> Iterator[DistinctAnswer]:
    """By text and entity, the commonest first. Excluded answers are among them, since exports give their forms too."""
    for batch in batches(study.stimuli.select_related("text").order_by("pk").iterator(200)):
        answered = Page.objects.filter(stimulus__in=batch, answered_at__isnull=False)
        trials: dict[Any, list[Any]] = defaultdict(list)
        for pk, answer in answered.order_by("pk").values_list("stimulus", "answer"):
            trials[pk].append(answer["expressions"])
        for stimulus in batch:
            if stimulus.pk in trials:
                yield from _distinct(Coder(stimulus, study.project.pronouns), trials[stimulus.pk])


def correct_forms(study: Study, forms: Mapping[str, AnswerForm]) -> int:
    """Store forms by their answers' `field`, and say how many answers that changed."""
    changed = [
        (answer, forms[answer.field])
        for answer in distinct_answers(study)
        if forms.get(answer.field, answer.form) != answer.form
    ]
    with handout.locked(study.pool_id):
        texts = study.sampled.only("coding").in_bulk({answer.sampled.pk for answer, _ in changed})
        for answer, form in changed:
            texts[answer.sampled.pk].coding[answer.digest] = form
        StudyText.objects.bulk_update(texts.values(), ["coding"])
    return len(changed)


def _distinct(coder: Coder, trials: list[list[str]]) -> Iterator[DistinctAnswer]:
    spellings: dict[str, dict[str, list[str]]] = {entity: defaultdict(list) for entity in coder.entities}
    for answers in trials:
        for entity, answer in zip(coder.entities, answers, strict=True):
            if answer:
                spellings[entity][answer.lower()].append(answer)
    entities = coder.stimulus.frozen.entities_by_id()
    for entity, by_answer in spellings.items():
        for typed in sorted(by_answer.values(), key=len, reverse=True):
            [(words, _)] = Counter(typed).most_common(1)
            forms = coder.by_rule(entity, words), coder.form(entity, words)
            yield DistinctAnswer(
                coder.sampled, entities[entity].name, words, len(typed), *forms, _digest(entity, words)
            )


def _digest(entity: str, answer: str) -> str:
    """The key of a correction. It is a digest, so that erasing a participant leaves none of their words."""
    return sha256(f"{entity}\n{answer.lower()}".encode()).hexdigest()[:16]
