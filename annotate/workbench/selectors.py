"""What an annotator may open."""

from django.contrib.auth.models import User

from annotate.models import Assignment, Project


def joined_project(user: User, slug: str) -> Project | None:
    return Project.objects.select_related("pool").filter(slug=slug, members__user=user).first()


def own_assignment(user: User, pk: int) -> Assignment | None:
    own = Assignment.objects.filter(pk=pk, annotator=user, project__members__user=user)
    return own.select_related("document", "place", "project__pool").defer("document__gold").first()
