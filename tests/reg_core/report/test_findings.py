import io
import json
from zipfile import ZipFile

import numpy as np
import pytest
from openpyxl import load_workbook

from reg_core.report import (
    TABLE_FORMATS,
    Caution,
    Column,
    Contrast,
    Estimate,
    Figure,
    Findings,
    Report,
    Score,
    Series,
    Table,
    render,
    write_bundle,
)

TRAINED = Caution(kind="trained", text="The model learned from these texts.")
TABLE = Table("means", "Means", "", [Column("mean", "Mean")], [{"mean": 1}])
FIGURE = Figure("chart", "Chart", "", "grouped", ["a"], [Series("Mean", [1])])


def text_of(name, content):
    if name.endswith("xlsx"):
        return " ".join(str(row) for sheet in load_workbook(io.BytesIO(content)) for row in sheet.values)
    return " ".join(content.decode().split())


def test_findings_are_stored_with_the_tables():
    score = Score(measure="fluency", levels={"system": "a"}, estimate=Estimate(np.float64(4), 3.5, 4.5, n=np.int64(9)))
    gap = Contrast(measure="fluency", scale="points", first="a", second="b", estimate=Estimate(None, reason="one text"))
    report = Report(
        "", [TABLE], findings=Findings(analysis="ratings", scores=[score], contrasts=[gap], cautions=[TRAINED])
    )
    assert Report.from_record(json.loads(render(report, "json"))) == report
    assert report.cautions == (TRAINED,)


def test_a_caution_reaches_every_file_of_the_zip_even_from_a_report_that_is_added():
    report = Report("Study", methods=["We asked."]).with_caution(TRAINED) + Report("", [TABLE], [FIGURE])
    write_bundle(file := io.BytesIO(), report, ["answer", "version"], [["she", 1]])
    with ZipFile(file) as bundle:
        for name in set(bundle.namelist()) - {"manifest.json", "settings.json", "figures/chart.pdf"}:
            assert TRAINED.text in text_of(name, bundle.read(name)), name
        assert bundle.read("answers.csv").decode("utf-8-sig").startswith("answer,trained,version")
    assert report.table("means").notes == (TRAINED.text,)
    assert all(TRAINED.text in text_of(name, render(report, name)) for name in TABLE_FORMATS)


def test_a_contrast_can_be_seen_from_either_side():
    won = Contrast(measure="", scale="share", first="a", second="b", estimate=Estimate(0.7, 0.6, 0.9), null=0.5, p=0.01)
    lost = won.seen_from("b")
    assert (won.verdict, lost.verdict, lost.first) == ("ahead", "behind", "b")
    assert (lost.estimate.value, lost.estimate.low, lost.estimate.high) == pytest.approx((0.3, 0.1, 0.4))
