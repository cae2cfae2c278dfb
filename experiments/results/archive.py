"""A study's zip as the start of a repeat: the material that it carries, and reading it in another regweb."""

import json
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import ZipFile, ZipInfo

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse
from django.utils.text import slugify

from annotate.base import jobs
from annotate.base.batching import batches
from annotate.base.forms import is_small
from annotate.base.projects.services import free_slug
from annotate.base.storage import store_uploads, stored_folder
from annotate.models import Job, Project
from experiments.kinds.base.material import Material
from experiments.models import ImportedResults, Study, StudyText
from experiments.results.elsewhere import findings_of_export, keep_findings
from experiments.studies.material import add_records, checksum_of, material_records
from experiments.studies.services import create_study
from experiments.studies.settings import ENDINGS, as_toml, read_toml
from experiments.studies.wording import as_shown
from reg_core.errors import InputError
from reg_core.formats.archives import open_zip, unpack
from reg_core.formats.decoding import decode
from reg_core.records import clean_string
from reg_core.report import BundleFile, Findings, Report

MATERIAL, STUDY_FILE, REPORT = "material.json", "study.toml", "report.json"
ANSWERS = "answers.csv"

_FORMAT_VERSION = 1
# JSON can take thirty times its size in memory, so a worker reads all but small zips, and counts their values first.
_SMALL_ZIP_BYTES = 2 * 1024**2
_MAX_BYTES = 200 * 1024**2
_MAX_VALUES = 10_000_000
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


def files_to_repeat(study: Study) -> list[BundleFile]:
    # The zip gets published, and a completion code in it would let anyone claim the pay.
    public = copy(as_shown(study))
    for key in ENDINGS:
        setattr(public, key, "")
    texts = material_records(study)
    record = {
        "format": _FORMAT_VERSION,
        "checksum": checksum_of(study.kind, texts),
        "notes": study.notes,
        "texts": texts,
    }
    return [
        BundleFile(
            STUDY_FILE,
            "the study file, in the last wording that was shown and without its completion codes",
            [as_toml(public)],
        ),
        BundleFile(MATERIAL, "the texts and items, to repeat the study", [json.dumps(record, ensure_ascii=False)]),
    ]


def import_study(source: Path | IO[bytes], project: Project, slug: str = "") -> Study:
    """A draft with the zip's settings and material. It keeps the zip's findings, to be compared with."""
    archive = _read_zip(source)
    if lacking := [name for name in (MATERIAL, STUDY_FILE) if name not in archive.files]:
        raise InputError(
            f"the zip lacks {' and '.join(lacking)}, which a repeat takes its texts and settings from; release 0.1.0 "
            "wrote neither. Download the zip again from an upgraded regweb, or start from the study’s TOML file. "
            "Its results can still be compared with a study’s"
        )
    try:
        settings = read_toml(archive.files[STUDY_FILE])
    except InputError as error:
        raise InputError(f"{STUDY_FILE}: {error}") from None
    if settings.get("kind") != archive.kind:
        raise InputError(f"{STUDY_FILE}: its kind must stay “{archive.kind}”, which the material was made for")
    material = archive.material()
    _link_to_documents(material.texts, project)
    settings["slug"] = slug or free_slug(f"{archive.slug[:35]}-copy")
    settings.pop("exclude_studies", None)  # those were another project's
    study = create_study(settings, project, drawn=material)
    if findings := archive.findings(study):
        _keep(study, archive, findings)
    return study


def import_results(source: Path | IO[bytes], study: Study) -> ImportedResults:
    """Keep another study's findings beside this one, in place of any earlier ones of that study."""
    archive = _read_zip(source)
    if archive.kind != study.kind:
        raise InputError(f"the zip is of a {archive.kind} study, which cannot be compared with a {study.kind} study")
    if not (findings := archive.findings(study)):
        raise InputError(f"“{archive.slug}” had no results to compare when this zip was written")
    return _keep(study, archive, findings)


def start_import_if_large(
    upload: UploadedFile, project: Project, user: User, slug: str = "", compared_with: Study | None = None
) -> Job | None:
    """Hand a large zip to a worker. None means that it is small enough to read during a request."""
    if is_small(upload, _SMALL_ZIP_BYTES):
        return None
    arguments: dict[str, Any] = {"slug": slug, "study": compared_with and compared_with.pk}
    stored = store_uploads(project, [upload])
    return jobs.start(import_job, f"Import {upload.name}", project, user, stored=stored, **arguments)


@jobs.named("import_study_zip")
def import_job(attempt: jobs.Attempt, stored: str, slug: str, study: int | None) -> jobs.Outcome:
    """Make a draft of the zip or, with a `study`, keep its results beside that one."""
    with stored_folder(stored) as folder:
        (file,) = folder.iterdir()
        if study is None:
            draft = import_study(file, attempt.project, slug)
            outcome = jobs.Outcome(copy_notice(draft), draft.get_absolute_url(), action="Open the draft")
        elif compared := attempt.project.studies.filter(pk=study).first():
            imported = import_results(file, compared)
            page = reverse("compare-study", args=[attempt.project.slug, compared.slug])
            summary = f"The results of “{imported.slug}” have been read."
            outcome = jobs.Outcome(summary, f"{page}?with=zip:{imported.slug}", action="Compare")
        else:
            raise InputError("the study that it was to be compared with has been deleted")
    default_storage.delete(stored)
    return outcome


