"""The sets of a project's texts that systems are trained, run and scored on."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from annotate.corpus.selectors import gold_documents, texts_of
from annotate.models import Document, Pool, Project
from reg_core.corpus import Text
from reg_core.errors import InputError


@dataclass(frozen=True)
class Selection:
    project: Project
    key: str
    phrase: str  # for the middle of a sentence
    documents: QuerySet[Document]

    @property
    def label(self) -> str:
        return self.phrase[0].upper() + self.phrase[1:]

    def texts(self, among: QuerySet[Document] | None = None) -> Iterator[Text]:
        return texts_of(self.documents if among is None else among)

    def version(self) -> str:
        return str(Pool.objects.get(pk=self.project.pool_id).version)


def selections(project: Project) -> list[Selection]:
    gold = gold_documents(project)
    every = [
        Selection(project, "test", "the test split", gold.filter(split="test")),
        Selection(project, "dev", "the dev split", gold.filter(split="dev")),
        Selection(project, "gold", "all the gold", gold),
    ]
    return [selection for selection in every if selection.documents.exists()]


def find_selection(project: Project, key: str) -> Selection:
    offered = {selection.key: selection for selection in selections(project)}
    if key not in offered:
        raise InputError(f"the project has no texts called “{key}”; it has {', '.join(offered) or 'no gold'}")
    return offered[key]


def held_out(project: Project) -> list[Selection]:
    return [selection for selection in selections(project) if selection.key not in ("dev", "gold")]


def training_documents(project: Project) -> QuerySet[Document]:
    return gold_documents(project).exclude(split="test")
