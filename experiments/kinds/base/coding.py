"""A kind whose typed answers are coded: its settings, its codes, and which label counts for an answer."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from django.db import models

from experiments.design.table import split_question
from experiments.kinds.base.analysis import Analysis
from experiments.kinds.base.effects import shares_of
from experiments.kinds.base.kind import Kind
from experiments.kinds.base.questions import Part, Questions
from experiments.kinds.base.settings import Section, Setting, SettingError
from experiments.kinds.base.task import Answer
from experiments.models import Coding, Stimulus, TypedAnswer
from experiments.models.design import number_field
from reg_core.corpus import ANSWER_FORMS
from reg_core.formats.spreadsheet import column_key
from reg_core.stats.analyses.lme4 import OutcomeVariable

OFF, SHOWN, CODER = "off", "shown", "coder"
_USES_OF_THE_RULE = {
    OFF: "Is not used",
    SHOWN: "Is shown to coders as a proposal",
    CODER: "Stands as one of the coders",
}
SHEET_COLUMNS = ("id", "prompt", "answer", "coder")  # of a spreadsheet of codes, before one for each code
MAX_LABELS = 9  # so that each has a key
_MAX_ADDED_CODES = 6
_LONGEST_LABEL = 40

Labels = dict[str, str]  # by code
State = Literal["agreed", "settled", "disputed", "uncoded"]


class Code(NamedTuple):
    """A question about an answer, and the labels to choose from."""

    name: str
    labels: Sequence[str]
    numbered: int = 0  # that many labels, at the start, are the item's own; across items they go by number

    def category(self, label: str) -> str:
        """The label as it compares across items."""
        return str(self.labels.index(label) + 1) if label in self.labels[: self.numbered] else label


FORM = Code("form", ANSWER_FORMS)


class AddedCodes(Questions):
    parts = (Part("name", "Name, such as relation"), Part("labels", "Labels, one a line", True))
    most = _MAX_ADDED_CODES

    def clean(self, value: Any) -> list[str]:
        lines, taken = self.clean_lines(value), {*SHEET_COLUMNS, "referent", FORM.name}
        self.check_number(lines)
        for name, labels in map(split_question, lines):
            if not name or not 1 < len(labels) == len(set(map(str.casefold, labels))) <= MAX_LABELS:
                raise SettingError(self.key, f"give each a name and 2 to {MAX_LABELS} labels, all different")
            if max(map(len, [name, *labels])) > _LONGEST_LABEL:
                raise SettingError(self.key, f"a name or label has up to {_LONGEST_LABEL} characters")
            if column_key(name) in taken:
                raise SettingError(self.key, f"the name “{name}” is taken; choose another")
            taken.add(column_key(name))
        return lines


def coders_setting(default: int) -> Setting[int]:
    field = number_field("Coders for each answer", default, 1, 5, "Where they disagree, a researcher settles it.")
    return Setting(field, Section.CODING, stays_editable=True)


def rule_setting(default: str, hint: str) -> Setting[str]:
    field: models.CharField[str, str] = models.CharField(
        "The coding rule", max_length=5, choices=_USES_OF_THE_RULE, default=default, help_text=hint
    )
    return Setting(field, Section.CODING, stays_editable=True)


class CodedKind(Kind):
    coders: Setting[int]
    coding_rule: Setting[str]
    codes = AddedCodes(
        models.JSONField(
            "Further codes",
            default=list,
            blank=True,
            help_text="Coders give each answer one label of each.",
        ),
        Section.CODING,
        stays_editable=True,
    )


class Typed(NamedTuple):
    """Words that were typed. Those with the same `key` are coded once."""

    stimulus: Stimulus
    words: str
    entity: str = ""  # the id of the one that the participant was told to refer to

    @property
    def key(self) -> tuple[int, str]:
        return self.stimulus.pk, sha256(f"{self.entity}\n{self.words.lower()}".encode()).hexdigest()[:16]


class Verdict(NamedTuple):
    label: str  # empty unless it is agreed or settled
    state: State


@dataclass
class Coded:
    """An answer with all that is known of its codes."""

    typed: Typed
    codes: Sequence[Code]
    coders: int
    by_rule: Labels
    rule_stands: bool
    stored: TypedAnswer | None
    codings: Sequence[Coding]
    times: int = 0  # that it was typed, where `distinct_answers` has counted them
    counted: int = 0  # of those, in answers that count

    @property
    def id(self) -> str:
        return "{}-{}".format(*self.typed.key)

    def people(self, code: Code) -> list[tuple[Coding, str]]:
        """A label that the code no longer has is no vote."""
        return [(each, each.labels[code.name]) for each in self.codings if each.labels.get(code.name) in code.labels]

    def rule_votes(self, code: Code) -> bool:
        """It takes one coder's seat, unless people have filled them all."""
        return self.rule_stands and code.name in self.by_rule and len(self.people(code)) < self.coders

    def verdict(self, code: Code) -> Verdict:
        if self.stored and (settled := self.stored.settled.get(code.name)) in code.labels:
            return Verdict(settled, "settled")
        votes = [label for _, label in self.people(code)]
        votes += [self.by_rule[code.name]] if self.rule_votes(code) else []
        if len(set(votes)) > 1:
            return Verdict("", "disputed")
        return Verdict(votes[0], "agreed") if len(votes) >= self.coders else Verdict("", "uncoded")

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        return {code.name: self.verdict(code) for code in self.codes}

    def has(self, state: State) -> bool:
        """Whether any of its codes is in that state."""
        return any(verdict.state == state for verdict in self.verdicts.values())

    @property
    def people_needed(self) -> int:
        """How many more should code it."""
        unsettled = (code for code in self.codes if self.verdicts[code.name].state != "settled")
        return max([0, *(self.coders - len(self.people(code)) - self.rule_votes(code) for code in unsettled)])

    def is_complete(self, labels: Labels) -> bool:
        return all(labels.get(code.name) in code.labels for code in self.codes)


