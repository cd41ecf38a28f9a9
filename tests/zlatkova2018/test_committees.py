import numpy as np
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import FunctionTransformer

from stylechange.zlatkova2018.base_models import get_labels
from stylechange.zlatkova2018.committees import Committee


def test_committee_accepts_custom_transformer_and_classifier(train, validation):
    counter = FunctionTransformer(lambda documents: [[len(d.paragraphs)] for d in documents])
    actual = Committee(counter, {"Bayes": GaussianNB()}).fit(train).probabilities(validation)
    bayes = GaussianNB().fit(counter.transform(train), get_labels(train))
    np.testing.assert_allclose(actual, bayes.predict_proba(counter.transform(validation))[:, 1:])


def test_committee_predicts_base_rate_for_constant_feature(train, validation):
    constant = FunctionTransformer(lambda documents: [[1]] * len(documents))
    probabilities = Committee(constant).fit(train).probabilities(validation)
    np.testing.assert_allclose(probabilities, np.full((12, 4), get_labels(train).mean()))
