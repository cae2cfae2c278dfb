"""Handing typed answers out, which codes count, and spreadsheets of codes."""

import csv
import json

import pytest
from django.core import serializers
from django.core.files.uploadedfile import SimpleUploadedFile

from annotate.base.accounts.operator import admit
from annotate.models import Pool
from experiments.coding.sheets import upload_codes
from experiments.models import Coding, TypedAnswer
from experiments.participants.exclusion import erase, exclude
from experiments.studies.services import change_study, delete_study
from reg_core.errors import InputError
from tests.support.stories import CODES, PAGES, code_all, send, story_study, take

ADA, TOM = ({"referent": name, "form": "pronoun"} for name in ("Ada", "Tom"))


@pytest.fixture
def coder(project, client_for):
    return lambda name: client_for(admit(name, project, "annotator"))


@pytest.fixture
def boss(client_for, researcher):
    return client_for(researcher)


def rows_of(response):
    return list(csv.DictReader(response.getvalue().decode("utf-8-sig").splitlines()))


def exported(client, column="referent"):
    return {row["answer"]: row[column] for row in rows_of(client.get(f"{PAGES}files/answers.csv"))}


def report(client):
    record = client.get("/api/v1/reports/pilot/").json()
    return {table["slug"]: table["rows"] for table in record["tables"]}, " ".join(record["methods"])


def test_two_people_code_each_distinct_answer_blind_and_a_third_gets_none(project, coder):
    study = story_study(project, *["she won", "She won"] * 3)
    ann, bob = coder("ann"), coder("bob")
    assert ann.get("/p/pilot-corpus/", follow=True).redirect_chain[-1][0] == "/p/pilot-corpus/code/pilot/"
    assert len(code_all(ann, lambda words: ADA)) == 2  # one for each prompt
    seen = take(bob)
    assert [(each["labels"], each["proposal"]) for each in seen] == [({}, {})] * 2
    hidden = ["early", "late", "ann", *study.participants.values_list("pseudonym", flat=True)]
    assert not [word for word in hidden if word in json.dumps(seen)]
    cat = coder("cat")
    assert take(cat) == []
    send(cat, {"id": seen[0]["id"], "labels": TOM})
    assert Coding.objects.count() == 2 and ann.get(f"{PAGES}coding/").status_code == 403


def test_only_agreed_or_settled_codes_count(project, coder, boss):
    story_study(project, "she won", "it rained", "he lost")
    code_all(coder("ann"), lambda words: TOM if words == "he lost" else ADA)
    assert set(exported(boss).values()) == {""}
    code_all(coder("bob"), lambda words: ADA if words == "she won" else TOM)
    assert exported(boss) == {"she won": "Ada", "it rained": "", "he lost": "Tom"}
    tables, methods = report(boss)
    assert sum(row["disputed"] for row in tables["coding"]) == 1 and "disputed: 1." in methods
    people = tables["coding-agreement"][0]
    assert (people["kappa"]["value"], people["alpha"]["value"]) == pytest.approx((0.4, 4 / 9))
    assert [(row["one"], row["other"]) for row in tables["coding-confusions"]] == [("character 1", "character 2")]

    [disputed] = boss.get(f"{PAGES}coding/").context["page"]
    boss.post(f"{PAGES}coding/", {f"{disputed.id} referent": "other"})
    assert exported(boss)["it rained"] == "other"
    boss.post(f"{PAGES}coding/", {f"{disputed.id} referent": "|"})
    assert exported(boss)["it rained"] == ""


def test_the_rule_takes_one_seat_where_it_gives_a_code_and_is_never_called_a_person(project, coder, boss):
    story_study(project, "she won", "it rained", coding_rule="coder")
    assert code_all(coder("ann"), lambda words: ADA) == ["it rained", "she won"]
    assert code_all(coder("bob"), lambda words: ADA) == ["it rained"]
    tables, methods = report(boss)
    assert set(exported(boss).values()) == {"Ada"} and "stood as one of the coders of 1 of them" in methods
    assert [(row["between"], row["answers"]) for row in tables["coding-agreement"][:2]] == [
        ("People", 1),
        ("The rule and a person", 1),
    ]


def test_the_methods_say_what_coders_were_shown_whatever_the_setting_is_now(project, coder, boss):
    study, ann = story_study(project, "she won", coding_rule="shown", coders=1), coder("ann")
    [answer] = take(ann)
    assert answer["proposal"] == ADA
    send(ann, {"id": answer["id"], "labels": ADA, "saw_rule": True})
    change_study(study, {"coding_rule": "off"})
    assert "Coders saw the proposal of a rule" in report(boss)[1]


