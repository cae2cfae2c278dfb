"""The practice round. Its assignments have no place, so they fill no quota and stay out of agreement."""

from django.contrib.auth.models import User

from annotate.models import Assignment, Item, Project
from reg_core.records import Record


def practice_assignment(project: Project, annotator: User) -> Assignment | None:
    """The practice text that this person should do now, if any. Everyone gets the same ones, in the same order."""
    if not project.practice_size:
        return None
    own = list(project.assignments.filter(annotator=annotator, place=None))
    if unfinished := [assignment for assignment in own if not assignment.finished_at and not assignment.skip_reason]:
        return unfinished[0]
    if len(own) >= project.practice_size:
        return None
    # Only texts that are no longer handed out: nobody may see the gold of a text that they could still be given.
    closed = project.documents.filter(has_gold=True, item__pool=project.pool_id, item__tier=Item.Tier.UNAVAILABLE)
    document = closed.exclude(assignments__annotator=annotator).order_by("item__rank").first()
    return Assignment.objects.create(project=project, document=document, annotator=annotator) if document else None


def practice_record(assignment: Assignment) -> Record | None:
    """Where in the round this text is and, once it is finished, what should have been marked."""
    if not assignment.is_practice:
        return None
    so_far = assignment.project.assignments.filter(annotator=assignment.annotator_id, place=None, pk__lte=assignment.pk)
    number = so_far.count()
    record: Record = {"number": number, "of": max(number, assignment.project.practice_size)}
    if assignment.finished_at:
        gold = assignment.document.as_text().mentions
        record["expected"] = [{"start": m.start, "end": m.end, "role": m.role} for m in gold if not m.entity]
    return record
