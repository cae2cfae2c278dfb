import pytest

from annotate.base.reports.sources import find_source
from annotate.base.reports.store import fresh_report
from annotate.corpus.gold import store_gold
from annotate.corpus.selectors import texts_of
from experiments.systems.comparing.scores import Comparison
from experiments.systems.models.choices import TrainingChoices
from experiments.systems.models.profiles import start_fetching
from experiments.systems.models.running import run
from experiments.systems.models.store import loaded
from experiments.systems.models.training import train
from experiments.systems.outputs.store import delete_run
from experiments.systems.selections import find_selection
from reg_core.errors import InputError
from reg_core.evaluation import run_model, score_report, text_examples
from tests.reg_core.wikipedia_mock import mock_wikipedia


def report_of(project, runs, texts="test"):
    """Through its key, as the downloads and the API find it."""
    return fresh_report(find_source(Comparison(project, runs, find_selection(project, texts)).key))


def notes_of(report):
    return " ".join(report.table("scores").notes)


def test_stored_runs_score_as_the_library_does(corpus, ranker):
    models = [ranker, train(corpus, TrainingChoices("ferreira", context="gold"))]
    texts = list(texts_of(corpus.documents.all()))
    outputs = [run_model(loaded(m), text_examples(texts, m.context, options=True), m.name) for m in models]
    expected = score_report(text_examples(texts, options=True), outputs, data="pilot-corpus/gold")
    report = report_of(corpus, [run(model, "gold") for model in models], "gold")
    assert report.tables == expected.tables
    assert "ranker was trained on 16 of these 20 texts." in notes_of(report)


def test_only_texts_that_every_run_answered_are_scored(corpus, ranker):
    runs = [run(ranker, "gold"), run(train(corpus, TrainingChoices("onlyname")), "test")]
    report = report_of(corpus, runs, "gold")
    assert report.table("scores").signature.endswith("n:20")
    assert "16 of 20 texts are left out" in notes_of(report)
    run(runs[1].model, "gold")
    assert report_of(corpus, runs, "gold").table("scores").signature.endswith("n:100")


def test_a_text_whose_marks_changed_is_left_out_until_it_is_run_again(corpus, ranker):
    stored = run(ranker)
    report_of(corpus, [stored])
    document = corpus.documents.filter(split="test").first()
    store_gold(document, document.gold[1:])
    assert "1 of 4 texts are left out, because a system answered them with other" in notes_of(
        report_of(corpus, [stored])
    )
    run(ranker)
    assert report_of(corpus, [stored]).table("scores").signature.endswith("n:19")


def test_the_profile_note_tells_what_the_run_was_given(corpus, ranker, researcher):
    stored = run(ranker)
    corpus.documents.update(profile="Quite another account of the matter.")
    assert "In 4 of 4 texts, the profile given to ranker is the opening" in notes_of(report_of(corpus, [stored]))
    assert "profile" not in notes_of(report_of(corpus, [run(ranker)]))


def test_profiles_are_fetched_for_the_texts_that_lack_one(corpus, researcher, settings):
    corpus.documents.filter(text_id__in=["t0", "t1"]).update(title="Mount Orrin")
    corpus.documents.filter(text_id="t2").update(title="Tessa Vale", profile="Her own.")
    with mock_wikipedia() as wikipedia:
        settings.WIKIPEDIA_API, settings.CONTACT = wikipedia.url, "operator@example.org"
        job = start_fetching(corpus, researcher)
    job.refresh_from_db()
    assert (job.summary, len(job.notes)) == ("Found a profile for 2 of 19 texts.", 17)
    three_sentences = "Mount Orrin is a mountain near St. Ives. It was named by Dr. Vale. It is steep."
    found = dict(corpus.documents.exclude(profile="").values_list("text_id", "profile"))
    assert found == {"t0": three_sentences, "t1": three_sentences, "t2": "Her own."}


def test_profilereg_may_pick_an_option_or_write_freely_and_has_a_chart_for_each(corpus):
    model = train(corpus, TrainingChoices("profilereg", size="tiny", epochs=1))
    report = report_of(corpus, [run(model), run(model, free=True)])
    assert [figure.title.partition(": ")[2] for figure in report.figures if figure.slug.startswith("switch")] == [
        "profilereg",
        "profilereg (free)",
    ]
    assert "The options given to profilereg include" in notes_of(report)


def test_a_deleted_runs_report_is_gone(corpus, ranker, researcher, client_for):
    stored = run(ranker)
    key = Comparison(corpus, [stored], find_selection(corpus, "test")).key
    assert client_for(researcher).get(f"/reports/{key}/bundle.zip").status_code == 200
    delete_run(stored)
    assert client_for(researcher).get(f"/reports/{key}/tables.csv").status_code == 404
    with pytest.raises(InputError, match="deleted"):
        find_source(key)


def test_side_by_side_scores_no_model_on_what_it_learned(corpus, add_choice_study, browse):
    add_choice_study()
    run(train(corpus, TrainingChoices(size="tiny", answers_from=["choices"])), "study-choices")
    learned, held_out = (browse(f"outputs/?texts=study-choices&page={page}").text for page in (1, 3))
    for words in ("Learned these answers", "Trained on this text"):
        assert (words in learned, words in held_out) == (True, False)
    for words in ("Distance from the participants", "of 5 match"):
        assert (words in learned, words in held_out) == (False, True)
    assert b"ranker was trained on this text." in browse("outputs/passages.md?texts=study-choices").getvalue()


def test_a_run_with_nothing_for_these_texts_does_not_blank_the_others_scores(corpus, ranker, browse):
    runs = [run(ranker), run(train(corpus, TrainingChoices("onlyname")), "dev")]
    page = browse(f"scores/?texts=test&run={runs[0].pk}&run={runs[1].pk}").text
    assert "“onlyname” has no output for 4 texts" in page
    assert "of 20 references" in page
