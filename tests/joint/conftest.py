import pytest

from stylechange import Joint, load_model


@pytest.fixture(scope="session")
def train(sample):
    return sample["train"][:40]


@pytest.fixture(scope="session")
def fitted_model(train):
    return Joint(folds=2).fit(train)


@pytest.fixture(scope="session")
def bundled_model():
    return load_model("pan21")
