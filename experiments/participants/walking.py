"""A participant's way along their pages. Any step can be repeated without effect."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.utils import timezone

from annotate.base import handout
from annotate.models import Place
from experiments.kinds.base.task import Answer
from experiments.models import Outcome, Page, Participant, Study
from experiments.participants import admission, commits, queries
from experiments.studies import rules

Purpose = Page.Purpose
Result = TypeVar("Result")

COMPREHENSION_TRIES = 2
_LONGEST_VALUE = 2_000
_SEEN_PRECISION = timedelta(seconds=10)


def current_page(participant: Participant) -> Page | None:
    """The page to show now, or the one whose `ending` stopped them. None if they have completed."""
    queries.reread(participant)
    return page_to_show(participant)


def page_to_show(participant: Participant) -> Page | None:
    """Like `current_page`, for someone who was read or has taken a step just now."""
    page = _first_open_page(participant)
    if not page or page.ending or (page.shown_at and not (page.is_trial and participant.has_places_due)):
        return page
    return _change(participant, lambda: _turn(participant))


def shown_page(participant: Participant, number: int) -> Page | None:
    """If they were read with that number."""
    return next((page for page in participant.pages_in_view if page.number == number and page.shown_at), None)


def submit(participant: Participant, page: Page, answer: Answer, passed: bool | None = None) -> bool:
    """Store a trial's answer, or the closing questions'. The first stands, so this is False if that was another."""

    def store() -> bool:
        if not (stored := _as_stored(participant, page)) or stored.answered_at:
            return bool(stored and (stored.answer, stored.passed) == (answer, passed))
        if stored.ending == Outcome.NO_CONSENT:
            return False
        _store(stored, answer, passed)
        if stored.place and not participant.study.has_lists:
            _count(participant, stored.place)
        if passed is False and rules.has_failed_checks(participant):
            _stop(participant, stored, Outcome.FAILED_ATTENTION)
            _store_seconds(participant)
            rules.apply_rules(participant, has_stopped=False)
        else:
            _turn(participant)
        return True

    return _change(participant, store, page)


def screen(participant: Participant, page: Page, answer: Answer, is_admitted: bool) -> bool:
    """Like `submit`, for the screening questions."""

    def store() -> bool:
        if not (stored := _as_stored(participant, page)) or stored.answered_at or stored.ending:
            return bool(stored and stored.answer == answer)
        _store(stored, answer)
        if is_admitted:
            _turn(participant)
        else:
            _stop(participant, stored, Outcome.INELIGIBLE)
        return True

    return _change(participant, store, page)


def begin(participant: Participant, attempt: int = 0, understood: bool = True) -> None:
    """Leave the instructions, which writes their sequence. `attempt` counts the failed tries that the page knew of."""

    def start() -> None:
        page = _first_open_page(participant)
        if not page or page.purpose != Purpose.INSTRUCTIONS or page.ending:
            return
        if understood:
            _start(participant, page)
        elif attempt == page.answer.get("failed_tries", 0):
            page.answer, page.draft = {"failed_tries": attempt + 1}, {}
            page.save(update_fields=["answer", "draft"])
            if attempt + 1 == COMPREHENSION_TRIES:
                _stop(participant, page, Outcome.SCREENED_OUT)

    _change(participant, start, needs_lock=True)


def save_draft(participant: Participant, page: Page, changed: Mapping[str, str], cleared: Collection[str] = ()) -> None:
    """Merge these fields into its draft, so that one tab cannot wipe another's. They are checked when they are read."""
    with commits.unflushed():
        if (now := timezone.now()) > participant.seen_at + _SEEN_PRECISION:
            queries.note_seen(participant.pk, now)
        if changes := _draft_changes(changed, cleared):
            queries.patch_draft(page.pk, changes)


def save_draft_at_once(
    study: Study, token: str, page_id: int, changed: Mapping[str, str], cleared: Collection[str]
) -> bool:
    """`save_draft` in one statement, if they were seen just now and nothing else is to be done. Otherwise False."""
    changes, seen_since = _draft_changes(changed, cleared), timezone.now() - _SEEN_PRECISION
    with commits.unflushed():
        return queries.patch_draft_if_nothing_is_due(study, token, page_id, changes, seen_since)


def note_opened(page: Page) -> None:
    """A first trial counts the tabs that have it open, for `note_closed`."""
    with commits.unflushed():
        queries.count_tab(page.pk, 1)


def note_closed(participant: Participant, page: Page) -> None:
    """Someone who closes their last tab with nothing answered is gone, and their platform replaces them at once."""

    def close() -> None:
        queries.count_tab(page.pk, -1)
        if Page.objects.filter(pk=page.pk, number=1, tabs=0, answered_at=None, draft={}).exists():
            admission.give_back(participant)

    _change(participant, close)


def withdraw(participant: Participant) -> None:
    """They declined on an old consent page. Whoever has reached an ending keeps it."""

    def decline() -> None:
        if (page := _first_open_page(participant)) and not page.ending and not page.is_extra:
            admission.give_back(participant)
            _stop(participant, page, Outcome.NO_CONSENT)

    _change(participant, decline, needs_lock=True)


def may_go_on(participant: Participant, page: Page | None) -> bool:
    """From the end: volunteers may do more, and whoever withdrew or found no room may try again."""
    study = participant.study
    if not page:
        is_volunteer = study.may_continue and study.recruitment == Study.Recruitment.LINK and not participant.exclusion
        is_possible = study.state == Study.State.OPEN and not study.has_lists
        return is_volunteer and is_possible and admission.has_more_for(participant)
    if page.ending == Outcome.NO_CONSENT:
        return study.state != Study.State.CLOSED
    if page.ending not in (Outcome.FULL, Outcome.CLOSED, Outcome.LATE):
        return False
    if page.is_trial and admission.can_keep_places(participant, admission.places_due(participant)):
        return True
    return page.number <= 1 and not admission.arrive(study).refusal


