import math
from itertools import combinations

import evalica
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from reg_core.errors import InputError
from reg_core.stats import comparison_report, preference_file_report, preference_report

WINNERS = {">": "left", "=": "tie", "<": "right", "~": "identical"}
GAMES = st.lists(st.tuples(st.permutations("ABCD"), st.sampled_from("><=")), max_size=30).map(
    lambda games: " ".join(f"{order[0]}{sign}{order[1]}" for order, sign in games)
)
RING = "A>B B>C C>D D>A "


def judgements(games, **columns):
    rows = [(left, right, WINNERS[sign]) for left, sign, right in games.split()]
    return pd.DataFrame(rows, columns=["left", "right", "winner"]).assign(**columns)


def ranking(frame, ties="davidson", resamples=0):
    return {
        row["name"]: row["score"] for row in preference_report(frame, ties, resamples=resamples).table("ranking").rows
    }


def test_published_answers_for_llmfao(shared_data):
    path = shared_data / "responses" / "llmfao-preferences.csv"
    report = preference_file_report(path, ties="half", group="prompt", resamples=0)
    best = [(row["name"], round(row["score"].value, 4)) for row in report.table("ranking").rows[:3]]
    assert best == [("GPT 4", 0.9909), ("Platypus-2 Instruct (70B)", 0.6473), ("command", 0.6342)]
    sides = report.table("side-bias").rows[0]
    assert (sides["left"], sides["right"]) == (2911, 2549)


