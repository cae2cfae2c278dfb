"""A draft's plan, and a proposal of a better one."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotate.base.forms import errors_on
from experiments.models import Study
from experiments.studies import planning
from experiments.studies.planning import Plan
from experiments.studies.services import change_study
from experiments.studies.views.access import study_view
from reg_core.errors import InputError
from reg_core.wording import count

_OF_TEXTS = {"texts": "Texts", "per_item": "Participants per item", "per_participant": "Items per participant"}
_OF_LISTS = {"per_item": "Participants per list"}
_OF_ALL = {"participants": "Participants", "answers": "Answers", "minutes": "Minutes each", "cost": "Cost"}


class GoalForm(forms.Form):
    goal = forms.ChoiceField()
    amount = forms.FloatField(label="Amount", min_value=0, max_value=10**9)

    def __init__(self, data: QueryDict | None, plan: Plan) -> None:
        super().__init__(data if data and "goal" in data else None, use_required_attribute=False)
        self._per_unit = 100 if plan.is_share else 1
        unit = "percentage points" if plan.is_share else "points"
        goals = {"difference": f"The smallest difference, in {unit}"} if plan.finding else {}
        goals |= {"budget": "A budget", "participants": "A number of people"}
        self.fields["goal"] = forms.ChoiceField(label="Plan for", choices=goals)

    def proposal(self, study: Study, settings: Mapping[str, Any] | None = None) -> Plan:
        goal, amount = self.cleaned_data["goal"], self.cleaned_data["amount"]
        amounts: dict[str, Any] = {"difference": amount / self._per_unit, "budget": amount, "participants": int(amount)}
        return planning.proposal_for(study, settings, **{goal: amounts[goal]})


def plan_context(request: HttpRequest, study: Study) -> dict[str, Any]:
    """For `studies/plan.html`."""
    plan, proposal = planning.plan_of(study), None
    form = GoalForm(request.GET, plan)
    if form.is_valid():
        with errors_on(form):
            proposal = form.proposal(study)
    figures = (_OF_LISTS if study.has_lists else _OF_TEXTS) | _OF_ALL if proposal else {}
    compared = [(label, getattr(plan, key), getattr(proposal, key)) for key, label in figures.items()]
    return {"plan": plan, "goal_form": form, "proposal": proposal, "compared": compared, "assumed": planning}


@require_POST
@study_view
def use_proposal(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        if not study.is_draft:
            raise InputError("the study has been opened")
        if not (form := GoalForm(request.POST, planning.plan_of(study))).is_valid():
            raise InputError("no goal was given")
        proposal = form.proposal(study)
        change_study(study, proposal.settings, may_wait=True)
    except InputError as error:
        messages.error(request, f"The plan was not changed: {error}.")
    else:
        plan = proposal if study.drawing else planning.plan_of(study)
        messages.success(request, f"The plan is now for {count(plan.participants, 'participant')}.")
    return redirect(study)
