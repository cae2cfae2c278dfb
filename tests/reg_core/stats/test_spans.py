from collections import defaultdict
from dataclasses import replace
from random import Random

import krippendorff
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from reg_core.corpus import ROLES, Entity, Mention, Text
from reg_core.entities import aligned
from reg_core.errors import InputError
from reg_core.formats import load_texts
from reg_core.report import Estimate
from reg_core.stats import disagreement, span_report

BODY = "Ada Lane wrote and sold her books"
NAME = Mention(0, 8, "subject", "name")
FIRST_NAME = Mention(0, 3, "subject", "name")
GAP = Mention(19, 19, "subject", "empty")
HER = Mention(24, 27, "possessive", "pronoun")
HER_AS_OBJECT = Mention(24, 27, "object", "pronoun")


def text(id, annotator, *marks, subdomain="person"):
    return Text(id, f"Title {id}", BODY, subdomain, marks, annotator=annotator)


def by_group(report, slug):
    return {row["group"]: row for row in report.table(slug).rows}


@pytest.fixture(scope="module")
def report():
    texts = [
        text("1", "ann", NAME, GAP, HER),
        text("1", "bo", FIRST_NAME, GAP, HER_AS_OBJECT),
        text("2", "ann", NAME, GAP, subdomain="city"),
        text("2", "bo", subdomain="city"),
        text("3", "ann", NAME, HER),
        text("3", "cy", NAME, HER),
        text("alone", "cy", NAME),
    ]
    return span_report(texts, suggested=["3", "alone"])


def test_f1_counts_an_unmarked_text_and_no_unshared_one(report):
    row = by_group(report, "span-agreement")["All"]
    assert (row["texts"], row["marks"]) == (3, 12)
    assert [row[key].value for key in ("exact", "overlap", "with_role")] == pytest.approx([8 / 12, 10 / 12, 6 / 12])


def test_alpha_on_location_labels_every_word(report):
    # 1 is a word inside a mark, and 2 a word after a non-realised subject.
    words = [[*map(int, "1100210" "1100200" "1100010")], [*map(int, "1000210" "0000000" "1100010")]]  # fmt: skip
    expected = krippendorff.alpha(words, level_of_measurement="nominal")
    assert by_group(report, "span-agreement")["All"]["alpha"].value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("language", "body", "spans", "labels"),
    [
        ("en", "Lin (林城) grew", [(0, 3), (0, 8)], ["10000", "11110"]),
        ("fr", "Voici l’île de Ré", [(6, 11), (8, 11)], ["01100", "00100"]),
    ],
)
def test_alpha_on_location_counts_the_words_of_the_texts_language(language, body, spans, labels):
    texts = [
        Text("1", "Title", body, mentions=(Mention(*span, "subject", "name"),), annotator=name, language=language)
        for name, span in zip(("ann", "bo"), spans, strict=True)
    ]
    expected = krippendorff.alpha([[*map(int, row)] for row in labels], level_of_measurement="nominal")
    assert by_group(span_report(texts), "span-agreement")["All"]["alpha"].value == pytest.approx(expected)


def test_roles_are_compared_only_on_shared_spans(report):
    row = by_group(report, "role-agreement")["All"]
    assert row["observed"].value == 0.75
    assert row["alpha"].value == pytest.approx(
        krippendorff.alpha([[0, 2, 0, 2], [0, 1, 0, 2]], level_of_measurement="nominal")
    )
    confusion = [
        [row[key] for key in ("subject", "object", "possessive", "none")] for row in report.table("role-confusion").rows
    ]
    assert confusion == [[4, 0, 0, 4], [0, 0, 1, 0], [0, 1, 2, 0]]


def test_breakdowns(report):
    exact = {name: row["exact"].value for name, row in by_group(report, "span-agreement").items()}
    assert exact["Non-realised subjects alone"] == exact["Role: possessive"] == pytest.approx(2 / 3)
    assert (exact["Subdomain: city"], exact["Subdomain: person"]) == (0, 0.8)
    assert (exact["With suggestions"], exact["Without suggestions"]) == (1, 0.5)
    assert all("shown on 1 of the 3 shared texts" in " ".join(table.notes) for table in report.tables)


def test_the_matrix_and_the_least_agreed_texts(report):
    ann, bo, _ = report.table("annotator-matrix").rows
    assert (ann["annotator_2"], ann["annotator_3"], bo["annotator_1"]) == (0.25, 1, 0.25)
    assert bo["annotator_3"].reason == "no shared texts"
    least = report.table("least-agreed")
    assert [row[least.columns[0].link] for row in least.rows] == ["2", "1"]


