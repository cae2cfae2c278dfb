"""What the coding page asks for and sends."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotate.base.access import membership, signed_in
from experiments.coding.answers import coded_analysis
from experiments.coding.services import SavedCodes, known_as, next_answers, save_codes
from experiments.kinds.base.coding import SHOWN
from experiments.models import Study

_MAX_SAVES = 500


def study_to_code(request: Any, slug: str, study: str) -> Study:
    """For any member of its project."""
    found = get_object_or_404(membership(signed_in(request), slug).project.studies, slug=study)
    if found.is_draft:
        raise Http404
    coded_analysis(found)
    return found


class CodeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    labels = serializers.ListField(child=serializers.CharField())
    numbered = serializers.IntegerField(help_text="That many labels, at the start, are the item’s characters.")


class CodedAnswerSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(min_value=0, max_value=2**63 - 1)
    labels = serializers.DictField(child=serializers.CharField(), help_text="Your own, by code.")
    saw_rule = serializers.BooleanField(default=False, write_only=True)
    prompt = serializers.CharField(read_only=True)
    words = serializers.CharField(read_only=True)
    codes = CodeSerializer(many=True, read_only=True)
    proposal = serializers.DictField(child=serializers.CharField(), read_only=True, help_text="The rule’s, if shown.")


class StartingSerializer(serializers.Serializer[Any]):
    starting = serializers.BooleanField(default=False, help_text="Look first for new answers and changed settings.")


class AnswersToCode(APIView):
    @extend_schema(request=StartingSerializer, responses=CodedAnswerSerializer(many=True))
    def post(self, request: Request, slug: str, study: str) -> Response:
        """Take answers to code: those that you hold, and new ones up to a batch."""
        found, sent = study_to_code(request, slug, study), StartingSerializer(data=request.data)
        sent.is_valid(raise_exception=True)
        analysis = coded_analysis(found)
        answers = [
            {
                "id": coded.stored and coded.stored.pk,
                "labels": coded.codings[0].labels if coded.codings else {},
                "prompt": analysis.prompt(coded.typed),
                "words": coded.typed.words,
                "codes": coded.codes,
                "proposal": coded.by_rule if analysis.kind.coding_rule == SHOWN else {},
            }
            for coded in next_answers(found, known_as(found, signed_in(request)), sent.validated_data["starting"])
        ]
        return Response(CodedAnswerSerializer(answers, many=True).data)

    @extend_schema(request=CodedAnswerSerializer(many=True), responses={204: None})
    def put(self, request: Request, slug: str, study: str) -> Response:
        """Replace your codes of answers that you were given."""
        found = study_to_code(request, slug, study)
        sent = serializers.ListSerializer[Any](child=CodedAnswerSerializer(), data=request.data, max_length=_MAX_SAVES)
        sent.is_valid(raise_exception=True)
        saves = [SavedCodes(each["id"], each["labels"], each["saw_rule"]) for each in sent.validated_data]
        save_codes(found, known_as(found, signed_in(request)), saves)
        return Response(status=204)
