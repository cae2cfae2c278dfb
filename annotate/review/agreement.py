"""A project's own tables: agreement between its annotators, and what its gold holds."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.base.access import researcher_view
from annotate.base.reports.sources import Source
from annotate.base.reports.store import INLINE_SIZE, current_report
from annotate.corpus.selectors import ArrayLength, counted_assignments, gold_documents, marked_texts, texts_of
from annotate.models import Place, Pool, Project
from reg_core import stats
from reg_core.corpus import EMPTY, Text
from reg_core.options import with_options
from reg_core.report import Report
from reg_core.slots import Example, examples_of

_OF_A_MARK = ("role", "type", "origin", "entity")


class ProjectSource(Source):
    answer_header = ("text", "title", "subdomain", "annotator", "start", "end", "expression", *_OF_A_MARK)

    def __init__(self, project: Project) -> None:
        self.project, self.key = project, project.slug

    def version(self) -> str:
        return str(Pool.objects.values_list("version", flat=True).get(pk=self.project.pool_id))

    def size(self) -> int:
        """The marked texts and their marks. Where the texts alone are too many, the marks need no counting."""
        marked = (counted_assignments(self.project), "mentions"), (gold_documents(self.project), "gold")
        texts = sum(rows.count() for rows, _ in marked)
        if texts > INLINE_SIZE:
            return texts
        return texts + sum(rows.aggregate(marks=Sum(ArrayLength(field), default=0))["marks"] for rows, field in marked)

    def build(self) -> Report:
        project = self.project
        settings = {
            "project": project.slug,
            "annotators_per_text": project.per_text,
            "texts_for_everyone": project.shared_size,
            "suggestions": project.suggestions,
            "suggestions_on_texts_for_everyone": project.suggest_on_shared,
        }
        return Report(project.name, settings=settings) + self._agreement() + self._gold()

    def answers(self) -> Iterator[Sequence[Any]]:
        """A row for each mark, and one without a span for a text that was finished with none."""
        for text in marked_texts(counted_assignments(self.project)):
            whose = (text.id, text.title, text.subdomain, text.annotator)
            for mark in text.mentions:
                yield *whose, mark.start, mark.end, text.expression(mark) or EMPTY, *attrgetter(*_OF_A_MARK)(mark)
            if not text.mentions:
                yield *whose, *[None] * (len(self.answer_header) - len(whose))

    def _agreement(self) -> Report:
        counted = counted_assignments(self.project)
        if not self._count(Place.State.COUNTED) and gold_documents(self.project).exists():
            return Report("")  # an imported corpus: there were no annotators to agree
        suggested = set(counted.filter(suggested=True).values_list("document__text_id", flat=True))
        report = stats.span_report(marked_texts(counted), suggested, data=self.key)
        if surplus := self._count(Place.State.SURPLUS):
            return report.with_note(f"Annotations left out because they came after their text was full: {surplus:,}.")
        return report

    def _gold(self) -> Report:
        from reg_core.evaluation import frequency_table, frequent_choice_table

        gold = gold_documents(self.project)
        train = _bare_examples(texts_of(gold.exclude(split__in=["dev", "test"])), options=False)
        test_texts = (with_options(text, self.project.pronouns) for text in texts_of(gold.filter(split="test")))
        test = _bare_examples(test_texts, options=True)
        tables = [frequency_table(train, data=f"{self.key}, without dev and test")] if train else []
        if train and test:
            tables.append(frequent_choice_table(train, test, data=self.key))
        return Report("", tables)

    def _count(self, state: Place.State) -> int:
        return self.project.pool.places.filter(state=state).count()


@researcher_view
def agreement_page(request: HttpRequest, project: Project) -> HttpResponse:
    is_annotated = project.pool.places.filter(state=Place.State.COUNTED).exists()
    has_tables = is_annotated or gold_documents(project).exists()
    shown = current_report(ProjectSource(project)) if has_tables else None
    return render(request, "review/agreement.html", {"project": project, "shown": shown, "is_annotated": is_annotated})


def find_project_source(key: str) -> Source | None:
    project = Project.objects.select_related("pool").filter(slug=key).first()
    return ProjectSource(project) if project else None


def _bare_examples(texts: Iterable[Text], options: bool) -> list[Example]:
    """Without the contexts, which these tables do not read and which would fill the memory in a big project."""
    bare: dict[str, Any] = {"before": "", "after": "", "profile": "", "earlier": (), "later": ()}
    if not options:
        bare["options"] = ()
    return [replace(example, slot=replace(example.slot, **bare)) for text in texts for example in examples_of(text)]
