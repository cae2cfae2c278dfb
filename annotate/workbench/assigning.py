"""Which text an annotator gets next."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate.base import handout, precompiled
from annotate.corpus.gold import given_entities
from annotate.models import Assignment, Document, Member, Place, Project
from annotate.workbench.practice import has_practised_on, practice_assignment
from reg_core.corpus import Entity
from reg_core.records import Record, entity_records, read_entities

_UNTOUCHED_HOLD = timedelta(minutes=30)


def next_assignment(project: Project, annotator: User) -> Assignment | None:
    """The text that this person was working on, or else a new one. None when no work is left."""
    with handout.locked(project.pool_id):
        if practice := practice_assignment(project, annotator):
            return practice
        while place := handout.take(project.pool, annotator.pk) or _take_untouched(project, annotator):
            (document,) = _document_of(place.item_id)
            if not has_practised_on(project, annotator, document):
                return _assignment_for(project, annotator, document, place)
            handout.release(place)  # they have seen its gold, which has been taken back since
        return None


def _take_untouched(project: Project, annotator: User) -> Place | None:
    """When nothing else is left, a text that someone has only opened goes to a person who asks for work."""
    idle = Q(expires_at__lt=timezone.now() + project.pool.hold - _UNTOUCHED_HOLD)
    researchers = project.members.filter(role=Member.Role.RESEARCHER)
    if not researchers.filter(user=annotator).exists():
        at_work = project.assignments.filter(annotator=OuterRef("user"), revision__gt=0)
        idle |= Q(holder__in=researchers.exclude(Exists(at_work)).values("user"))  # they only came to look
    places = project.pool.places
    untouched = places.filter(idle, state=Place.State.HELD, assignment__revision=0, item__open=True)
    handout.exclude(untouched.exclude(group__in=places.filter(holder=annotator.pk).values("group"))[:1])
    return handout.take(project.pool, annotator.pk)


def _assignment_for(project: Project, annotator: User, document: Document, place: Place) -> Assignment:
    for assignment in _assignment_at(place.pk):
        assignment.project, assignment.document, assignment.place = project, document, place
        return assignment
    is_shared = document.item.quota is None
    assignment = Assignment(
        project=project,
        document=document,
        annotator=annotator,
        place=place,
        entities=_first_entities(document) if project.every_entity or document.given_marks else [],
        suggested=project.suggestions != Project.Suggestions.OFF and (project.suggest_on_shared or not is_shared),
    )
    if document.given_marks:  # which inflate agreement as suggestions do, and leave none to make
        assignment.mentions, assignment.suggested, assignment.undecided = document.given_marks, True, []
    return precompiled.insert(assignment)


def _first_entities(document: Document) -> list[Record]:
    given = read_entities(given_entities(document), document.title)
    return entity_records(Entity(entity.id, entity.name) for entity in given)


@precompiled.select
def _document_of(item_id: int) -> QuerySet[Document]:
    return Document.objects.filter(item=item_id).select_related("item").defer("gold")


@precompiled.select
def _assignment_at(place_id: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(place=place_id)
