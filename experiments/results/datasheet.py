"""A study's Human Evaluation Datasheet (HEDS 3.0), as far as its data can answer it.

The keys and the options' labels are those of the form at nlp-heds.github.io. The questions are shortened.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Max, Min

from experiments.design.table import split_question
from experiments.kinds import analysis_of, kind_of
from experiments.kinds.base.analysis import Criterion, Elicitation
from experiments.models import Page, Study
from experiments.results import methods
from experiments.studies.description import material_sentences
from experiments.studies.selectors import counted_trials, with_replies
from experiments.studies.wording import variants
from reg_core.report import Caution, Column, Headline, Report, Table, in_words, render, signature
from reg_core.version import VERSION
from reg_core.wording import count

_DESIGN = "heds-sample_evaluators_design-"
_CRITERIA = "heds-criteria-criterion"
_NOT_APPLICABLE = "N/A"


class HedsQuestion(NamedTuple):
    words: str
    key: str = ""  # the form's, if a study can answer it
    has_options: bool = False  # the answer is then an option's label, which starts with its number


def _design(words: str, key: str) -> HedsQuestion:
    return HedsQuestion(words, _DESIGN + key)


def _response(words: str, key: str, has_options: bool = False) -> HedsQuestion:
    return HedsQuestion(words, f"{_CRITERIA}-response_elicitation-{key}", has_options)


QUESTIONS = {
    "1.1": HedsQuestion("The paper, and which of its experiments this is"),
    "1.2": HedsQuestion("Where the resources can be found"),
    "1.3": HedsQuestion("Who completed the sheet, and whom to contact"),
    "2": HedsQuestion("The systems’ input, output, task and languages"),
    "3.1.1": _design("Outputs or other items evaluated for each system", "sample-number_of_system_outputs"),
    "3.1.2": HedsQuestion("Which of the form’s sampling methods was used; 3.3.2 describes the sample"),
    "3.1.3": HedsQuestion("The statistical power of the sample"),
    "3.2.1": _design("Number of evaluators", "evaluators-number_of_evaluators"),
    "3.2.2": HedsQuestion("Whether the evaluators were experts, paid, known to the authors, or authors"),
    "3.2.3": _design("How the evaluators were recruited", "evaluators-recruitment_method"),
    "3.2.4": _design("Their training and practice", "evaluators-training_practice"),
    "3.2.5": _design("Their other characteristics", "evaluators-characteristics"),
    "3.3.1": HedsQuestion("Whether the design was preregistered"),
    "3.3.2": _design("How responses were collected", "experimental_design-collection_method"),
    "3.3.3.1": HedsQuestion("Which of the form’s kinds of quality assurance were used; 3.3.3.2 describes them"),
    "3.3.3.2": _design("Quality assurance", "experimental_design-quality_assurance-description"),
    "3.3.4.1": HedsQuestion("A link to a screenshot of what evaluators saw"),
    "3.3.4.2": _design("What evaluators saw", "experimental_design-what_evaluators_see-description"),
    "3.3.5–3.3.8": HedsQuestion("When, how fast and where evaluators worked, and whether they could ask questions"),
    "4.1": HedsQuestion("What type of quality each criterion is, of which aspect, and against what"),
    "4.2.1": HedsQuestion("Whether each criterion is objective or subjective"),
    "4.2.2": HedsQuestion(
        "Absolute or relative", f"{_CRITERIA}-evaluation_mode-absolute_or_relative", has_options=True
    ),
    "4.2.3": HedsQuestion("Whether each criterion is intrinsic or extrinsic"),
    "4.3.1.1": _response("The criterion’s name", "qc_name-participant_criterion_name"),
    "4.3.1.2": HedsQuestion("The standardised name of each criterion"),
    "4.3.2": _response("Its definition, as evaluators read it", "participant_criterion_definiiton"),  # sic
    "4.3.3": _response("Size of the scale", "size_of_scale"),
    "4.3.4": _response("Its values", "list_or_range"),
    "4.3.5": _response("How it was presented", "scale_presented_as", has_options=True),
    "4.3.6": _response("The task, if there was no scale", "task_description"),
    "4.3.7": _response("The question, word for word", "verbatim_question"),
    "4.3.8": _response("Form of response", "form_of_response", has_options=True),
    "4.3.9": _response("How responses were aggregated", "response_aggregation"),
    "4.3.10": _response("Methods for effect size and significance", "effect_size_method"),
    "4.3.11.1": _response("How inter-annotator agreement was measured", "inter_annotator-agreement"),
    "4.3.11.2": _response("Inter-annotator agreement", "inter_annotator-agreement_score"),
    "4.3.12.1": _response("How intra-annotator agreement was measured", "intra_annotator-intra_annotator_agreement"),
    "4.3.12.2": _response("Intra-annotator agreement", "intra_annotator-intra_annotator_agreement_score"),
    "5.1": HedsQuestion("Which ethics committee approved the study"),
    "5.2–5.3": HedsQuestion("Whether the texts or the responses hold personal data, or special category data"),
    "5.4": HedsQuestion("Any impact assessment"),
}

Answers = dict[str, str]  # by the question's number


@dataclass(frozen=True)
class Datasheet:
    study: Study
    design: Answers
    criteria: dict[str, Answers]  # by the criterion's name
    cautions: Sequence[Caution]

    @property
    def open_questions(self) -> list[str]:
        answered = {*self.design, *(number for answers in self.criteria.values() for number in answers)}
        return [number for number in QUESTIONS if number not in answered]

    def as_json(self) -> str:
        """What the form loads. Each field holds a value for each criterion, or one under no name."""
        shown = {name: not index for index, name in enumerate(self.criteria)}
        fields: dict[str, dict[str, Any]] = {_CRITERIA: {"data": {}, "text": {}, "control": shown}}
        for name, answers in [("", self.design), *self.criteria.items()]:
            for number, answer in answers.items():
                question = QUESTIONS[number]
                if question.has_options:
                    option = fields.setdefault(f"{question.key}-{answer.partition('.')[0]}", {"data": {}, "text": {}})
                    option["data"][name], option["text"][name] = True, answer
                else:
                    fields.setdefault(question.key, {"data": {}})["data"][name] = answer
        return json.dumps(fields, ensure_ascii=False, indent=2) + "\n"

    def as_markdown(self) -> str:
        return render(self.as_report(), "markdown").decode()

    def as_report(self) -> Report:
        parts = {"Sample, evaluators and design": self.design}
        parts |= {f"Quality criterion: {name}": answers for name, answers in self.criteria.items()}
        tables = [self._table(title, "", answers) for title, answers in parts.items()]
        still_open = dict.fromkeys(self.open_questions, "Open")
        tables.append(self._table("Open questions", "These are for the researcher to answer.", still_open))
        headline = Headline(["The answers are written from the study’s data."])
        title = f"Human Evaluation Datasheet (HEDS 3.0): {self.study.slug}"
        return Report(title, tables, headline=headline, cautions=self.cautions)

    def _table(self, title: str, reading: str, answers: Answers) -> Table:
        columns = [Column("number", "No."), Column("question", "Question"), Column("answer", "Answer")]
        rows = [{"number": n, "question": QUESTIONS[n].words, "answer": answer} for n, answer in answers.items()]
        return Table("datasheet", title, reading, columns, rows, signature(data=self.study.slug))


def datasheet_of(study: Study, report: Report) -> Datasheet:
    """`report` is the study's, as of the same moment."""
    happened = {*methods.study_methods(study), *(caution.text for caution in report.cautions)}
    analysis = " ".join(sentence for sentence in report.methods if sentence not in happened)
    criteria = {}
    for wordings in zip(*(_with_people(*each) for each in variants(study, _criteria)), strict=True):
        criterion = wordings[0][0]._replace(question=_in_turn([(each.question, people) for each, people in wordings]))
        criteria[criterion.name] = _about_criterion(study, criterion, report, analysis)
    return Datasheet(study, _about_design(study, report.cautions), criteria, report.cautions)