@settings(max_examples=20, deadline=None)
@given(GAMES)
def test_half_a_win_agrees_with_evalica(games):
    frame = judgements(RING + games)
    winners = frame["winner"].map({"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}.get)
    fit = evalica.bradley_terry(frame["left"], frame["right"], list(winners), tolerance=1e-10, limit=10_000)
    expected = np.log(fit.scores) - np.log(fit.scores).mean()
    assert {name: score.value for name, score in ranking(frame, "half").items()} == pytest.approx(
        dict(expected), abs=1e-6
    )


@settings(max_examples=15, deadline=None)
@given(GAMES)
def test_davidsons_model_is_at_the_maximum_of_its_likelihood(games):
    games = RING + "A=C " + games

    def loss(parameters):
        strength, nu = dict(zip("ABCD", np.exp([0, *parameters[:3]]), strict=True)), np.exp(parameters[3])
        odds = [
            ({">": strength[a], "<": strength[b], "=": nu * math.sqrt(strength[a] * strength[b])}, sign)
            for a, sign, b in games.split()
        ]
        return -sum(math.log(outcomes[sign] / sum(outcomes.values())) for outcomes, sign in odds)

    expected = np.array([0, *minimize(loss, np.zeros(4)).x[:3]])
    scores = ranking(judgements(games))
    assert [scores[name].value for name in "ABCD"] == pytest.approx(expected - expected.mean(), abs=1e-3)


def test_lopsided_results_converge():
    games = "".join(f"{a}>{b} " * 2000 + f"{a}<{b} {a}={b} " for a, b in zip("ABCD", "BCDE", strict=True))
    assert ranking(judgements(games))["A"].value == pytest.approx(2 * math.log(2000))


@pytest.mark.parametrize(
    ("games", "reasons"),
    [
        ("A>B A>B", {"A": "never lost", "B": "never won"}),
        ("A>B B>C C>B", {"A": "never lost", "B": "", "C": ""}),
        ("A>B B>A C>D D>C", dict.fromkeys("ABCD", "never connected")),
        ("A>B B>A C~A", {"A": "", "B": "", "C": "never judged"}),
        ("A>B A=B", {"A": "never lost", "B": "never won"}),
        ("A=B A=B", {"A": "only ties", "B": "only ties"}),
        ("A>B B>A C>D D>C A>C", dict.fromkeys("ABCD", "one-sided results")),
        (RING + "E>F F>E E>A", dict.fromkeys("ABCD", "") | dict.fromkeys("EF", "never lost to a ranked system")),
    ],
)
def test_a_system_that_cannot_be_placed_gets_a_reason_and_no_number(games, reasons):
    table = preference_report(judgements(games), resamples=0).table("ranking")
    assert {row["name"]: row["score"].reason for row in table.rows} == reasons
    assert all((row["score"].value is None) == bool(row["score"].reason) for row in table.rows)


def test_a_tie_as_half_a_win_places_a_system_that_never_lost():
    assert ranking(judgements("A>B A=B"), "half")["A"].value == pytest.approx(math.log(3) / 2)


def test_one_loss_is_too_little_for_an_interval():
    score = ranking(judgements("A>B " * 19 + "A<B"), resamples=200)["A"]
    assert score.value == pytest.approx(math.log(19) / 2)
    assert (score.high, score.reason) == (None, "too few data for an interval")


def test_people_who_always_agree_have_an_alpha_of_one_whatever_the_sides():
    frame = judgements("A>B B<A A>B  B>A A<B A<B  A=B B=A A=B", text=np.repeat([1, 2, 3], 3), participant=[1, 2, 3] * 3)
    row = preference_report(frame).table("participant-agreement").rows[0]
    assert (row["items"], row["observed"].value, row["alpha"].value) == (3, 1, 1)


def test_people_who_guess_have_an_alpha_of_zero_among_many_systems():
    random = np.random.default_rng(1)
    pairs = [
        (text, *random.permutation(pair)) for text in range(200) for pair in combinations("ABCD", 2) for _ in "xyz"
    ]
    frame = pd.DataFrame(pairs, columns=["text", "left", "right"]).assign(
        winner=random.choice(["left", "right"], len(pairs))
    )
    alpha = preference_report(frame, resamples=0).table("participant-agreement").rows[0]["alpha"]
    assert alpha.value == pytest.approx(0, abs=0.04)


def test_the_sign_test_takes_one_net_vote_from_each_text():
    games = "A>B " * 20 + "B<A " * 5 + "A>B A<B " + "A>C A<C"
    frame = judgements(games, text=[0] * 20 + [1, 2, 3, 4, 5] + [6, 6] + [0, 1])
    second, first = preference_report(frame).table("pairs").rows
    assert [first[key] for key in ("wins", "losses", "texts", "texts_won", "texts_lost")] == [26, 1, 7, 6, 0]
    assert (first["p"], first["p_holm"], second["p_holm"]) == pytest.approx((2 / 64, 4 / 64, 1))


def test_identical_passages_are_ties_that_stay_out_of_ranking_and_agreement():
    judged = judgements("A>B A>B A<B A=B", text=[1, 1, 2, 2], participant=[1, 2, 1, 2])
    plain, full = preference_report(judged), preference_report(pd.concat([judged, judgements("B~A A~B", text=[3, 4])]))
    pair = full.table("pairs").rows[0]
    assert [pair[key] for key in ("wins", "ties", "losses", "identical")] == [2, 5, 1, 4]
    assert [series.values[0] for series in full.figure("preferences").series] == [2, 1, 4, 1]
    for slug in ("ranking", "participant-agreement", "side-bias"):
        assert full.table(slug).rows == plain.table(slug).rows


@pytest.mark.parametrize("rows_for_an_identical_pair", [1, 5])
def test_an_identical_pair_weighs_as_much_as_a_judged_item(rows_for_an_identical_pair):
    judged = judgements("A>B " * 50, text=np.repeat(range(10), 5), participant=list("vwxyz") * 10)
    copies = rows_for_an_identical_pair
    identical = judgements("A~B " * 10 * copies, text=np.repeat(range(10, 20), copies))
    pair = preference_report(pd.concat([judged, identical])).table("pairs").rows[0]
    assert (pair["share"].value, pair["decided"].value, pair["ties"]) == (pytest.approx(0.75), 1, 50)


def test_side_bias_shows_although_the_systems_are_level():
    report = preference_report(judgements("A>B B>A " * 10))
    sides = report.table("side-bias").rows[0]
    assert sides["share"].value == 1 and sides["p"] < 0.001
    assert report.table("pairs").rows[0]["p"] == 1


def test_breakdown_by_role():
    report = preference_report(judgements("A>B A>B A<B A<B A<B A>B", role=["subject"] * 3 + ["object"] * 3))
    assert [(row["group"], row["wins"]) for row in report.table("pairs-by-group").rows] == [
        ("Role: subject", 2),
        ("Role: object", 1),
    ]
    assert [row["name"] for row in report.table("ranking-by-group").rows] == ["A", "B", "B", "A"]


def test_the_chart_puts_the_system_of_every_pair_first():
    figure = preference_report(judgements("M>A M>Z M>A")).figure("preferences")
    assert figure.categories == ("M vs A", "M vs Z")
    assert (figure.series[0].label, figure.series[0].values) == ("M preferred", (2, 1))


def test_winners_as_people_write_them():
    frame = judgements("A>B A>B A>B A>B A>B A>A").assign(winner=[" Left", "TIE", "B", "equal", None, "left"])
    table = preference_report(frame).table("pairs")
    assert [table.rows[0][key] for key in ("wins", "ties", "losses")] == [1, 2, 1]
    assert {"Left out: 1 row with no winner.", "Left out: 1 row comparing a system with itself."} < set(table.notes)
    with pytest.raises(InputError, match="row 0: 'C' is no winner"):
        preference_report(frame.assign(winner="C"))


def test_no_judgements_give_empty_tables():
    report = preference_report(pd.DataFrame())
    assert report.table("ranking").rows == report.figures == ()


def test_the_order_of_rows_changes_nothing():
    frame = judgements((RING + "A=C B<A D<B ") * 6)
    assert preference_report(frame) == preference_report(frame.sample(frac=1, random_state=0))


def random_study(seed, systems="ABCD"):
    """Pairs meet unevenly, and some are identical."""
    random = np.random.default_rng(seed)
    pairs = [pair for pair in combinations(systems, 2) for _ in range(random.integers(8, 40))]
    return judgements(" ".join(f"{a}{random.choice(list('>><<=~'))}{b}" for a, b in pairs), text=range(len(pairs)))


@pytest.mark.parametrize("seed", range(6))
def test_headline_table_methods_and_comparison_tell_one_story(seed):
    frames = [random_study(seed + step, "ABCDEF" if seed == 0 else "ABC") for step in (0, 100)]
    first, second = (preference_report(frame, resamples=0) for frame in frames)
    judged = (frames[0]["winner"] != "identical").sum()
    assert f"on {judged} texts" in first.headline.sentences[-1] and f"on {judged} texts" in first.methods[0]
    assert all(row["wins"] >= row["losses"] for row in first.table("pairs").rows)
    assert "ranks first" not in " ".join(first.headline.sentences)

    compared = comparison_report(first, second)
    shares = {f"{row['first']} against {row['second']}": row["decided"] for row in first.table("pairs").rows}
    assert {row["name"]: row["original"] for row in compared.table("both-scores").rows} == shares
    orders = [[row["name"] for row in report.table("ranking").rows] for report in (first, second)]
    assert ("in the same order" in compared.headline.sentences[0]) == (orders[0] == orders[1])


def test_a_system_ranks_first_only_if_it_beats_every_other():
    assert preference_report(judgements("C>A C>B A>B A<B " * 12)).headline.sentences[1].endswith("C ranks first.")


@pytest.mark.parametrize("stray", ["a>B", "a>B " * 3, "A>b"])
def test_a_mistyped_name_is_named_and_does_not_make_the_headline(stray):
    report = preference_report(judgements("A>B A>B A<B " * 10 + stray))
    assert report.headline.sentences[0].startswith("A was preferred to B in 67%")
    assert report.has_caution("spelling")
