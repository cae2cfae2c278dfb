from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.base.api.conventions import InProject
from annotate.base.api.marks import EntitiesField, MarksField
from annotate.corpus.importing import import_texts
from annotate.corpus.searching import documents_matching
from annotate.models import Document
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.formats import Problem
from reg_core.limits import MAX_TEXTS_PER_REQUEST
from reg_core.records import read_text

_FILTERS = [
    OpenApiParameter("q", description="Part of a title, or a whole id."),
    OpenApiParameter("subdomain"),
    OpenApiParameter("split"),
    OpenApiParameter("sort", description="newest, title, marks, longest or shortest. By default, as imported."),
    OpenApiParameter("gold", bool, description="Only texts with gold, or only those without."),
]


class NewTextSerializer(serializers.Serializer[Any]):
    """A line of JSONL."""

    id = serializers.CharField(source="text_id")
    title = serializers.CharField()
    subdomain = serializers.CharField(required=False, allow_blank=True)
    split = serializers.CharField(required=False, allow_blank=True)
    profile = serializers.CharField(required=False, allow_blank=True)
    language = serializers.CharField(required=False, allow_blank=True, help_text="Such as de or pt-BR.")
    body = serializers.CharField()
    entities = EntitiesField(required=False, help_text="The first is the main subject.")
    mentions = MarksField(source="gold", required=False, help_text="The gold.")

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        # Declared as an attribute, it would hide the serializer's own `source`.
        return super().get_fields() | {"source": serializers.CharField(required=False, allow_blank=True)}


class TextSerializer(NewTextSerializer):
    """A line of JSONL, and where it stands in the project."""

    number = serializers.IntegerField(source="pk", help_text="Names the text in addresses.")
    has_gold = serializers.BooleanField()


class ImportedSerializer(serializers.Serializer[Any]):
    texts = serializers.IntegerField()
    references = serializers.IntegerField()
    annotations = serializers.IntegerField()
    known = serializers.IntegerField(help_text="Texts that the project had already.")
    marked = serializers.IntegerField(help_text="Texts that it had without gold, and that now have some.")
    completed = serializers.IntegerField(help_text="Texts that it had, and that got a detail such as their split.")
    problems = serializers.ListField(child=serializers.CharField())


class _Texts(InProject, generics.GenericAPIView[Document]):
    serializer_class = TextSerializer
    queryset = Document.objects.none()

    def get_queryset(self) -> QuerySet[Document]:
        return self.project.documents.all()


class Texts(_Texts, generics.ListAPIView[Document]):
    def get_queryset(self) -> QuerySet[Document]:
        return documents_matching(self.project, self.request.query_params)

    @extend_schema(parameters=_FILTERS)
    def get(self, request: Request, slug: str) -> Response:
        """A project's texts with their gold."""
        return self.list(request)

    @extend_schema(request=NewTextSerializer(many=True), responses=ImportedSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Import a list of texts. A bad one is named under `problems`, and the good ones go in."""
        records: object = request.data
        if not isinstance(records, list) or len(records) > MAX_TEXTS_PER_REQUEST:
            raise InputError(f"send a list of up to {MAX_TEXTS_PER_REQUEST:,} texts")
        entries = [_entry(number, record, self.project.roles) for number, record in enumerate(records, 1)]
        return Response(ImportedSerializer(import_texts(self.project, entries)).data)


class OneText(_Texts, generics.RetrieveAPIView[Document]):
    """One text with its gold."""


def _entry(number: int, record: object, roles: Sequence[str]) -> Text | Problem:
    try:
        return read_text(record, roles)
    except InputError as error:
        return Problem(f"text {number}", str(error))
