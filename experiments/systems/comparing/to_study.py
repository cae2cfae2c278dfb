"""From runs to a study of what they wrote."""

import random

from annotate.base.batching import batches
from annotate.base.projects.services import free_slug
from annotate.corpus.selectors import texts_of
from annotate.models import Project
from experiments.kinds import KINDS
from experiments.kinds.base.systems import SystemsKind
from experiments.models import Study
from experiments.studies.services import create_study
from experiments.systems.comparing.scores import Comparison
from experiments.versions import ORIGINAL
from experiments.versions.stored import stored_outputs
from reg_core.errors import InputError

SAMPLE = 30  # texts; a draft can be given more
_MOST_CANDIDATES = 1_000


def kinds_for_runs(project: Project) -> dict[str, SystemsKind]:
    kinds = (parts.kind(Study(project=project)) for parts in KINDS.values())
    return {kind.name: kind for kind in kinds if isinstance(kind, SystemsKind) and kind.has_material()}


def create_study_of_runs(comparison: Comparison, kind_name: str) -> tuple[Study, bool]:
    """A draft between the runs and the corpus, and whether it could keep to texts that no model has learned from."""
    project = comparison.project
    if not (kind := kinds_for_runs(project).get(kind_name)):
        raise InputError("the project’s gold has no texts for that kind of study")
    is_usable = kind.text_filter() or (lambda text: True)
    # A new study shows the gold as it is now, which another study's own copy may no longer be.
    pks = list(comparison.documents().filter(has_gold=True).order_by("pk").values_list("pk", flat=True))
    # Drawn from them all, since a corpus may be sorted by subject or by length.
    gold = texts_of(project.documents.filter(pk__in=random.Random(1).sample(pks, min(len(pks), _MOST_CANDIDATES))))
    usable, unseen = [], []
    for batch in batches(gold):
        stored = stored_outputs(comparison.runs, batch, any_options=True)
        for text in filter(is_usable, batch):
            rows = [own[text.id] for own in stored if text.id in own]
            if len(rows) == len(stored) and all(row.is_complete for row in rows):
                usable.append(text.id)
                if not any(row.output["trained_on"] for row in rows):
                    unseen.append(text.id)
    if not usable:
        raise InputError("no text has a whole answer from all these systems for its present marks; run them again")
    texts = usable if comparison.selection.split else unseen or usable  # a split divides nearly every text
    settings = kind.suggestions(from_table=False) | {
        "slug": free_slug(f"{project.slug[:28]}-{kind.name}"),
        "kind": kind.name,
        "systems": [ORIGINAL, *(run.name for run in comparison.runs)],
        "texts": texts,
        "sample": min(SAMPLE, len(texts)),
    }
    return create_study(settings, project), bool(unseen)
