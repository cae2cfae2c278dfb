"""A study's design in sentences, for its page and its preregistration. `results.methods` says what then happened."""

from collections.abc import Iterator

from django.db.models import Count

from annotate.corpus.selectors import gold_documents
from experiments.design.table import FILLER, PRACTICE, TEST
from experiments.kinds import analysis_of, kind_of
from experiments.models import Study
from experiments.phrases import speaking
from experiments.phrases.languages import language_name, page_language, primary
from experiments.studies.platforms import platform_name
from experiments.studies.rules import rules_of
from reg_core.wording import count, in_prose


def design_sentences(study: Study) -> list[str]:
    with speaking(study.language, study.phrases):
        task = list(task_sentences(study))
    return [
        *material_sentences(study),
        *task,
        assignment_sentence(study),
        *check_sentences(study),
        rule_sentence(study),
    ]


def material_sentences(study: Study) -> Iterator[str]:
    sizes = dict(study.stimuli.values_list("purpose").annotate(Count("text", distinct=True)))
    yield _sample_sentence(study, sizes.get(TEST, 0))
    if study.copied_from:
        yield f"This material was copied from the study “{study.copied_from}”."
    if study.has_lists and sizes:
        yield from _factor_sentences(study)
    if practice := sizes.get(PRACTICE):
        yield f"The study began with {count(practice, 'practice item')}."
    if fillers := sizes.get(FILLER):
        yield f"The test items were mixed with {count(fillers, 'filler')}, in a different random order for each person."
    if practice or fillers:
        yield "Only the test items entered the analysis."


def assignment_sentence(study: Study) -> str:
    recruited = f"Participants are recruited through {platform_name(study) or 'a link'}"
    if study.has_lists:
        return f"{recruited}, and each does one list. Only finished lists count; any other goes to the next person."
    share = count(
        min(study.per_participant, study.stimuli.filter(purpose=TEST).values("text").distinct().count()), "item"
    )
    quota = "" if study.wanted_participants else f"; each item has a quota of {study.per_item:,}"
    return f"{recruited} and asked to do {share} each, drawn at random and never of the same text twice{quota}."


def rule_sentence(study: Study) -> str:
    rules = [rule.description for rule in rules_of(study) if rule.excludes]
    if not rules:
        return "No exclusion rule was set."
    return f"The rule, fixed in advance, was to exclude anyone who {' or '.join(rules)}."


def task_sentences(study: Study) -> Iterator[str]:
    """Call it inside `speaking`, since it quotes the pages."""
    kind = kind_of(study)
    if entities := kind.entities_needed():
        yield f"The study was kept to references{entities}, and all others stayed as written."
    is_english = primary(page_language(study.language, study.phrases)) == "en"
    criterion = study.criterion if is_english else f"“{study.criterion}”"
    yield f"{kind.task_sentence()}, considering {criterion}." if kind.has_criterion else f"{kind.task_sentence()}."
    if asked := study.stimuli.filter(cells__has_key="question").values("text").distinct().count():
        yield f"A further question stood under {count(asked, 'item')}."
    if not is_english:
        yield f"The pages were in {language_name(study.language)}."


def check_sentences(study: Study) -> Iterator[str]:
    if study.exclude_studies:
        yield f"Whoever took {excluded_studies(study)} is turned away, by platform ID."
    if study.screening:
        yield f"Screening admits only those who answer {admitted_replies(study)}."
    if study.comprehension_check:
        yield "A comprehension check allows two tries, with the instructions in view."
    if study.attention_checks:
        yield f"Each participant is to get {count(study.attention_checks, 'attention check')}."


def excluded_studies(study: Study) -> str:
    return " or ".join(f"“{slug}”" for slug in study.exclude_studies)


def admitted_replies(study: Study) -> str:
    replies = (" or ".join(f"“{reply}”" for reply in each["admit"]) for each in study.screening)
    return " and ".join(
        f"{reply} to “{each['question']}”" for reply, each in zip(replies, study.screening, strict=True)
    )


def _factor_sentences(study: Study) -> Iterator[str]:
    factors = analysis_of(study).factors
    of_items, described = factors.between_items, []
    for name, levels in factors.levels.items():
        units = [*["participants"] * (name in study.between), *["items"] * (name in of_items)]
        varied = f"between {' and '.join(units)}" if units else "within participants and items"
        described.append(f"{name} ({', '.join(levels)}; {varied})")
    if described:
        yield f"The {'factors were' if len(described) > 1 else 'factor was'} {in_prose(described)}."
    if (lists := study.pool.items.count()) == 1:
        yield "Everyone got the same items."
    else:
        way = " in a Latin square" if set(factors.names) - {*study.between, *of_items} else ""
        yield f"The conditions were spread over {lists:,} lists{way}, and no list had an item twice."


def _sample_sentence(study: Study, texts: int) -> str:
    if study.has_table:
        unit = "item" if study.has_lists else "text"  # without lists, each version of a text is an item
        return f"We used {count(texts, unit)} from an uploaded table of passages (seed {study.seed})."
    if texts == len(study.texts):
        return f"We used a fixed list of {count(texts, 'text')}."
    source = f"the {study.split} split" if study.split else "the corpus"
    source = f"a list of {len(study.texts):,}" if study.texts else source
    if _takes_all(study, texts):
        return f"We used every suitable text of {source}, {texts:,} in all."
    sizes = study.sampled.values("subdomain").annotate(n=Count("pk")).values_list("n", flat=True)
    fewest, most = min(sizes, default=0), max(sizes, default=0)
    spread = f", {fewest:,} to {most:,} from each of {len(sizes):,} subdomains" if most - fewest > 1 else ""
    spread = spread or (", balanced over subdomains" if len(sizes) > 1 else "")
    return f"We sampled {count(texts, 'text')} from {source}{spread} (seed {study.seed})."


def _takes_all(study: Study, texts: int) -> bool:
    """Fewer texts than were asked for means that there were no more."""
    if study.sample.endswith("%"):
        return float(study.sample[:-1]) == 100
    left_over = gold_documents(study.project).exclude(pk__in=study.sampled.exclude(document=None).values("document"))
    return texts < int(study.sample) or not (study.copied_from or left_over.exists())
