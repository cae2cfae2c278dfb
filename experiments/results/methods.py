"""What happened in a study, in sentences for a paper. Every number is counted, and none is taken from a setting."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from statistics import fmean, median

from django.db.models import Count, Q, Sum

from annotate.models import Place
from experiments.models import Outcome, Page, Study
from experiments.studies.description import (
    admitted_replies,
    excluded_studies,
    material_sentences,
    rule_sentence,
    task_sentences,
)
from experiments.studies.platforms import id_parameter, platform_name
from experiments.studies.rules import RESEARCHER, has_right_answers
from experiments.studies.selectors import counted_trials
from experiments.studies.wording import variants
from reg_core.wording import count, in_prose


def study_methods(study: Study) -> list[str]:
    """All but the analysis, which the kind's report describes."""
    return [
        *material_sentences(study),
        *shown_task_sentences(study),
        *recruitment_sentences(study),
        *quality_sentences(study),
        *coverage_sentences(study),
        *plan_sentences(study),
    ]


def shown_task_sentences(study: Study) -> Iterator[str]:
    """The task as it was first shown, and whatever read otherwise for some people."""
    (first, people), *later = variants(study, lambda worded: list(task_sentences(worded)))
    yield from first
    if later:
        yield f"That wording was shown to {count(people, 'participant')}."
    for sentences, people in later:
        yield f"For {count(people, 'participant')} it was reworded:"
        yield from (sentence for sentence in sentences if sentence not in first)


def departures(study: Study, with_exclusions: bool = True) -> list[str]:
    """All that differs from the study as it was opened."""
    found = []
    for top_up in study.top_ups:
        each = "list" if study.has_lists else "item"
        size = "participants" if top_up["setting"] == "participants" else f"participants per {each}"
        before = f" from {top_up['before']:,}" if top_up["before"] else ""
        found.append(
            f"On {top_up['at'][:10]}, after {count(top_up['answers'], 'answer')}, the sample was raised{before} to "
            f"{top_up['after']:,} {size}."
        )
    found += _rewording_sentences(study)
    sizes = study.pool.items.aggregate(places=Sum("quota"))
    counted = study.pool.places.filter(state=Place.State.COUNTED).count()
    if study.state == Study.State.CLOSED and counted < sizes["places"]:
        unit = "finished lists" if study.has_lists else "answered items"
        found.append(f"The study was closed with {counted:,} of the planned {sizes['places']:,} {unit}.")
    if not with_exclusions:
        return found
    if by_hand := study.participants.filter(exclusion_cause=RESEARCHER).count():
        found.append(f"We excluded {count(by_hand, 'participant')} by hand.")
    if overruled := sum(set(causes) != {RESEARCHER} for causes in _overruled(study)):
        found.append(f"We kept {count(overruled, 'participant')} whom a rule had excluded.")
    return found


def recruitment_sentences(study: Study) -> Iterator[str]:
    # Someone who came before the platform was set has no ID from it.
    from_platform = Q(simulated=False) & ~Q(platform_id="")
    people = (
        study.participants.with_outcome()
        .with_counts()
        .aggregate(
            everyone=Count("pk"),
            with_id=Count("pk", filter=from_platform),
            played=Count("pk", filter=Q(simulated=True)),
            began=Count("pk", filter=Q(answered__gt=0)),
            completed=Count("pk", filter=Q(outcome=Outcome.COMPLETED)),
        )
    )
    if not people["everyone"]:
        yield "Nobody has taken part."
        return
    through = Counter({"a link": people["everyone"] - people["with_id"] - people["played"]})
    through[platform_name(study) or "a link"] += people["with_id"]
    recruited = [f"{count(number, 'participant')} through {way}" for way, number in through.most_common() if number]
    ways = [f"recruited {' and '.join(recruited)}"] if recruited else []
    if people["played"]:
        ways.append(f"simulated {count(people['played'], 'participant')}")
    yield f"We {' and '.join(ways)}, {_how_far(people['everyone'], people['began'], people['completed'])}."


def quality_sentences(study: Study) -> Iterator[str]:
    if study.exclude_studies and id_parameter(study):
        yield f"Whoever had taken {excluded_studies(study)} was turned away."
    if study.screening:
        refused = study.participants.with_outcome().filter(outcome=Outcome.INELIGIBLE).count()
        yield (
            f"Screening admitted only those who answered {admitted_replies(study)}, and turned away "
            f"{count(refused, 'participant') if refused else 'nobody'}."
        )
    if study.comprehension_check:
        screened_out = study.participants.with_outcome().filter(outcome=Outcome.SCREENED_OUT).count()
        yield (
            "A comprehension check, which allowed two tries with the instructions in view, screened out "
            f"{count(screened_out, 'participant') if screened_out else 'nobody'}."
        )
    if study.attention_checks:
        yield _attention_sentence(study)
    if has_right_answers(study):
        yield from _accuracy_sentences(study)
    yield rule_sentence(study)
    yield from _left_out_sentences(study)


