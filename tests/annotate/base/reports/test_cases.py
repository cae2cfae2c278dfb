"""Tables that other tools are known to misread, by command and by upload. They are in ../shared/cases."""

import json

import pytest
from django.urls import reverse

from annotate.base.reports.uploads import AnswersForm
from annotate.models import StoredReport
from reg_core.stats.analyses.files import FILE_ANALYSES
from tests.support.commands import regweb

RANKED = {"corpus": 0.5346, "neural": 0, "rules": -0.5346}
HALF = {"ties": "half"}
FIRST_CHOICES = {"encoding": "utf-8", "ties": "davidson"}


@pytest.fixture
def analyse(shared_data, researcher, client_for):
    """The command's JSON, once the upload page has given the same report."""

    def both_ways(kind, name, options):
        path = shared_data.parent / "cases" / name
        flags = []
        for option, value in options.items():
            flags += [f"--{option}"] if value is True else [f"--{option}={each}" for each in value.split(", ")]
        result = json.loads(regweb(kind, path, *flags, "--json").stdout)
        untouched = {
            field.name: field.initial for field in AnswersForm(FILE_ANALYSES[kind]) if field.initial
        } | FIRST_CHOICES
        with path.open("rb") as file:
            client_for(researcher).post(reverse(f"analyse-{kind}"), untouched | options | {"file": file})
        assert json.loads(StoredReport.objects.get().content) == result["report"]
        return result

    return both_ways


@pytest.mark.parametrize(
    ("name", "options", "alpha", "note"),
    [
        ("a-number-spelling/labels.csv", {}, 1, "count as the same"),
        ("a-number-spelling/item-ids.csv", {}, 1, ""),
        ("b-missing-markers/missing.csv", {}, 0.549689, "--missing"),
        ("b-missing-markers/missing.csv", {"missing": "NA, null, #N/A"}, 0.882629, "4 labels written #N/A, NA, null"),
        ("b-missing-markers/real-answers.csv", {}, 0.734266, ""),
        ("d-stray-quote.tsv", {}, 0.638554, ""),
        ("e-qualtrics-headers.csv", {"label": "Q1"}, 0.53125, ""),
        ("g-wide.csv", {"wide": True}, 0.739130, "read as raters"),
        ("h-ordinal.csv", {}, 0.185393, ""),
        ("h-ordinal.csv", {"level": "ordinal"}, 0.813955, ""),
        ("h-ordinal.csv", {"level": "interval"}, 0.806150, ""),
        *[(f"i-encoding-names/{name}.csv", {"encoding": name}, 0.819277, "") for name in ("latin-1", "cp932")],
        ("i-encoding-names/utf-8-sig.csv", {"encoding": "utf-8-sig"}, 0.819277, ""),
        ("j-merged-cells/items.xlsx", {}, 0.663366, ""),
        ("j-merged-cells/labels.xlsx", {}, 0.663366, ""),
    ],
)
def test_labels(analyse, name, options, alpha, note):
    result = analyse("agreement", name, options)
    assert result["alpha"]["value"] == pytest.approx(alpha, abs=1e-6)
    assert note in " ".join(result["notes"])


@pytest.mark.parametrize(
    ("name", "options", "scores"),
    [
        ("c-double-submit.csv", {"item": "item", "participant": "participant"}, {"rules": 0.2027, "neural": -0.2027}),
        ("f-winner-spellings/arena.csv", HALF | {"left": "model_a", "right": "model_b"}, RANKED),
        *[(f"f-winner-spellings/{name}.csv", HALF, RANKED) for name in ("a-b", "one-two", "draw")],
        ("f-winner-spellings/winner-loser.csv", HALF, {"corpus": 0.5948, "neural": 0, "rules": -0.5948}),
    ],
)
def test_preferences(analyse, name, options, scores):
    systems = analyse("preferences", name, options)["systems"]
    assert {system["name"]: system["score"] for system in systems} == pytest.approx(scores, abs=1e-4)
