"""A study's life: created as a draft, changed, opened, paused, closed, copied and deleted."""

import uuid
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotate.base import handout
from annotate.base.erasure import delete_in_batches
from annotate.base.projects.services import find_project, free_slug
from annotate.models import Pool, Project
from experiments.design.table import StimulusTable
from experiments.kinds import analysis_of, kind_of
from experiments.kinds.base.material import Material, StudyDeleted, locked_study
from experiments.kinds.base.settings import SettingError
from experiments.models import DeletedStudy, Study, TableRow, TopUp, Wording
from experiments.models.studies import HOLD_MARGIN
from experiments.studies import material
from experiments.studies.platforms import ending_problem
from experiments.studies.preregistration import write_preregistration
from experiments.studies.rules import judge_unfinished, lock_participants
from experiments.studies.selectors import answered_trials, counted_trials, stored_reports, under_way
from experiments.studies.settings import (
    COMMON,
    ENDINGS,
    apply_settings,
    declared_for,
    fit_to_table,
    read_passages,
    settings_of,
    table_of,
)
from reg_core.errors import InputError
from reg_core.records import clean_string

State = Study.State
_SIZES = ("participants", "per_item")


def find_study(slug: str) -> Study:
    if study := Study.objects.select_related("project", "pool").filter(slug=clean_string(slug, "the slug")).first():
        return study
    raise InputError(f"there is no study “{slug}”")


def create_study(
    settings: Mapping[str, Any], project: Project | None = None, may_wait: bool = False, drawn: Material | None = None
) -> Study:
    """A draft, from the keys of the TOML file. A `project` that is given here overrules the one that they name.

    With `may_wait`, a job draws the material of a large study, which has its `drawing` set until then.
    With `drawn`, it takes that material and draws none.
    """
    settings = dict(settings)
    named, slug, source = settings.pop("project", None), settings.pop("slug", None), settings.pop("passages", None)
    if not (project or named):
        raise SettingError("project", "name the project whose texts the study uses")
    if not slug:
        raise SettingError("slug", "give the study a short name for its link")
    study = Study(project=project or find_project(clean_string(named, "the project")))
    study.slug = clean_string(slug, "the slug")
    apply_settings(study, settings)
    table = fit_to_table(study, read_passages(source) if source else None, settings)
    if may_wait and not drawn and material.is_large(study, len(table.rows) if table else 0):
        _save_new(study, table)
        material.draw_in_a_job(study)
    else:
        drawn = drawn or kind_of(study).draw(table)
        _save_new(study, table)
        material.store_material(study, drawn)
    return study


def change_study(study: Study, settings: Mapping[str, Any], redraw: bool = False, may_wait: bool = False) -> bool:
    """Change some settings, and say whether any differed. With `redraw`, a draft takes its material afresh.

    In an opened study, new words make a new version of its wording, and a larger sample is recorded as a top-up.
    """
    study.refresh_from_db()
    settings, before = dict(settings), settings_of(study)
    source = settings.pop("passages", None)
    changed, declared = apply_settings(study, settings), declared_for(study)
    frozen = sorted(key for key in changed if not declared[key].stays_editable) + (["passages"] if source else [])
    _require_changeable(study, frozen, redraw)
    # A draw that is under way began from the old settings, so any frozen one starts it again.
    redraw = redraw or bool(source) or any(declared[key].redraws for key in changed) or bool(study.drawing and frozen)
    redraw = redraw or (study.has_table and "language" in changed)
    table = read_passages(source) if source else table_of(study) if redraw else None
    if source or changed & {"factors", "between"}:
        fit_to_table(study, table, settings)
    is_large = may_wait and redraw and material.is_large(study, len(table.rows) if table else 0)
    drawn = kind_of(study).draw(table) if redraw and not is_large else None
    with locked_study(study) as stored:
        study.state, study.wording, study.top_ups = stored.state, stored.wording, stored.top_ups
        _require_changeable(study, frozen, redraw)
        if settings_of(stored) != before:
            raise InputError("nothing was saved, because someone else changed the settings just now; try again")
        if study.hold_minutes < stored.hold_minutes and under_way(stored).exists():
            cause = f"people in the study were told {stored.hold_minutes}, so lower it once they have finished"
            raise SettingError("hold_minutes", cause)
        study.drawing = material.new_drawing() if redraw else stored.drawing
        if changed & {*_SIZES, "per_participant"} and not study.drawing:
            _resize(study, before)
        if changed & set(Wording.KEYS) and not study.is_draft:
            _add_wording(study)
        columns = [setting.field.name for setting in COMMON.values()]
        study.save(update_fields=[*columns, "kind_settings", "drawing", "columns", "wording", "top_ups"])
        Pool.objects.filter(pk=study.pool_id).update(hold=study.hold + HOLD_MARGIN)
        if source:
            _store_table(study, table)
    if drawn:
        material.store_material(study, drawn)
    elif redraw:
        material.draw_in_a_job(study)
    return bool(changed or source)


