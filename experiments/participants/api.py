"""A study's participants and their responses in the API."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.kinds import analysis_of
from experiments.kinds.base.analysis import status_of
from experiments.models import Page, Participant
from experiments.participants import exclusion
from experiments.studies.api import InStudy
from experiments.studies.rules import flags_of, with_flags
from experiments.studies.selectors import answered_trials, with_replies


class StudyResponseSerializer(serializers.ModelSerializer[Page]):
    participant = serializers.CharField(source="participant.pseudonym")
    item = serializers.CharField(source="stimulus.label")
    text = serializers.CharField(source="stimulus.text.text_id")
    status = serializers.SerializerMethodField(help_text="counted, surplus, excluded or unfinished")
    answers = serializers.SerializerMethodField(
        help_text="By the kind of study, such as an expression for each slot, or the system preferred or `tie`."
    )
    question_answer = serializers.CharField(source="answer.question", default="", help_text="To the item’s question.")
    shown = serializers.SerializerMethodField(help_text="The systems whose versions were shown, from left to right.")
    simulated = serializers.BooleanField(source="participant.simulated")

    class Meta:
        model = Page
        fields = [
            "participant",
            "item",
            "text",
            "purpose",
            "status",
            "answers",
            "question_answer",
            "shown",
            "seconds",
            "simulated",
        ]

    def get_status(self, trial: Page) -> str:
        return status_of(trial.place.state if trial.place else None, trial.participant.exclusion)

    def get_answers(self, trial: Page) -> list[str]:
        return self.context["analysis"].listed(trial.answer)

    def get_shown(self, trial: Page) -> list[str]:
        return [version["system"] for version in trial.shown_versions]


class ParticipantSerializer(serializers.ModelSerializer[Participant]):
    outcome = serializers.CharField(allow_blank=True, help_text="Blank until they finish.")
    answered = serializers.IntegerField()
    flags = serializers.SerializerMethodField()
    replies = serializers.SerializerMethodField()

    class Meta:
        model = Participant
        fields = ["pseudonym", "outcome", "answered", "seconds", "flags", "exclusion", "replies", "simulated"]

    def get_flags(self, participant: Participant) -> list[str]:
        return flags_of(participant, participant.study)

    def get_replies(self, participant: Participant) -> list[str]:
        return participant.replies or []


class ExclusionSerializer(serializers.Serializer[None]):
    reason = serializers.CharField(max_length=200)


class ResponseList(InStudy, generics.ListAPIView[Page]):
    """Each item that someone answered, oldest first."""

    queryset = Page.objects.none()  # for the schema
    serializer_class = StudyResponseSerializer

    def get_queryset(self) -> QuerySet[Page]:
        trials = answered_trials(self.study).select_related("participant", "place", "stimulus__text")
        return trials.defer("stimulus__text__record").order_by("pk")

    def get_serializer_context(self) -> dict[str, Any]:
        has_study = "study" in self.kwargs  # the schema has none
        return dict(super().get_serializer_context(), analysis=analysis_of(self.study) if has_study else None)


class _Participants(InStudy, generics.GenericAPIView[Participant]):
    queryset = Participant.objects.none()  # for the schema
    serializer_class = ParticipantSerializer
    lookup_field = "pseudonym"

    def get_queryset(self) -> QuerySet[Participant]:
        return with_replies(with_flags(self.study)).with_outcome().order_by("pk")


class ParticipantList(_Participants, generics.ListAPIView[Participant]):
    """Everyone who gave consent, under their pseudonyms."""


class ParticipantDetail(_Participants, generics.RetrieveDestroyAPIView[Participant]):
    """One participant. Deleting erases all that is stored about them."""

    def perform_destroy(self, instance: Participant) -> None:
        exclusion.erase(instance)


@extend_schema_view(put=extend_schema(request=ExclusionSerializer))
class Exclusion(_Participants):
    def put(self, request: Request, **address: str) -> Response:
        """Leave the participant out of the tables, and free their places."""
        given, who = ExclusionSerializer(data=request.data), self.get_object()
        given.is_valid(raise_exception=True)
        exclusion.exclude(who, given.validated_data["reason"])
        return Response(ParticipantSerializer(who).data)

    def delete(self, request: Request, **address: str) -> Response:
        """Undo an exclusion."""
        exclusion.reinstate(self.get_object())
        return Response(status=204)
