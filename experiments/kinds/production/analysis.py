from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from django.db.models import QuerySet
from django.utils.text import Truncator

from annotate.models import Document
from experiments.kinds.base.analysis import Criterion, Elicitation, Response
from experiments.kinds.base.coding import CODER, FORM, Code, CodedAnalysis, Labels, Typed
from experiments.kinds.base.effects import shares_of
from experiments.kinds.base.slots import SlotsAnalysis
from experiments.kinds.base.task import Answer
from experiments.kinds.production.kind import Production
from experiments.models import Stimulus
from experiments.phrases import say
from reg_core import stats
from reg_core.answer_forms import FormRule, form_of
from reg_core.corpus import EMPTY, AnswerForm, Text, outermost
from reg_core.report import Report
from reg_core.slots import gaps
from reg_core.stats.analyses.lme4 import OutcomeVariable

if TYPE_CHECKING:
    import pandas as pd


class ProductionAnalysis(SlotsAnalysis[Production], CodedAnalysis[Production]):
    columns = ("form", "form_by_rule", "original", "original_form", "role", "mention")
    coding_tab = "Forms"
    own_code_names = (FORM.name,)
    rule_reads = "sets an answer’s words against the entity’s names, pronouns and descriptions"
    _rules: tuple[Stimulus, dict[str, Callable[[str], AnswerForm]]] | None = None

    @property
    def needs_people(self) -> bool:
        return self.kind.coders > 1 or self.kind.coding_rule != CODER or bool(self.kind.codes)

    def typed_in(self, stimulus: Stimulus, answer: Answer) -> Iterator[Typed]:
        given = zip(answer["expressions"], outermost(stimulus.frozen.mentions), strict=True)
        return (Typed(stimulus, words, slot.entity) for words, slot in given if words)

    def own_codes(self, stimulus: Stimulus) -> list[Code]:
        return [FORM]

    def by_rule(self, typed: Typed) -> Labels:
        """Answers come text by text, so only the last text's rules are kept."""
        if not self._rules or self._rules[0] != typed.stimulus:
            self._rules = typed.stimulus, {}
        rules = self._rules[1]
        if typed.entity not in rules:
            rule = FormRule.for_entity(typed.stimulus.frozen, typed.entity, self.study.project.pronouns)
            rules[typed.entity] = cache(rule.form)
        return {FORM.name: rules[typed.entity](typed.words.lower())}

    def prompt(self, typed: Typed) -> str:
        text = typed.stimulus.frozen
        slots = ["___" if slot.entity == typed.entity else text.expression(slot) for slot in outermost(text.mentions)]
        gapped = "".join(before + slot for before, slot in zip(gaps(text), [*slots, ""], strict=True))
        return f"{Truncator(' '.join(gapped.split())).chars(200)} For {text.entities_by_id()[typed.entity].name}:"

    def texts_hint(self) -> str:
        return "Open a text to see its slots." if self.study.is_draft else "Open a text to see what people typed."

    def cells(self, response: Response) -> Iterator[tuple[Any, ...]]:
        text = response.stimulus.frozen
        firsts = {chain[0].key for chain in text.chains().values() if chain}
        given = zip(response.answer["expressions"], outermost(text.mentions), strict=True)
        for number, (answer, slot) in enumerate(given, 1):
            original = text.expression(slot)
            form, by_rule, *added = self._labels(response.stimulus, slot.entity, answer)
            original_form = form_of(original, slot.type, text.language)
            mention = "first" if slot.key in firsts else "later"
            yield number, answer or EMPTY, form, by_rule, original or EMPTY, original_form, slot.role, mention, *added

    def test_set(self, documents: QuerySet[Document] | None = None) -> Iterator[Text]:
        for stimulus, text in self.with_answers(documents):
            marks = []
            for mention in text.mentions:
                forms = (self._labels(stimulus, mention.entity, each)[0] or "other" for each in mention.answers)
                marks.append(replace(mention, answer_forms=cast(tuple[AnswerForm, ...], tuple(forms))))
            yield replace(text, mentions=tuple(marks))

    def criteria(self) -> list[Criterion]:
        criterion = self.study.criterion
        question = f"{say('Type the words that you would use.')} {say('Consider {criterion}.', criterion=criterion)}"
        return [Criterion(criterion, question, Elicitation.EDITING)]

    def report(self, answers: "pd.DataFrame") -> Report:
        return stats.production_report(answers[answers["form"] != ""], data=self.study.slug)

    def outcomes(self) -> list[OutcomeVariable]:
        forms = {form: f"{form}s" for form in ("pronoun", "name", "description", "demonstrative")}
        return [*shares_of("form", forms | {"empty": "empty expressions"}, missing=["other"]), *self.added_outcomes()]

    def _labels(self, stimulus: Stimulus, entity: str, words: str) -> tuple[str, ...]:
        """The form that counts, the rule's, and any added codes. No words need no coder."""
        if not words:
            return "empty", "empty", *("" for _ in self.added_codes)
        coded = self.coded(Typed(stimulus, words, entity))
        form, *added = (verdict.label for verdict in coded.verdicts.values())
        return form, coded.by_rule[FORM.name], *added
