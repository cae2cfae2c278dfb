"""A project's runs: storing, listing and deleting what systems wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.utils.text import get_text_list

from annotate.base import handout
from annotate.models import Project, StoredReport
from experiments.models.runs import Run, RunText, TrainedModel
from experiments.studies.selectors import drafts_naming
from experiments.versions.sources import drafts_using
from experiments.versions.stored import SlotsKey, document_ids, slots_key
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.evaluation import Output, output_record
from reg_core.slots import Example
from reg_core.systems.fingerprints import fingerprints


def delete_run(run: Run) -> None:
    with handout.locked(run.project.pool_id):
        require_unused(run)
        forget_scores(run.project)
        run.delete()


def require_unused(run: Run) -> None:
    """A draft draws its material again when its settings change, and so still needs the run."""
    if drafts := drafts_using(run, drafts_naming(run.project, run.name)):
        names = get_text_list([f"“{draft.slug}”" for draft in drafts], "and")
        studies = "the draft study" if len(drafts) == 1 else "the draft studies"
        raise InputError(f"“{run.name}” is used by {studies} {names}; take it out there first, or open or delete that")


def scores_prefix(project: Project) -> str:
    """How the keys of the project's score reports begin."""
    return f"{project.slug}:runs:"


def forget_scores(project: Project) -> None:
    StoredReport.objects.filter(project=project, key__startswith=scores_prefix(project)).delete()


def counted_runs(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Oldest first, each with the `text_count` that it has output for."""
    return runs.select_related("model").annotate(text_count=Count("texts__document", distinct=True)).order_by("pk")


def output_rows(project: Project, texts: Sequence[Text], examples: Sequence[Example], output: Output) -> list[RunText]:
    """The output for one batch of texts, less any that has been deleted meanwhile."""
    by_id = {text.id: text for text in texts}
    ids = document_ids(project.pk, by_id)
    return [
        RunText(
            document_id=ids[text_id],
            **slots_key(project, by_id[text_id], with_options=output.had_options is not False)._asdict(),
            is_complete=all(prediction.is_answer for prediction in part.predictions),
            had_profile=bool(by_id[text_id].profile),
            output=output_record(part),
        )
        for text_id, part in _by_text(examples, output)
        if text_id in ids
    ]


def save_rows(run: Run, rows: Sequence[RunText]) -> None:
    """Each replaces only what the run had for the very same slots. A model's new run is saved with its first rows."""
    with transaction.atomic():
        if run.pk is None and (model := TrainedModel.objects.select_for_update().filter(pk=run.model_id).first()):
            run.pk = model.runs.get_or_create(project=run.project, name=run.name, free=run.free)[0].pk
            run.refresh_from_db()
        if not Run.objects.filter(pk=run.pk).update(version=F("version") + 1):
            raise InputError(f"“{run.name}” has been deleted")
        for row in rows:
            row.run = run
        RunText.objects.bulk_create(
            rows,
            batch_size=500,
            update_conflicts=True,
            unique_fields=["run", "document", *SlotsKey._fields],
            update_fields=["is_complete", "had_profile", "output"],
        )


def _by_text(examples: Sequence[Example], output: Output) -> Iterator[tuple[str, Output]]:
    trained_on, learned, seen = map(set, (output.trained_on, output.learned_answers, output.seen_entities))
    pairs = zip((example.slot for example in examples), output.predictions, strict=True)
    for text_id, own in groupby(pairs, lambda pair: pair[0].text_id):
        slots, predictions = zip(*own, strict=True)
        prints = fingerprints(slots).values()
        yield (
            text_id,
            replace(
                output,
                predictions=predictions,
                trained_on=sorted(trained_on.intersection(prints)),
                learned_answers=sorted(learned.intersection(prints)),
                seen_entities=sorted(seen.intersection(slot.entity for slot in slots)),
            ),
        )
