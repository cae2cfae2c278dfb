from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest

from experiments.kinds.base.analysis import Analysis, Criterion, Elicitation, Response, counted_on
from experiments.kinds.base.display import shown, sources_of
from experiments.kinds.base.effects import shares_of
from experiments.kinds.base.power import TOO_SMALL, Coverage, Power, Variation
from experiments.kinds.base.task import Answer
from experiments.kinds.preference.kind import Preference
from experiments.kinds.preference.task import differences, verdicts
from experiments.models import TIE, StudyText
from experiments.phrases import say
from reg_core import stats
from reg_core.report import Report
from reg_core.stats.analyses.lme4 import OutcomeVariable
from reg_core.stats.proposals import Size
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

    def outcomes(self) -> list[OutcomeVariable]:
        wins = shares_of("answer", {name: f"wins for {name}" for name in self.kind.systems}, missing=[TIE])
        return wins + shares_of("answer", {} if self.kind.forced_choice else {TIE: "ties"})

    def power_for_systems(self) -> Power:
        return PreferencePower(self.kind)

    def typical_variation(self, outcome: OutcomeVariable) -> Variation:
        """A tie says nothing, so the other judgements are fewer and their mean is noisier."""
        typical = super().typical_variation(outcome)
        decided = 1 if self.kind.forced_choice else 1 - TIE_SHARE
        return typical._replace(spread=typical.spread._replace(noise=typical.spread.noise / decided**0.5))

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


class PreferencePower(Power):
    """A difference is how far a system's share of wins lies above one half."""

    is_share = True

    def __init__(self, kind: Preference) -> None:
        from reg_core.stats.power import PREFERENCE_ASSUMPTIONS

        self._coverage, self._ties = Coverage(kind.study), 0 if kind.forced_choice else TIE_SHARE
        self._identical = kind.study.stimuli.filter(is_asked=False).count()
        ties = f", if {TIE_SHARE:.0%} of its results are ties" if self._ties else ""
        lead = f"A difference is a system’s lead over 50%, in the pair with the fewest texts{ties}."
        self.assumptions = f"{lead} {PREFERENCE_ASSUMPTIONS}"

    def detectable(self, size: Size) -> float | None:
        from reg_core.stats.power import detectable_preference

        texts, judgements, pairs = self._coverage.texts(size), self._coverage.answers(size), self._coverage.conditions
        share = detectable_preference(texts, self._ties, pairs, participants=size.participants, judgements=judgements)
        return share and share - 0.5

    def finding(self, size: Size) -> str:
        from reg_core.stats.clusters import MIN_CLUSTERS

        if not (lead := self.detectable(size)):
            finding = TOO_SMALL
        else:
            finding = f"At 80% power, the study can detect a system that wins **{0.5 + lead:.0%}** of the decided "
            finding += (
                f"texts. With fewer than {MIN_CLUSTERS} participants, the result will hold for those people only."
                if size.participants < MIN_CLUSTERS
                else "judgements."
            )
        if self._identical:
            finding += f" Nobody is asked about {count(self._identical, 'identical pair')}, which will count as tied."
        return finding
