"""A study's plan under the questions that AsPredicted asks. It is written from the draft, and opening freezes it."""

from itertools import combinations
from typing import Any

from django.utils import timezone

from experiments.kinds import analysis_of
from experiments.kinds.base.settings import SettingError
from experiments.models import Study
from experiments.phrases import speaking
from experiments.studies import description
from experiments.studies.material import material_checksum
from experiments.studies.planning import plan_of
from reg_core.errors import InputError
from reg_core.report.plain import markdown_text
from reg_core.version import VERSION
from reg_core.wording import count, in_prose

Comparison = dict[str, Any]  # a value of the setting `primary`


def comparisons_of(study: Study) -> dict[str, Comparison]:
    """Those that the study can make, by their names. The first measure is the default."""
    analysis = analysis_of(study)
    if names := analysis.factors.names:
        measures = [outcome.name for outcome in analysis.all_outcomes()]
        tested: dict[str, Comparison] = {
            f"the {'interaction' if size > 1 else 'main effect'} of {in_prose(factors)}": {"factors": list(factors)}
            for size in range(1, len(names) + 1)
            for factors in combinations(names, size)
        }
    else:
        measures = [outcome.name for outcome in analysis.outcomes() if outcome.points] or [""]
        tested = {f"{one} against {other}": {"first": one, "second": other} for one, other in analysis.kind.pairs()}
    return {
        f"{name}, on {measure}" if measure else name: ({"measure": measure} if measure else {}) | comparison
        for measure in measures
        for name, comparison in tested.items()
    }


def primary_name(study: Study) -> str:
    """Empty if it has no primary comparison. Raises a `SettingError` for one that it cannot make."""
    if not (wanted := study.primary):
        return ""
    offered = comparisons_of(study)
    for name, comparison in offered.items():
        if _compared(comparison) == _compared(wanted) and wanted.get("measure") in (None, comparison.get("measure")):
            return name
    advice = f"choose one such as {next(iter(offered))}" if offered else "it compares no systems or conditions"
    raise SettingError("primary", f"the study cannot make that comparison; {advice}")


def preregistration_of(study: Study) -> str:
    """As Markdown."""
    if study.is_draft:
        return write_preregistration(study)
    if not study.preregistration:
        raise InputError("the study was opened with an earlier release of regweb, which kept no preregistration")
    return study.preregistration


def write_preregistration(study: Study) -> str:
    plan, primary = plan_of(study), primary_name(study)
    with speaking(study.language, study.phrases):
        task = list(description.task_sentences(study))
    earlier = f" Those of {description.excluded_studies(study)} are not part of it." if study.exclude_studies else ""
    size = f"We will collect data from {count(plan.participants, 'participant')}, for {count(plan.answers, 'answer')}"
    answers = {
        "Has any data been collected?": [f"No data has been collected for this study.{earlier}"],
        "What is the main question or hypothesis?": [] if study.hypotheses else ["None was stated."],
        "What is the outcome, and how is it measured?": task,
        "What are the conditions?": [*description.material_sentences(study), description.assignment_sentence(study)],
        "Which analysis will test the hypothesis?": _analysis_sentences(study, primary),
        "Who and what will be excluded?": [
            *description.check_sentences(study),
            description.rule_sentence(study),
            "Whoever is excluded is replaced. Answers that arrive after their quota is full are left out.",
        ],
        "What is the sample size?": [
            f"{size} to test items, and stop when those are in.",
            plan.finding.replace("**", ""),
            plan.assumptions if plan.finding else "",
        ],
        "Anything else?": [
            f"The material has the SHA-256 checksum {material_checksum(study)}, as will material.json in its zip.",
            f"This was written by regweb {VERSION} on {timezone.now():%Y-%m-%d}, for the study “{study.slug}”.",
        ],
    }
    parts = [f"# Preregistration: {markdown_text(study.title)}"]
    for number, (question, sentences) in enumerate(answers.items(), 1):
        parts += [f"## {number}. {question}", markdown_text(" ".join(filter(None, sentences))) or study.hypotheses]
    return "\n\n".join(parts) + "\n"


def _analysis_sentences(study: Study, primary: str) -> list[str]:
    if not comparisons_of(study):
        return ["The analysis is descriptive: the distribution of the answers and their agreement, with 95% intervals."]
    tests = "Tests are two-sided, at 0.05, with standard errors that allow for both participants and items."
    if analysis_of(study).factors:
        tests += " Effects come from the cell means of all the factors, and those on a share from its log-odds."
    if not primary:
        return ["No comparison is primary.", tests]
    return [f"The primary comparison is {primary}.", tests, "All other comparisons are exploratory."]


def _compared(comparison: Comparison) -> tuple[set[Any], set[Any]]:
    return {comparison.get("first"), comparison.get("second")}, set(comparison.get("factors", ()))
