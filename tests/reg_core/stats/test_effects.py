from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.effects import DESIGNS, false_effects, latin_square
from benchmarks.power import deviations
from reg_core.errors import InputError
from reg_core.report import Primary, Report, render
from reg_core.stats import effects_file_report, effects_report
from reg_core.stats.analyses.effects import effects_record
from reg_core.stats.clusters import Clusters
from reg_core.stats.factorial import CellMeans, Layout
from reg_core.stats.power import Spread


def experiment(people=24, items=16, shape=(2, 2), means=(3, 4, 4, 3), seed=1):
    """A Latin square of the factors a, b and c, whose levels are a1, a2 and so on."""
    random, (person, item) = np.random.default_rng(seed), np.indices((people, items)).reshape(2, -1)
    cell = (person + item) % np.prod(shape)
    factors = {
        name: [f"{name}{n + 1}" for n in own] for name, own in zip("abc", np.unravel_index(cell, shape), strict=False)
    }
    noise = random.normal(0, 1, len(cell)) + random.normal(0, 0.5, people)[person] + random.normal(0, 0.5, items)[item]
    return pd.DataFrame({"participant": person, "text": item, **factors, "y": (np.array(means)[cell] + noise).round(1)})


def record_of(*arguments, **keywords):
    return effects_record(effects_report(*arguments, **keywords).findings)


def numbers(record):
    return [figure for effect in record["effects"] for figure in (effect["estimate"], effect["se"])]


def test_the_epithets_have_their_known_effects(shared_data):
    answers = pd.read_csv(shared_data / "experiments/epithets-answers.csv").rename(columns={"item": "text"})
    two = record_of(answers[answers["forms"] != "epithet-epithet"], "rating", ["forms", "c_command"])
    assert numbers(two) == pytest.approx([-2.18026, 0.28134, 0.18699, 0.20807, -1.88914, 0.40241], abs=1e-5)
    assert two["effects"][1]["p"] == pytest.approx(2 * stats.t.sf(0.18699 / 0.20807, 23), abs=1e-4)
    three = record_of(answers, "rating", ["forms", "c_command"])
    means = [cell["mean"] for cell in three["cells"]]
    assert means == pytest.approx([5.1308, 4.8837, 4.6296, 5.7612, 3.3939, 2.6364], abs=1e-4)
    assert numbers(three) == pytest.approx([None, None, 0.04231, 0.17193, None, None], abs=1e-5)
    assert three["effects"][0]["p"] < 0.001
    assert len(three["contrasts"]) == 6


def test_implicit_causality_has_its_known_effects(shared_data):
    file = shared_data / "experiments/causality-answers.csv"
    record = effects_record(effects_file_report(file, "subject_ref", ["verb_class", "connective"]).findings)
    assert record["scale"] == "logit"
    assert numbers(record) == pytest.approx([0.59946, 0.26593, -0.01279, 0.28935, 8.82868, 0.58269], abs=1e-5)
    assert sorted(cell["mean"] for cell in record["cells"]) == pytest.approx([20 / 494, 33 / 457, 339 / 435, 400 / 463])


def test_the_variance_is_the_two_way_one_of_the_other_reports():
    answers = experiment(shape=(2,), means=(3, 4))
    sides = answers.groupby("a")["y"]
    influence = (
        (answers["y"] - sides.transform("mean")) / sides.transform("size") * np.where(answers["a"] == "a2", 1, -1)
    )
    error = Clusters(answers["text"].to_numpy(), answers["participant"].to_numpy()).error(influence, parameters=2)
    assert record_of(answers, "y", ["a"])["effects"][0]["se"] == pytest.approx(error.size)


def test_one_answer_each_between_participants_is_welchs_test():
    random = np.random.default_rng(1)
    first, second = random.normal(0, 1, 12), random.normal(1, 1, 30)
    answers = pd.DataFrame(
        {"participant": range(42), "text": "t", "a": ["x"] * 12 + ["y"] * 30, "y": [*first, *second]}
    )
    (effect,), welch = record_of(answers, "y", ["a"])["effects"], stats.ttest_ind(second, first, equal_var=False)
    assert effect["estimate"] / effect["se"] == pytest.approx(welch.statistic, rel=0.02)
    assert effect["df"] == pytest.approx(20, abs=1)


@pytest.mark.parametrize("shares", [False, True])
@pytest.mark.parametrize("design", ["2×2 within", "3×2, the 3 between people"])
def test_an_absent_effect_is_seldom_found(design, shares):
    rates = false_effects(DESIGNS[design], 18, shares, draws=300).values()
    assert 0.01 < min(rates) <= max(rates) <= 0.085


def test_the_headline_leads_with_the_interaction():
    report = effects_report(experiment(), "y", ["a", "b"])
    first, second, _ = report.headline.sentences
    a1_b1, a1_b2, a2_b1, a2_b2 = (f"{cell.estimate.value:.2f}" for cell in report.findings.scores)
    assert first == (
        f"The effect of a depends on b (p < 0.001). From a1 to a2, mean y goes from {a1_b1} to {a2_b1} for b1, "
        f"and from {a1_b2} to {a2_b2} for b2."
    )
    assert second.startswith("Not significant: the main effect of a (p = 0.")


def test_a_preregistered_effect_leads_whatever_its_p():
    report = effects_report(experiment(), "y", ["a", "b"], primary=Primary(first="b1", second="b2"))
    assert report.findings.primary.factors == ("b",)
    assert report.headline.sentences[0].startswith("Mean y does not differ significantly with b")
    assert report.headline.sentences[1].startswith("Significant, but exploratory: the interaction of a and b")


