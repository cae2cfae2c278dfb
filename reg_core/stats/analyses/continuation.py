"""Story continuations: who is mentioned next, and how often with a pronoun."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from reg_core.report import Agreement, Column, Findings, Headline, Measure, Report, Score, in_words
from reg_core.stats.analyses.reporting import ALL, ANSWERS, Reporter, interval_figure
from reg_core.stats.bootstrap import RESAMPLES, SEED
from reg_core.stats.coefficients import coefficients
from reg_core.stats.frames import categorical, codes, people_codes

_CONDITION = Column("condition", "Condition")
_NAMES = {"1": "the first character", "2": "the second character", "3": "the third character"}
_LATER, _NO_CHARACTER = "a later character", {"both": "both", "other": "someone or something else"}


def continuation_report(frame: pd.DataFrame, factors: Sequence[str] = (), *, data: str = "") -> Report:
    """From a row per answer: the columns of a continuation study's export.

    A position is a character's number, `both` or `other`. An answer with any other is left out.
    """
    position = frame["referent_position"].astype(str)
    answers = frame[position.str.isdecimal() | position.isin(_NO_CHARACTER)]
    if answers.empty:
        headline = Headline(["No answer has a clear referent that is agreed or settled yet."])
        return Report("Continuations", headline=headline, findings=Findings(analysis="continuations"))
    who = answers["referent_position"].map(lambda key: (_NAMES | _NO_CHARACTER).get(key, _LATER))
    named = categorical(answers, ["item", "text", "participant", "referent_position"])
    answers = answers.assign(_who=who, _text=codes(named, "text"), _person=people_codes(named["participant"]))
    reporter = Reporter.of(answers, SEED, RESAMPLES, data, unit="item" if factors else "text")
    referents = [name for name in (*_NAMES.values(), _LATER, *_NO_CHARACTER.values()) if (who == name).any()]
    characters = [name for name in referents if name not in _NO_CHARACTER.values()]
    as_written = "as in the original text" if answers["original_referent"].astype(bool).all() else ""

    def mentions(part: pd.DataFrame) -> dict[str, Any]:
        hits = {name: part["_who"] == name for name in referents}
        hits |= {as_written: part["referent"] == part["original_referent"]} if as_written else {}
        return {"answers": len(part)} | {name: reporter.sample(part).share(hit) for name, hit in hits.items()}

    def pronouns(part: pd.DataFrame) -> dict[str, Any]:
        is_free = part["pronoun_prompt"].astype(str).str.lower() != "true"
        sample, is_coded = reporter.sample(part), part["form"] != ""
        own = {name: is_free & is_coded & (part["_who"] == name) for name in characters}
        rates = {name: sample.share(part["form"] == "pronoun", own[name], "no such answer") for name in characters}
        return {"answers": int(sum(each.sum() for each in own.values()))} | rates

    def by(columns: Sequence[str]) -> list[tuple[str, pd.DataFrame]]:
        groups = answers.groupby(list(columns), sort=False) if columns else ()
        return [(", ".join(map(str, levels)), part) for levels, part in groups]

    parts = [(ALL, answers), *by(factors)]
    by_mention, by_form = ([{"condition": name, **of(part)} for name, part in parts] for of in (mentions, pronouns))
    pooled = [
        {"over": over, "condition": name, **mentions(part)}
        for over in reversed(factors)
        for name, part in by([factor for factor in factors if factor != over])
    ]
    shares = [*referents, *filter(None, [as_written])]
    measured = {f"next mention: {name}": by_mention[0][name] for name in shares}
    measured |= {f"pronouns for {name}": by_form[0][name] for name in characters}
    alpha = coefficients(reporter.sample(answers), codes(named, "item"), codes(named, "referent_position"))["alpha"]
    findings = reporter.findings(
        "continuations",
        measures=[Measure(name=name, scale="share", lowest=0, highest=1) for name in measured],
        scores=[Score(measure=name, estimate=estimate) for name, estimate in measured.items()],
        agreement=[Agreement(measure="", coefficient="Krippendorff’s alpha on whom people mentioned", estimate=alpha)],
    )
    tables = [
        reporter.table(
            "next-mention",
            "Who is mentioned next",
            "Each share is of the answers whose referent is clear, and agreed or settled.",
            [_CONDITION, ANSWERS, *map(_column, shares)],
            by_mention,
        ),
        reporter.table(
            "next-mention-pooled",
            "Who is mentioned next, with one factor left aside",
            "Each row pools the answers at all the levels of that factor.",
            [Column("over", "Pooled over"), _CONDITION, ANSWERS, *map(_column, shares)],
            pooled,
        )
        if pooled
        else None,
        reporter.table(
            "pronouns",
            "Pronouns for each referent",
            "The share of the answers about a character that use a pronoun, where the prompt does not supply one.",
            [_CONDITION, ANSWERS, *map(_column, characters)],
            by_form,
        ),
    ]
    overall = {name.capitalize(): by_mention[0][name] for name in referents}
    figure = interval_figure("mentions", "Who is mentioned next", "Share of the answers", overall, percent=True)
    headline = Headline([*_sentences(findings, referents), reporter.basis("answer")], figure.slug)
    methods = ["We give the share of continuations about each referent, and the rate of pronouns among those."]
    return reporter.report("Continuations", findings, headline, tables, methods, [figure])


def _column(name: str) -> Column:
    return Column(name, name.removeprefix("the ").capitalize(), "percent")


def _sentences(findings: Findings, referents: Sequence[str]) -> list[str]:
    most = max(referents, key=lambda name: findings.estimate(f"next mention: {name}").value or 0)
    share = in_words(findings.estimate(f"next mention: {most}"), "percent", "of the answers")
    sentences = [f"People went on with {most} in {share}."]
    for rate in findings.scores_of(f"pronouns for {most}"):
        if rate.estimate.value is not None:
            sentences.append(f"They used a pronoun in {in_words(rate.estimate, 'percent', 'of those')}.")
    return sentences
