from django.urls import reverse

from annotate.models import Job, Project
from annotate.review import queue
from annotate.workbench.assigning import next_assignment
from experiments.kinds import KINDS
from experiments.sample.texts import sample_texts
from reg_core.corpus import ROLES
from reg_core.forms import TYPES


def test_the_texts_show_every_role_and_type():
    mentions = [mention for text in sample_texts() for mention in text.mentions]
    assert ({m.role for m in mentions}, {m.type for m in mentions}) == (set(ROLES), set(TYPES))
    assert not any("[" in text.body or "  " in text.body for text in sample_texts())


def test_the_sample_has_work_left_and_full_studies_and_says_that_it_is_simulated(researcher, client_for):
    client = client_for(researcher)
    client.post(reverse("sample"))
    project = Project.objects.get()
    assert Job.objects.get().result_url == project.get_absolute_url()
    assert (project.documents.count(), queue.ready(project).count()) == (17, 2)
    assert next_assignment(project, researcher).document.title == "Mekong"
    assert client.post(reverse("api-codes", args=["sample", "sample-continuation"])).json()
    assert set(project.studies.values_list("kind", flat=True)) == set(KINDS)
    experiment = client.get(reverse("api-report", args=["sample-experiment"])).json()
    assert experiment["headline"]["sentences"][0].startswith("The effect of expression depends on antecedent")
    for slug in (project.slug, *project.studies.values_list("slug", flat=True)):
        tables = client.get(reverse("api-report", args=[slug])).json()["tables"]
        assert tables
        assert all("simulated" in " ".join(table["notes"]) for table in tables)