def go_on(participant: Participant) -> None:
    def resume() -> None:
        page = _first_open_page(participant)
        if not may_go_on(participant, page):
            return None
        if not page:
            handout.expire(participant.study.pool_id)
            admission.add_extra_trial(participant)
        else:
            clear_ending(participant)
            if page.purpose == Purpose.INSTRUCTIONS and page.ending != Outcome.NO_CONSENT:
                return _start(participant, page)
        queries.reread(participant)
        _turn(participant)
        return None

    _change(participant, resume, needs_lock=True)


def clear_ending(participant: Participant) -> None:
    participant.pages.exclude(ending="").update(ending="")
    participant.seconds = None
    Participant.objects.filter(pk=participant.pk).update(seconds=None)


def conclude_if_done(participant: Participant) -> None:
    """Once the trials are done, count their list and judge them by the rules. The participant must be locked."""
    queries.reread(participant)
    _conclude(participant, _first_open_page(participant))


def _change(
    participant: Participant, change: Callable[[], Result], page: Page | None = None, needs_lock: bool = False
) -> Result:
    """Run it with the participant locked, and as they are stored. Afterwards, their first open page is still in view.

    Most changes neither take nor free a place, so a crowd need not queue for the study's lock. One that turns out to
    need it starts again.
    """

    def attempt(locks_pool: bool) -> Result:
        try:
            with commits.durable(participant, locks_pool):
                queries.lock(participant, page)
                return change()
        finally:
            participant.is_as_read = False

    try:
        return attempt(needs_lock)
    except handout.LockNeeded:
        return attempt(locks_pool=True)


def _draft_changes(changed: Mapping[str, str], cleared: Collection[str]) -> queries.Draft:
    kept = {name: value[:_LONGEST_VALUE] for name, value in changed.items() if value and "\x00" not in name + value}
    return {name: None for name in cleared if "\x00" not in name} | kept


def _first_open_page(participant: Participant) -> Page | None:
    return next((page for page in participant.pages_in_view if page.is_open), None)


def _as_stored(participant: Participant, page: Page) -> Page | None:
    return next((each for each in participant.pages_in_view if each == page), None)


def _start(participant: Participant, instructions: Page) -> None:
    if participant.study.state == Study.State.CLOSED:
        _stop(participant, instructions, Outcome.CLOSED)
    elif first_trial := admission.write_sequence(participant):
        queries.store_start(instructions.pk, *_finish(instructions))
        participant.pages_in_view = [first_trial]
    else:
        _stop(participant, instructions, Outcome.FULL)


def _turn(participant: Participant) -> Page | None:
    """Move on to the page that they should see now."""
    page, is_closed = _first_open_page(participant), participant.study.state == Study.State.CLOSED
    if page and page.is_trial and not page.ending:
        if participant.has_places_due and not admission.keep_places(participant):
            if page.is_extra and page.place:
                handout.forget(page.place)
            elif is_closed or page.number > 1 or not admission.start_afresh(participant):
                return _stop(participant, page, Outcome.CLOSED if is_closed else Outcome.LATE)
            queries.reread(participant)
        elif is_closed and not page.shown_at:
            _cut_short(participant)
            queries.reread(participant)
        page, participant.has_places_due = _first_open_page(participant), False
    _conclude(participant, page)
    if page and not page.shown_at:
        page.shown_at, page.wording = timezone.now(), participant.study.wording
        queries.mark_shown(page.pk, page.shown_at, page.wording)
    return page


def _conclude(participant: Participant, page: Page | None) -> None:
    if page and (page.ending or page.purpose != Purpose.QUESTIONS):
        return
    if participant.study.has_lists and not participant.was_cut_short:
        for place in participant.places:
            _count(participant, place)
    rules.apply_rules(participant, has_stopped=True)
    if not page and participant.seconds is None:
        _store_seconds(participant)


def _store_seconds(participant: Participant) -> None:
    participant.seconds = round((timezone.now() - participant.started_at).total_seconds(), 1)
    queries.store_seconds(participant.pk, participant.seconds)


def _cut_short(participant: Participant) -> None:
    """The study has closed. A list that is cut does not count, and goes to the next person if it opens again."""
    for place in participant.places.filter(state__in=[Place.State.HELD, Place.State.RELEASED]):
        if participant.study.has_lists:
            handout.release(place)
        else:
            handout.forget(place)
    participant.pages.filter(purpose__in=Page.TRIALS, answered_at=None).delete()
    participant.was_cut_short = True
    Participant.objects.filter(pk=participant.pk).update(was_cut_short=True)


def _store(page: Page, answer: dict[str, Any], passed: bool | None = None) -> None:
    queries.store_answer(page.pk, *_finish(page), answer, passed)


def _finish(page: Page) -> tuple[datetime, float]:
    """When it was answered, and after how many seconds."""
    page.answered_at, page.ending = (now := timezone.now()), ""
    return now, round((now - (page.shown_at or now)).total_seconds(), 1)


def _count(participant: Participant, place: Place) -> None:
    if place.state in (Place.State.HELD, Place.State.LAPSED, Place.State.RELEASED):
        handout.finish(place)
        if participant.exclusion:
            handout.exclude([place])


def _stop(participant: Participant, page: Page, ending: str) -> Page:
    handout.require_lock(participant.study.pool_id)  # which tells the study's reports that they are out of date
    page.ending = ending
    Page.objects.filter(pk=page.pk).update(ending=ending)
    return page
