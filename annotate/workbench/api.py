from operator import itemgetter
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotate.base.access import membership, signed_in
from annotate.corpus.correcting import follow_spans
from annotate.models import Assignment, Document, Revision
from annotate.workbench import selectors, serializers
from annotate.workbench.assigning import next_assignment
from annotate.workbench.services import Conflict, Save, save_and_go_on, save_marks
from reg_core.tokens import Span

_SAVE = serializers.SaveSerializer()  # a new one for each request would copy all its fields


class NextText(APIView):
    @extend_schema(request=None, responses={200: serializers.AssignmentSerializer, 204: None})
    def post(self, request: Request, slug: str) -> Response:
        """The text that you were working on, or a new one. 204 when no work is left."""
        user = signed_in(request)
        project = selectors.joined_project(user, slug)
        if not project:
            raise Http404("There is no such project.")
        assignment = next_assignment(project, user)
        return Response(serializers.assignment_record(assignment)) if assignment else Response(status=204)


class OwnAssignment(APIView):
    @extend_schema(responses=serializers.AssignmentSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """One of your own assignments."""
        return Response(serializers.assignment_record(_own(signed_in(request), pk)))

    @extend_schema(
        request=serializers.SaveSerializer,
        responses={200: serializers.SavedSerializer, 409: serializers.ConflictSerializer},
    )
    def put(self, request: Request, pk: int) -> Response:
        """Save your marks. 409 if `revision` is not the latest, or if the text has been reviewed."""
        user = signed_in(request)
        assignment, given = _own(user, pk), _SAVE.run_validation(request.data)
        wants_next = given.pop("next", False)
        try:
            if not wants_next:
                save_marks(assignment, Save(**given))
                return Response(serializers.saved_record(assignment))
            following = save_and_go_on(assignment, Save(**given), user)
        except Conflict as conflict:
            return Response({"detail": str(conflict)}, status=409)
        onward = serializers.assignment_record(following) if following else None
        return Response(serializers.saved_record(assignment) | {"next": onward})


class MovedSpans(APIView):
    @extend_schema(request=serializers.CorrectionSerializer, responses=serializers.MovedSerializer)
    def post(self, request: Request, **route: Any) -> Response:
        """Where unsent marks lie, now that their text has been corrected. Nothing is stored."""
        document, given = self.document(request, **route), serializers.CorrectionSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        old, new, spans = itemgetter("old", "new", "spans")(given.validated_data)
        return Response({"spans": follow_spans(document, old, new, [Span(*sorted(span)) for span in spans])})

    def document(self, request: Request, **route: Any) -> Document:
        return _own(signed_in(request), route["pk"]).document


class Assignments(ListAPIView[Assignment]):
    """Your assignments in a project. Its researchers see everyone's."""

    serializer_class = serializers.AssignmentRowSerializer
    queryset = Assignment.objects.none()

    def get_queryset(self) -> QuerySet[Assignment]:
        member = membership(signed_in(self.request), self.kwargs["slug"])
        rows = member.project.assignments.select_related("document", "annotator", "place").order_by("pk")
        rows = rows.defer("document__body", "document__gold")
        return rows if member.is_researcher else rows.filter(annotator=member.user_id)


class Revisions(ListAPIView[Revision]):
    """The marks that you saved on one text, newest first. To restore some, save them again."""

    serializer_class = serializers.RevisionSerializer
    queryset = Revision.objects.none()

    def get_queryset(self) -> QuerySet[Revision]:
        return _own(signed_in(self.request), self.kwargs["pk"]).revisions.order_by("-number")


def _own(user: User, pk: int) -> Assignment:
    if assignment := selectors.own_assignment(user, pk):
        return assignment
    raise Http404("You have no such assignment.")
