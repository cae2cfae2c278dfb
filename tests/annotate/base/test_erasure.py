from pathlib import Path

import pytest
from django.db import connection

from experiments.participants import exclusion
from tests.support.studies import Visitor, opened_study


def test_an_erased_participant_is_in_none_of_the_databases_files(transactional_db, project):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL keeps its files to itself")
    database = Path(connection.settings_dict["NAME"])

    def files_that_hold_it():
        return [path for path in database.parent.glob(f"{database.name}*") if b"5f2a-private" in path.read_bytes()]

    study = opened_study(project, 3, id_parameter="id")
    Visitor(study, "?id=5f2a-private").start().answer()
    assert files_that_hold_it()
    exclusion.erase(study.participants.get())
    assert files_that_hold_it() == []
