from dataclasses import replace

from reg_core.evaluation import run_model, score_report, text_examples
from reg_core.systems import Model, train_model
from tests.support.texts import invented_texts

TEXTS = list(invented_texts(4))


def with_other_marks(text, **changes):
    return replace(text, mentions=text.mentions[1:], **changes)


def test_the_same_words_under_other_marks_are_an_overlap_in_every_table_and_chart():
    model = train_model("frequent-s1", text_examples(TEXTS[:2]))
    test = text_examples([with_other_marks(TEXTS[0], id="new"), TEXTS[3]], options=True)
    report = score_report(test, [run_model(model, test), run_model(train_model("onlyname"), test)])
    tables = report.tables
    assert report.has_caution("trained") and "trained on 1 of these 2" in report.methods_paragraph
    assert {"scores", "paired-tests", "seen-unseen"} <= {table.slug for table in tables}
    for table in (*tables, *report.figures):
        assert "frequent-s1 was trained on 1 of these 2 texts." in table.notes, table.slug
    assert [row["task"] for row in tables[0].rows] == ["chose", "generated"]


def test_a_model_of_the_first_release_goes_by_id_and_entity():
    model = train_model("frequent-s1", text_examples(TEXTS[:2]))
    released = Model(model.system, replace(model.info, bodies=None, sketches={}))
    test = text_examples([with_other_marks(TEXTS[0]), replace(TEXTS[3], id=TEXTS[1].id)])
    assert len(run_model(released, test).trained_on) == 1