C = TypeVar("C", bound=CodedKind)


class CodedAnalysis(Analysis[C]):
    """It reads the stored codes once, so make a new one after a change."""

    own_code_names: ClassVar[tuple[str, ...]]
    rule_reads: ClassVar[str]  # it completes “a rule, which …”

    @abstractmethod
    def typed_in(self, stimulus: Stimulus, answer: Answer) -> Iterable[Typed]:
        """What there is to code in one trial's answer."""

    @abstractmethod
    def own_codes(self, stimulus: Stimulus) -> list[Code]: ...

    @abstractmethod
    def by_rule(self, typed: Typed) -> Labels:
        """Empty where the rule abstains."""

    @abstractmethod
    def prompt(self, typed: Typed) -> str:
        """What coders read before the words. It must not name the condition."""

    @cached_property
    def added_codes(self) -> list[Code]:
        return [Code(*split_question(line)) for line in self.kind.codes]

    @property
    def code_names(self) -> list[str]:
        return [*self.own_code_names, *(code.name for code in self.added_codes)]

    @property
    def added_columns(self) -> list[str]:
        taken = {*self.fixed_columns(), *self.study.columns}
        return [f"code_{code.name}" if code.name in taken else code.name for code in self.added_codes]

    @property
    def needs_people(self) -> bool:
        """Whether any answer may be handed out."""
        return True

    def added_outcomes(self) -> Iterator[OutcomeVariable]:
        for code, column in zip(self.added_codes, self.added_columns, strict=True):
            yield from shares_of(column, {label: f"“{label}” as the {code.name}" for label in code.labels})

    def coded(self, typed: Typed, stored: tuple[TypedAnswer | None, Sequence[Coding]] | None = None) -> Coded:
        """`stored` spares it from reading all the study's codes."""
        codes = [*self.own_codes(typed.stimulus), *self.added_codes]
        stored = stored or self._stored.get(typed.key, (None, ()))
        return Coded(typed, codes, self.kind.coders, self.by_rule(typed), self.kind.coding_rule == CODER, *stored)

    @cached_property
    def _stored(self) -> dict[tuple[int, str], tuple[TypedAnswer | None, Sequence[Coding]]]:
        codings = defaultdict(list)
        for coding in Coding.objects.filter(answer__study=self.study).order_by("pk"):
            codings[coding.answer_id].append(coding)
        return {(each.stimulus_id, each.digest): (each, codings[each.pk]) for each in self.study.typed_answers.all()}
