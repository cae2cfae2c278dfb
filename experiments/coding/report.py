"""What Results says of the coding: how far it has come, how well coders agreed, and the methods."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from experiments.coding.answers import distinct_answers
from experiments.kinds.base.analysis import Analysis
from experiments.kinds.base.coding import Code, Coded, CodedAnalysis
from reg_core import stats
from reg_core.report import Caution, Column, Report, Table, in_words, signature
from reg_core.wording import count, in_prose

_PEOPLE, _RULE = "People", "The rule and a person"
_STATES = ("agreed", "settled", "disputed", "uncoded", "unclear")

Vote = tuple[str, str, str, str]  # the answer, its item, the coder, and the label's category


def coding_report(analysis: Analysis[Any]) -> Report:
    if not isinstance(analysis, CodedAnalysis):
        return Report("")
    if not (answers := [coded for coded in distinct_answers(analysis) if coded.counted]):
        return Report("")
    signed = signature(data=analysis.study.slug, coders=analysis.kind.coders, rule=analysis.kind.coding_rule)
    agreement, confusions = _agreement(analysis, answers)
    tables = [
        _progress_table(answers, signed),
        *([_agreement_table(agreement, signed)] if agreement else []),
        *([_confusions_table(confusions, signed)] if confusions else []),
    ]
    methods = [*_methods(analysis, answers), *map(_agreement_sentence, agreement)]
    return Report("", tables, methods=methods).with_caution(*_cautions(answers))


def _cautions(answers: Sequence[Coded]) -> Iterator[Caution]:
    waiting = Counter[str]()
    for coded in answers:
        waiting["disputed" if coded.has("disputed") else "uncoded" if coded.has("uncoded") else ""] += coded.counted
    if waiting["uncoded"] or waiting["disputed"]:
        answered = count(waiting.total(), "answer")
        still = f"Still uncoded: {waiting['uncoded']:,} of {answered}; disputed: {waiting['disputed']:,}."
        yield Caution(kind="incomplete", text=f"{still} Only agreed or settled codes count.")


def _progress_table(answers: Sequence[Coded], signed: str) -> Table:
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for code in answers[0].codes:
        for coded in answers:
            label, state = coded.verdicts[code.name]
            tally = tallies[code.name, coded.typed.stimulus.condition or "All"]
            tally[label if label == "unclear" else state] += coded.counted
    return Table(
        "coding",
        "How far the coding has come",
        "Each answer that counts is in one column for each code; disputed, uncoded and unclear ones are in no share.",
        [
            *(Column("code", "Code"), Column("condition", "Condition"), Column("answers", "Answers", "count")),
            *(Column(state, state.capitalize(), "count") for state in _STATES),
        ],
        [
            {"code": name, "condition": condition, "answers": tally.total(), **{key: tally[key] for key in _STATES}}
            for (name, condition), tally in tallies.items()
        ],
        signed,
    )


def _votes(answers: Sequence[Coded], index: int) -> dict[str, list[list[Vote]]]:
    """For each answer that two coded: its people's votes, and apart from those the rule's with the first person's."""
    votes = defaultdict(list)
    for coded in answers:
        code: Code = coded.codes[index]
        about = coded.id, coded.typed.stimulus.text.text_id
        people = [(*about, str(each.coder_id), code.category(label)) for each, label in coded.people(code)]
        if len(people) > 1:
            votes[_PEOPLE].append(people)
        if people and code.name in coded.by_rule:
            by_rule = code.category(coded.by_rule[code.name])
            votes[_RULE].append([(*about, "rule", by_rule), (*about, "person", people[0][-1])])
    return dict(sorted(votes.items()))


