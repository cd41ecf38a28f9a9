import pytest


@pytest.fixture(scope="session")
def train(sample):
    return sample["train"][:48]


@pytest.fixture(scope="session")
def validation(sample):
    return sample["validation"][:12]