def coverage_sentences(study: Study) -> Iterator[str]:
    trials = counted_trials(study)
    by_person, by_item = (
        list(trials.values(column).annotate(n=Count("pk")).values_list("n", flat=True))
        for column in ("participant", "stimulus")
    )
    if not by_person:
        yield "There was no answer to analyse."
        return
    seconds = [each for each in trials.values_list("seconds", flat=True) if each is not None]
    pace = f", in a median of {count(round(median(seconds)), 'second')} an item" if seconds else ""
    yield (
        f"The analysis has {count(len(by_person), 'participant')}, who answered {_each(by_person, 'item')}{pace}, "
        "and never saw a text twice."
    )
    if study.has_lists:
        finished = study.pool.items.annotate(n=Count("places", filter=Q(places__state=Place.State.COUNTED)))
        sizes = list(finished.values_list("n", flat=True))
        lists = f"{len(sizes):,} lists were" if len(sizes) > 1 else "list was"
        yield f"The {lists} finished by {_each(sizes, 'participant')}."
        return
    yield from _rotation_sentences(study)
    items = study.stimuli.filter(is_asked=True, purpose=Page.Purpose.TEST).count()
    answered = f"{'was' if len(by_item) == 1 else 'were'} answered by {_each(by_item, 'participant')}"
    if unanswered := items - len(by_item):
        yield f"Of the {count(items, 'item')}, {len(by_item):,} {answered}, and {unanswered:,} by nobody."
    else:
        yield f"The {count(items, 'item')} {answered}."


def _rotation_sentences(study: Study) -> Iterator[str]:
    """A Latin square is claimed only where every person did meet the conditions equally often."""
    conditions = set(study.stimuli.exclude(item=None).values_list("condition", flat=True).distinct())
    met: dict[int, list[int]] = defaultdict(list)
    rows = counted_trials(study).values_list("participant", "stimulus__condition").annotate(Count("pk"))
    for who, _, times in rows if len(conditions) > 1 else ():
        met[who].append(times)
    if met and all(len(times) == len(conditions) and len(set(times)) == 1 for times in met.values()):
        yield f"Each person met the {len(conditions):,} conditions equally often, as in a Latin square."


def plan_sentences(study: Study) -> list[str]:
    """Exclusions have sentences of their own, and are repeated only as departures from a preregistration."""
    if not study.is_preregistered or not study.opened_at:
        return departures(study, with_exclusions=False)
    fixed = f"The hypotheses and the analysis were fixed on {study.opened_at:%Y-%m-%d}, before the first answer"
    changes = departures(study)
    return [f"{fixed}, and we departed from that plan as follows.", *changes] if changes else [f"{fixed}."]


def _rewording_sentences(study: Study) -> Iterator[str]:
    parts = {
        "consent": ("The consent form", "consented"),
        "instructions": ("The instructions", "readers"),
        "phrases": ("The pages’ headings, questions and buttons", "answerers"),
        "title": ("The title", "consented"),
        "debriefing": ("The debriefing", "answerers"),
    }
    if study.wording < 2:
        return
    opened = study.worded(1)
    for key, (name, among) in parts.items():
        seen = variants(study, attrgetter(key), among)
        if len(seen) > 1:
            readers = in_prose([f"{people:,}" for _, people in seen], len(seen))
            yield f"{name} had {len(seen)} wordings, shown in turn to {readers} participants."
        elif seen[0][1] and seen[0][0] != getattr(opened, key):
            yield f"{name} got a new wording after opening, which everyone saw."


def _overruled(study: Study) -> list[list[str]]:
    """For each person whose exclusion was undone, its causes."""
    return list(study.participants.filter(exclusion="").exclude(overruled=[]).values_list("overruled", flat=True))


def _accuracy_sentences(study: Study) -> Iterator[str]:
    analysed = Page.objects.filter(participant__in=counted_trials(study).values("participant"))
    scored = analysed.exclude(purpose=Page.Purpose.PRACTICE).filter(answer__has_key="question_correct")
    if asked := scored.count():
        right = scored.filter(answer__question_correct=True).count()
        yield f"Those analysed gave the right answer to {right / asked:.1%} of {count(asked, 'question')} on the items."


def _how_far(everyone: int, began: int, completed: int) -> str:
    if everyone == began == completed:
        return f"{'who' if everyone == 1 else 'all of whom'} completed the study"
    if everyone == 1:
        return f"who {'did not complete the study' if began else 'answered no item'}"
    answered, ended = (f"{number:,}" if number else "none" for number in (began, completed))
    return f"of whom {answered} answered at least one item and {ended} completed the study"


def _attention_sentence(study: Study) -> str:
    tried = list(study.participants.with_counts().filter(checks__gt=0).values_list("checks", "failed_checks"))
    if not tried:
        return "Nobody reached an attention check."
    failed = sum(failures > 0 for _, failures in tried)
    checks = _each([answered for answered, _ in tried], "check")
    outcome = f"{failed:,} failed at least one" if failed else "nobody failed one"
    return f"Attention checks said what to answer: {count(len(tried), 'participant')} got {checks}, and {outcome}."


def _left_out_sentences(study: Study) -> Iterator[str]:
    reasons = Counter(study.participants.exclude(exclusion="").order_by("pk").values_list("exclusion", flat=True))
    yield from (f"We excluded {count(people, 'participant')} for {reason}." for reason, people in reasons.items())
    if not reasons:
        yield "No participant was excluded."
    if surplus := study.pool.places.filter(state=Place.State.SURPLUS).count():
        yield f"We left out {count(surplus, 'list' if study.has_lists else 'item')} answered after the quota was full."
    if cut_short := study.participants.filter(was_cut_short=True, exclusion="").count():
        fate = ", whose answers were left out" if study.has_lists else ""
        yield f"Closing the study cut short {count(cut_short, 'participant')}{fate}."
    if overruled := len(_overruled(study)):
        yield f"We undid the exclusion of {count(overruled, 'participant')}."
    if study.erased:
        yield f"We erased the data of {count(study.erased, 'further participant')}."


def _each(numbers: Sequence[int], noun: str) -> str:
    """As in “3 items”, “3 items each” and “1 to 3 items each (mean 2.4)”."""
    most = count(max(numbers), noun)
    if min(numbers) < max(numbers):
        return f"{min(numbers):,} to {most} each (mean {fmean(numbers):.1f})"
    return f"{most} each" if len(numbers) > 1 else most