def open_study(study: Study) -> None:
    """Let participants in. The first time, this freezes the material, the rules and the preregistration."""
    version = _version(study)
    try:
        study.refresh_from_db()  # so that what is frozen is what that version holds
    except Study.DoesNotExist:
        raise StudyDeleted from None
    is_ready = study.is_draft and not study.drawing
    report = analysis_of(study).opening_tables() if is_ready else None
    preregistration = write_preregistration(study) if is_ready else ""
    with locked_study(study) as stored:
        _require_way_back(stored)
        if stored.drawing:
            raise InputError("the study cannot open until its material has been drawn")
        if stored.is_draft:
            if study.drawing or _version(study) != version + 1:  # this lock is the one change since
                raise InputError("the study was not opened, because someone changed it just now; look at it again")
            stored.opened_at, stored.corpus_tables = timezone.now(), report.to_record() if report else None
            stored.preregistration = preregistration
            _add_wording(stored)
            stored.save(update_fields=["opened_at", "corpus_tables", "preregistration", "wording"])
        for name in ("opened_at", "corpus_tables", "preregistration", "wording"):
            setattr(study, name, getattr(stored, name))
        _move(study, stored, State.OPEN)


def pause_study(study: Study) -> None:
    """Nobody new comes in, and those who have begun carry on."""
    with locked_study(study) as stored:
        _require_opened(stored)
        _move(study, stored, State.PAUSED)


def close_study(study: Study) -> None:
    """Nobody gets another item. Those who are in it answer the one on their screen, and complete."""
    with locked_study(study) as stored:
        _require_opened(stored)
        _move(study, stored, State.CLOSED)


def copy_study(study: Study, may_wait: bool = False, slug: str = "") -> Study:
    """A draft with the same settings and the very same material. It turns away those who took the original.

    It has no completion codes, since each study on a platform has its own.
    """
    copy = Study(project=study.project, slug=slug or free_slug(f"{study.slug[:35]}-copy"), columns=study.columns)
    for name in [*(each.field.name for key, each in COMMON.items() if key not in ENDINGS), "kind_settings"]:
        setattr(copy, name, getattr(study, name))
    earlier = study.project.studies.filter(slug__in=[*study.exclude_studies, study.slug]).order_by("pk")
    copy.exclude_studies = list(earlier.values_list("slug", flat=True))
    table = table_of(study)
    if may_wait and not study.drawing and study.sampled.count() > material.LARGE_SAMPLE:
        _save_new(copy, table)
        material.draw_in_a_job(copy, copy_of=study)
    else:
        copied = material.copy_of_material(study)
        _save_new(copy, table)
        material.store_material(copy, copied)
    return copy


