"""Help: the manual in docs/, as pages of the app."""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt

DOCS = settings.ASSETS / "docs"
CONTENTS = "index"

# Each section of the manual, and the routes whose Help link leads to it.
SECTIONS = {
    "tutorial": "home",
    "projects": "project",
    "projects#invite-people": "people member member-link link",
    "projects#your-account": "account sign-in",
    "projects#import-texts": "import",
    "projects#decide-who-gets-which-text": "project-settings",
    "projects#find-correct-or-delete-a-text": "texts text correct-text delete-text delete-marks",
    "projects#export": "export",
    "projects#jobs": "job",
    "projects#delete-a-project": "project-delete",
    "annotating#marking-a-text": "annotate own-texts",
    "annotating#marks-without-a-role": "missing-roles",
    "annotating#guidelines-and-practice": "guidelines",
    "annotating#review": "review review-text progress",
    "options#in-other-languages": "pronouns",
    "experiment": "new-study",
    "experiment#2-run-a-pilot": "study-settings",
    "studies": "studies",
    "studies#opening-pausing-and-closing": "study raise-sample delete-study",
    "studies#the-study-file": "study-from-file",
    "studies#material": "study-texts study-text",
    "languages#rewording": "study-phrases",
    "participants#checks-and-exclusion": "study-people study-person erase-participant",
    "participants#payments": "study-payments",
    "coding#coding": "to-code code study-coding",
    "coding#spreadsheets": "upload-codes",
    "results": "study-results",
    "results#the-datasheet": "study-datasheet",
    "results#repeating-a-study": "import-study",
    "results#comparing": "compare-study compare-answers compare-paper match-names",
    "statistics#spans": "agreement",
    "statistics#your-own-data": "analyses analysis analyse-agreement analyse-preferences analyse-ratings",
    "statistics#judges": "analyse-judges",
    "effects#your-own-data": "analyse-effects",
    "evaluating": "systems",
    "evaluating#training": "train model upload-model profiles",
    "evaluating#splits": "split-gold delete-split",
    "evaluating#runs": "delete-model delete-run",
    "evaluating#another-systems-output": "upload-output",
    "evaluating#comparing": "outputs",
    "evaluating#trying-a-model": "try-model",
    "scores": "scores",
    "rewriting": "rewrite",
    "language-models#as-a-system": "add-language-model preview-run",
    "language-models#as-a-judge": "judges judge",
}
_SECTION_OF = {route: section for section, routes in SECTIONS.items() for route in routes.split()}
_LINK_TO_A_PAGE = re.compile(r"^([\w-]+)\.md(?=#|$)")

_parser = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(["table", "smartquotes"])
_parser.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0" role="group"><table>')
_parser.add_render_rule("table_close", lambda *_: "</table></div>")


class Page(NamedTuple):
    title: str
    html: SafeString
    sections: list[tuple[str, str]]  # each one's anchor and heading


def anchor(heading: str) -> str:
    """The one that GitHub makes, so that a link works both there and here."""
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


@cache
def read_page(name: str) -> Page:
    tokens = _parser.parse((DOCS / f"{name}.md").read_text("utf-8"))
    sections = []
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", anchor(following.content))
            if token.tag == "h2":
                sections.append((anchor(following.content), following.content))
        for child in token.children or ():
            if child.type == "link_open":
                child.attrSet("href", _LINK_TO_A_PAGE.sub(r"\1", str(child.attrGet("href"))))
    return Page(tokens[1].content, mark_safe(_parser.renderer.render(tokens, _parser.options, {})), sections)


@cache
def _chapters() -> list[tuple[str, list[tuple[str, str]]]]:
    """Each heading of the contents page, with the title and name of each page that it lists."""
    parts = (DOCS / f"{CONTENTS}.md").read_text("utf-8").split("\n## ")[1:]
    return [(part.partition("\n")[0], re.findall(r"(?m)^- \[(.+?)\]\(([\w-]+)\.md\)", part)) for part in parts]


@cache
def _files() -> frozenset[str]:
    return frozenset(path.relative_to(DOCS).as_posix() for path in DOCS.rglob("*.*"))


@login_not_required
@require_safe
def show(request: HttpRequest, page: str = CONTENTS) -> HttpResponseBase:
    """A page of the manual, or a picture or an example file that one links to."""
    if f"{page}.md" in _files():
        return render(request, "help.html", {"name": page, "page": read_page(page), "chapters": _chapters()})
    if page in _files():
        return FileResponse((DOCS / page).open("rb"), as_attachment=not page.endswith(".png"))
    raise Http404


def help_link(request: HttpRequest) -> dict[str, str]:
    """A context processor: where this page's Help link leads."""
    route = request.resolver_match.url_name if request.resolver_match else None
    return {"help_section": _SECTION_OF.get(route or "", "")}
