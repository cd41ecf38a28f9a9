import pytest

from stylechange import JointPooled, load_model
from stylechange.pan.synthetic import sample_texts


@pytest.fixture(scope="session")
def general() -> JointPooled:
    return load_model("general")


@pytest.fixture(scope="session")
def texts_by_author():
    return sample_texts()
