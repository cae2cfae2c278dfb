"""Every file of ../shared/cases/set-2 and ../shared/data/chains gives its right result, by command and by upload."""

import json
from contextlib import ExitStack

import pytest
from django.urls import reverse

from annotate.base.projects.services import create_project
from annotate.base.reports.uploads import AnswersForm
from annotate.corpus.exporting import exported_texts
from annotate.models import Job, StoredReport
from reg_core.chat import Reply
from reg_core.chat.questions import read_choice
from reg_core.errors import InputError
from reg_core.formats import load_texts
from reg_core.stats.analyses.files import FILE_ANALYSES
from tests.reg_core.formats.samples import chains
from tests.support.commands import regweb

MIRA_AND_TOM = [["Mira", "She"], ["Tom", "him"]]
CHAINS = {
    "d-entity-without-ids/types-only.conllu": [["Mira", "Mira"], ["Tom"], ["a driver"]],
    "d-entity-without-ids/long-closing.conllu": [["Mira Holt"]],
    "e-language-in-name": [["דוד"]],
    "f-conll-2012.conll": [["Mira Holt", "her", "She"], ["her boat", "it"]],
    "g-coreference-links/brat-markable": MIRA_AND_TOM,
    "g-coreference-links/brat-roles": MIRA_AND_TOM,
    "g-coreference-links/label-studio.json": MIRA_AND_TOM,
    "l-webanno.tsv": MIRA_AND_TOM,
    "m-enriched-webnlg.xml": [["Orn Airport", "It"], ["Tarn"]],
}
AGREEMENT = "Strongly disagree | Disagree | Neither agree nor disagree | Agree | Strongly agree"


@pytest.fixture
def cases(shared_data):
    return shared_data.parent / "cases" / "set-2"


@pytest.fixture
def texts_of(tmp_path, project, researcher, client_for):
    """What `convert` writes, once the import page has stored the same."""

    def both_ways(path):
        regweb("convert", path, "--out", out := tmp_path / "out.jsonl")
        with ExitStack() as stack:
            files = [stack.enter_context(each.open("rb")) for each in (path.iterdir() if path.is_dir() else [path])]
            client_for(researcher).post(reverse("import", args=[project.slug]), {"uploads": files, "encoding": "utf-8"})
        texts = load_texts(out)
        assert list(exported_texts(project, "all" if texts[0].annotator else "gold")) == texts
        return texts

    return both_ways


@pytest.fixture
def analyse(cases, researcher, client_for):
    """The command's JSON or its refusal, once the upload page has given the same."""

    def both_ways(kind, name, **options):
        form = {field.name: field.initial for field in AnswersForm(FILE_ANALYSES[kind]) if field.initial}
        with (cases / name).open("rb") as file:
            fields = form | {"encoding": "utf-8"} | options | {"file": file}
            client_for(researcher).post(reverse(f"analyse-{kind}"), fields)
        flags = [f"--{key.replace('scales', 'scale').replace('_', '-')}={value}" for key, value in options.items()]
        try:
            result = json.loads(regweb(kind, cases / name, *flags, "--json").stdout)
        except InputError as error:
            assert str(error) in Job.objects.get().summary
            raise
        assert json.loads(StoredReport.objects.get().content) == result["report"]
        return result

    return both_ways


@pytest.mark.parametrize("name", CHAINS)
def test_marks_and_entities(cases, texts_of, name):
    (text,) = texts_of(cases / name)
    assert (chains(text), text.language) == (CHAINS[name], "hbo" if "language" in name else "")


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("litbank-bleak-house.conll", (1, 256, 136)),
        ("GUM_bio_byron.tsv", (1, 227, 127)),
        ("GUM_bio_byron.conllu", (1, 227, 127)),
        ("webnlg-airport.xml", (61, 187, 180)),
    ],
)
def test_real_corpora(shared_data, texts_of, name, counts):
    texts = texts_of(shared_data / "chains" / name)
    assert (len(texts), sum(len(text.mentions) for text in texts), sum(len(text.entities) for text in texts)) == counts


def test_gum_has_the_same_chains_in_both_its_formats(shared_data):
    def without_spaces(suffix):
        (text,) = load_texts(shared_data / "chains" / f"GUM_bio_byron.{suffix}")
        return sorted(["".join(words.split()) for words in chain] for chain in chains(text))

    assert without_spaces("tsv") == without_spaces("conllu")


@pytest.mark.parametrize(
    ("name", "options", "neural", "rules"),
    [
        ("b-missing-code.csv", {"missing": "-99"}, 6, 3.67),
        ("c-worded-ratings/numbered.csv", {}, 4, 1.8),
        ("c-worded-ratings/words.csv", {"scale_points": AGREEMENT}, 4, 1.8),
        ("i-jspsych.csv", {"scales": "response"}, 3.5, 1.5),
        ("n-no-participant.csv", {}, 4.875, 3.5),
    ],
)
def test_ratings(analyse, name, options, neural, rules):
    (scale,) = analyse("ratings", name, **{"scales": "fluency"} | options)["scales"]
    means = {system["name"]: system["mean"] for system in scale["systems"]}
    assert means == pytest.approx({"neural": neural, "rules": rules}, abs=0.005)


def test_ratings_without_participants_have_intervals_by_texts(analyse):
    result = analyse("ratings", "n-no-participant.csv", scales="fluency")
    neural = result["scales"][0]["systems"][0]
    assert neural["low"] < 4.875 < neural["high"]


@pytest.mark.parametrize(
    ("name", "scale", "message"),
    [
        ("b-missing-code.csv", "fluency", "'-99' .* --missing"),
        ("c-worded-ratings/words.csv", "fluency", "give their order .* --scale-points"),
        ("h-row-per-person.csv", "t1_neural", "a row for each participant .*participant,text,system"),
    ],
)
def test_ratings_that_are_refused_with_the_way_out(analyse, name, scale, message):
    with pytest.raises(InputError, match=message):
        analyse("ratings", name, scales=scale)


def test_a_draw_written_as_a_number(analyse):
    result = analyse("preferences", "j-draw-as-1.5.csv", left="generator_1", right="generator_2", winner="preference")
    assert [result["systems"][0][key] for key in ("name", "wins", "ties", "losses")] == ["tuned", 4, 2, 2]


def test_one_mistyped_row_makes_no_headline(analyse):
    headline = analyse("preferences", "p-headline-from-one-row.csv")["report"]["headline"]
    first = headline["sentences"][0]
    assert first.startswith("neural was preferred to base in 67%")
    assert "Neural" in json.dumps(headline)


def test_a_system_spelled_in_two_ways_is_named(cases, db):
    create_project("demo")
    with pytest.raises(InputError, match=r"base\."):
        regweb("study", "create", cases / "o-system-spelling" / "study.toml")


def test_vowel_signs_count(cases):
    folder = cases / "a-vowel-signs"
    result = regweb("score", "--data", folder / "data.jsonl", "--output", folder / "output.txt", "--json")
    assert json.loads(result.stdout)["accuracy"] == 0.25


def test_a_reply_gives_its_right_label_or_none(cases):
    replies = json.loads((cases / "k-judge-replies.json").read_text("utf-8"))
    for number, case in enumerate(replies):
        option = read_choice([Reply(case["reply"])], case["labels"]).option
        assert option == case["labels"].index(case["right"]) or (number and option is None)
