from collections.abc import Callable
from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from annotate.base import jobs
from annotate.base.access import signed_in
from annotate.base.api.conventions import InProject
from annotate.models import Job
from experiments.systems.trying import serializers
from experiments.systems.trying.jobs import own_jobs, prediction_job, rewriting_job, start_prediction, start_rewriting


class StartPrediction(InProject):
    @extend_schema(request=serializers.TypedSlotSerializer, responses={202: serializers.PredictionSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Ask a model for one reference. A worker answers: ask the `Location` until `result` is there."""
        model = get_object_or_404(self.project.trained_models, pk=pk)
        typed = _validated(serializers.TypedSlotSerializer, request)
        job = start_prediction(model, signed_in(request), **typed)
        return _accepted(serializers.PredictionSerializer, job, reverse("api-prediction", args=[slug, job.pk]))


class StartRewrite(InProject):
    @extend_schema(request=serializers.TypedTextSerializer, responses={202: serializers.RewriteSerializer})
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """Give a text natural references. A worker answers: ask the `Location` until `result` is there."""
        model = get_object_or_404(self.project.trained_models, pk=pk)
        text = _validated(serializers.TypedTextSerializer, request)
        job = start_rewriting(model, signed_in(request), text, text.pop("gender", None), text.pop("seed", None))
        return _accepted(serializers.RewriteSerializer, job, reverse("api-rewrite", args=[slug, job.pk]))


class _Answer(InProject):
    serializer_class: type[Serializer[Job]]
    work: Callable[..., jobs.Outcome]

    def get(self, request: Request, slug: str, pk: int) -> Response:
        job = get_object_or_404(own_jobs(self.project, signed_in(request), self.work), pk=pk)
        return Response(_job_record(self.serializer_class, job))


class PredictionDetail(_Answer):
    """A prediction that you asked for in the last day."""

    serializer_class = serializers.PredictionSerializer
    work = staticmethod(prediction_job)


class RewriteDetail(_Answer):
    """A rewrite that you asked for in the last day."""

    serializer_class = serializers.RewriteSerializer
    work = staticmethod(rewriting_job)


def _validated(serializer: type[Serializer[None]], request: Request) -> dict[str, Any]:
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    return given.validated_data


def _accepted(serializer: type[Serializer[Job]], job: Job, location: str) -> Response:
    return Response(_job_record(serializer, job), status=202, headers={"Location": location})


def _job_record(serializer: type[Serializer[Job]], job: Job) -> dict[str, Any]:
    job.result = job.result or None
    return serializer(job).data
