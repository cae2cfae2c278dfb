"""A researcher's own decisions about a participant. Excluding changes whether their answers count, and nothing else."""

from django.db.models import F

from annotate.base import handout
from annotate.base.erasure import purge_deleted
from experiments.coding.services import forget_erased
from experiments.models import Outcome, Participant, Study
from experiments.participants.walking import clear_ending, conclude_if_done
from experiments.studies import rules
from experiments.studies.selectors import stored_reports
from reg_core.errors import InputError
from reg_core.records import clean_string


def exclude(participant: Participant, reason: str) -> None:
    """Their places go to surplus answers first, and then to new participants."""
    if not (reason := " ".join(clean_string(reason, "the reason", 200).split())):
        raise InputError("give a reason, which the tables will state")
    with handout.locked(participant.study.pool_id):
        rules.store_exclusion(participant, rules.RESEARCHER, f"a researcher’s decision: {reason}")


def reinstate(participant: Participant) -> bool:
    """Undo their exclusion, and overrule the rules that it gave as reasons. False if they were not excluded.

    Any other rule still holds, and may exclude them at once. Someone whom failed checks stopped can carry on.
    """
    study = participant.study
    with handout.locked(study.pool_id):
        excluded = study.participants.select_for_update().exclude(exclusion="")
        if not (stored := excluded.filter(pk=participant.pk).first()):
            return False
        stored.study = study
        causes = {stored.exclusion_cause}
        if stored.exclusion_cause != rules.RESEARCHER:
            causes |= {rule.cause for rule in rules.rules_of(study) if rule.label in stored.exclusion.split(", ")}
        stored.overruled = sorted(causes.union(stored.overruled))
        stored.save(update_fields=["overruled"])
        if rules.FAILED_CHECKS in causes and stored.pages.filter(ending=Outcome.FAILED_ATTENTION).exists():
            clear_ending(stored)
        rules.lift_exclusion(stored)
        rules.apply_rules(stored, has_stopped=study.state == Study.State.CLOSED)
        conclude_if_done(stored)
    participant.refresh_from_db(fields=["exclusion", "exclusion_cause", "overruled"])
    return True


def erase(participant: Participant) -> None:
    """Delete all that is stored about them. The study keeps only the number of people erased."""
    study = participant.study
    with handout.locked(study.pool_id):
        rules.lock_participants(study.participants.filter(pk=participant.pk))
        stimuli = list(participant.pages.exclude(stimulus=None).values_list("stimulus", flat=True))
        handout.exclude(participant.places)
        participant.places.delete()
        if Participant.objects.filter(pk=participant.pk).delete()[0]:
            Study.objects.filter(pk=study.pk).update(erased=F("erased") + 1)
        forget_erased(study, stimuli)
        stored_reports(study).delete()
        purge_deleted()
