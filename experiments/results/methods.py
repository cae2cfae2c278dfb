"""What happened in a study, in sentences for a paper. Every number is counted, and none is taken from a setting."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean, median

from django.db.models import Count, Q

from annotate.models import Place
from experiments.models import Outcome, Study
from experiments.studies.description import material_sentences, rule_sentence, task_sentences
from experiments.studies.platforms import platform_name
from experiments.studies.selectors import SIMULATED_NOTE, counted_trials, is_simulated
from reg_core.wording import count


def study_methods(study: Study) -> list[str]:
    """All but the analysis, which the kind's report describes."""
    return [
        *([SIMULATED_NOTE] if is_simulated(study) else []),
        *material_sentences(study),
        *task_sentences(study),
        *recruitment_sentences(study),
        *quality_sentences(study),
        *coverage_sentences(study),
    ]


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
    if study.comprehension_check:
        screened_out = study.participants.with_outcome().filter(outcome=Outcome.SCREENED_OUT).count()
        yield (
            "A comprehension check, which allowed two tries with the instructions in view, screened out "
            f"{count(screened_out, 'participant') if screened_out else 'nobody'}."
        )
    if study.attention_checks:
        yield _attention_sentence(study)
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
    items = study.stimuli.filter(is_asked=True, purpose="test").count()
    answered = f"{'was' if len(by_item) == 1 else 'were'} answered by {_each(by_item, 'participant')}"
    if unanswered := items - len(by_item):
        yield f"Of the {count(items, 'item')}, {len(by_item):,} {answered}, and {unanswered:,} by nobody."
    else:
        yield f"The {count(items, 'item')} {answered}."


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
        yield f"We left out {count(surplus, 'item')} answered after the quota was full."
    if overruled := study.participants.filter(exclusion="").exclude(overruled=[]).count():
        yield f"We undid the exclusion of {count(overruled, 'participant')}."
    if study.erased:
        yield f"We erased the data of {count(study.erased, 'further participant')}."


def _each(numbers: Sequence[int], noun: str) -> str:
    """As in “3 items”, “3 items each” and “1 to 3 items each (mean 2.4)”."""
    most = count(max(numbers), noun)
    if min(numbers) < max(numbers):
        return f"{min(numbers):,} to {most} each (mean {fmean(numbers):.1f})"
    return f"{most} each" if len(numbers) > 1 else most