def test_a_share_of_nothing_leaves_the_comparisons_that_do_without_it():
    answers = experiment(means=(-9, 0, 0, 1)).assign(said=lambda frame: np.where(frame["y"] > 0, "she", "Ada"))
    record = record_of(answers, "said", ["a", "b"], success="she")
    assert {(effect["estimate"], effect["p"], effect["reason"]) for effect in record["effects"]} == {
        (None, None, "the share is 0% for a = a1 and b = b1, which has no log-odds")
    }
    assert [each["at"] for each in record["comparisons"] if each["p"] is not None] == [{"b": "b2"}, {"a": "a2"}]
    assert record["cells"][0]["mean"] == 0 < record["cells"][0]["high"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda frame: frame[(frame["a"] == "a1") | (frame["b"] == "b1")], "no answers for a = a2 and b = b2"),
        (lambda frame: frame.assign(y=4), "do not vary"),
        (lambda frame: frame.assign(a=np.where(frame["text"] == 0, "a1", "a2")), "only one item for a = a1"),
        (lambda frame: frame.assign(a=frame["participant"] % 2)[frame["participant"] < 4], "too few participants"),
    ],
)
def test_an_effect_that_cannot_be_tested_says_why(change, reason):
    effect = record_of(change(experiment()), "y", ["a", "b"])["effects"][0]
    assert effect["p"] is None
    assert reason in effect["reason"]


@pytest.mark.parametrize("shape", [(2,), (3,), (2, 2), (3, 2), (2, 2, 2), (2, 3, 2), (7, 2)])
def test_any_part_of_any_design_gives_a_report_that_can_be_stored(shape):
    random, factors = np.random.default_rng(1), list("abc"[: len(shape)])
    answers = experiment(14, 28, shape, random.normal(0, 1, np.prod(shape)))
    levels = {factor: sorted(set(answers[factor])) for factor in factors}
    for size, success in product((0, 1, 9, 60, len(answers)), ("", "True")):
        part = answers.sample(size, random_state=1)
        report = effects_report(part.assign(y=part["y"] > 0) if success else part, "y", levels, success=success)
        assert Report.from_record(report.to_record()) == report
        assert "nan" not in render(report, "text").decode().split()


def test_the_order_of_rows_changes_nothing():
    answers = experiment()
    shuffled = answers.sample(frac=1, random_state=1)
    assert numbers(record_of(shuffled, "y", ["a", "b"])) == pytest.approx(numbers(record_of(answers, "y", ["a", "b"])))


def test_a_third_factor_has_a_panel_for_each_level():
    (plot,) = effects_report(experiment(shape=(2, 2, 2), means=range(8)), "y", ["a", "b", "c"]).figures
    assert (plot.across, plot.panels, [line.label for line in plot.series]) == (
        "a",
        ("c: c1", "c: c2"),
        ["b: b1", "b: b2"],
    )
    assert plot.series[1].values == pytest.approx([2, 6, 3, 7], abs=0.6)
    assert b"c: c2" in render(plot, "svg")


def test_a_studys_export_is_read_without_what_does_not_count():
    answers = experiment().assign(status="counted", purpose="test")
    others = [answers.assign(status="excluded", y=1), answers.assign(purpose="filler", a="", b="", y=7)]
    respelled = answers.assign(a=answers["a"].mask(answers.index == 0, "A1 "))
    report = effects_file_report(pd.concat([respelled, *others]).to_csv(sep=";").encode(), "y", ["a", "b"])
    assert numbers(effects_record(report.findings)) == pytest.approx(numbers(record_of(answers, "y", ["a", "b"])))
    assert len(report.headline.notes) == 3


@pytest.mark.parametrize(
    ("outcome", "factors", "success", "message"),
    [
        ("b", ["a"], "", "--success"),
        ("b", ["a"], "b3", "no answer in b is 'b3'; it has b1, b2"),
        ("y", ["a", "y"], "", "a column of their own"),
        ("y", ["a", "same"], "", "same has 1 level"),
        ("y", ["row"], "", "from 2 to 20"),
        ("y", ["a", "b", "same", "row"], "", "from 1 to 3 factors"),
        ("y", ["a", "gaps"], "", "row 2: 'gaps' is empty"),
    ],
)
def test_a_file_that_is_no_experiment_is_refused(outcome, factors, success, message):
    answers = experiment().assign(same="x", row=lambda frame: frame.index, gaps=["", "x", "y"] * 128)
    with pytest.raises(InputError, match=message):
        effects_file_report(answers.to_csv(index=False).encode(), outcome, factors, success=success)


@pytest.mark.parametrize(("name", "term"), [("2×2×2, one of each", (0, 1)), ("2×2, one between items", (0,))])
def test_people_who_differ_far_more_than_items_make_no_effect(name, term):
    """The plain two-way variance is far too small here."""
    random, design = np.random.default_rng(1), DESIGNS[name]
    cell, item, person = latin_square(design, 36)
    layout, found = Layout(design.shape, cell, item, person), 0
    for _ in range(400):
        answers = deviations(random, Spread(1, 1.5, 0.2, 0.1, 0.3), cell, item, person)
        found += CellMeans(layout, answers).joint_test(term).p < 0.05
    assert found / 400 <= 0.085


@pytest.mark.parametrize("versions", ["text", "item"])
def test_the_items_are_found_beside_a_column_of_their_versions(versions):
    answers = experiment()
    both = answers.assign(item=answers["text"]).assign(**{versions: answers["text"].astype(str) + answers["a"]})
    assert effects_file_report(both.to_csv().encode(), "y", ["a", "b"]).findings.counts.texts == 16
