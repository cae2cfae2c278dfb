import pytest

from experiments.sample import create_sample
from tests.support.routes import AddressBook


@pytest.fixture
def book(researcher):
    return AddressBook(create_sample(researcher), researcher)
