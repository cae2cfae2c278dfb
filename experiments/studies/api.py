from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.base.api.conventions import InProject
from experiments.models import Study
from experiments.studies import services
from experiments.studies.selectors import counted_studies
from experiments.studies.serializers import StudySerializer
from reg_core.errors import InputError

_READ_ONLY = ("state", "link", "items", "places", "counted", "simulated")


class InStudy(InProject):
    @property
    def study(self) -> Study:
        return get_object_or_404(self.project.studies, slug=self.kwargs["study"])

    def shown(self, study: Study, status: int = 200) -> Response:
        counted = counted_studies(self.project).get(pk=study.pk)
        return Response(StudySerializer(counted, context={"request": self.request}).data, status=status)


class StudyList(InStudy, generics.ListAPIView[Study]):
    """The project’s studies. A study’s tables are at `/api/v1/reports/SLUG/`."""

    queryset = Study.objects.none()  # for the schema
    serializer_class = StudySerializer

    def get_queryset(self) -> QuerySet[Study]:
        return counted_studies(self.project).order_by("pk")

    @extend_schema(responses={201: StudySerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Create a draft from the keys of a study file."""
        return self.shown(services.create_study(_settings(request), self.project), 201)


class StudyDetail(InStudy):
    serializer_class = StudySerializer

    def get(self, request: Request, slug: str, study: str) -> Response:
        """One study."""
        return self.shown(self.study)

    def patch(self, request: Request, slug: str, study: str) -> Response:
        """Change settings. An opened study’s wording and recruitment can change, and its sample can rise."""
        settings = _settings(request)
        if settings.pop("slug", study) != study:
            raise InputError("a study’s slug cannot change")
        services.change_study(self.study, settings)
        return self.shown(self.study)

    @extend_schema(parameters=[OpenApiParameter("confirm", str, description="Its slug, if it holds answers.")])
    def delete(self, request: Request, slug: str, study: str) -> Response:
        """Delete the study with all its answers."""
        services.delete_study(self.study, request.query_params.get("confirm", ""))
        return Response(status=204)


class MoveStudy(InStudy):
    """Open, pause or close the study."""

    move: Callable[[Study], None] | None = None

    @extend_schema(request=None, responses=StudySerializer)
    def post(self, request: Request, slug: str, study: str) -> Response:
        assert self.move
        self.move(self.study)
        return self.shown(self.study)


class CopyStudy(InStudy):
    @extend_schema(request=None, responses={201: StudySerializer})
    def post(self, request: Request, slug: str, study: str) -> Response:
        """A new draft with the same settings and material."""
        return self.shown(services.copy_study(self.study), 201)


def _settings(request: Request) -> dict[str, Any]:
    if not isinstance(request.data, dict):
        raise InputError("send the settings as a JSON object")
    return {key: value for key, value in request.data.items() if key not in _READ_ONLY}
