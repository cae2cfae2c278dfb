"""A participant's step, outcome and counters become a stored sequence of pages, and wording gets versions."""

from datetime import timedelta
from itertools import islice
from typing import Any

from django.apps.registry import Apps
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone

_REMOVED = {
    "page": "answers",
    "participant": "step trial_number outcome reinstated replies attempts planned answered hurried lefts rights checks failed_checks",
    "tablerow": "item system text source",
}
_WORDING = ("title", "consent", "instructions", "debriefing", "phrases")
_TABLE = ("item", "system", "text", "source")
_INSTRUCTIONS, _QUESTIONS = 0, 1_000_000
_BATCH = 500


def move_data(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    Study, Page, Place = (apps.get_model(name) for name in ("experiments.Study", "experiments.Page", "annotate.Place"))
    Page.objects.update(wording=1)
    Page.objects.filter(place=None).update(purpose="check")
    for study in Study.objects.select_related("pool"):
        _move_study(study)
        _move_answers(study, Page)
        people = iter(study.participants.order_by("pk"))
        while batch := list(islice(people, _BATCH)):
            Page.objects.bulk_create(page for each in batch for page in _missing_pages(each, study, Page, Place))
        study.participants.filter(reinstated=True).update(overruled=["failed_checks", "one_side", "speeding"])
        # These lapsed before they were shown, and are in nobody's sequence.
        Place.objects.filter(pool=study.pool_id, state="lapsed", pages=None).delete()
    if editor.connection.vendor == "postgresql":
        editor.connection.check_constraints()  # it cannot alter a table that has checks pending


def _move_study(study: Any) -> None:
    rows = list(study.table_rows.order_by("pk"))
    for number, row in enumerate(rows, 1):
        row.where, row.cells = f"row {number}", {name: getattr(row, name) for name in _TABLE if getattr(row, name)}
    study.table_rows.model.objects.bulk_update(rows, ["where", "cells"], batch_size=_BATCH)
    study.columns = [name for name in _TABLE if any(name in row.cells for row in rows)]
    if study.state != "draft":
        study.wording = 1
        study.wordings.create(number=1, texts={key: getattr(study, key) for key in _WORDING})
    study.save(update_fields=["columns", "wording"])
    study.stimuli.filter(item=None).update(is_asked=False)
    study.pool.hold += timedelta(seconds=30)
    study.pool.save(update_fields=["hold"])


def _move_answers(study: Any, Page: Any) -> None:
    pks = list(Page.objects.filter(participant__study=study).exclude(answered_at=None).values_list("pk", flat=True))
    for start in range(0, len(pks), _BATCH):
        pages = list(Page.objects.filter(pk__in=pks[start : start + _BATCH]).select_related("stimulus"))
        for page in pages:
            page.answer = _answer(study, page) if page.place_id else {"replies": page.answers}
        Page.objects.bulk_update(pages, ["answer"])


def _answer(study: Any, page: Any) -> dict[str, Any]:
    if study.kind == "preference":
        left, right = (page.stimulus.versions[index]["system"] for index in page.order)
        return {"preferred": page.answers[0], "side": {left: "left", right: "right"}.get(page.answers[0], "tie")}
    if study.kind == "rating":
        names = (scale["name"] for scale in study.kind_settings["scales"])
        return {"ratings": dict(zip(names, map(int, page.answers), strict=True))}
    return {"referent": page.answers[0]} if study.kind == "identification" else {"expressions": page.answers}


def _missing_pages(who: Any, study: Any, Page: Any, Place: Any) -> list[Any]:
    """Their instructions, the trials that they have yet to be shown, and their closing questions."""
    is_stopped = who.outcome == "failed_attention" and who.exclusion_cause == "failed_checks"
    is_under_way = who.step == "trial" and who.outcome in ("", "full")
    # They keep the page on their screen, and any other that they still hold.
    is_kept = (
        models.Q(number=who.trial_number) | models.Q(place__state="held") if who.step == "trial" else models.Q(pk=0)
    )
    unanswered = who.pages.filter(answered_at=None)
    unanswered.exclude(is_kept).delete()
    if who.outcome == "completed":
        unanswered.update(is_extra=True)
    if is_stopped:
        who.pages.filter(pk=who.pages.order_by("number").last().pk).update(ending=who.outcome)

    def own(purpose: str, number: int, is_shown: bool, is_done: bool, **fields: Any) -> Any:
        when = who.started_at if number == _INSTRUCTIONS else who.seen_at
        times = {"shown_at": when if is_shown else None, "answered_at": when if is_done else None}
        return Page(participant=who, purpose=purpose, number=number, wording=1 if is_shown else None, **times, **fields)

    has_begun = who.step == "trial" or who.answered > 0
    ending = who.outcome if who.outcome in ("full", "screened_out") and not has_begun else ""
    pages = [own("instructions", _INSTRUCTIONS, True, has_begun, answer={"failed_tries": who.attempts}, ending=ending)]
    if is_stopped or (is_under_way and study.state != "closed" and not who.exclusion):
        pages += _later_trials(who, study, Page, Place)
    if who.exclusion and who.step == "trial":
        Place.objects.filter(pages__in=unanswered, state="lapsed").update(state="released")
    if who.replies:
        pages.append(own("questions", _QUESTIONS, True, True, answer={"replies": who.replies}))
    elif study.questions and (is_under_way or is_stopped or who.step == "questions"):
        pages.append(own("questions", _QUESTIONS, who.step == "questions", False))
    return pages


def _later_trials(who: Any, study: Any, Page: Any, Place: Any) -> list[Any]:
    """On the places that they have. Release 0.1.0 held one at a time, so its people get the rest now."""
    own = Place.objects.filter(pool=study.pool_id, holder=who.pk)
    shown = list(who.pages.order_by("number"))
    missing = max(who.planned - sum(page.purpose == "test" for page in shown), 0)
    places = list(own.filter(state__in=["held", "lapsed"], pages=None).order_by("state", "pk")[:missing])
    holds = own.filter(state="held").order_by("expires_at").last()
    while len(places) < missing:
        free = study.pool.items.filter(taken__lt=models.F("quota")).exclude(group__in=own.values("group"))
        if not (item := free.order_by("taken", "rank").first()):
            break
        state, until = ("held", holds.expires_at) if holds else ("lapsed", timezone.now())
        study.pool.items.filter(pk=item.pk).update(taken=models.F("taken") + int(bool(holds)))
        places.append(
            own.create(pool=study.pool, item=item, group=item.group, holder=who.pk, state=state, expires_at=until)
        )
    if holds:  # a page that they had begun may have lost its place, and is not taken from them
        own.filter(state="lapsed", pages__isnull=False).update(state="released")
    checks = study.attention_checks - sum(page.has_check for page in shown)
    checked = {(2 * index + 1) * len(places) // (2 * checks) for index in range(checks)}
    pages = []
    for index, place in enumerate(places):
        stimulus = place.item.stimulus
        order = list(range(len(stimulus.versions)))[:: -1 if (who.pk + index) % 2 else 1]
        number = (shown[-1].number if shown else 0) + index + 1
        pages.append(
            Page(
                participant=who, number=number, stimulus=stimulus, place=place, order=order, has_check=index in checked
            )
        )
    return pages


class Migration(migrations.Migration):
    dependencies = [("annotate", "0007_given_marks"), ("experiments", "0009_splits_and_deleted_texts")]

    operations = [
        migrations.RenameModel("Trial", "Page"),
        migrations.RenameModel("Passage", "TableRow"),
        migrations.CreateModel(
            name="DeletedStudy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug_digest", models.CharField(max_length=64, unique=True)),
                ("language", models.CharField(max_length=35)),
            ],
        ),
        migrations.CreateModel(
            name="Wording",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("texts", models.JSONField()),
                ("saved_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.RemoveConstraint(model_name="page", name="trial_once"),
        migrations.AddField("page", "answer", models.JSONField(default=dict)),
        migrations.AddField(
            "page",
            "ending",
            models.CharField(
                blank=True,
                choices=[
                    ("completed", "Completed"),
                    ("no_consent", "Withdrew consent"),
                    ("ineligible", "Screened out"),
                    ("screened_out", "Failed the comprehension check"),
                    ("failed_attention", "Failed the attention checks"),
                    ("full", "Found the study full"),
                    ("closed", "Found the study closed"),
                    ("late", "Came back too late"),
                ],
                max_length=16,
            ),
        ),
        migrations.AddField("page", "is_extra", models.BooleanField(default=False)),
        migrations.AddField(
            "page",
            "purpose",
            models.CharField(
                choices=[
                    ("screening", "Screening"),
                    ("instructions", "Instructions"),
                    ("practice", "Practice"),
                    ("test", "Test"),
                    ("filler", "Filler"),
                    ("check", "Check"),
                    ("questions", "Questions"),
                ],
                default="test",
                max_length=12,
            ),
        ),
        migrations.AddField("page", "tabs", models.SmallIntegerField(default=0)),
        migrations.AddField("page", "wording", models.PositiveIntegerField(null=True)),
        migrations.AddField("participant", "overruled", models.JSONField(default=list)),
        migrations.AddField("participant", "was_cut_short", models.BooleanField(default=False)),
        migrations.AddField("participant", "wording", models.PositiveIntegerField(default=1)),
        migrations.AddField("stimulus", "cells", models.JSONField(default=dict)),
        migrations.AddField("stimulus", "is_asked", models.BooleanField(default=True)),
        migrations.AddField("stimulus", "lists", models.JSONField(default=list)),
        migrations.AddField("stimulus", "purpose", models.CharField(default="test", max_length=8)),
        migrations.AddField("stimulus", "record", models.JSONField(null=True)),
        migrations.AddField(
            "study",
            "between",
            models.JSONField(
                blank=True,
                default=list,
                help_text="The factors of which a person meets one level.",
                verbose_name="Between participants",
            ),
        ),
        migrations.AddField("study", "columns", models.JSONField(default=list)),
        migrations.AddField(
            "study",
            "exclude_studies",
            models.JSONField(
                blank=True,
                default=list,
                help_text="Other studies’ short names, one a line.",
                verbose_name="Turn away those who took",
            ),
        ),
        migrations.AddField(
            "study",
            "factors",
            models.JSONField(
                blank=True,
                default=list,
                help_text="The table’s columns that make up the conditions, one a line.",
                verbose_name="Factors",
            ),
        ),
        migrations.AddField(
            "study",
            "hypotheses",
            models.TextField(
                blank=True,
                help_text="Markdown, for the preregistration. Participants never see it.",
                max_length=20000,
                verbose_name="Hypotheses",
            ),
        ),
        migrations.AddField(
            "study",
            "min_accuracy",
            models.IntegerField(
                default=0,
                help_text="On the items’ own questions that have a right answer.",
                validators=[MinValueValidator(0), MaxValueValidator(100)],
                verbose_name="Exclude below this accuracy, in percent",
            ),
        ),
        migrations.AddField(
            "study",
            "on_ineligible",
            models.CharField(
                blank=True,
                help_text="If empty, they end like those who failed the comprehension check.",
                max_length=1000,
                verbose_name="Screened out",
            ),
        ),
        migrations.AddField(
            "study", "screening", models.JSONField(blank=True, default=list, verbose_name="Screening questions")
        ),
        migrations.AddField("study", "top_ups", models.JSONField(default=list)),
        migrations.AddField(
            "study",
            "wanted_participants",
            models.IntegerField(
                default=0,
                help_text="How many should finish. With 0, it follows from the participants per item.",
                validators=[MinValueValidator(0), MaxValueValidator(100000)],
                verbose_name="Participants",
            ),
        ),
        migrations.AddField("study", "wording", models.PositiveIntegerField(default=0)),
        migrations.AddField("tablerow", "cells", models.JSONField(default=dict)),
        migrations.AddField("tablerow", "where", models.TextField(default="")),
        migrations.AlterField("page", "number", models.IntegerField()),
        migrations.AlterField(
            "page",
            "participant",
            models.ForeignKey(
                db_index=False, on_delete=models.CASCADE, related_name="pages", to="experiments.participant"
            ),
        ),
        migrations.AlterField(
            "page",
            "place",
            models.ForeignKey(null=True, on_delete=models.CASCADE, related_name="pages", to="annotate.place"),
        ),
        migrations.AlterField("page", "shown_at", models.DateTimeField(null=True)),
        migrations.AlterField(
            "page",
            "stimulus",
            models.ForeignKey(null=True, on_delete=models.CASCADE, related_name="pages", to="experiments.stimulus"),
        ),
        migrations.AlterField("participant", "exclusion_cause", models.CharField(blank=True, max_length=16)),
        migrations.AlterField(
            "study",
            "hold_minutes",
            models.IntegerField(
                default=30,
                help_text="Whoever does nothing for that long may lose their place.",
                validators=[MinValueValidator(1), MaxValueValidator(1440)],
                verbose_name="Minutes to hold a place",
            ),
        ),
        migrations.AlterField(
            "study",
            "on_failed_attention",
            models.CharField(
                blank=True,
                help_text="They never get the completion code.",
                max_length=1000,
                verbose_name="Failed the attention checks",
            ),
        ),
        migrations.AlterField(
            "study",
            "on_full",
            models.CharField(blank=True, max_length=1000, verbose_name="The study is full or closed"),
        ),
        migrations.AlterField(
            "tablerow",
            "study",
            models.ForeignKey(on_delete=models.CASCADE, related_name="table_rows", to="experiments.study"),
        ),
        migrations.AddIndex(
            model_name="page",
            index=models.Index(
                condition=models.Q(("answered_at", None)), fields=["participant", "number"], name="page_to_do"
            ),
        ),
        migrations.AddIndex(
            model_name="page",
            index=models.Index(
                condition=models.Q(("ending", ""), _negated=True), fields=["participant"], name="page_ending"
            ),
        ),
        migrations.AddConstraint(
            model_name="page", constraint=models.UniqueConstraint(fields=("participant", "number"), name="page_once")
        ),
        migrations.AddField(
            "wording",
            "study",
            models.ForeignKey(
                db_index=False, on_delete=models.CASCADE, related_name="wordings", to="experiments.study"
            ),
        ),
        migrations.AddConstraint(
            model_name="wording", constraint=models.UniqueConstraint(fields=("study", "number"), name="wording_once")
        ),
        migrations.RunPython(move_data),
        *(migrations.RemoveField(model, name) for model, names in _REMOVED.items() for name in names.split()),
    ]
