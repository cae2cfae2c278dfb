from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotate.base.access import researched_project, signed_in
from annotate.base.api.marks import EntitiesField, MarksField
from annotate.corpus.gold import read_gold
from annotate.models import Document
from annotate.review import queue
from annotate.review.material import Material, material_of
from annotate.review.merging import agreed, disputes
from annotate.review.services import StaleReview, reopen_review, save_review
from annotate.workbench.api import MovedSpans
from annotate.workbench.serializers import ConflictSerializer, MarkableSerializer, passage_record
from reg_core.options import with_options
from reg_core.records import Record, entity_records, mention_records

_STALE = {"detail": "This text’s gold or its annotators’ marks changed after you opened it."}


class WaitingTextSerializer(serializers.Serializer[Document]):
    id = serializers.IntegerField(help_text="The number in the review's address.")
    text_id = serializers.CharField()
    title = serializers.CharField()
    disagreement = serializers.FloatField()
    versions = serializers.IntegerField()
    doubts = serializers.IntegerField()


class ReadingSerializer(serializers.Serializer[Any]):
    annotators = serializers.ListField(child=serializers.CharField())
    mentions = MarksField()


class DisputeSerializer(serializers.Serializer[Any]):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    readings = ReadingSerializer(many=True)


class ReviewSerializer(MarkableSerializer):
    has_gold = serializers.BooleanField(help_text="`mentions` are the gold if there is any, and otherwise `agreed`.")
    agreed = MarksField()
    disputes = DisputeSerializer(many=True)


class MarksSerializer(serializers.Serializer[Any]):
    mentions = MarksField()
    entities = EntitiesField(required=False)


class OptionsSerializer(MarksSerializer):
    at = serializers.IntegerField(required=False, help_text="Give back only the marks that start at this offset.")


class WithdrawalSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(required=False, min_value=0)


class GoldSerializer(MarksSerializer):
    revision = serializers.IntegerField(min_value=0)


class Queue(ListAPIView[Document]):
    """The texts that are ready for review, most disagreement first."""

    serializer_class = WaitingTextSerializer
    queryset = Document.objects.none()

    def get_queryset(self) -> QuerySet[Document]:
        return queue.ready(researched_project(signed_in(self.request), self.kwargs["slug"])).defer("body", "gold")


class Review(APIView):
    @extend_schema(responses=ReviewSerializer)
    def get(self, request: Request, slug: str, pk: int) -> Response:
        """A text with the marks that its annotators share, and those that they dispute."""
        document = _document(request, slug, pk)
        return Response(review_record(document, material_of(document)))

    @extend_schema(request=GoldSerializer, responses={200: GoldSerializer, 409: ConflictSerializer})
    def put(self, request: Request, slug: str, pk: int) -> Response:
        """Store the text's gold. 409 if the gold or the annotators' marks have changed since `revision`."""
        document, given = _document(request, slug, pk), GoldSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        try:
            save_review(document, signed_in(request), **given.validated_data)
        except StaleReview:
            return Response(_STALE, status=409)
        return Response(
            {"revision": material_of(document).revision, "mentions": document.gold, "entities": document.entities}
        )

    @extend_schema(parameters=[WithdrawalSerializer], responses={204: None, 409: ConflictSerializer})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Take the text's gold back. 409 if it has changed since `revision`."""
        document, given = _document(request, slug, pk), WithdrawalSerializer(data=request.query_params)
        given.is_valid(raise_exception=True)
        try:
            reopen_review(document, **given.validated_data)
        except StaleReview:
            return Response(_STALE, status=409)
        return Response(status=204)


class Options(APIView):
    @extend_schema(request=OptionsSerializer, responses=MarksSerializer)
    def post(self, request: Request, slug: str, pk: int) -> Response:
        """These marks with the types and options that a choice study would give them. Nothing is stored."""
        document, given = _document(request, slug, pk), OptionsSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        text = read_gold(document, given.validated_data["mentions"], given.validated_data.get("entities"))
        filled, at = with_options(text, document.project.pronouns).mentions, given.validated_data.get("at")
        return Response({"mentions": mention_records(mention for mention in filled if at in (None, mention.start))})


class ReviewedSpans(MovedSpans):
    def document(self, request: Request, **route: Any) -> Document:
        return _document(request, **route)


def review_record(document: Document, material: Material) -> Record:
    versions, entities = material.marks, list(material.gold.entities_by_id().values())
    shared = mention_records(agreed(versions))
    return {
        "revision": material.revision,
        "entities": entity_records(entities) if document.project.every_entity or len(entities) > 1 else [],
        "has_gold": document.has_gold,
        "mentions": mention_records(material.gold.mentions) if document.has_gold or not versions else shared,
        "agreed": shared,
        "disputes": [
            {
                "start": dispute.start,
                "end": dispute.end,
                "readings": [
                    {"annotators": reading.annotators, "mentions": mention_records(reading.mentions)}
                    for reading in dispute.readings
                ],
            }
            for dispute in disputes(versions)
        ],
        **passage_record(document),
    }


def _document(request: Request, slug: str, pk: int) -> Document:
    return get_object_or_404(researched_project(signed_in(request), slug).documents, pk=pk)
