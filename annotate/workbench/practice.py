"""The practice round. Its assignments have no place, so they fill no quota and stay out of agreement."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotate.corpus.gold import GOLD_LACKS_ROLES
from annotate.models import Assignment, Document, Item, Project
from reg_core.entities import aligned
from reg_core.records import Record, entity_records
from reg_core.wording import count


def practice_assignment(project: Project, annotator: User) -> Assignment | None:
    """The practice text that this person should do now, if any. Everyone gets the same ones, in the same order."""
    if not project.practice_size:
        return None
    own = list(_round(project, annotator.pk))
    if unfinished := [assignment for assignment in own if not assignment.finished_at]:
        return unfinished[0]
    if len(own) >= project.practice_size:
        return None
    document = _practice_texts(project).exclude(assignments__annotator=annotator).order_by("item__rank").first()
    return Assignment.objects.create(project=project, document=document, annotator=annotator) if document else None


def has_practised_on(project: Project, annotator: User, document: Document) -> bool:
    return bool(project.practice_size) and document.assignments.filter(annotator=annotator, place=None).exists()


def practice_record(assignment: Assignment) -> Record | None:
    """Where in the round this text is and, once it is finished, what should have been marked."""
    if not assignment.is_practice:
        return None
    project, own = assignment.project, _round(assignment.project, assignment.annotator_id)
    number = own.filter(pk__lt=assignment.pk).count() + 1
    further = _practice_texts(project).exclude(assignments__annotator=assignment.annotator_id)
    possible = own.count() + further[: project.practice_size].count()
    record: Record = {"number": number, "of": max(number, min(possible, project.practice_size))}
    if assignment.finished_at and assignment.document.has_gold:
        record |= _solution(assignment)
    return record


def practice_shortfall(project: Project) -> str:
    """What a researcher must know if the round is shorter than the settings say."""
    wanted = project.practice_size
    available = _practice_texts(project)[:wanted].count()
    if available == wanted:
        return ""
    outcome = (
        f"Annotators practise on {count(available, 'text')}, not {wanted}" if available else "Nobody practises yet"
    )
    return f"{outcome}. Practice needs gold texts that are no longer handed out, so review or import some."


def _solution(assignment: Assignment) -> Record:
    """The gold's marks, with the annotator's own ids for their entities."""
    gold = assignment.document.as_text()
    if not assignment.project.every_entity:
        main = gold.chains()[gold.main_subject]
        return {"expected": [{"start": m.start, "end": m.end, "role": m.role} for m in main]}
    _, gold = aligned([assignment.as_text(), gold])
    expected = [{"start": m.start, "end": m.end, "role": m.role, "entity": m.entity} for m in gold.mentions]
    return {"expected": expected, "entities": entity_records(gold.entities_by_id().values())}


def _round(project: Project, annotator_id: int) -> QuerySet[Assignment]:
    """An unfinished text whose gold has been taken back has nothing to teach."""
    own = project.assignments.filter(annotator=annotator_id, place=None)
    return own.exclude(finished_at=None, document__has_gold=False)


def _practice_texts(project: Project) -> QuerySet[Document]:
    """Only texts that are no longer handed out: nobody may see the gold of a text that they could still be given."""
    closed = project.documents.filter(has_gold=True, item__pool=project.pool_id, item__tier=Item.Tier.UNAVAILABLE)
    return closed.exclude(GOLD_LACKS_ROLES)
