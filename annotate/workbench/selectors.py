"""What an annotator may open."""

from django.contrib.auth.models import User

from annotate.models import Assignment, Document, Place, Pool, Project

# Plain SQL, because these run for every save, and compiling their joins through the ORM took a third of its time.
_JOINED_PROJECT = """
    SELECT project.* FROM annotate_project AS project JOIN annotate_member ON project_id = project.id
    WHERE slug = %s AND user_id = %s
"""
_OWN_ASSIGNMENT = """
    SELECT own.* FROM annotate_assignment AS own
    JOIN annotate_member AS member ON member.project_id = own.project_id AND user_id = annotator_id
    WHERE own.id = %s AND annotator_id = %s
"""
_POOL = "SELECT * FROM annotate_pool WHERE id = %s"
_PLACE = "SELECT * FROM annotate_place WHERE id = %s"
_DOCUMENT = """
    SELECT id, text_id, title, subdomain, split, source, profile, body, has_gold FROM annotate_document WHERE id = %s
"""
_LARGEST_ID = 2**63 - 1


def joined_project(user: User, slug: str) -> Project | None:
    for project in Project.objects.raw(_JOINED_PROJECT, [slug, user.pk]):
        (project.pool,) = Pool.objects.raw(_POOL, [project.pool_id])
        return project
    return None


def own_assignment(user: User, pk: int) -> Assignment | None:
    for assignment in Assignment.objects.raw(_OWN_ASSIGNMENT, [min(pk, _LARGEST_ID), user.pk]):
        (assignment.document,) = Document.objects.raw(_DOCUMENT, [assignment.document_id])
        if assignment.place_id:
            (assignment.place,) = Place.objects.raw(_PLACE, [assignment.place_id])
        return assignment
    return None
