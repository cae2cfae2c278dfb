"""Reports from anyone's CSV, TSV or XLSX file. The commands and the upload pages both call these."""

from collections.abc import Collection, Sequence

from reg_core.formats.answers import Source, named, read_label_file, read_preference_file, read_rating_file
from reg_core.report import Report
from reg_core.stats.agreement import agreement_report
from reg_core.stats.bootstrap import RESAMPLES, SEED
from reg_core.stats.judges.report import EPSILON, judge_report
from reg_core.stats.preferences import preference_report
from reg_core.stats.ratings import rating_report


def agreement_file_report(
    source: Source,
    *,
    item: str = "item",
    rater: str = "rater",
    label: str = "label",
    group: str | None = None,
    level: str = "nominal",
    missing: Collection[str] = (),
    scale_points: str = "",
    wide: bool = False,
    encoding: str = "utf-8",
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """`agreement_report` for a path or a file's bytes. `item`, `rater`, `label` and `group` name its columns.

    A `wide` file has a row for each item, and a column for each rater.
    """
    with named(source, data) as data:
        frame, notes, _ = read_label_file(
            source,
            item=item,
            rater=rater,
            label=label,
            group=group,
            level=level,
            missing=missing,
            scale_points=scale_points,
            wide=wide,
            encoding=encoding,
        )
        texts = "text" if group else None
        report = agreement_report(frame, texts, level=level, missing=missing, seed=seed, resamples=resamples, data=data)
    return report.with_note(*notes)


def preference_file_report(
    source: Source,
    *,
    left: str = "left",
    right: str = "right",
    winner: str = "winner",
    group: str | None = None,
    item: str | None = None,
    participant: str | None = None,
    ties: str = "davidson",
    encoding: str = "utf-8",
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """`preference_report` for a path or a file's bytes. The first six keywords name its columns.

    A file with the columns `winner` and `loser` needs no left and right.
    """
    with named(source, data) as data:
        frame, notes, _ = read_preference_file(
            source,
            left=left,
            right=right,
            winner=winner,
            group=group,
            item=item,
            participant=participant,
            encoding=encoding,
        )
        return preference_report(frame, ties, seed=seed, resamples=resamples, data=data).with_note(*notes)


def rating_file_report(
    source: Source,
    scales: Sequence[str],
    *,
    participant: str = "participant",
    text: str = "text",
    system: str = "system",
    missing: Collection[str] = (),
    scale_points: str = "",
    encoding: str = "utf-8",
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """`rating_report` for a path or a file's bytes. `scales` and the first three keywords name its columns."""
    with named(source, data) as data:
        frame, notes, scales = read_rating_file(
            source,
            scales,
            participant=participant,
            text=text,
            system=system,
            missing=missing,
            scale_points=scale_points,
            encoding=encoding,
        )
        report = rating_report(frame, scales, missing=missing, seed=seed, resamples=resamples, data=data)
    return report.with_note(*notes)


def judge_file_report(
    source: Source,
    judge: str,
    *,
    item: str = "item",
    rater: str = "rater",
    label: str = "label",
    group: str | None = None,
    level: str = "nominal",
    epsilon: float = EPSILON,
    missing: Collection[str] = (),
    scale_points: str = "",
    encoding: str = "utf-8",
    seed: int = SEED,
    resamples: int = RESAMPLES,
    data: str = "",
) -> Report:
    """`judge_report` for a path or a file's bytes. `item`, `rater`, `label` and `group` name its columns."""
    with named(source, data) as data:
        frame, _, _ = read_label_file(
            source,
            item=item,
            rater=rater,
            label=label,
            group=group,
            level=level,
            missing=missing,
            scale_points=scale_points,
            encoding=encoding,
        )
        report = judge_report(
            frame, judge, level=level, epsilon=epsilon, missing=missing, seed=seed, resamples=resamples, data=data
        )
    if (frame["kind"] == "").all():
        return report.with_note("No column named kind marks any models, so every other rater counts as a person.")
    return report
