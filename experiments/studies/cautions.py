"""What a researcher should know about a draft before opening it, and where to mend each thing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count
from django.urls import reverse

from annotate.base.addresses import link_limit
from annotate.base.forms import sentence
from annotate.corpus.selectors import gold_documents
from experiments.kinds import kind_of
from experiments.kinds.base.settings import SettingError
from experiments.models import Study, StudyText
from experiments.phrases import has_catalogue
from experiments.phrases.languages import language_name, primary
from experiments.studies.language import phrases_of
from experiments.studies.platforms import ending_problem, id_parameter, platform_name
from experiments.studies.preregistration import primary_name
from experiments.studies.selectors import study_documents
from experiments.studies.settings import COMMON
from reg_core.wording import count, in_prose

_CONTACT = re.compile(r"\w@[\w-]+\.\w|https?://\w|www\.\w|\d(?:[ ()/-]{0,2}\d){6}")  # e-mail, web page or telephone


class ChecklistItem(NamedTuple):
    text: str
    action: str = ""  # the words of the link that mends it; none if all is well
    address: str = ""
    blocks: bool = False  # the study cannot open: nobody could be paid, or no preregistration be written


def checklist(study: Study, link: str) -> list[ChecklistItem]:
    """What needs mending comes first."""
    checks = [_contact(study), *_codes(study), _reach(link), *_cautions(study)]
    return sorted(checks, key=lambda check: (not check.blocks, not check.action))


def cautions(study: Study) -> list[str]:
    return [check.text for check in _cautions(study)] if study.is_draft else []


def _setting(study: Study, key: str) -> str:
    return f"{reverse('study-settings', args=[study.project.slug, study.slug])}#id_{key}"


def _contact(study: Study) -> ChecklistItem:
    if _CONTACT.search(study.consent):
        return ChecklistItem("The consent form has a contact.")
    text = "The consent form does not say how to reach you. Give an e-mail address, a web page or a telephone number."
    return ChecklistItem(text, "Add a contact", _setting(study, "consent"))


def _codes(study: Study) -> Iterator[ChecklistItem]:
    if problem := ending_problem(study):
        yield ChecklistItem(sentence(problem), "Enter the code", _setting(study, "on_completed"), blocks=True)
    elif platform := platform_name(study):
        yield ChecklistItem(f"Those who complete are sent back to {platform}.")
    can_happen = {
        "on_ineligible": study.screening and not study.on_screened_out,
        "on_screened_out": study.comprehension_check,
        "on_failed_attention": 0 < study.exclude_failed_checks <= study.attention_checks,
    }
    lacking = [key for key, happens in can_happen.items() if happens and not getattr(study, key)]
    if lacking and study.recruitment == Study.Recruitment.PROLIFIC:
        endings = in_prose([f"“{COMMON[key].field.verbose_name}”" for key in lacking])
        text = f"There is no code for {endings}, so Prolific will not know how those people ended."
        yield ChecklistItem(text, "Add codes", _setting(study, lacking[0]))


def _reach(link: str) -> ChecklistItem:
    if limit := link_limit(link):
        hosting = reverse("help-page", args=["hosting"])
        return ChecklistItem(limit[0], "See how to host regweb", hosting)
    return ChecklistItem("The link has a public address.")


def _cautions(study: Study) -> Iterator[ChecklistItem]:
    yield from _about_language(study)
    yield from _about_texts(study)
    yield from _about_earlier_studies(study)
    try:
        primary_name(study)
    except SettingError:
        text = "The study can no longer make its primary comparison."
        yield ChecklistItem(text, "Choose another", _setting(study, "primary"), blocks=True)


def _about_language(study: Study) -> Iterator[ChecklistItem]:
    name = language_name(study.language)
    tags = study_documents(study.project, study).values_list("language", flat=True).distinct()
    if others := sorted({primary(tag or "en") for tag in tags} - {primary(study.language)}):
        unnamed = " A text that was imported with no language counts as English." if "" in tags else ""
        text = f"Its language is {name}, but it has texts in {' and '.join(map(language_name, others))}.{unnamed}"
        yield ChecklistItem(text, "Change the language", _setting(study, "language"))
    if not has_catalogue(study.language):
        if english := phrases_of(study).keys() - study.phrases.keys():
            text = f"regweb has no {name} pages, and {len(english)} of their phrases are still English."
            yield ChecklistItem(text, "Translate them", reverse("study-phrases", args=[study.project.slug, study.slug]))
        defaults = kind_of(study).default_texts.settings("en")
        if any(getattr(study, key) == defaults[key] for key in ("title", "consent", "instructions")):
            text = "Its title, consent form or instructions are still English."
            yield ChecklistItem(text, f"Write them in {name}", _setting(study, "title"))


def _about_texts(study: Study) -> Iterator[ChecklistItem]:
    project, own = study.project, study_documents(study.project, study)
    elsewhere = StudyText.objects.filter(study__project=project, document__in=own).exclude(study=study)
    if id_parameter(study):
        elsewhere = elsewhere.exclude(study__slug__in=study.exclude_studies)
    shared = elsewhere.values_list("study__slug").annotate(Count("pk")).order_by("study__slug")
    if overlaps := [f"{count(texts, 'text')} with “{slug}”" for slug, texts in shared]:
        text = f"It shares {' and '.join(overlaps)}, which matters if the same people may take part again."
        yield ChecklistItem(text, "Draw others with a new seed", _setting(study, "seed"))
    if own.exists() and not gold_documents(project).exclude(pk__in=own).exists():
        text = "It takes all of the project’s gold, which leaves none to train systems on."
        yield ChecklistItem(text, "Sample fewer", _setting(study, "sample"))
    if (texts := study.sampled.count()) < len(study.texts):
        text = f"It takes {texts:,} of the {len(study.texts):,} texts that are listed."
        yield ChecklistItem(text, "Sample 100%", _setting(study, "sample"))
    waiting = project.documents.filter(has_gold=False, versions__gt=0)
    waiting = waiting.filter(split=study.split) if study.split else waiting
    if not (study.has_table or study.texts) and (unreviewed := waiting.count()):
        text = f"The sample leaves out {count(unreviewed, 'annotated text')} that nobody has reviewed."
        yield ChecklistItem(text, "Review, and then draw again", reverse("review", args=[project.slug]))


def _about_earlier_studies(study: Study) -> Iterator[ChecklistItem]:
    others = study.project.studies.exclude(pk=study.pk).order_by("pk")
    excluded = others.filter(slug__in=study.exclude_studies)
    if not id_parameter(study) and (names := [f"“{each.slug}”" for each in excluded]):
        text = f"Its link carries no participant’s ID, so it cannot turn away those who took {' or '.join(names)}."
        yield ChecklistItem(text, "Choose a platform", _setting(study, "recruitment"))
    elif anonymous := excluded.filter(participants__platform_id="", participants__simulated=False).first():
        text = f"People took “{anonymous.slug}” without a platform ID, so they cannot be turned away."
        yield ChecklistItem(text, "Ask them in screening", _setting(study, "screening"))
    if study.on_completed and (other := others.filter(on_completed=study.on_completed).first()):
        text = f"It has the same completion code or address as “{other.slug}”. Each study on a platform has its own."
        yield ChecklistItem(text, "Enter the new one", _setting(study, "on_completed"))
