"""A study's design in sentences, for a paper's methods section and for its own page."""

from annotate.corpus.selectors import counted_assignments
from experiments.models import Study
from experiments.participants.recruitment import platform_name
from reg_core.wording import count


def design_sentences(study: Study) -> list[str]:
    recruited = f"through {platform_name(study)}" if platform_name(study) else "through a link"
    return [
        _sample_sentence(study),
        f"{_choice_task(study) if study.is_choice else _preference_task(study)}, considering {study.criterion}.",
        f"Participants were recruited {recruited} and asked to do {count(study.per_participant, 'item')} each, "
        f"drawn at random and never of the same text twice; each item had a quota of {study.per_item:,}.",
        *_rule_sentences(study),
    ]


def _sample_sentence(study: Study) -> str:
    texts = study.sampled.count()
    if study.passages.exists():
        return f"We used {count(texts, 'item')} from an uploaded table of passages (seed {study.seed})."
    if texts == len(study.texts):
        return f"We used a fixed list of {count(texts, 'text')}."
    source = f"the {study.split} split" if study.split else "the corpus"
    source = f"a list of {len(study.texts):,}" if study.texts else source
    has_annotators = counted_assignments(study.project).filter(document__in=study.sampled.values("document")).exists()
    strata = ["subdomains"] * (study.sampled.values("subdomain").distinct().count() > 1) + [
        "annotators"
    ] * has_annotators
    balance = f", balanced over {' and '.join(strata)}" if strata else ""
    return f"We sampled {count(texts, 'text')} from {source}{balance} (seed {study.seed})."


def _rule_sentences(study: Study) -> list[str]:
    failures = study.exclude_failed_checks
    rules = [
        *[f"failed {failures} of the attention checks"] * (0 < failures <= study.attention_checks),
        *[f"took under {study.min_seconds} seconds on most items"] * study.exclude_speeding,
        *[f"picked the same side on all of {study.one_side_items} or more items"] * study.exclude_one_side,
    ]
    checks = f"Each participant got {count(study.attention_checks, 'attention check')}."
    return [
        *["A comprehension check allowed two tries, with the instructions in view."] * study.comprehension_check,
        *[checks] * bool(study.attention_checks),
        f"Rules fixed in advance excluded anyone who {' or '.join(rules)}." if rules else "No exclusion rule was set.",
    ]


def _choice_task(study: Study) -> str:
    typed = " or typed their own" * study.allow_other
    return f"Every reference was replaced by a list, from which participants chose an expression{typed}"


def _preference_task(study: Study) -> str:
    pairs = f"{study.against} against each other system" if study.against else "all pairs"
    changed = " that differed in one reference" * (study.change == Study.Change.SLOT)
    highlighted = " with the differences highlighted" * study.highlight
    return (
        f"We compared {', '.join(study.systems)} ({pairs}). People saw two unlabelled versions of a passage"
        f"{changed}, on counterbalanced sides{highlighted}, and chose the better one or called them equally good"
    )