def test_an_answer_comes_back_after_an_undo_a_new_code_or_more_coders(project, coder, boss):
    study, ann = story_study(project, "she won", coders=1), coder("ann")
    [answer] = take(ann)
    send(ann, {"id": answer["id"], "labels": ADA})
    send(ann, {"id": answer["id"], "labels": {"referent": "Ada", "form": "no label"}})
    assert [each["labels"] for each in take(ann)] == [{"referent": "Ada"}]
    assert code_all(ann, lambda words: ADA) == ["she won"]
    change_study(study, {"codes": ["relation | explanation | result"]})
    assert code_all(ann, lambda words: ADA | {"relation": "result"}) == ["she won"]
    assert exported(boss, "relation") == {"she won": "result"}
    change_study(study, {"coders": 2})
    assert take(ann) == [] and len(take(coder("bob"))) == 1


def test_a_lapsed_answer_goes_to_someone_else_and_late_codes_are_kept(project, coder, lapse):
    story_study(project, "she won", coders=1)
    ann = coder("ann")
    [answer] = take(ann)
    lapse()
    assert code_all(coder("bob"), lambda words: ADA) == ["she won"]
    send(ann, {"id": answer["id"], "labels": ADA})
    assert Coding.objects.count() == 2


def test_excluded_answers_are_not_handed_out_and_erased_ones_leave_nothing(project, coder):
    study, ann = story_study(project, "she won", "Zebulon sang", "he lost"), coder("ann")
    _, secretive, careless = study.participants.order_by("pk")
    exclude(careless, "careless")
    answers = take(ann)
    assert sorted(each["words"] for each in answers) == ["Zebulon sang", "she won"]
    saves = [{"id": each["id"], "labels": ADA} for each in answers]
    send(ann, *saves)
    assert "Zebulon" not in serializers.serialize("json", [*TypedAnswer.objects.all(), *Coding.objects.all()])
    erase(secretive)
    send(ann, *saves)
    assert (TypedAnswer.objects.count(), Coding.objects.count()) == (1, 1)
    delete_study(study, study.slug)
    assert list(Pool.objects.all()) == [project.pool] and ann.post(CODES).status_code == 404


def test_a_blank_sheet_is_filled_in_elsewhere_and_counts_as_that_persons_codes(project, coder, boss):
    study = story_study(project, "she won", "=1+1", coding_rule="shown")
    blank = rows_of(boss.get(f"{PAGES}coding/codes.csv?blank"))
    assert list(blank[0]) == ["id", "prompt", "answer", "coder", "referent", "form"]
    filled = "ID;Referent;Form\n" + "".join(f"{row['id']};np1;Pronoun\n" for row in [*blank, {"id": "gone"}])
    sent = {"file": SimpleUploadedFile("codes.csv", filled.encode()), "coder": "Ann"}
    page = boss.post(f"{PAGES}coding/upload/", sent, follow=True).text
    assert "codes for 2 answers" in page and "1 row matched no answer of this study: row 4" in page
    assert take(coder("ann")) == [] and len(code_all(coder("bob"), lambda words: ADA)) == 2
    assert set(exported(boss).values()) == {"Ada"}

    everything, before = boss.get(f"{PAGES}coding/codes.csv").getvalue(), list(Coding.objects.order_by("pk").values())
    assert b"(rule)" in everything and upload_codes(study, everything).answers == 2
    assert list(Coding.objects.order_by("pk").values()) == before


@pytest.mark.parametrize(
    ("last_row", "cause"),
    [
        ("Eve,ann", "row 3: the referent is “Eve”"),
        ("Tom,ANN", "row 3: .* another referent"),
        ("Tom,", "row 3: no coder"),
    ],
)
def test_a_faulty_sheet_stores_nothing(project, last_row, cause):
    study = story_study(project, "she won")
    start = f"{study.participants.get().pages.get(number=1).stimulus.versions[0]['passage']},She won"
    with pytest.raises(InputError, match=cause):
        upload_codes(study, f"prompt,answer,referent,coder\n{start},Ada,ann\n{start},{last_row}\n".encode())
    assert not Coding.objects.exists()


@pytest.mark.parametrize(
    "line", ["relation", "relation | a", "Form | a | b", "x | a | A", f"x{' | a'.join('0123456789_')}"]
)
def test_a_code_that_cannot_be_used_is_refused(project, line):
    with pytest.raises(InputError, match="codes: "):
        story_study(project, codes=[line])
