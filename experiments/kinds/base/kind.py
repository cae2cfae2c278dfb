"""A kind of study as the builder sees it: its settings and its material. docs/architecture.md has the recipe."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, NamedTuple

from django import forms
from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_noop

from annotate.corpus.selectors import gold_documents
from annotate.models import Document, Place
from experiments.design.sampling import Candidate
from experiments.design.table import SYSTEM, TEST, StimulusRow, StimulusTable, check_design, levels_of, read_marks
from experiments.kinds.base.material import Material
from experiments.kinds.base.sampling import ALL, SCOPES, draw_documents, draw_ids, has_entities, narrowed
from experiments.kinds.base.settings import Section, Setting, SettingError
from experiments.models import Stimulus, Study, StudyText
from experiments.phrases import translated
from reg_core.corpus import Text
from reg_core.errors import InputError
from reg_core.tokens import word_count
from reg_core.wording import count

_CRITERION = gettext_noop("readability, grammaticality and fluency")
_CONSENT = gettext_noop("""\
This is a research study on how texts refer to people, places and things. {task}

- Taking part is voluntary. You can stop at any time by closing the page.
- We store your answers and the time that you take over them. We do not store your name or your IP address.
- If you came from a recruitment platform, we store your ID there, so that you can be rewarded.
- Answers may be published for research, under a random code.
- Until then, you can ask the researchers to erase yours.
""")


class DefaultTexts(NamedTuple):
    """What a study tells its participants, until a researcher edits it. Mark each text with `gettext_noop`."""

    title: str
    task: str  # a sentence of the consent form
    instructions: str
    comprehension_question: str

    def settings(self, language: str) -> dict[str, str]:
        title, task, instructions, question = (translated(text, language).strip() for text in self)
        return {
            "title": title,
            "consent": translated(_CONSENT, language).format(task=task).strip(),
            "instructions": instructions,
            "criterion": translated(_CRITERION, language),
            "comprehension_question": question,
        }


class Rule(NamedTuple):
    """A sign of a careless participant. It is a condition on their `tallies` and on `with_counts`."""

    cause: str  # up to 16 characters
    label: str
    condition: Q
    excludes: bool  # otherwise it only flags
    description: str  # it completes “to exclude anyone who …”
    tallies: Mapping[str, Any] = {}


class Kind(ABC):
    """One study, seen as its kind."""

    name: ClassVar[str]  # the `kind` of a study file
    question: ClassVar[str]  # with `summary`, its card on the Studies page
    summary: ClassVar[str]
    default_texts: ClassVar[DefaultTexts]
    example_table: ClassVar[str] = ""  # CSV, which its card offers as a template
    items_label: ClassVar[str] = "Items"  # in the plan
    has_criterion: ClassVar[bool] = True  # false if its pages ask questions of their own
    learns_from_pilots: ClassVar[bool] = False  # even without factors
    rows_per_filler: ClassVar[int] = 1
    left_out_because = "they had no text from the study’s systems"

    entities = Setting[str](models.CharField("References to", max_length=8, choices=SCOPES, default=ALL), redraws=True)
    pilot = Setting[str](models.CharField("Pilot", blank=True, max_length=50), Section.SIZE)

    def __init__(self, study: Study) -> None:
        self.study = study

    # Settings

    @classmethod
    @cache
    def settings(cls) -> dict[str, Setting[Any]]:
        declared = (each for owner in reversed(cls.__mro__) for each in vars(owner).values())
        return {each.key: each for each in declared if isinstance(each, Setting)}

    def has_material(self) -> bool:
        """Whether to offer a study of this kind on the project's texts."""
        return gold_documents(self.study.project).exists()

    def suggestions(self, from_table: bool) -> dict[str, Any]:
        """The settings that the builder starts from, where those are not the defaults."""
        return {}

    def adapt_builder(self, fields: dict[str, forms.Field], from_table: bool) -> None:
        """Replace or remove fields of a draft's builder, where they depend on the project."""
        if not self.has_criterion:
            del fields["criterion"]
        if from_table or not (has_entities(self.study.project) or self.entities != ALL):
            del fields["entities"]
        pilots = {slug: slug for slug in (*self.pilots().values_list("slug", flat=True), self.pilot) if slug}
        if pilots and (self.learns_from_pilots or from_table):
            hint = "The plan takes from its answers how much people and texts vary."
            choices = {"": "None: assume typical answers"} | pilots
            fields["pilot"] = forms.ChoiceField(label="Pilot", help_text=hint, choices=choices, required=False)
        else:
            del fields["pilot"]

    def pilots(self) -> QuerySet[Study]:
        """The project's other studies of this kind that have answers."""
        counted = Place.objects.filter(pool=OuterRef("pool"), state=Place.State.COUNTED)
        others = self.study.project.studies.filter(Exists(counted), kind=self.name).exclude(pk=self.study.pk)
        return others.order_by("-pk")

    def table_defaults(self, table: StimulusTable) -> dict[str, Any]:
        """The settings that a new table, or a change of factors, starts afresh."""
        return {}

    def check_settings(self) -> None:  # noqa: B027
        """Raise a `SettingError` if settings that are each valid do not fit together."""

    def rules(self) -> list[Rule]:
        """Its own. Every kind has those for failed checks, speed and accuracy."""
        return []

    @abstractmethod
    def task_sentence(self) -> str:
        """What participants did, for a paper. It ends without a full stop."""

    def pairs(self) -> list[tuple[str, str]]:
        """The systems that it sets against each other."""
        return []

    def decisions(self) -> float:
        """The mean number of answers that one item asks for."""
        return 1

    # Material

    def draw(self, table: StimulusTable | None) -> Material:
        """Unsaved texts and stimuli, from the table if there is one and otherwise from the project."""
        material = Material()
        if not table:
            self.draw_corpus(material)
            return material
        if self.entities != ALL:
            raise SettingError("entities", "uploaded passages are shown whole, as they are")
        try:
            self.draw_table(table, material)
        except SettingError:
            raise
        except InputError as error:
            raise SettingError("passages", str(error)) from None
        return material

    @abstractmethod
    def draw_corpus(self, material: Material) -> None: ...

    @abstractmethod
    def from_row(self, row: StimulusRow) -> Stimulus:
        """What the row shows. The caller adds its text, label, condition and cells."""

    def is_asked(self, stimulus: Stimulus) -> bool:
        """False if its answer is known without asking anyone, and `Analysis.unasked` gives it."""
        return True

    def draw_texts(self, notes: list[str]) -> Iterator[tuple[int, Text]]:
        """A sample of the gold, by document, with marks only on the entities that the study is about."""
        usable = None if self.entities == ALL else lambda text: narrowed(text, self.entities).mentions
        also = self.entities_needed()
        for document in draw_documents(self.study, gold_documents(self.study.project), notes, also, usable):
            yield document.pk, narrowed(document.as_text(), self.entities)

    def usable_documents(self) -> QuerySet[Document]:
        return gold_documents(self.study.project)

    def available_texts(self) -> int:
        """How many texts a larger sample could have."""
        study = self.study
        if study.texts:
            return len(study.texts)
        if study.has_table:
            others = study.stimuli.exclude(purpose=TEST).values("text").distinct().count()
            return study.table_rows.values("cells__item").distinct().count() - others
        documents = self.usable_documents().exclude(gold=[])
        return (documents.filter(split=study.split) if study.split else documents).count()

    def entities_needed(self) -> str:
        """The words to put after “references” in a message, such as “ to the main subject”."""
        return "" if self.entities == ALL else f" to {SCOPES[self.entities].removeprefix('Only ')}"

    @property
    def factors(self) -> list[str]:
        """The columns that tell an item's rows apart."""
        return self.study.factors or [SYSTEM] * (SYSTEM in self.study.columns)

    @property
    def trial_factors(self) -> list[str]:
        """Those of which one trial shows one level."""
        return self.factors

    @property
    def held_columns(self) -> set[str]:
        """The table's columns that a stimulus holds in other ways than in its `cells`."""
        return {"item", "text", "purpose", "source"}

    def draw_table(self, table: StimulusTable, material: Material) -> None:
        if not self.study.has_lists:  # tables of systems' outputs often repeat a row
            table = table._replace(rows=list({tuple(sorted(row.cells.items())): row for row in table.rows}.values()))
        check_design(table, self.factors, is_crossed=self.study.has_lists)
        levels = levels_of(table, self.factors)
        rank = {(name, level): index for name in levels for index, level in enumerate(levels[name])}
        items: dict[str, list[StimulusRow]] = defaultdict(list)
        for row in table.rows:
            items[row["item"]].append(row)
        made, tests = {}, []
        for item, rows in items.items():
            if rows[0].purpose == TEST:
                rows.sort(key=lambda row: [rank[name, row[name]] for name in levels])
                tests.append(item)
            elif len(rows) != self.rows_per_filler:
                needed = count(self.rows_per_filler, "row")
                raise rows[-1].error(f"the {rows[0].purpose} item “{item}” needs {needed}, and has {len(rows)}")
            made[item] = list(self.table_stimuli(StudyText(text_id=item, title=item), rows))
        if not (usable := [Candidate(item) for item in tests if made[item]]):
            raise InputError(f"its items cannot be used, because {self.left_out_because}")
        if left_out := len(tests) - len(usable):
            material.notes.append(f"Uploaded items left out because {self.left_out_because}: {left_out:,}.")
        unsampled = set(tests).difference(draw_ids(self.study, usable, material.notes))
        for item, stimuli in made.items():
            if item not in unsampled:
                material.texts.append(stimuli[0].text)
                material.stimuli += stimuli

    def table_stimuli(self, sampled: StudyText, rows: Sequence[StimulusRow]) -> Iterable[Stimulus]:
        """From the rows of one item."""
        for row in rows:
            stimulus = self.from_row(row)
            stimulus.text, stimulus.purpose, stimulus.condition = sampled, row.purpose, self.condition_of(row)
            stimulus.label = f"{row['item']}: {stimulus.condition}" if stimulus.condition else row["item"]
            stimulus.words = word_count(read_marks(row).text)
            stimulus.cells = {column: cell for column, cell in row.cells.items() if column not in self.held_columns}
            yield stimulus

    def condition_of(self, row: StimulusRow) -> str:
        return ", ".join(row[name] for name in self.trial_factors) if row.purpose == TEST else ""
