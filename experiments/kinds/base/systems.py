"""The kinds that show what systems wrote: for the project's texts, or as a table has it."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from django import forms
from django.db import models
from django.db.models import QuerySet

from annotate.models import Document
from experiments.design.table import SYSTEM, TEST, StimulusRow, StimulusTable, read_marks
from experiments.kinds.base.kind import Kind
from experiments.kinds.base.material import Material, study_text
from experiments.kinds.base.sampling import ALL, draw_documents, slots_in_scope
from experiments.kinds.base.settings import Lines, Setting, SettingError
from experiments.models import Stimulus, StudyText, Version
from experiments.versions import ORIGINAL, NothingToLearnFrom, StudySystems, UnknownSystem, offered_systems, version_of
from experiments.versions.passages import originals
from reg_core.corpus import Text
from reg_core.tokens import word_count
from reg_core.wording import in_prose

_MAX_SYSTEMS = 30
_ONLY_SYSTEM = "all"  # of a table with one row for each item


def source_setting() -> Setting[bool]:
    """For the kinds that take a table of passages, as `show_source`."""
    hint = "From the table’s source column, if it has one."
    return Setting(models.BooleanField("Show what the passages were generated from", default=True, help_text=hint))


def against_setting() -> Setting[str]:
    """As `against`: one system to set against each of the others, or blank for all pairs."""
    return Setting(models.CharField("Pairs", blank=True, max_length=120), redraws=True)


class Versions(NamedTuple):
    """One sampled text, as each system wrote it."""

    sampled: StudyText
    text: Text | None  # None for an item of a table
    by_system: dict[str, Version]  # in the study's order; a table may lack some


class SystemsKind(Kind):
    """A trial shows one version of a text."""

    fewest_systems = 1
    texts_need = "and output from all these systems"  # it ends the message that no text of the project will do

    systems = Lines(models.JSONField("Systems", default=list), redraws=True)

    @abstractmethod
    def stimuli(self, versions: Versions) -> Iterable[Stimulus]:
        """The text's items, each with its `text`, `label`, `words`, `versions` and `condition`."""

    def text_filter(self) -> Callable[[Text], object] | None:
        """Whether one of the project's texts gives any stimulus, or None if all do."""
        return None if self.entities == ALL else lambda text: slots_in_scope(text, self.entities)

    def changed_slot(self, text: Text) -> int | None:
        """The index of the one slot that systems write, if they do not write them all."""
        return None

    def check_systems(self) -> None:
        """Validate the `systems` setting. This runs before drawing, after an uploaded table has filled it in."""
        if not self.fewest_systems <= len(self.systems) <= _MAX_SYSTEMS:
            limits = f"from {self.fewest_systems} to {_MAX_SYSTEMS}"
            raise SettingError("systems", f'name {limits}, such as "original" and "frequent-s4"')

    def suggestions(self, from_table: bool) -> dict[str, Any]:
        return {} if from_table else {"systems": [ORIGINAL, "frequent-s4"]}

    def adapt_builder(self, fields: dict[str, forms.Field], from_table: bool) -> None:
        super().adapt_builder(fields, from_table)
        if not from_table:
            fields.pop("show_source", None)
        if offered := self.offered(from_table):
            fields["systems"] = forms.MultipleChoiceField(choices=offered, widget=forms.CheckboxSelectMultiple)
        else:
            del fields["systems"]

    def pairs(self) -> list[tuple[str, str]]:
        against = self.study.kind_settings.get("against", "")
        return [pair for pair in combinations(self.systems, 2) if against in ("", *pair)]

    def offer_against(self, fields: dict[str, forms.Field], from_table: bool) -> None:
        if offered := self.offered(from_table):
            pairs = {"": "All pairs"} | {name: f"{name} against each of the others" for name in offered}
            hint = "Fewer comparisons find a difference with fewer answers."
            fields["against"] = forms.ChoiceField(label="Pairs", help_text=hint, choices=pairs, required=False)
        else:
            del fields["against"]

    def check_against(self, against: str) -> None:
        if against and against not in self.systems:
            raise SettingError("against", f"“{against}” is not one of the study’s systems")

    def usable_documents(self) -> QuerySet[Document]:
        try:
            return StudySystems(self.study.project, self.systems, self.study.texts).documents()
        except UnknownSystem:  # it came with a zip, or has been deleted
            return Document.objects.none()

    def table_defaults(self, table: StimulusTable) -> dict[str, Any]:
        return {"systems": []}

    def systems_sentence(self) -> str:
        """For a study without lists. It ends in a space, unless it is empty."""
        if self.study.has_lists or self.systems == [_ONLY_SYSTEM]:
            return ""
        names = in_prose(self.systems, _MAX_SYSTEMS)
        return f"The systems were {names}. " if len(self.systems) > 1 else f"The only system was {names}. "

    def beside_source(self) -> str:
        """Words to follow “a text”, if any was shown with its source."""
        tests = (
            self.study.stimuli.filter(purpose=TEST, is_asked=True) if self.study.has_table else Stimulus.objects.none()
        )
        has_source = {text: versions[0]["source"] for text, versions in tests.values_list("text", "versions")}
        if not (shown := sum(map(bool, has_source.values()))):
            return ""
        return " beside its source" + (
            "" if shown == len(has_source) else f" where it had one ({shown:,} of {len(has_source):,})"
        )

    def offered(self, from_table: bool) -> dict[str, str]:
        """The systems that the builder lists, with their labels. A table has none until it is uploaded."""
        if from_table:
            has_choice = self.study.pk and not self.study.has_lists
            rows = self.study.table_rows.order_by("pk").values_list("cells", flat=True) if has_choice else ()
            return {cells[SYSTEM]: cells[SYSTEM] for cells in rows if SYSTEM in cells}
        summaries = offered_systems(self.study.project)
        labels = {name: f"{name}: {summary[0].lower()}{summary[1:]}" for name, summary in summaries.items()}
        return labels | {name: name for name in self.systems if name not in labels}

    def draw_corpus(self, material: Material) -> None:
        for versions in self._from_corpus(material.notes):
            material.texts.append(versions.sampled)
            material.stimuli += self.stimuli(versions)

    def draw_table(self, table: StimulusTable, material: Material) -> None:
        # Tables often give an item's source on one row only. Every version gets it, so that none stands out.
        sources = {row["item"]: {"source": row["source"]} for row in reversed(table.rows) if row["source"]}
        table = table._replace(
            rows=[StimulusRow(row.where, sources.get(row["item"], {}) | row.cells) for row in table.rows]
        )
        offered = list(dict.fromkeys(map(self.system_of, table.tests)))
        self.systems = offered if self.study.has_lists else self.systems or offered
        if unknown := [name for name in self.systems if name not in offered]:
            raise SettingError("systems", f"the table has no passages from “{unknown[0]}”")
        super().draw_table(table, material)
        if not self.study.has_lists or self.fewest_systems > 1:
            self.check_systems()

    @property
    def held_columns(self) -> set[str]:
        return super().held_columns | {SYSTEM}.difference(self.study.factors)

    def system_of(self, row: StimulusRow) -> str:
        return row[SYSTEM] or self.condition_of(row) or (_ONLY_SYSTEM if row.purpose == TEST else "")

    def table_stimuli(self, sampled: StudyText, rows: Sequence[StimulusRow]) -> Iterable[Stimulus]:
        return super().table_stimuli(sampled, self.wanted(rows))

    def wanted(self, rows: Sequence[StimulusRow]) -> list[StimulusRow]:
        return [row for row in rows if row.purpose != TEST or self.system_of(row) in self.systems]

    def from_row(self, row: StimulusRow) -> Stimulus:
        return Stimulus(versions=[self.row_version(row, self.system_of(row))])

    def row_version(self, row: StimulusRow, system: str) -> Version:
        marked = read_marks(row)
        if several := next((options for options in marked.options if len(options) > 1), None):
            raise row.error(f"“[[{'|'.join(several)[:60]}]]” is a drop-down, which only a choice study has")
        return Version(system=system, passage=marked.text, spans=marked.spans, source=row["source"])

    def _from_corpus(self, notes: list[str]) -> Iterator[Versions]:
        self.check_systems()
        try:
            systems = StudySystems(self.study.project, self.systems, self.study.texts)
            also = f"{self.entities_needed()} {self.texts_need}"
            sample = draw_documents(self.study, systems.documents(), notes, also, self.text_filter())
            drawn = {document.pk: document.as_text() for document in sample}
            written = systems.expressions(list(drawn.values()), notes)
        except UnknownSystem as error:
            raise SettingError("systems", str(error)) from None
        except NothingToLearnFrom as error:
            raise SettingError("sample", str(error)) from None
        for pk, text in drawn.items():
            by_system = {name: self._version(name, text, written[name][text.id]) for name in self.systems}
            for name, version in by_system.items():
                if text.id in systems.trained_on[name]:
                    version["trained"] = True
            yield Versions(study_text(pk, text), text, by_system)

    def _version(self, system: str, text: Text, written: Sequence[str]) -> Version:
        expressions = originals(text)
        for index in slots_in_scope(text, self.entities):
            expressions[index] = written[index]
        passage, spans = version_of(text, expressions, self.changed_slot(text))
        return Version(system=system, passage=passage, spans=spans, source="", language=text.language or "en")


