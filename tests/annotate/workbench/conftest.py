import pytest

from annotate.corpus.importing import import_texts
from annotate.models import Project
from tests.support.marking import ANNOTATE, expect_saved


@pytest.fixture
def start(open_page, project, add_annotator):
    """The workbench, open on the first of these texts."""

    def open_workbench(texts, suggestions="off", **options):
        import_texts(project, texts, unmarked=True)
        Project.objects.update(suggestions=suggestions)
        page = open_page(add_annotator("ann"), **options)
        page.goto(ANNOTATE)
        expect_saved(page)
        return page

    return open_workbench
