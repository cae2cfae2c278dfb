from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from django.db.models import Count
from django.http import HttpRequest

from experiments.kinds.base.analysis import Analysis, Criterion, Elicitation, Power, Response, counted_on
from experiments.kinds.base.display import shown, sources_of
from experiments.kinds.base.task import Answer
from experiments.kinds.preference.kind import Preference
from experiments.kinds.preference.task import differences, verdicts
from experiments.models import TIE, StudyText
from experiments.phrases import say
from reg_core import stats
from reg_core.report import Report
from reg_core.wording import count

if TYPE_CHECKING:
    import pandas as pd

IDENTICAL = "identical"  # the status of a pair that nobody is asked about
TIE_SHARE = 0.25  # assumed by the plan


class PreferenceAnalysis(Analysis[Preference]):
    columns = ("left", "right", "role", "side")

    def listed(self, answer: Answer) -> list[str]:
        return [answer["preferred"]]

    def cells(self, response: Response) -> list[tuple[Any, ...]]:
        stimulus, answer = response.stimulus, response.answer
        left, right = (stimulus.versions[index]["system"] for index in response.order)
        side = "" if answer["side"] == TIE else answer["side"]
        return [(stimulus.slot, answer["preferred"], left, right, stimulus.role, side)]

    def unasked(self) -> Iterator[Response]:
        identical = self.study.stimuli.filter(is_asked=False).select_related("text").order_by("pk")
        tie = {"preferred": TIE, "side": TIE}
        return (Response(stimulus, tie, [0, 1], IDENTICAL) for stimulus in identical.iterator(500))

    def criteria(self) -> list[Criterion]:
        criterion = self.study.criterion
        question = f"{say('Which version reads better?')} {say('Consider {criterion}.', criterion=criterion)}"
        values = list(verdicts(self.kind.forced_choice).values())
        return [Criterion(criterion, question, Elicitation.RANKING, values)]

    def report(self, answers: "pd.DataFrame") -> Report:
        # From the answer, since the exports of the first release have no side.
        sides = answers["answer"].eq(answers["left"]).map({True: "left", False: "right"})
        winners = sides.mask(answers["answer"] == TIE, TIE).mask(answers["status"] == IDENTICAL, IDENTICAL)
        judged = answers[["left", "right", "text", "item", "participant", "subdomain", "role"]]
        return stats.preference_report(judged.assign(winner=winners), primary=self.primary, data=self.study.slug)

    def detectable(self, participants: int, per_item: float) -> float | None:
        """The share that a system must win, in the pair with the fewest texts."""
        from reg_core.stats.power import detectable_preference

        asked = self.study.stimuli.exclude(item=None).values("condition")
        pairs = list(asked.annotate(texts=Count("text", distinct=True), n=Count("pk")).values_list("texts", "n"))
        texts, items = min(pairs)
        judgements, ties = round(items * per_item), 0 if self.kind.forced_choice else TIE_SHARE
        return detectable_preference(texts, ties, len(pairs), participants=participants, judgements=judgements)

    def power(self, participants: int, per_item: float) -> Power:
        from reg_core.stats.clusters import MIN_CLUSTERS
        from reg_core.stats.power import PREFERENCE_ASSUMPTIONS

        ties = "" if self.kind.forced_choice else f", if {TIE_SHARE:.0%} of its results are ties"
        assumed = f"Power is for the pair with the fewest texts{ties}."
        if not (share := self.detectable(participants, per_item)):
            finding = "**The study is too small to detect any preference at 80% power.** Sample more texts."
        elif participants < MIN_CLUSTERS:
            finding = (
                f"At 80% power, the study can detect a system that wins **{share:.0%}** of the decided texts. "
                f"With fewer than {MIN_CLUSTERS} participants, the result will hold for those people only."
            )
        else:
            finding = (
                f"At 80% power, the study can detect a system that wins **{share:.0%}** of the decided judgements. "
                "More texts or more participants would detect a smaller preference."
            )
            assumed += f" {PREFERENCE_ASSUMPTIONS}"
        if identical := self.study.stimuli.filter(is_asked=False).count():
            finding += f" Nobody is asked about {count(identical, 'identical pair')}, which will count as tied."
        return Power(finding, assumed)

    def texts_hint(self) -> str:
        return f"Open a text to see its versions{'' if self.study.is_draft else ' and their votes'}."

    def text_page(self, request: HttpRequest, sampled: StudyText) -> dict[str, Any]:
        given = counted_on([sampled]).values_list("stimulus", "answer")
        votes = Counter((stimulus, answer["preferred"]) for stimulus, answer in given)
        pairs: list[dict[str, Any]] = []
        for pair in sampled.stimuli.order_by("pk"):
            sides = zip(pair.versions, differences(*(each["passage"] for each in pair.versions)), strict=True)
            versions = [(each["system"], shown(each, spans), votes[pair.pk, each["system"]]) for each, spans in sides]
            pairs.append({"stimulus": pair, "versions": versions, "ties": votes[pair.pk, TIE]})
        return {"pairs": pairs, "sources": sources_of(each for pair in pairs for each in pair["stimulus"].versions)}