class ComparingKind(SystemsKind):
    """A trial shows several versions of a text at once. In a table they are rows that differ in `compared` alone."""

    fewest_systems = 2
    rows_per_filler = 2

    @property
    def compared(self) -> str:
        return SYSTEM if SYSTEM in self.study.columns or not self.study.factors else self.study.factors[0]

    @property
    def factors(self) -> list[str]:
        return list(dict.fromkeys([*self.study.factors, self.compared]))

    @property
    def trial_factors(self) -> list[str]:
        return [name for name in self.factors if name != self.compared]

    def draw_table(self, table: StimulusTable, material: Material) -> None:
        if self.compared not in table.columns:
            raise SettingError("passages", "no column is named system; add one, or name the factor that is compared")
        if self.compared in self.study.between:
            raise SettingError("between", f"each page compares levels of {self.compared}, so everyone meets them all")
        super().draw_table(table, material)

    @property
    def held_columns(self) -> set[str]:
        return super().held_columns | {self.compared}

    def system_of(self, row: StimulusRow) -> str:
        return row[self.compared]

    def table_stimuli(self, sampled: StudyText, rows: Sequence[StimulusRow]) -> Iterator[Stimulus]:
        if rows[0].purpose != TEST:
            names = [self.system_of(row) for row in rows]
            names = names if all(names) and len(set(names)) == len(names) else [str(n + 1) for n in range(len(rows))]
            versions = list(map(self.row_version, rows, names))
            words = sum(word_count(version["passage"]) for version in versions)
            yield self._with_cells(Stimulus(text=sampled, label=sampled.text_id, words=words, versions=versions), rows)
            return
        conditions: dict[str, dict[str, StimulusRow]] = defaultdict(dict)
        for row in self.wanted(rows):
            conditions[self.condition_of(row)][self.system_of(row)] = row
        for condition, own in conditions.items():
            by_system = {name: self.row_version(own[name], name) for name in self.systems if name in own}
            for stimulus in self.stimuli(Versions(sampled, None, by_system)):
                if condition:
                    stimulus.condition = f"{condition}, {stimulus.condition}".removesuffix(", ")
                    stimulus.label = f"{sampled.text_id}: {stimulus.condition}"
                yield self._with_cells(stimulus, [own[version["system"]] for version in stimulus.versions])

    def _with_cells(self, stimulus: Stimulus, rows: Sequence[StimulusRow]) -> Stimulus:
        """A cell in which the rows differ gets all their values, between bars."""
        stimulus.purpose, stimulus.cells = rows[0].purpose, {}
        for column in {column for row in rows for column in row.cells} - self.held_columns:
            values = dict.fromkeys(row[column] for row in rows if row[column])
            if len(values) > 1 and column in ("question", "choices", "correct"):
                raise rows[-1].error(f"it shares a page with {rows[0].where}, so they cannot differ in their {column}")
            stimulus.cells[column] = " | ".join(values)
        return stimulus
