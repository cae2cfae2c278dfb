"""Studies as the rest of regweb reads them."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Aggregate, Count, Exists, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotate.models import Document, Item, Place, Pool, Project, StoredReport
from experiments.design.table import split_question
from experiments.kinds import KINDS, analysis_of
from experiments.models import Page, Participant, Study, StudyText
from experiments.models.participants import Participants
from experiments.versions import trained_caution
from reg_core.corpus import Text
from reg_core.report import Caution

SIMULATED_NOTE = "This study holds simulated answers."
# Studies from before 0.3.0 marked no version as trained, and kept only this note.
_EARLIER_TRAINED_NOTE = re.compile(r"“.+” was trained on [\d,]+ of the study’s [\d,]+ texts, which flatters it\.")


def counted_studies(project: Project) -> QuerySet[Study]:
    """Each with its `item_count`, its `places`, those that are `counted`, and whether anyone is `simulated`."""

    def total(rows: QuerySet[Item] | QuerySet[Place], of: Aggregate) -> Coalesce:
        return Coalesce(Subquery(rows.filter(pool=OuterRef("pool")).values("pool").annotate(n=of).values("n")), 0)

    return project.studies.defer("corpus_tables").annotate(
        item_count=total(Item.objects.all(), Count("pk")),
        places=total(Item.objects.all(), Sum("quota")),
        counted=total(Place.objects.filter(state=Place.State.COUNTED), Count("pk")),
        simulated=Exists(Participant.objects.filter(study=OuterRef("pk"), simulated=True)),
    )


def study_documents(project: Project, study: Study | None = None) -> QuerySet[Document]:
    """The texts in any of the project's studies, drafts included, or in that one."""
    sampled = study.sampled.all() if study else StudyText.objects.filter(study__project=project)
    return project.documents.filter(pk__in=sampled.exclude(document=None).values("document"))


def study_version(study: Study) -> str:
    """Changes whenever the study's material or answers do. Most answers leave the pool's version as it is."""
    version = Pool.objects.values_list("version", flat=True).get(pk=study.pool_id)
    counted = Place.objects.filter(pool=study.pool_id, state=Place.State.COUNTED).count()
    people = study.participants.aggregate(consented=Count("pk"), ended=Count("seconds"))
    return f"{study.pool_id}.{version}.{counted}.{people['consented']}.{people['ended']}"


def stored_reports(study: Study) -> QuerySet[StoredReport]:
    """Its own, and those of its parts, whose keys are its slug, a full stop and more."""
    return StoredReport.objects.filter(Q(key=study.slug) | Q(key__startswith=f"{study.slug}."))


def is_simulated(study: Study) -> bool:
    return study.participants.filter(simulated=True).exists()


def answered_trials(study: Study) -> QuerySet[Page]:
    """Whatever their purpose and status."""
    return Page.objects.filter(participant__study=study, purpose__in=Page.TRIALS, answered_at__isnull=False)


def counted_trials(study: Study) -> QuerySet[Page]:
    """The test trials that the analysis takes."""
    return Page.objects.filter(place__pool=study.pool_id, place__state=Place.State.COUNTED, purpose=Page.Purpose.TEST)


def under_way(study: Study) -> Participants:
    """Those who may have a page open."""
    return study.participants.filter(seen_at__gt=timezone.now() - study.hold).with_outcome().filter(outcome="")


def with_replies(participants: Participants) -> Participants:
    """Adds `replies` to the closing questions, which is None for those who did not get there."""
    own = Page.objects.filter(participant=OuterRef("pk"), purpose=Page.Purpose.QUESTIONS, answered_at__isnull=False)
    return participants.annotate(replies=Subquery(own.values("answer__replies")))


def asked_about_themselves(participant: Participant) -> list[tuple[str, str]]:
    """The screening and closing questions that they answered, each with their reply."""
    study = participant.study
    questions = {
        Page.Purpose.SCREENING.value: [each["question"] for each in study.screening],
        Page.Purpose.QUESTIONS.value: [split_question(each)[0] for each in study.questions],
    }
    pages = participant.pages.filter(purpose__in=questions).exclude(answered_at=None).order_by("number")
    return [pair for page in pages for pair in zip(questions[page.purpose], page.answer["replies"], strict=False)]


def answered_texts(study: Study, documents: QuerySet[Document] | None = None) -> Iterable[Text]:
    """The study's test set: its texts, with the counted answers on their outermost mentions."""
    return analysis_of(study).test_set(documents)


def studies_with_test_sets(project: Project) -> QuerySet[Study]:
    """Those that `answered_texts` can read."""
    kinds = [name for name, parts in KINDS.items() if parts.analysis.makes_test_set]
    return project.studies.filter(kind__in=kinds, columns=[])


def drafts_naming(project: Project, system: str) -> list[Study]:
    """The drafts that would need this system to draw their material again."""
    drafts = project.studies.filter(state=Study.State.DRAFT, columns=[]).order_by("pk")
    return [study for study in drafts if system in study.kind_settings.get("systems", ())]


def answer_cautions(study: Study) -> list[Caution]:
    """What every view of the study's answers has to say. The sample project has a caution of its own."""
    learned = defaultdict(set)
    for text, versions in study.stimuli.order_by("pk").values_list("text", "versions").iterator(2000):
        for version in versions:
            if version.get("trained"):
                learned[version["system"]].add(text)
    cautions = [trained_caution(system, len(texts), study.sampled.count()) for system, texts in learned.items()]
    if not cautions:
        cautions = [Caution(kind="trained", text=note) for note in filter(_EARLIER_TRAINED_NOTE.fullmatch, study.notes)]
    if is_simulated(study) and not study.project.simulated:
        cautions.append(Caution(kind="simulated", text=SIMULATED_NOTE))
    return cautions
