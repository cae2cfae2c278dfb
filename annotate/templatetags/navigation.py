from typing import Any

from django import template
from django.urls import reverse

from annotate.base.projects.views import other_work
from annotate.models import Member

register = template.Library()

_ANNOTATORS_TABS = {"Annotate": "annotate", "Your texts": "own-texts"}
_RESEARCHERS_TABS = {
    "Overview": "project",
    "Texts": "texts",
    "Annotate": "annotate",
    "Review": "review",
    "Studies": "studies",
    "Systems": "systems",
    "People": "people",
    "Settings": "project-settings",
}
_NEED_TEXTS = ("Annotate", "Review")


@register.inclusion_tag("parts/tabs.html", takes_context=True)
def project_tabs(context: template.Context, current: str) -> dict[str, Any]:
    project = context["project"]
    is_researcher = project.members.filter(user=context["user"], role=Member.Role.RESEARCHER).exists()
    routes = _RESEARCHERS_TABS if is_researcher else _ANNOTATORS_TABS
    if not is_researcher:  # a researcher finds that work where it arises
        routes = routes | other_work(project)
    elif not project.documents.exists():
        routes = {label: route for label, route in routes.items() if label == current or label not in _NEED_TEXTS}
    tabs = [(label, reverse(route, args=[project.slug])) for label, route in routes.items()]
    return {"tabs": tabs, "current": current}
