from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from annotate.models import Document
from experiments.kinds.base.analysis import Criterion, Elicitation, Response
from experiments.kinds.base.effects import shares_of
from experiments.kinds.base.slots import SlotsAnalysis
from experiments.kinds.production.coding import Coder
from experiments.kinds.production.coding_page import coding_page
from experiments.kinds.production.kind import Production
from experiments.models import Stimulus
from experiments.phrases import say
from reg_core import stats
from reg_core.answer_forms import form_of
from reg_core.corpus import EMPTY, Text, outermost
from reg_core.report import Report
from reg_core.stats.analyses.lme4 import Outcome

if TYPE_CHECKING:
    import pandas as pd


class ProductionAnalysis(SlotsAnalysis[Production]):
    columns = ("form", "form_by_rule", "original", "original_form", "role", "mention")
    coding_tab = "Forms"
    _last_coder: Coder | None = None

    def texts_hint(self) -> str:
        return "Open a text to see its slots." if self.study.is_draft else "Open a text to see what people typed."

    def coding_page(self, request: HttpRequest) -> dict[str, Any] | HttpResponse:
        return coding_page(request, self.study)

    def cells(self, response: Response) -> Iterator[tuple[Any, ...]]:
        coder, text = self._coder(response.stimulus), response.stimulus.frozen
        firsts = {chain[0].key for chain in text.chains().values() if chain}
        given = zip(response.answer["expressions"], outermost(text.mentions), strict=True)
        for number, (answer, slot) in enumerate(given, 1):
            original = text.expression(slot)
            forms = coder.form(slot.entity, answer), coder.by_rule(slot.entity, answer)
            original_form = form_of(original, slot.type, text.language)
            mention = "first" if slot.key in firsts else "later"
            yield number, answer or EMPTY, *forms, original or EMPTY, original_form, slot.role, mention

    def test_set(self, documents: QuerySet[Document] | None = None) -> Iterator[Text]:
        for stimulus, text in self.with_answers(documents):
            form = self._coder(stimulus).form
            marks = (replace(m, answer_forms=tuple(form(m.entity, each) for each in m.answers)) for m in text.mentions)
            yield replace(text, mentions=tuple(marks))

    def criteria(self) -> list[Criterion]:
        criterion = self.study.criterion
        question = f"{say('Type the words that you would use.')} {say('Consider {criterion}.', criterion=criterion)}"
        return [Criterion(criterion, question, Elicitation.EDITING)]

    def report(self, answers: "pd.DataFrame") -> Report:
        report = stats.production_report(answers, data=self.study.slug)
        corrected = int((answers["form"] != answers["form_by_rule"]).sum())
        checked = f"a researcher corrected {corrected:,} of the {len(answers):,}" if corrected else "none was corrected"
        on_forms, *rest = report.methods
        return replace(report, methods=[on_forms, f"Forms were given by rule, and {checked}.", *rest])

    def outcomes(self) -> list[Outcome]:
        forms = {form: f"{form}s" for form in ("pronoun", "name", "description", "demonstrative")}
        return shares_of("form", forms | {"empty": "empty expressions"}, missing=["other"])

    def _coder(self, stimulus: Stimulus) -> Coder:
        """Answers come text by text, so only the last text's is kept."""
        if not self._last_coder or self._last_coder.stimulus is not stimulus:
            self._last_coder = Coder(stimulus, self.study.project.pronouns)
        return self._last_coder
