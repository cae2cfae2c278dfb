"""A study's design in sentences, for its own page. `results.methods` says what then happened."""

from collections.abc import Iterator

from annotate.corpus.selectors import counted_assignments, gold_documents
from experiments.kinds import kind_of
from experiments.models import Study
from experiments.phrases.languages import language_name, page_language, primary
from experiments.studies.platforms import platform_name
from experiments.studies.rules import rules_of
from reg_core.wording import count


def design_sentences(study: Study) -> list[str]:
    recruited = f"through {platform_name(study)}" if platform_name(study) else "through a link"
    if study.has_lists:
        assigned = f"to do one of {count(study.pool.items.count(), 'Latin-square list')} each"
    else:
        share = count(min(study.per_participant, study.sampled.count()), "item")
        assigned = f"to do {share} each, drawn at random and never of the same text twice"
    if not study.wanted_participants:
        assigned += f"; each item has a quota of {study.per_item:,}"
    return [
        *material_sentences(study),
        *task_sentences(study),
        f"Participants are recruited {recruited} and asked {assigned}.",
        *_check_sentences(study),
        rule_sentence(study),
    ]


def material_sentences(study: Study) -> Iterator[str]:
    yield _sample_sentence(study)
    if study.copied_from:
        yield f"This material was copied from the study “{study.copied_from}”."


def _sample_sentence(study: Study) -> str:
    texts = study.sampled.count()
    if study.has_table:
        return f"We used {count(texts, 'item')} from an uploaded table of passages (seed {study.seed})."
    if texts == len(study.texts):
        return f"We used a fixed list of {count(texts, 'text')}."
    source = f"the {study.split} split" if study.split else "the corpus"
    source = f"a list of {len(study.texts):,}" if study.texts else source
    if _takes_all(study, texts):
        return f"We used every suitable text of {source}, {texts:,} in all."
    strata = []
    if study.sampled.values("subdomain").distinct().count() > 1:
        strata.append("subdomains")
    if counted_assignments(study.project).filter(document__in=study.sampled.values("document")).exists():
        strata.append("annotators")
    balance = f", balanced over {' and '.join(strata)}" if strata else ""
    return f"We sampled {count(texts, 'text')} from {source}{balance} (seed {study.seed})."


def _takes_all(study: Study, texts: int) -> bool:
    """Fewer texts than were asked for means that there were no more."""
    if study.sample.endswith("%"):
        return float(study.sample[:-1]) == 100
    left_over = gold_documents(study.project).exclude(pk__in=study.sampled.exclude(document=None).values("document"))
    return texts < int(study.sample) or not (study.copied_from or left_over.exists())


def rule_sentence(study: Study) -> str:
    rules = [rule.description for rule in rules_of(study) if rule.excludes]
    if not rules:
        return "No exclusion rule was set."
    return f"The rule, fixed in advance, was to exclude anyone who {' or '.join(rules)}."


def task_sentences(study: Study) -> Iterator[str]:
    kind = kind_of(study)
    if entities := kind.entities_needed():
        yield f"The study was kept to references{entities}, and all others stayed as written."
    is_english = primary(page_language(study.language, study.phrases)) == "en"
    criterion = study.criterion if is_english else f"“{study.criterion}”"
    yield f"{kind.task_sentence()}, considering {criterion}." if kind.has_criterion else f"{kind.task_sentence()}."
    if not is_english:
        yield f"The pages were in {language_name(study.language)}."


def _check_sentences(study: Study) -> Iterator[str]:
    if study.comprehension_check:
        yield "A comprehension check allows two tries, with the instructions in view."
    if study.attention_checks:
        yield f"Each participant is to get {count(study.attention_checks, 'attention check')}."
