import math

import pandas as pd
import pytest

from reg_core.errors import InputError
from reg_core.stats import production_report

SLOTS = [
    ("first", "name", ["name", "name", "Name", "other"]),
    ("later", "pronoun", ["pronoun", "pronoun", "name", "empty"]),
]
FRAME = pd.DataFrame(
    {"text": "ada", "slot": slot, "participant": who, "form": form, "original_form": original, "mention": mention}
    for slot, (mention, original, forms) in enumerate(SLOTS, 1)
    for who, form in enumerate(forms)
)


def test_published_answers_for_vareg(shared_data):
    given = pd.read_csv(shared_data / "responses" / "vareg-forms.csv", dtype=str, keep_default_na=False)
    places = given["item"].str.extract(r"(?P<text>list\d-(?P<subdomain>\D+)\d)\.(?P<slot>\d+)")
    rows = production_report(places.assign(participant=given["rater"], form=given["label"])).table("forms").rows
    assert [round(row["entropy"].value, 6) for row in rows] == [0.39979, 0.318889, 0.486976, 0.435774]
    assert (rows[0]["slots"], rows[0]["answers"], round(rows[0]["pronoun"].value * 7459)) == (432, 7459, 3659)


def test_forms_and_entropy_by_slot_and_by_mention():
    report, entropy = production_report(FRAME), 1.5 * math.log(2) / math.log(5)
    rows = {row["group"]: (row["name"].value, row["entropy"].value) for row in report.table("forms").rows}
    assert rows["All"] == pytest.approx((4 / 7, entropy / 2))
    assert (rows["Mention: first"], rows["Mention: later"]) == ((1, 0), pytest.approx((0.25, entropy)))
    assert [(row["slot"], row["pronoun"]) for row in report.table("slot-forms").rows] == [("2", 0.5), ("1", 0)]
    assert report.table("form-agreement").rows[0]["as_original"].value == pytest.approx(5 / 7)
    assert report.headline.sentences[0] == "People wrote names in 57% of answers, and pronouns in 29%."
    assert report.headline.notes[0] == "Left out: 1 answer whose form is “other”."


@pytest.mark.parametrize("frame", [pd.DataFrame(), FRAME.assign(form="other")])
def test_no_answers_give_a_report_that_says_so(frame):
    assert production_report(frame).headline.sentences == ("There are no answers with a form yet.",)


def test_an_unknown_form_is_refused():
    with pytest.raises(InputError, match="'common' is no form"):
        production_report(FRAME.assign(form="common"))
