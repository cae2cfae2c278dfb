from django.db.models import QuerySet
from rest_framework import generics, serializers

from annotate.base.api.conventions import InProject
from experiments.models.runs import TrainedModel
from experiments.systems.models import store


class TrainedModelSerializer(serializers.ModelSerializer[TrainedModel]):
    ready = serializers.BooleanField(source="is_ready")
    texts = serializers.IntegerField(source="text_count", help_text="How many it was trained on.")

    class Meta:
        model = TrainedModel
        fields = ["id", "name", "system", "context", "settings", "source", "texts", "ready", "created_at"]


class _Models(InProject, generics.GenericAPIView[TrainedModel]):
    queryset = TrainedModel.objects.none()  # for the schema
    serializer_class = TrainedModelSerializer

    def get_queryset(self) -> QuerySet[TrainedModel]:
        return self.project.trained_models.order_by("pk")


class ModelList(_Models, generics.ListAPIView[TrainedModel]):
    """The project’s models, including those that are still training."""


class ModelDetail(_Models, generics.RetrieveDestroyAPIView[TrainedModel]):
    """One model. Deleting it deletes its runs."""

    def perform_destroy(self, instance: TrainedModel) -> None:
        store.delete_model(instance)
