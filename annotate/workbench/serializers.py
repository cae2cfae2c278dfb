"""The API's shapes for assignments."""

from typing import Any

from rest_framework import serializers

from annotate.base.api.marks import EntitiesField, MarksField
from annotate.models import Assignment, Document, Place
from annotate.workbench.guidelines import scheme_version
from annotate.workbench.practice import practice_record
from annotate.workbench.suggestions import undecided_suggestions
from reg_core.corpus import direction_of
from reg_core.languages import language_of
from reg_core.limits import MAX_MARKS_PER_TEXT
from reg_core.records import Record, entity_records
from reg_core.tokens import sentence_starts

_MAX_ACTIVE_SECONDS = 10**7
_SURPLUS = "The text has all its annotators without you, so these marks are kept but do not count."


class MarkableTextSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    title = serializers.CharField(allow_blank=True)
    subdomain = serializers.CharField(allow_blank=True)
    body = serializers.CharField()
    language = serializers.CharField(allow_blank=True)
    direction = serializers.CharField(help_text="`ltr` or `rtl`.")


class MarkableSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField()
    text = MarkableTextSerializer()
    mentions = MarksField()
    entities = EntitiesField(help_text="Empty where only the main subject is marked.")
    tokens = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))
    sentences = serializers.ListField(child=serializers.IntegerField(), help_text="Where each one starts.")


class PracticeSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    of = serializers.IntegerField()
    expected = MarksField(required=False, help_text="The right marks, once the text is finished.")
    entities = EntitiesField(required=False, help_text="Yours, and those that only the right marks have.")


class AssignmentSerializer(MarkableSerializer):
    id = serializers.IntegerField()
    suggestions = MarksField(help_text="Those not yet accepted or rejected.")
    done = serializers.BooleanField()
    locked = serializers.BooleanField(help_text="The text has been reviewed, and these marks can no longer change.")
    skip_reason = serializers.CharField(allow_blank=True)
    active_seconds = serializers.IntegerField()
    practice = PracticeSerializer(allow_null=True)
    surplus = serializers.BooleanField(help_text=_SURPLUS)
    scheme = serializers.IntegerField(help_text="Changes with the project's guidelines and roles.")


class AssignmentRowSerializer(serializers.Serializer[Assignment]):
    id = serializers.IntegerField()
    revision = serializers.IntegerField()
    text_id = serializers.CharField(source="document.text_id")
    title = serializers.CharField(source="document.title")
    annotator = serializers.CharField(source="annotator.username")
    mentions = MarksField()
    entities = EntitiesField()
    is_practice = serializers.BooleanField()
    is_surplus = serializers.BooleanField()
    suggested = serializers.BooleanField()
    finished_at = serializers.DateTimeField(allow_null=True)
    skip_reason = serializers.CharField(allow_blank=True)
    active_seconds = serializers.IntegerField()


class SaveSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(min_value=0)
    mentions = MarksField()
    entities = EntitiesField(required=False, help_text="Left out, they stay as they are.")
    done = serializers.BooleanField(required=False)
    suggestions = MarksField(required=False, help_text="Those still undecided.")
    active_seconds = serializers.IntegerField(required=False, min_value=0, max_value=_MAX_ACTIVE_SECONDS)
    skip_reason = serializers.CharField(required=False, allow_blank=True, help_text="Gives the text back.")
    next = serializers.BooleanField(required=False, help_text="Also asks for the next text.")


class SavedSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField()
    practice = PracticeSerializer(required=False)
    surplus = serializers.BooleanField(required=False, help_text=_SURPLUS)
    next = AssignmentSerializer(required=False, allow_null=True, help_text="If asked for. Null when no work is left.")


class ConflictSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()


class CorrectionSerializer(serializers.Serializer[Any]):
    old = serializers.IntegerField(help_text="The checksum of the body that the spans are on.")
    new = serializers.IntegerField(help_text="That of a later body.")
    spans = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(min_value=0), min_length=2, max_length=2),
        max_length=10 * MAX_MARKS_PER_TEXT,
    )


class MovedSerializer(serializers.Serializer[Any]):
    spans = serializers.ListField(help_text="For each span its new start and end, or else the words that it was on.")


class RevisionSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    saved_at = serializers.DateTimeField()
    mentions = MarksField()
    entities = EntitiesField()


# These build their records by hand: a serializer would take longer over a text's tokens than the database takes.


def passage_record(document: Document) -> Record:
    body = document.body
    return {
        "text": {
            "id": document.text_id,
            "title": document.title,
            "subdomain": document.subdomain,
            "body": body,
            "language": document.language,
            "direction": direction_of(body),
        },
        "tokens": language_of(document.language).tokenize(body),
        "sentences": sentence_starts(body),
    }


def assignment_record(assignment: Assignment) -> Record:
    return {
        "id": assignment.pk,
        "revision": assignment.revision,
        "mentions": assignment.mentions,
        "entities": _entities_of(assignment),
        **passage_record(assignment.document),
        "suggestions": undecided_suggestions(assignment),
        "done": assignment.finished_at is not None,
        "locked": assignment.is_locked,
        "skip_reason": assignment.skip_reason,
        "active_seconds": assignment.active_seconds,
        "practice": practice_record(assignment),
        "surplus": assignment.is_surplus,
        "scheme": scheme_version(assignment.project),
    }


def saved_record(assignment: Assignment) -> Record:
    record: Record = {"revision": assignment.revision}
    if practice := practice_record(assignment):
        record["practice"] = practice
    # A save renews a lapsed place, unless someone else has taken it.
    if assignment.place and assignment.place.state in (Place.State.SURPLUS, Place.State.LAPSED):
        record["surplus"] = True
    return record


def _entities_of(assignment: Assignment) -> list[Record]:
    if not assignment.project.every_entity and len(assignment.entities) < 2:
        return []
    return entity_records(assignment.as_text().entities_by_id().values())
