"""The sets of a project's texts that systems are trained, run and scored on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlencode

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.urls import reverse

from annotate.corpus.selectors import gold_documents, texts_of
from annotate.models import Document, Place, Pool, Project
from experiments.models import Study, StudyText
from experiments.models.runs import ReferenceSplit, Run
from experiments.studies.selectors import (
    answered_texts,
    counted_trials,
    is_simulated,
    studies_with_test_sets,
    study_documents,
    study_version,
)
from reg_core.corpus import Text, outermost
from reg_core.errors import InputError
from reg_core.wording import count

SEE_SCORES = "See the scores"


@dataclass(frozen=True)
class Selection:
    project: Project
    key: str
    phrase: str  # for the middle of a sentence
    documents: QuerySet[Document]
    size: int
    study: Study | None = None  # one that makes a test set: it has its own copy of the marks, and people's answers
    split: ReferenceSplit | None = None  # of these texts' references, only those in its test part are scored

    @property
    def label(self) -> str:
        return f"{self.phrase[0].upper()}{self.phrase[1:]} ({count(self.size, 'text')})"

    def has_answers(self) -> bool:
        return self.study is not None and counted_trials(self.study).exists()

    def is_simulated(self) -> bool:
        return self.project.simulated or (self.study is not None and is_simulated(self.study))

    def texts(self, among: QuerySet[Document] | None = None) -> Iterator[Text]:
        documents = self.documents if among is None else among
        if self.study is None:
            return texts_of(documents)
        # Participants never saw a profile, so the current one will do. A text imported again may have a new id.
        rows = self.study.sampled.filter(document__in=documents)
        now = {old: new for old, *new in rows.values_list("text_id", "document__text_id", "document__profile")}
        texts = (text for text in answered_texts(self.study, documents) if text.id in now)
        return (replace(text, id=now[text.id][0], profile=now[text.id][1]) for text in texts)

    def scored_slots(self, texts: Sequence[Text]) -> dict[str, list[bool]]:
        """By text id, whether each slot is scored."""
        if self.split:
            return self.split.in_part(texts, "test")
        return {text.id: [True] * len(outermost(text.mentions)) for text in texts}

    def url(self, route: str, runs: Iterable[Run] = (), **more: str) -> str:
        """A page about some runs on these texts."""
        query = urlencode({"run": [run.pk for run in runs], "texts": self.key, **more}, doseq=True)
        return f"{reverse(route, args=[self.project.slug])}?{query}"

    def version(self) -> str:
        texts = Pool.objects.get(pk=self.project.pool_id).version
        return f"{texts}/{study_version(self.study)}" if self.study else str(texts)


def selections(project: Project) -> list[Selection]:
    """Those that hold any text, with the ones that training leaves out first."""
    gold = gold_documents(project)
    sizes = gold.aggregate(
        test=Count("pk", filter=Q(split="test")), dev=Count("pk", filter=Q(split="dev")), all=Count("pk")
    )
    studies = studies_with_test_sets(project).annotate(size=Count("sampled__document")).order_by("-pk")
    every = [
        Selection(project, "test", "the test split", gold.filter(split="test"), sizes["test"]),
        *(
            Selection(
                project,
                f"study-{study.slug}",
                f"the study “{study.slug}”",
                study_documents(project, study),
                study.size,
                study,
            )
            for study in studies
        ),
        *map(split_selection, project.reference_splits.order_by("pk")),
        Selection(project, "dev", "the dev split", gold.filter(split="dev"), sizes["dev"]),
        Selection(project, "gold", "all the gold", gold, sizes["all"]),
    ]
    return [selection for selection in every if selection.size]


def split_selection(split: ReferenceSplit) -> Selection:
    documents = split.documents("test")
    return Selection(split.project, split.key, f"the split “{split}”", documents, documents.count(), split=split)


def find_selection(project: Project, key: str) -> Selection:
    offered = {selection.key: selection for selection in selections(project)}
    if key not in offered:
        raise InputError(f"the project has no texts called “{key}”; it has {', '.join(offered) or 'no gold'}")
    return offered[key]


def held_out(project: Project) -> list[Selection]:
    return [selection for selection in selections(project) if selection.study or selection.key == "test"]


def training_documents(project: Project, split: ReferenceSplit | None = None) -> QuerySet[Document]:
    """A split of the references pools the texts' own splits. No text of a study is ever among them."""
    texts = split.documents() if split else gold_documents(project).exclude(split="test")
    return texts.exclude(pk__in=study_documents(project).values("pk"))


def answered_studies(project: Project) -> list[str]:
    """The slugs of those that have participants' expressions for slots."""
    counted = Place.objects.filter(pool=OuterRef("pool"), state=Place.State.COUNTED)
    return list(studies_with_test_sets(project).filter(Exists(counted)).order_by("-pk").values_list("slug", flat=True))


def answered_for_training(project: Project, slug: str, learned_from: Sequence[str]) -> Iterator[Text]:
    """A study's answered texts, less the test split and the texts of any study that is not `learned_from`."""
    selection = find_selection(project, f"study-{slug}")
    others = StudyText.objects.filter(study__project=project).exclude(study__slug__in=learned_from)
    kept_apart = others.exclude(document=None).values("document")
    texts = selection.texts(selection.documents.exclude(split="test").exclude(pk__in=kept_apart))
    return (text for text in texts if any(mention.answers for mention in text.mentions))