def test_three_annotators_with_unequal_numbers_per_text():
    texts = [
        text("1", "a", NAME, HER),
        text("1", "b", NAME, HER_AS_OBJECT),
        text("1", "c", HER),
        text("2", "a", NAME),
        text("2", "b", NAME),
    ]
    report = span_report(texts)
    words = [[*map(int, "11000101100000")], [*map(int, "11000101100000")], [*map(int, "0000010"), *[np.nan] * 7]]
    roles = [[0, 2, 0], [0, 1, 0], [np.nan, 2, np.nan]]
    for slug, labels in (("span-agreement", words), ("role-agreement", roles)):
        expected = krippendorff.alpha(labels, level_of_measurement="nominal")
        assert report.table(slug).rows[0]["alpha"].value == pytest.approx(expected)
    assert report.table("span-agreement").rows[0]["exact"].value == pytest.approx(10 / 12)


@pytest.mark.parametrize(
    ("texts", "reason"),
    [
        ([], "no shared texts"),
        ([text("1", "a", NAME)], "no shared texts"),
        ([text("1", "a"), text("1", "b")], "no marks"),
    ],
)
def test_undefined_agreement_says_why(texts, reason):
    row = span_report(texts).tables[0].rows[0]
    assert {(row[key].value, row[key].reason) for key in ("exact", "overlap", "alpha")} == {(None, reason)}


SPANS = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 6)), min_size=1, max_size=6, unique=True)


@settings(max_examples=60, deadline=None)
@given(SPANS, SPANS)
def test_overlap_is_the_best_one_to_one_matching(first, second):
    sides = [[Mention(start, start + width, "subject", "name") for start, width in side] for side in (first, second)]
    touching = [[a == b or max(a.start, b.start) < min(a.end, b.end) for b in sides[1]] for a in sides[0]]
    best = np.array(touching)[linear_sum_assignment(touching, maximize=True)].sum()
    row = span_report([text("1", "a", *sides[0]), text("1", "b", *sides[1])], resamples=0).tables[0].rows[0]
    assert row["overlap"].value == pytest.approx(2 * best / (len(first) + len(second)))


def test_disagreement_of_one_text():
    assert disagreement([[NAME, HER], [NAME, HER_AS_OBJECT]]) == 0.5
    assert disagreement([[NAME], []]) == 1
    assert disagreement([[], []]) == disagreement([[NAME]]) == disagreement([[GAP], [GAP]]) == 0


@pytest.mark.parametrize(
    ("other", "cause"),
    [(text("1", ""), "no annotator"), (text("1", "a"), "twice"), (Text("1", "T", "Other", annotator="b"), "wordings")],
)
def test_versions_that_cannot_be_compared_are_refused(other, cause):
    with pytest.raises(InputError, match=cause):
        span_report([text("1", "a"), other])


def chains(annotator, entities):
    """A mark on each word, of the entity whose id stands in that word's place."""
    marks = [Mention(2 * place, 2 * place + 1, "subject", "name", id) for place, id in enumerate(entities) if id != "."]
    return Text("1", "T", "x " * len(entities), mentions=tuple(marks), annotator=annotator)


def f1_of_chains(report):
    return [row["f1"].value for row in report.table("coreference").rows]


def test_entities_agree_whatever_their_ids():
    first, second = chains("a", "xxyyz"), chains("b", "yyzzx")
    report = span_report([first, second])
    assert report.tables[0].rows[0]["with_role"].value == 1 and f1_of_chains(report) == [1] * 8
    assert disagreement([first.mentions, second.mentions]) == 0


def test_one_span_given_to_different_entities_is_a_disagreement():
    first, second = chains("a", "xxxyy"), chains("b", "ppqqq")
    report = span_report([first, second])
    assert [report.tables[0].rows[0][key].value for key in ("exact", "with_role")] == [1, 0.8]
    assert report.table("role-agreement").rows[0]["observed"].value == 1
    assert disagreement([first.mentions, second.mentions]) == 0.2
    assert report.headline.sentences[0] == "Annotators agree on span, role and entity with an F1 of 0.80."


def test_the_coreference_example_of_pradhan_and_colleagues():
    muc, b_cubed, ceaf = f1_of_chains(span_report([chains("key", "xxxyyyy.."), chains("response", "ppqq.rrrr")]))[:3]
    assert (muc, round(b_cubed, 2), ceaf) == pytest.approx((0.4, 0.45, 0.52))