def delete_study(study: Study, confirmation: str = "") -> None:
    """It is hidden at once, and then deleted in short steps, so that nobody else's saves have to wait."""
    with locked_study(study) as stored:
        lock_participants(stored.participants.all())
        if is_in_use(stored) and confirmation != study.slug:
            held = "holds answers" if holds_answers(stored) else "has people in it"
            raise InputError(f"the study {held}; confirm with its name, “{study.slug}”")
        stored_reports(study).delete()
        this = Study.objects.filter(pk=study.pk)
        hide_studies(this)
        unguessable = f"deleted-{uuid.uuid4().hex}"
        this.update(slug=unguessable, drawing=material.new_drawing())
        Pool.objects.filter(pk=study.pool_id).update(slug=unguessable)
    delete_in_batches(this, Pool.objects.filter(pk__in=[stored.pool_id, stored.coding_pool_id]))


def hide_studies(studies: QuerySet[Study]) -> None:
    """While their rows are being deleted they are drafts, and their links say that they are gone."""
    for slug, language in studies.exclude(state=State.DRAFT).values_list("slug", "language"):
        DeletedStudy.objects.update_or_create(slug_digest=DeletedStudy.digest(slug), defaults={"language": language})
    studies.update(state=State.DRAFT)


def holds_answers(study: Study) -> bool:
    return answered_trials(study).exists()


def is_in_use(study: Study) -> bool:
    return holds_answers(study) or under_way(study).exists()


def _require_changeable(study: Study, frozen: list[str], redraw: bool) -> None:
    if study.is_draft:
        return
    if frozen:
        raise SettingError(frozen[0], "it was frozen when the study opened, so nothing was saved; copy the study")
    if redraw:
        raise InputError("the study has been opened, which froze its material; copy it to make changes")
    _require_way_back(study)


def _require_way_back(study: Study) -> None:
    if problem := ending_problem(study):
        raise SettingError("on_completed", problem)


def _require_opened(study: Study) -> None:
    if study.is_draft:
        raise InputError(f"“{study.slug}” has not been opened yet")


def _version(study: Study) -> int:
    return Pool.objects.filter(pk=study.pool_id).values_list("version", flat=True).first() or 0


def _resize(study: Study, before: Mapping[str, Any]) -> None:
    if not study.is_draft:
        key = _SIZES[not study.wanted_participants]
        after, now = COMMON[key].read(study), timezone.now().isoformat(timespec="seconds")
        answers = counted_trials(study).count()
        study.top_ups = [*study.top_ups, TopUp(at=now, answers=answers, setting=key, before=before[key], after=after)]
    material.set_quotas(study)


def _add_wording(study: Study) -> None:
    study.wording += 1
    texts = {key: getattr(study, key) for key in Wording.KEYS}
    study.wordings.create(number=study.wording, texts=texts, saved_at=timezone.now())


@transaction.atomic
def _save_new(study: Study, table: StimulusTable | None) -> None:
    try:
        study.pool = handout.create_pool(study.slug, study.hold + HOLD_MARGIN, spread=True)
    except InputError as error:
        raise SettingError("slug", str(error)) from None
    study.drawing = material.new_drawing()
    study.save()
    DeletedStudy.objects.filter(slug_digest=DeletedStudy.digest(study.slug)).delete()
    _store_table(study, table)


def _store_table(study: Study, table: StimulusTable | None) -> None:
    study.table_rows.all().delete()
    rows = (TableRow(study=study, where=row.where, cells=row.cells) for row in (table.rows if table else ()))
    TableRow.objects.bulk_create(rows, batch_size=200)


def _move(study: Study, stored: Study, state: Study.State) -> None:
    Study.objects.filter(pk=study.pk).update(state=state)
    if state == State.CLOSED != stored.state:
        handout.expire(study.pool_id)  # whoever had stopped by now is not in it, and gets no short way to the end
    if State.CLOSED in (state, stored.state):
        judge_unfinished(stored, has_stopped=state == State.CLOSED)
    study.state = state
