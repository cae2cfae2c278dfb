"""Train, dev and test: for texts that came without a split, and drawn afresh over all references."""

from collections import Counter

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse

from annotate.base import handout, jobs
from annotate.base.batching import batches
from annotate.corpus.selectors import gold_documents, texts_of
from annotate.models import Document, Job, Project
from experiments.models.runs import ReferenceSplit, SplitText
from reg_core.corpus import SPLITS, Text, outermost
from reg_core.errors import InputError
from reg_core.evaluation.splits import SplitBy, split_references, split_texts
from reg_core.formats.webnlg_texts import row_numbers
from reg_core.slots import slot_entities


def unsplit_documents(project: Project) -> QuerySet[Document]:
    return gold_documents(project).filter(split="")


def split_gold(project: Project, seed: int = 1) -> Counter[str]:
    """Deal the gold texts that have no split 8:1:1, as `regweb split --by entity` does, and count each part."""
    with handout.locked(project.pool_id):
        rows = unsplit_documents(project).values_list("text_id", "title")
        texts = [Text(text_id, title, "") for text_id, title in rows]
        if len({text.title for text in texts}) < 3:
            raise InputError("splitting takes at least three gold texts that have different titles and no split")
        parts = split_texts(texts, "entity", seed)
        for split, part in parts.items():
            for batch in batches(text.id for text in part):
                project.documents.filter(text_id__in=batch).update(split=split)
    return Counter({split: len(part) for split, part in parts.items()})


def start_drawing(project: Project, user: User | None, by: str, seed: int) -> Job:
    _require_new(split := ReferenceSplit(project=project, by=by, seed=seed))
    return jobs.start(drawing_job, f"Drawing the split “{split}”", project, user, by=by, seed=seed)


@jobs.named("draw_split")
def drawing_job(attempt: jobs.Attempt, by: SplitBy, seed: int) -> jobs.Outcome:
    """References are taken in the order of WebNLG's files, so that a seed draws what `regweb split` draws."""
    project, gold = attempt.project, gold_documents(attempt.project)
    references = []
    for text in attempt.each(texts_of(gold), gold.count()):
        entities, rows, slots = slot_entities(text), row_numbers(text), outermost(text.mentions)
        folder = SPLITS.index(text.split) if text.split in SPLITS else 0
        for index, slot in enumerate(slots):
            references.append(
                (folder, rows[index] if len(rows) == len(slots) else 0, text.id, index, entities[slot.entity])
            )
    references.sort()
    parts = split_references([entity for *_, entity in references], by, seed)
    by_text: dict[str, str] = {}
    for (text_id, _), part in sorted(zip((each[2:4] for each in references), parts, strict=True)):
        by_text[text_id] = by_text.get(text_id, "") + str(SPLITS.index(part))
    with handout.locked(project.pool_id):
        _require_new(split := ReferenceSplit(project=project, by=by, seed=seed))
        split.save()
        SplitText.objects.bulk_create((SplitText(split=split, text_id=t, parts=p) for t, p in by_text.items()), 500)
    summary = "Drew {train:,} references for train, {dev:,} for dev and {test:,} for test.".format_map(Counter(parts))
    url = f"{reverse('train', args=[project.slug])}?split={split.pk}"
    return jobs.Outcome(summary, url, action="Train on this split")


def delete_split(split: ReferenceSplit) -> None:
    with handout.locked(split.project.pool_id):
        if model := split.trained_models.first():
            raise InputError(f"“{model.name}” was trained on that split; delete the model first")
        split.delete()


def _require_new(split: ReferenceSplit) -> None:
    if split.project.reference_splits.filter(by=split.by, seed=split.seed).exists():
        raise InputError(f"the split “{split}” has been drawn already; another seed draws another")