def copy_notice(draft: Study) -> str:
    return (
        f"This is a copy of “{draft.copied_from}”, with the same material and no answers. "
        "Its consent text is the original’s too: check whom it names."
    )


@dataclass(frozen=True)
class _Archive:
    slug: str
    kind: str
    report: Report
    files: dict[str, bytes]

    def findings(self, study: Study) -> Findings | None:
        """None if it had no results. Release 0.1.0 did not allow for participants, so its answers are analysed anew."""
        from reg_core.stats.analyses.earlier import findings_of

        if ANSWERS in self.files:
            with suppress(InputError):
                return findings_of_export(study, self.files[ANSWERS])
        try:
            findings = findings_of(self.report)
        except InputError:
            return None
        except _DAMAGE:
            raise InputError(f"the zip’s {REPORT} has been changed, and its tables cannot be read") from None
        estimates = [score.estimate for score in findings.scores] + [each.estimate for each in findings.contrasts]
        return findings if any(estimate.value is not None for estimate in estimates) else None

    def material_record(self) -> dict[str, Any]:
        """What has its checksum was written by regweb, so its parts fit each other and the kind."""
        record = _read_json(self.files, MATERIAL)
        if record.get("format") != _FORMAT_VERSION:
            raise InputError(f"this release of regweb reads a {MATERIAL} of format {_FORMAT_VERSION} only; upgrade it")
        if record.get("checksum") != checksum_of(self.kind, record.get("texts")):
            raise InputError(f"the zip’s {MATERIAL} has been changed, so it no longer holds the study’s material")
        return record

    def material(self) -> Material:
        record, material = self.material_record(), Material(copied_from=self.slug)
        try:
            material.notes += [clean_string(note, f"a note in {MATERIAL}", 2000) for note in record["notes"]]
            add_records(material, record["texts"])
        except _DAMAGE:
            raise InputError(f"the zip’s {MATERIAL} is damaged") from None
        return material


def _read_zip(source: Path | IO[bytes]) -> _Archive:
    """The files may be in a folder, as they are once someone has unpacked the zip and packed it again."""
    with open_zip(source) as archive:
        members = [(PurePosixPath(member.filename).name, member) for member in archive.infolist()]
        is_first_release = all(name != MATERIAL for name, _ in members)
        names = (MATERIAL, STUDY_FILE, REPORT, *([ANSWERS] if is_first_release else []))
        wanted = [(name, member) for name, member in members if name in names]
        if sum(member.file_size for _, member in wanted) > _MAX_BYTES:
            raise InputError(f"the zip’s tables and material unpack to more than {_MAX_BYTES // 1024**2} MB")
        files = {name: _unpacked(archive, member) for name, member in wanted}
    if len(files) < len(wanted):
        raise InputError("the zip holds several studies; give the zip of one")
    if REPORT not in files:
        raise InputError(f"the zip has no {REPORT}; give the one from “Download everything” on a study’s Results page")
    record = _read_json(files, REPORT)
    try:
        report = Report.from_record(record)
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"the zip’s {REPORT} has been changed, and its tables cannot be read") from None
    match report.settings:
        case {"slug": str(slug), "kind": str(kind)}:
            return _Archive(slugify(slug)[:50], kind, report, files)
    raise InputError("the zip holds other tables than a study’s; give the one from a study’s Results page")


def _unpacked(archive: ZipFile, member: ZipInfo) -> bytes:
    try:
        content = unpack(archive, member)
        if sum(map(content.count, b",[{")) > _MAX_VALUES:
            raise InputError(f"it holds more than {_MAX_VALUES:,} values, which is more than a study may")
        return content
    except InputError as error:
        raise InputError(f"{member.filename}: {error}") from None


def _read_json(files: dict[str, bytes], name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(decode(files[name], "utf-8")))
    except _DAMAGE:
        raise InputError(f"the zip’s {name} is not JSON in UTF-8, as regweb wrote it") from None


def _keep(study: Study, archive: _Archive, findings: Findings) -> ImportedResults:
    checksum = archive.material_record()["checksum"] if MATERIAL in archive.files else ""
    copied_from = str(archive.report.settings.get("copied_from", ""))[:50]
    return keep_findings(study, findings, archive.slug, checksum=checksum, copied_from=copied_from)


def _link_to_documents(texts: list[StudyText], project: Project) -> None:
    """A text that the project has too is kept out of training, and can be scored on, like one that was drawn here."""
    for batch in batches(texts):
        documents = {each.text_id: each for each in project.documents.filter(text_id__in=[t.text_id for t in batch])}
        for text in batch:
            document = documents.get(text.text_id)
            if document and (document.body == text.frozen.body if text.record else document.title == text.title):
                text.document = document
