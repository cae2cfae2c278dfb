import random
from dataclasses import replace

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from annotate.base import handout
from annotate.base.accounts.links import create_user
from annotate.base.accounts.operator import admit
from annotate.base.projects.services import create_project
from annotate.corpus.importing import import_texts
from experiments.participants.simulation import fill
from experiments.studies.services import copy_study
from experiments.systems.models.choices import TrainingChoices
from experiments.systems.models.running import run
from experiments.systems.models.training import train
from tests.support.routes import AUDIENCE_OF, routes
from tests.support.texts import invented_texts

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def is_refused(client, method, address):
    response = client.generic(method, address)
    return response.status_code in (401, 403, 404, 405) or response.get("Location", "").startswith("/sign-in/")


def test_every_route_is_known():
    assert sorted(name for name, _ in routes()) == sorted(AUDIENCE_OF)


@pytest.mark.one_database
def test_each_route_admits_its_audience_and_nobody_else(book, researcher, client_for):
    addresses, rival = book.addresses(), create_user("rival")
    rivals_project = create_project("rivals", researcher=rival)
    participant = Client()
    assert participant.get(addresses["participant"]).status_code == 200
    visitors = {
        "stranger": (Client(), {"anyone"}),
        "participant": (participant, {"anyone"}),
        "annotator": (client_for(book.annotator), {"anyone", "signed in", "members"}),
        "another project's researcher": (client_for(rival), {"anyone", "signed in", "any researcher"}),
    }
    wrong = []
    for who, (client, audiences) in visitors.items():
        for name, address in addresses.items():
            if AUDIENCE_OF[name] in audiences:
                if client.get(address).status_code not in (200, 302, 405):
                    wrong.append((who, "is kept from", name))
            else:
                wrong += [(who, method, name) for method in METHODS if not is_refused(client, method, address)]

    # Nor does a project of one's own open the things in someone else's.
    for name, address in book.addresses(slug=rivals_project.slug).items():
        if {"pk", "document_id", "member_id", "model_id", "run_id", "study"} & set(dict(routes())[name]):
            wrong += [("through their own", m, name) for m in METHODS if not is_refused(client_for(rival), m, address)]

    assert wrong == []
    assert is_refused(client_for(book.annotator), "PATCH", addresses["api-project"])
    owner = client_for(researcher)
    assert [address for address in book.every_address() if owner.get(address).status_code not in (200, 302, 405)] == []


def query_counts(client, addresses):
    counts = {}
    for address in addresses:
        client.get(address)  # builds any report that is out of date
        with CaptureQueriesContext(connection) as queries:
            client.get(address).getvalue()
        counts[address] = len(queries)
    return counts


@pytest.mark.one_database
def test_no_query_count_grows_with_the_data(book, researcher, client_for):
    client, project, addresses = client_for(researcher), book.project, book.every_address()
    before = query_counts(client, addresses)
    for name in ("a", "b", "c"):
        admit(name, project, "annotator")
        create_project(name, researcher=researcher)
        import_texts(project, [replace(text, annotator=name) for text in invented_texts(6)])
    import_texts(project, [replace(text, id=f"gold-{text.id}") for text in invented_texts(6)])
    for study in list(project.studies.select_related("pool")):
        with handout.locked(study.pool_id):
            handout.set_quota(study.pool, study.pool.items.all(), 9)
        assert fill(study, random.Random(2))
        copy_study(study)
    run(train(project, TrainingChoices("onlyname")), "gold")
    after = query_counts(client, addresses)
    assert {address: (count, after[address]) for address, count in before.items() if after[address] > count} == {}


def test_the_openapi_schema_is_valid_and_covers_every_api_route(db):
    schema = SchemaGenerator().get_schema(public=True)
    validate_schema(schema)
    assert not GENERATOR_STATS  # no warning, and no view that it had to guess at
    assert len(schema["paths"]) == sum(name.startswith("api-") for name in AUDIENCE_OF if name != "api-schema")