def _agreement(analysis: CodedAnalysis[Any], answers: Sequence[Coded]) -> tuple[list[Any], list[Any]]:
    import pandas as pd

    rows, confusions = [], []
    for index, name in enumerate(analysis.code_names):
        for between, by_answer in _votes(answers, index).items():
            frame = pd.DataFrame(
                [vote for own in by_answer for vote in own], columns=["item", "text", "rater", "label"]
            )
            findings = stats.agreement_report(frame, "text", data=analysis.study.slug).findings
            assert findings
            kappa = "cohen" if frame["rater"].nunique() == 2 else "fleiss"
            row: dict[str, Any] = {"code": name, "between": between}
            measured = {key: findings.estimate(key) for key in ("observed", "alpha")}
            whose = {"kappa": findings.estimate(kappa), "whose": "Cohen’s" if kappa == "cohen" else "Fleiss’"}
            rows.append(row | {"answers": len(by_answer)} | measured | whose)
            pairs = ([one[-1], other[-1]] for own in by_answer for one, other in combinations(own, 2))
            differing = Counter(tuple(sorted(p) if between == _PEOPLE else p) for p in pairs if p[0] != p[1])
            for pair, times in differing.most_common():
                one, other = (f"character {each}" if each.isdecimal() and name == "referent" else each for each in pair)
                confusions.append(row | {"one": one, "other": other, "times": times})
    return rows, confusions


def _agreement_table(rows: list[Any], signed: str) -> Table:
    columns = [Column("code", "Code"), Column("between", "Between"), Column("answers", "Distinct answers", "count")]
    columns += [Column("observed", "Raw agreement", "percent"), Column("kappa", "Kappa", "decimal")]
    columns += [Column("whose", "Which kappa"), Column("alpha", "Krippendorff’s alpha", "decimal")]
    reading = "Agreement before any dispute was settled, where 1 is perfect and 0 is what chance would give."
    return Table("coding-agreement", "Agreement between coders", reading, columns, rows, signed)


def _confusions_table(rows: list[Any], signed: str) -> Table:
    columns = [Column("code", "Code"), Column("between", "Between"), Column("one", "One said")]
    columns += [Column("other", "The other said"), Column("times", "Times", "count")]
    reading = "The labels that two coders gave to the same answer; where the rule is one of the two, it comes first."
    return Table("coding-confusions", "Where coders differed", reading, columns, rows, signed)


def _agreement_sentence(row: dict[str, Any]) -> str:
    share = f"{row['observed'].value:.1%} of {count(row['answers'], 'answer')}"
    raw = f"{row['between']} gave the same {row['code']} to {share}"
    if row["alpha"].value is None or row["kappa"].value is None:
        return f"{raw}."
    kappa = f"{row['whose']} kappa was {row['kappa'].value:.2f}"
    return f"{raw}; {kappa}, and Krippendorff’s alpha {in_words(row['alpha'])}."


def _methods(analysis: CodedAnalysis[Any], answers: Sequence[Coded]) -> Iterator[str]:
    """From the codes that were given, since the settings may have changed on the way."""
    codings = [each for coded in answers for each in coded.codings if each.labels]
    rule = f"rule, which {analysis.rule_reads},"
    yield (
        f"Equal answers to one prompt were taken as one, which left {count(len(answers), 'distinct answer')} to code "
        f"for {in_prose(analysis.code_names, 8)}."
    )
    for is_uploaded in (False, True):
        if own := [each for each in codings if each.is_uploaded == is_uploaded]:
            who = count(len({each.coder_id for each in own}), "coder")
            coded = f"We had {who} code {len({each.answer_id for each in own}):,} of them"
            blind = "on a page that showed neither the condition, the participant nor anyone else’s codes"
            yield f"{coded}, in a spreadsheet." if is_uploaded else f"{coded}, {blind}."
    if standing := sum(any(map(coded.rule_votes, coded.codes)) for coded in answers):
        role = "was the only coder of" if analysis.kind.coders == 1 else "stood as one of the coders of"
        yield f"A {rule} {role} {standing:,} of them."
    if shown := len({each.answer_id for each in codings if each.saw_rule}):
        yield f"Coders saw the proposal of a {rule} for {shown:,} of them."
    if not (standing or shown):
        yield "No rule’s codes were counted, or shown to coders."
    settled = sum(coded.has("settled") for coded in answers)
    agreed = f"A code counted if {analysis.kind.coders} coders agreed on it, or a researcher settled it. "
    yield agreed * (analysis.kind.coders > 1) + f"A researcher settled or corrected {settled or 'none'} of the answers."
