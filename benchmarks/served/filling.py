"""Simulated work in bulk, written straight into the tables: through the services it would take too long."""

import json
import random
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

from django.core.management.color import no_style
from django.db import connections, models, transaction
from django.db.models import F, Max
from django.utils import timezone

from annotate.base.accounts.operator import admit
from annotate.models import Assignment, Document, Item, Place, Pool, Project, Revision
from experiments.models import Page, Participant, Study
from reg_core.corpus import Text, outermost
from reg_core.records import mention_records
from reg_core.stats import disagreement

ANNOTATORS = 30
PER_PARTICIPANT = 10


@transaction.atomic
def annotate(project: Project, texts: Sequence[Text], marks: int) -> None:
    """Finish untouched texts, by three annotators each, until they hold this many marks. One in five misses a mark."""
    people = [admit(f"simulated{number}", project, "annotator").pk for number in range(ANNOTATORS)]
    versions = [(text.mentions, text.mentions[:-1]) for text in texts]
    saved = [[json.dumps(mention_records(version)) for version in pair] for pair in versions]
    rng, places, assignments, reviews = random.Random(0), [], [], []
    place_id, assignment_id = _last_id(Place), _last_id(Assignment)
    untouched = project.documents.filter(has_gold=False, item__taken=0).order_by("pk")
    for pk, item, text_id in list(untouched.values_list("pk", "item", "text_id")):
        if marks <= 0:
            break
        source, slips = int(text_id) % len(texts), [rng.random() < 0.2 for _ in range(project.per_text)]
        for person, slip in zip(rng.sample(people, project.per_text), slips, strict=True):
            place_id, assignment_id = place_id + 1, assignment_id + 1
            places.append((place_id, item, text_id, person))
            assignments.append((assignment_id, pk, person, place_id, saved[source][slip]))
            marks -= len(versions[source][slip])
        reviews.append((project.per_text, disagreement([versions[source][slip] for slip in slips]), pk))
    _count_places(project.pool, places, project.per_text)
    done = {"project": project, "revision": 1, "finished_at": timezone.now(), "active_seconds": 60}
    _insert(Assignment(**done), "id document_id annotator_id place_id mentions", assignments)
    _insert(Revision(number=1), "assignment_id mentions", ((row[0], row[-1]) for row in assignments))
    with connections["default"].cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Document._meta.db_table} SET versions = %s, disagreement = %s WHERE id = %s", reviews
        )


@transaction.atomic
def answer(study: Study, per_item: int) -> int:
    """Give each item of a choice study this many participants, and return the number of answers."""
    rng, people, places, trials, answers = random.Random(0), [], [], [], 0
    person, place_id = _last_id(Participant), _last_id(Place)
    shown = [
        (stimulus, [[option.text for option in slot.options] for slot in outermost(stimulus.text.frozen.mentions)])
        for stimulus in study.stimuli.select_related("text")
    ]
    for _ in range(per_item):
        rng.shuffle(shown)
        for first in range(0, len(shown), PER_PARTICIPANT):
            own, person = shown[first : first + PER_PARTICIPANT], person + 1
            people.append((person, f"{person:022}", f"S-{person}"))
            for number, (stimulus, slots) in enumerate(own, 1):
                place_id, answers = place_id + 1, answers + len(slots)
                places.append((place_id, stimulus.item_id, stimulus.text.text_id, person))
                chosen = [rng.choice(options[: rng.choice([1, 3, None])]) for options in slots]
                trials.append((person, number, stimulus.pk, place_id, json.dumps({"expressions": chosen})))
    _insert(Participant(study=study, simulated=True, seconds=400), "id token pseudonym", people)
    _count_places(study.pool, places, per_item)
    done = Page(shown_at=timezone.now(), answered_at=timezone.now(), seconds=40, wording=1)
    _insert(done, "participant_id number stimulus_id place_id answer", trials)
    return answers


def _count_places(pool: Pool, places: list[tuple[Any, ...]], per_item: int) -> None:
    _insert(Place(pool=pool, state=Place.State.COUNTED, expires_at=timezone.now()), "id item_id group holder", places)
    filled = Place.objects.filter(pk__gte=places[0][0]).values("item")
    Item.objects.filter(pk__in=filled).update(taken=per_item)
    Pool.objects.filter(pk=pool.pk).update(version=F("version") + 1)


def _insert(pattern: models.Model, columns: str, rows: Iterable[tuple[Any, ...]]) -> None:
    """Rows that are like `pattern` but for these columns."""
    connection, meta = connections["default"], pattern._meta
    rest = [field for field in meta.concrete_fields if field.column not in ["id", *columns.split()]]
    same = tuple(field.get_db_prep_save(getattr(pattern, field.attname), connection) for field in rest)
    names = [connection.ops.quote_name(name) for name in chain(columns.split(), (field.column for field in rest))]
    insert = f"INSERT INTO {meta.db_table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
    remaining = iter(rows)
    with connection.cursor() as cursor:
        while batch := [row + same for row in islice(remaining, 5000)]:
            cursor.executemany(insert, batch)
        for statement in connection.ops.sequence_reset_sql(no_style(), [type(pattern)]):
            cursor.execute(statement)


def _last_id(model: type[models.Model]) -> int:
    return model.objects.aggregate(last=Max("pk"))["last"] or 0
