import gc
from pathlib import Path

import pytest

from annotate.base import throttle

pytest_plugins = ["tests.support.projects", "tests.support.browser"]

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The real corpora, whose licences keep them out of the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the real corpora are not in ../shared/data")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    """Every test's clients have one address, so one test's crowd would count against the next."""
    throttle.counts_of.cache_clear()


def pytest_collection_finish():
    """Otherwise each full collection searches every imported module for garbage."""
    gc.freeze()


def pytest_collection_modifyitems(items):
    """Mark what `.ci/run` picks from when it runs the tests again on PostgreSQL."""
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames):
            item.add_marker("database")
        if "chromium" in item.fixturenames:
            item.add_marker("browser")
        if "shared_data" in item.fixturenames:
            item.add_marker("one_database")
