from dataclasses import replace
from html import unescape
from re import search
from urllib.parse import urlsplit

from django.http import QueryDict
from django.urls import reverse

from annotate.corpus.importing import import_texts
from annotate.corpus.searching import documents_matching
from annotate.review.agreement import ProjectSource
from tests.support.texts import invented_texts, marked_text

TEXTS = [
    marked_text("[s Orrin] is <b>high</b>.", id="o", title="orrin", split="test"),
    marked_text("[s Sele] rises and [s] flows a long way east.", id="s", title="Sele", split="test"),
    marked_text("Brae is a city on a plain.", id="b", title="Brae", split="train"),
]


def test_texts_are_sorted_and_filtered(project):
    import_texts(project, TEXTS)
    queries = {
        "": "osb",
        "sort=newest": "bso",
        "sort=title": "bos",
        "sort=marks": "sob",
        "sort=longest": "sbo",
        "sort=shortest&split=test": "os",
        "sort=nonsense&gold=false": "b",
        "split=dev": "",
    }
    found = {
        query: "".join(each.text_id for each in documents_matching(project, QueryDict(query))) for query in queries
    }
    assert found == queries


def test_the_link_to_a_study_names_the_texts_in_view(project, researcher, client_for):
    import_texts(project, TEXTS)
    query = {"split": "test", "gold": "true", "q": "sel", "sort": "title"}
    page = client_for(researcher).get(reverse("texts", args=[project.slug]), query).text
    assert "Sele rises and flows" in page
    link = urlsplit(unescape(search(r'href="([^"]*)">\s*Make a study from these', page)[1]))
    assert link.path == reverse("studies", args=[project.slug])
    assert [each.text_id for each in documents_matching(project, QueryDict(link.query))] == ["s"]


def test_the_size_of_a_projects_report_goes_by_its_marks(project):
    dense = marked_text("[s She] drew. " * 1600)
    import_texts(project, [replace(dense, annotator=name) for name in ("ann", "bob")])
    import_texts(project, invented_texts(1))
    assert ProjectSource(project).size() == 3 + 2 * 1600 + 5
