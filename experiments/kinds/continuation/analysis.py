from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from experiments.design.table import parts_of
from experiments.kinds.base.analysis import Criterion, Elicitation, Response
from experiments.kinds.base.coding import FORM, Code, CodedAnalysis, Labels, Typed
from experiments.kinds.base.task import Answer
from experiments.kinds.continuation.kind import NO_CHARACTER, Continuation
from experiments.kinds.continuation.rule import code_by_rule, final_pronoun
from experiments.models import Stimulus
from experiments.phrases import say
from reg_core import stats
from reg_core.report import Report
from reg_core.stats.analyses.lme4 import OutcomeVariable

if TYPE_CHECKING:
    import pandas as pd

_ORDINALS = ("first", "second", "third")
_POSITION, _PRONOUN_PROMPT = "referent_position", "pronoun_prompt"


class ContinuationAnalysis(CodedAnalysis[Continuation]):
    columns = (
        *("prompt", _PRONOUN_PROMPT, "referent", _POSITION, "form"),
        *("referent_by_rule", "form_by_rule", "original_referent", "pasted"),
    )
    coding_tab = "Coding"
    own_code_names = ("referent", FORM.name)
    rule_reads = "codes an answer that begins with a character’s name, or with a pronoun that fits only one of them"

    def typed_in(self, stimulus: Stimulus, answer: Answer) -> list[Typed]:
        return [Typed(stimulus, answer["continuation"])]

    def own_codes(self, stimulus: Stimulus) -> list[Code]:
        characters = parts_of(stimulus.cells.get("characters", ""))
        return [Code("referent", [*characters, *NO_CHARACTER], len(characters)), FORM]

    def by_rule(self, typed: Typed) -> Labels:
        characters, pronouns = (typed.stimulus.cells.get(column, "") for column in ("characters", "pronouns"))
        return code_by_rule(self.prompt(typed), typed.words, characters, pronouns, self._language(typed))

    def prompt(self, typed: Typed) -> str:
        return typed.stimulus.versions[0]["passage"]

    def listed(self, answer: Answer) -> list[str]:
        return [answer["continuation"]]

    def texts_hint(self) -> str:
        return "Open an item to see its prompts" + ("." if self.study.is_draft else ", and how people went on.")

    def cells(self, response: Response) -> Iterator[tuple[Any, ...]]:
        [typed] = self.typed_in(response.stimulus, response.answer)
        coded = self.coded(typed)
        referent, form, *added = (verdict.label for verdict in coded.verdicts.values())
        codes = referent, coded.codes[0].category(referent), form
        by_rule = (coded.by_rule.get(name, "") for name in self.own_code_names)
        original, is_pasted = response.stimulus.cells.get("meant", ""), response.answer["pasted"]
        prompt, pronouns = self.prompt(typed), response.stimulus.cells.get("pronouns", "")
        gives_pronoun = bool(final_pronoun(prompt, pronouns, self._language(typed)))
        yield None, typed.words, prompt, gives_pronoun, *codes, *by_rule, original, is_pasted, *added

    def criteria(self) -> list[Criterion]:
        return [Criterion("next mention", say("How does the story go on?"), Elicitation.EDITING)]

    def outcomes(self) -> list[OutcomeVariable]:
        most = max((len(parts_of(cell.levels["characters"])) for cell in self.factors.cells), default=0)
        characters = {str(number): f"the {ordinal} character" for number, ordinal in enumerate(_ORDINALS[:most], 1)}
        # With one character, the only alternative to mentioning them is to mention something else.
        missing = NO_CHARACTER if most > 1 else ("both", "unclear")
        mentions, pronouns = [], []
        for key, who in characters.items():
            mentions.append(OutcomeVariable(f"next mentions of {who}", _POSITION, (key,), missing))
            chosen_freely = {_POSITION: key, _PRONOUN_PROMPT: "False"}
            pronouns.append(OutcomeVariable(f"pronouns for {who}", "form", ("pronoun",), where=chosen_freely))
        return [*mentions, *pronouns, *self.added_outcomes()]

    def report(self, answers: "pd.DataFrame") -> Report:
        factors = [self.table_columns.get(name, name) for name in self.kind.factors]
        return stats.continuation_report(answers, factors, data=self.study.slug)

    def beside_effects(self, answers: "pd.DataFrame") -> Report:
        return replace(self.report(answers), figures=())

    def _language(self, typed: Typed) -> str:
        return typed.stimulus.versions[0].get("language") or self.study.language
