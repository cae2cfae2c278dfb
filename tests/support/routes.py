"""Every route, who may use it, and a working address for it in the sample project."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import get_resolver, reverse

from annotate.base import jobs
from annotate.base.accounts.links import issue_link
from annotate.base.accounts.operator import admit
from annotate.base.accounts.tokens import issue_token
from annotate.base.reports.uploads import analyse_upload
from annotate.base.storage import store_uploads
from annotate.corpus.exporting import export_project
from annotate.workbench.assigning import next_assignment
from experiments.systems.trying.jobs import start_prediction, start_rewriting

AUDIENCES = {
    "anyone": "health help help-page sign-in sign-out link api-schema study-entry participant",
    "signed in": "home account api-projects",
    "any researcher": """
        sample analyses analyse-agreement analyse-preferences analyse-ratings analyse-judges analyse-effects
    """,
    "members": "project annotate own-texts to-code code api-codes api-project api-next api-assignments",
    "its owner": "token-revoke api-assignment api-revisions api-moved analysis api-prediction api-rewrite",
    "the project's researchers": """
        project-settings project-delete people invitations-withdraw member member-link
        correct-text delete-text delete-marks missing-roles api-review-moved
        texts text import export export-file api-texts api-text pronouns guidelines progress detector-train
        review review-next review-unanimous review-text review-offered api-review-queue api-review api-review-options
        job job-stop job-retry api-job agreement report-bundle report-file report-part api-report
        studies study-from-file new-study study study-settings delete-study open-study pause-study close-study
        table-template raise-sample copy-study redraw-study use-proposal study-phrases
        study-coding download-codes upload-codes
        preview-study study-texts study-text study-people study-payments study-person reinstate-participant
        erase-participant study-results study-file api-studies api-study api-open-study api-pause-study
        study-datasheet compare-study compare-answers compare-paper match-names import-study
        api-close-study api-copy-study api-responses api-participants api-participant api-exclusion
        judges judge judge-answers delete-judge api-judges api-judge-plan api-judge
        systems train upload-model upload-output download-slots split-gold profiles model download-model delete-model
        try-model rewrite delete-run delete-split download-passages scores outputs complete-runs runs-to-study
        api-models api-model api-predict api-start-rewrite api-runs api-run api-slots add-language-model preview-run
    """,
}
AUDIENCE_OF = {name: audience for audience, names in AUDIENCES.items() for name in names.split()}


def routes(patterns=None, outer=()):
    """Each route's name, and the names of its arguments."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        arguments = (*outer, *pattern.pattern.converters)
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, arguments)
        else:
            yield pattern.name, arguments


class AddressBook:
    """It makes one of each thing that the sample lacks. What has an owner belongs to the researcher."""

    def __init__(self, project, researcher):
        self.project, self.annotator = project, admit("annotator", project, "annotator")
        model, document = project.trained_models.get(name="ranker"), project.documents.get(text_id="ghana")
        labels = store_uploads(None, [SimpleUploadedFile("a.csv", b"item,rater,label\n1,a,x\n1,b,x\n2,a,y\n2,b,x\n")])
        analysis = jobs.start(analyse_upload, "Analyse", None, researcher, kind="agreement", folder=labels, options={})
        issue_token(researcher, "script")
        assignment, run = next_assignment(project, researcher), project.runs.first()
        self._common = {
            "slug": project.slug,
            "key": project.slug,
            "secret": issue_link(project=project, role="annotator").split("/")[-2],
            "token_id": researcher.tokens.get().pk,
            "member_id": project.members.get(user=self.annotator).pk,
            "job_id": jobs.start(export_project, "Export", project, researcher, marks="gold", format="jsonl").pk,
            "document_id": document.pk,
            "assignment_id": document.assignments.earliest("pk").pk,
            "pk": document.pk,
            "model_id": model.pk,
            "run_id": run.pk,
            "marks": "gold",
            "format": "jsonl",
            "extension": "csv",
            "part": "span-agreement",
            "texts": "gold",
            "other": "elsewhere",
            "name": "answers.csv",
            "page": "tutorial",
        }
        self._own = {
            "analysis": {"key": f"agreement:{analysis.pk}"},
            "api-prediction": {"pk": start_prediction(model, researcher, "Ghana").pk},
            "api-rewrite": {"pk": start_rewriting(model, researcher, {"title": "Ghana", "body": "Ghana"}).pk},
            "delete-split": {"pk": project.reference_splits.create(by="random", seed=1).pk},
            "api-run": {"pk": run.pk},
            **{name: {"pk": assignment.pk} for name in ("api-assignment", "api-revisions", "api-moved")},
            **{name: {"pk": model.pk} for name in ("api-model", "api-predict", "api-start-rewrite")},
        }

    def addresses(self, kind="choice", **others):
        """By route. Those of a study are of the study of this kind."""
        study = self.project.studies.get(kind=kind)
        person = study.participants.earliest("pk")
        of_study = {"study": study.slug, "way": kind, "text_pk": study.sampled.earliest("pk").pk}
        of_study["judge_id"] = study.judges.get_or_create(model="small")[0].pk
        values = self._common | of_study | {"pseudonym": person.pseudonym, "token": person.token} | others
        own = self._own | {name: {"slug": study.slug} for name in ("study-entry", "participant")}
        coded = {"study": self.project.studies.get(kind="continuation").slug}
        own |= dict.fromkeys(("study-coding", "download-codes", "upload-codes", "code", "api-codes"), coded)
        return {
            name: reverse(name, kwargs={key: (values | own.get(name, {}))[key] for key in arguments})
            for name, arguments in routes()
        }

    def every_address(self):
        return list(dict.fromkeys([*self.addresses("choice").values(), *self.addresses("preference").values()]))