def _criteria(study: Study) -> list[Criterion]:
    return analysis_of(study).criteria()


def _with_people(criteria: list[Criterion], people: int) -> list[tuple[Criterion, int]]:
    return [(criterion, people) for criterion in criteria]


def _in_turn(wordings: Sequence[tuple[str, int]]) -> str:
    """The words themselves if everyone saw the same, and otherwise each wording with how many saw it."""
    if len({words for words, _ in wordings}) == 1:
        return wordings[0][0]
    return "\n\n".join(f"For {count(people, 'participant')}: {words}" for words, people in wordings)


def _about_design(study: Study, cautions: Sequence[Caution]) -> Answers:
    trials, warning = counted_trials(study), [caution.text for caution in cautions if caution.kind == "simulated"]
    collected = [
        *(caution.text for caution in cautions),
        _collection(study),
        *material_sentences(study),
        *methods.coverage_sentences(study),
    ]
    answers = {
        "3.1.1": _outputs_evaluated(study),
        "3.2.1": str(trials.values("participant").distinct().count()),
        "3.2.3": " ".join([*warning, *methods.recruitment_sentences(study)]),
        "3.2.4": _training(study),
        "3.2.5": " ".join([*warning, *_replies(study)]) if study.questions else "",
        "3.3.2": " ".join([*collected, *methods.plan_sentences(study)]),
        "3.3.3.2": " ".join(methods.quality_sentences(study)),
        "3.3.4.2": " ".join(
            [*methods.shown_task_sentences(study), "Each page held one item, and the instructions to read again."]
        ),
    }
    return {number: answer for number, answer in answers.items() if answer}