def test_coreference_scores_on_a_poem_of_gentle_equal_scorchs(shared_data):
    sides = {side: load_texts(shared_data / "corefud" / f"{side}.conllu")[0] for side in ("key", "response")}
    report = span_report([replace(poem, annotator=side) for side, poem in sides.items()])
    with_singletons, without = [0.790698, 0.740364, 0.684944, 0.738669], [0.790698, 0.629227, 0.562331, 0.660752]
    assert f1_of_chains(report) == pytest.approx(with_singletons + without, abs=1e-6)
    b_cubed = report.table("coreference").rows[1]
    assert (b_cubed["recall"].value, b_cubed["precision"].value) == pytest.approx((0.626963, 0.903846), abs=1e-6)


def test_a_role_that_a_project_added_has_its_rows():
    other = Mention(24, 27, "other", "pronoun")
    report = span_report([text("1", "a", NAME, other), text("1", "b", NAME, other)])
    assert by_group(report, "span-agreement")["Role: other"]["exact"].value == 1
    assert report.table("role-confusion").rows[-1]["role_other"] == 2
    assert "coreference" not in [table.slug for table in report.tables]


def test_two_non_realised_references_in_one_place_both_count():
    dropped_object = Mention(19, 19, "object", "empty")
    report = span_report([text("1", "a", GAP, dropped_object), text("1", "b", dropped_object)])
    row = by_group(report, "span-agreement")["All"]
    assert [row["marks"], row["exact"].value, row["with_role"].value] == pytest.approx([3, 2 / 3, 2 / 3])
    assert by_group(report, "role-agreement")["All"]["observed"].value == 1


def test_marks_without_a_role_are_no_agreement_on_roles():
    bare = [replace(mark, role="unknown") for mark in (NAME, HER)]
    report = span_report([text("1", "a", *bare), text("1", "b", *bare)])
    assert report.headline.sentences[0] == "Annotators agree on span with an F1 of 1.00."
    assert not [table for table in report.tables if table.slug.startswith("role")]
    report = span_report([text("1", "a", bare[0], HER), text("1", "b", bare[0], HER_AS_OBJECT)])
    assert by_group(report, "role-agreement")["All"]["observed"].value == 0


def test_review_and_agreement_find_the_same_disagreement():
    random = Random(1)
    for _ in range(100):
        versions = [chains(name, random.choices([".", "", "x", "y", "z"], k=6)) for name in "ab"]
        for place, version in enumerate(versions):
            ids = random.choice([["", "x", "y", "z"], [], random.sample("xyz", 3)])
            if {mention.entity for mention in version.mentions} <= set(ids):
                versions[place] = replace(version, entities=tuple(Entity(id, id) for id in ids))
        f1 = span_report(versions, resamples=0).findings.scores_of("F1")[0].estimate.value
        _, *reviewed = aligned([chains("", ""), *versions])  # review starts from the unmarked text
        assert disagreement([text.mentions for text in reviewed], aligned=True) == pytest.approx(1 - f1)


def simulated_versions(random, texts):
    """Two annotators on texts that differ in how hard they are."""
    for number in range(texts):
        slip = random.uniform(0, 0.3)
        truth = [(random.choice(ROLES), random.choice("xxyz"), random.random() < 0.3) for _ in range(8)]
        for annotator in "ab":
            marks = [
                Mention(
                    4 * place,
                    4 * place + (0 if is_empty else 3 if random.random() < slip else 1),
                    random.choice(ROLES) if random.random() < slip else role,
                    "empty" if is_empty else "name",
                    random.choice("xyz") if random.random() < slip else entity,
                )
                for place, (role, entity, is_empty) in enumerate(truth)
                if random.random() > slip
            ]
            yield Text(str(number), "T", "x x " * 8, "ab"[number % 2], tuple(marks), annotator=annotator)


def test_every_interval_is_as_wide_as_its_estimate_varies_between_simulated_corpora():
    random, estimates = Random(1), defaultdict(list)
    for _ in range(50):
        report = span_report(simulated_versions(random, 50), resamples=200)
        for score in report.findings.scores:
            estimates[score.measure, *score.levels.items()].append(score.estimate)
    shown = [cell for table in report.tables for row in table.rows for cell in row.values()]
    assert {cell for cell in shown if isinstance(cell, Estimate)} == {each[-1] for each in estimates.values()}
    covered = []
    for key, found in estimates.items():
        values = [estimate.value for estimate in found]
        error = np.mean([estimate.high - estimate.low for estimate in found]) / (2 * 1.96)
        assert 0.7 < error / np.std(values, ddof=1) < 1.4, key
        covered += [estimate.low <= np.mean(values) <= estimate.high for estimate in found]
    assert 0.91 < np.mean(covered) < 0.98
