"""Results from elsewhere, kept beside a study to compare it with: from a file of answers, or typed from a paper."""

from collections.abc import Mapping
from copy import copy
from hashlib import sha256
from typing import Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse
from django.utils.text import slugify

from annotate.base import jobs
from annotate.base.storage import store_uploads, stored_folder
from annotate.models import Job, Place
from experiments.design.table import TEST
from experiments.kinds import analysis_of
from experiments.kinds.base.material import locked_study
from experiments.models import ImportedResults, Study
from reg_core.errors import InputError
from reg_core.formats.spreadsheet import read_rows
from reg_core.report import Caution, Findings, Report
from reg_core.stats.analyses.files import FILE_ANALYSES

_MAX_NUMBERS = 20_000  # of scores and contrasts, which a web process reads to match their names
_ANALYSED = ("", Place.State.COUNTED, "identical")  # the statuses of an export's rows that its tables use


def keep_findings(
    study: Study, findings: Findings, slug: str, name: str = "", checksum: str = "", copied_from: str = ""
) -> ImportedResults:
    """In place of any earlier ones with that slug. A zip has no `name`, and is known by its study's slug."""
    if len(findings.scores) + len(findings.contrasts) > _MAX_NUMBERS:
        raise InputError(f"the results hold more than {_MAX_NUMBERS:,} scores and tests, which is the limit")
    report = Report(name or slug, findings=findings, settings={"copied_from": copied_from}).to_record()
    fields = {"name": name, "report": report, "checksum": checksum, "matched": {}}
    with locked_study(study):
        return study.imported_results.update_or_create(slug=slug, defaults=fields)[0]


def keep_published(study: Study, findings: Findings, name: str) -> ImportedResults:
    # The digest keeps apart names that differ only in what a slug drops, and a zip's slug from both.
    return keep_findings(study, findings, f"{slugify(name)[:40]}-{sha256(name.encode()).hexdigest()[:6]}", name)


def match_names(imported: ImportedResults, matched: Mapping[str, Mapping[str, str]]) -> None:
    """`matched` gives the study's name for each of theirs, or "" to leave it out, as `Findings.renamed` takes it."""
    for names in matched.values():
        ours = [name for name in names.values() if name]
        if twice := [name for name in ours if ours.count(name) > 1]:
            raise InputError(f"“{twice[0]}” is chosen twice; each of your names can match only one of theirs")
    imported.matched = matched
    with locked_study(imported.study):
        if not ImportedResults.objects.filter(pk=imported.pk).exists():
            raise InputError("those results have been removed")
        imported.save(update_fields=["matched", "imported_at"])


def findings_of_export(study: Study, content: bytes, encoding: str = "utf-8") -> Findings:
    """Analyse a table with the columns of this kind's export of answers, whichever study it came from."""
    import pandas as pd

    unplanned = copy(study)  # the other study did not preregister this one's comparison
    unplanned.primary = {}
    analysis, required = analysis_of(unplanned), ("participant", "text", "answer")
    optional = [column for column in analysis.header if column not in required]
    rows = read_rows(content, required, optional, encoding=encoding)
    used = [row for row in rows if row["status"] in _ANALYSED and row["purpose"] in ("", TEST)]
    cells = {column: [row[column] for row in used] for column in analysis.header}
    report = analysis.report(pd.DataFrame(cells, index=[row.number for row in used], dtype=object))
    if not report.findings or not report.findings.counts.answers:
        raise InputError("the file holds no answers that count")
    if any(row["simulated"].casefold() == "true" for row in used):
        report = report.with_caution(Caution(kind="simulated", text="It holds simulated answers."))
    assert report.findings
    return report.findings


def start_reading_answers(
    study: Study, user: User, file: UploadedFile, name: str, analysis: str, options: dict[str, Any]
) -> Job:
    stored = store_uploads(study.project, [file])
    arguments: dict[str, Any] = {
        "study": study.pk,
        "stored": stored,
        "name": name,
        "analysis": analysis,
        "options": options,
    }
    return jobs.start(read_answers, f"Analyse {file.name}", study.project, user, **arguments)


@jobs.named("compare_with_answers")
def read_answers(
    attempt: jobs.Attempt, study: int, stored: str, name: str, analysis: str, options: dict[str, Any]
) -> jobs.Outcome:
    if not (compared := attempt.project.studies.filter(pk=study).first()):
        raise InputError("the study that it was to be compared with has been deleted")
    with stored_folder(stored) as folder:
        (file,) = folder.iterdir()
        if analysis in FILE_ANALYSES:
            findings = FILE_ANALYSES[analysis].function(file.read_bytes(), data=file.name, **options).findings
        else:
            findings = findings_of_export(compared, file.read_bytes(), **options)
    assert findings
    imported = keep_published(compared, findings, name)
    default_storage.delete(stored)
    page = reverse("match-names", args=[attempt.project.slug, compared.slug, imported.slug])
    return jobs.Outcome(f"The answers of “{name}” have been analysed.", page, action="Match it to your study")
