from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.base.api.conventions import InProject
from annotate.base.downloads import download
from experiments.models.runs import MAX_NAME_LENGTH, Run
from experiments.systems.outputs import store
from experiments.systems.outputs.matching import ORDERS
from experiments.systems.outputs.reading import answers_of
from experiments.systems.outputs.slots import slots_as_jsonl
from experiments.systems.outputs.store import counted_runs
from experiments.systems.outputs.uploading import TASKS, Upload, add_output
from experiments.systems.selections import find_selection


class RunSerializer(serializers.ModelSerializer[Run]):
    texts = serializers.IntegerField(source="text_count", help_text="How many it has output for.")

    class Meta:
        model = Run
        fields = ["id", "name", "model", "free", "texts", "created_at"]


class _AnswerSerializer(serializers.Serializer[None]):
    """For the schema. Answers are checked as those of an uploaded file are."""

    slot_id = serializers.CharField(required=False, help_text="Without it, answers go by their order.")
    expression = serializers.CharField(allow_blank=True)
    probabilities = serializers.DictField(child=serializers.FloatField(), required=False)


@extend_schema_field(_AnswerSerializer(many=True))
class _AnswersField(serializers.ListField):
    pass


class OutputSerializer(serializers.Serializer[None]):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH)
    texts = serializers.CharField(help_text="test, dev, gold or study-SLUG.")
    task = serializers.ChoiceField(list(TASKS), required=False, help_text="By default, as the slots’ ids show.")
    order = serializers.ChoiceField(list(ORDERS), required=False, help_text="Of answers without ids.")
    overwrite = serializers.BooleanField(default=False)
    outputs = _AnswersField(allow_empty=False)


class StoredOutputSerializer(RunSerializer):
    notes = serializers.ListField(child=serializers.CharField())

    class Meta(RunSerializer.Meta):
        fields = [*RunSerializer.Meta.fields, "notes"]


class _Runs(InProject, generics.GenericAPIView[Run]):
    queryset = Run.objects.none()  # for the schema
    serializer_class = RunSerializer

    def get_queryset(self) -> QuerySet[Run]:
        return counted_runs(self.project.runs.all())


class RunList(_Runs, generics.ListAPIView[Run]):
    """The project’s runs: each model’s output, and any that was uploaded."""

    @extend_schema(request=OutputSerializer, responses={201: StoredOutputSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Store a system’s output for the slots of some texts."""
        given = OutputSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        answers = answers_of(given.validated_data.pop("outputs"))
        run, notes = add_output(self.project, Upload(**given.validated_data), answers)
        return Response({**RunSerializer(self.get_queryset().get(pk=run.pk)).data, "notes": notes}, status=201)


class Slots(InProject):
    @extend_schema(
        parameters=[OpenApiParameter("options", bool, description="False leaves them out.")],
        responses={(200, "application/jsonl"): str},
    )
    def get(self, request: Request, slug: str, texts: str) -> HttpResponseBase:
        """A line of JSON for each slot of test, dev, gold or study-SLUG."""
        with_options = request.query_params.get("options", "").lower() not in ("false", "0")
        lines = slots_as_jsonl(find_selection(self.project, texts), with_options)
        return download(lines, f"{slug}-{texts}-slots.jsonl", "application/jsonl")


class RunDetail(_Runs, generics.RetrieveDestroyAPIView[Run]):
    """One run."""

    def perform_destroy(self, instance: Run) -> None:
        store.delete_run(instance)