def _outputs_evaluated(study: Study) -> str:
    """The texts with an answer, which in an unfinished study may be more for one system than for another."""
    answered = set(counted_trials(study).values_list("stimulus", flat=True))
    texts: dict[str, set[Any]] = defaultdict(set)
    tests = study.stimuli.filter(purpose=Page.Purpose.TEST).order_by("pk")
    for pk, is_asked, text, versions in tests.values_list("pk", "is_asked", "text", "versions"):
        for system in [version["system"] for version in versions] or [""]:
            texts[system].update([text] if pk in answered or not is_asked else [])
    sizes = {system: len(own) for system, own in texts.items()}
    if len(set(sizes.values())) > 1:
        return ", ".join(f"{size} for {system}" for system, size in sizes.items())
    return str(max(sizes.values(), default=0))


def _collection(study: Study) -> str:
    times = counted_trials(study).aggregate(first=Min("answered_at"), last=Max("answered_at"))
    days = dict.fromkeys(f"{time:%Y-%m-%d}" for time in times.values() if time)
    when = f", {'on' if len(days) == 1 else 'from'} {' to '.join(days)}" if days else ""
    return f"Responses were collected on web pages, with regweb {VERSION}{when}."


def _training(study: Study) -> str:
    check = ""
    if study.comprehension_check:
        check = f" A comprehension check asked: “{split_question(study.comprehension_question)[0]}”"
    items = study.stimuli.filter(purpose=Page.Purpose.PRACTICE).count()
    practice = f"Everyone began with {count(items, 'practice item')}." if items else "There were no practice items."
    instructions = _in_turn(variants(study, attrgetter("instructions"), among="readers"))
    is_known = not study.wordings.filter(saved_at=None).exists()
    since = "" if is_known else " Edits made with regweb 0.2.0 or earlier were not recorded."
    return f"{practice}{check}{since} The instructions read:\n\n{instructions}"


def _replies(study: Study) -> Iterator[str]:
    """Typed replies are only counted, since they may identify someone."""
    evaluators = study.participants.filter(pk__in=counted_trials(study).values("participant"))
    given = list(with_replies(evaluators).values_list("replies", flat=True))
    for index, (question, choices) in enumerate(map(split_question, study.questions)):
        tally = Counter(replies[index] for replies in given if replies and replies[index])
        counts = f": {', '.join(f'{choice} {tally[choice]:,}' for choice in choices)}" if choices else ""
        yield f"“{question}” was answered by {tally.total():,} of {count(len(given), 'evaluator')}{counts}."


def _about_criterion(study: Study, criterion: Criterion, report: Report, analysis: str) -> Answers:
    has_scale = bool(criterion.values)
    main = report.main_table
    measure, score = _agreement(criterion, report)
    return {
        "4.2.2": "2. Relative" if criterion.elicitation == Elicitation.RANKING else "1. Absolute",
        "4.3.1.1": criterion.name,
        "4.3.2": f"Beyond the instructions (3.2.4), only this: {criterion.question}",
        "4.3.3": str(len(criterion.values)) if has_scale else _NOT_APPLICABLE,
        "4.3.4": "; ".join(criterion.values) or _NOT_APPLICABLE,
        "4.3.5": "1. Multiple-choice options" if has_scale else "4. N/A (there is no rating instrument)",
        "4.3.6": _NOT_APPLICABLE if has_scale else f"{kind_of(study).task_sentence()}.",
        "4.3.7": criterion.question,
        "4.3.8": criterion.elicitation.value,
        "4.3.9": f"{main.title}. {main.reading}",
        "4.3.10": analysis or "None",
        "4.3.11.1": measure,
        "4.3.11.2": score,
        "4.3.12.1": "IntraAA not assessed",
        "4.3.12.2": "IntraAA not assessed",
    }


def _agreement(criterion: Criterion, report: Report) -> tuple[str, str]:
    if not (agreement := report.findings and report.findings.agreement_on(criterion.measure)):
        return "InterAA not assessed", "InterAA not assessed"
    estimate = agreement.estimate
    score = f"Undefined ({estimate.reason})" if estimate.value is None else in_words(estimate)
    return agreement.coefficient, score + (", on simulated responses" if report.has_caution("simulated") else "")
