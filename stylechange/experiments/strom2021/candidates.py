"""The twelve classifiers that the authors tried before they chose the ensembles' members.

They have scikit-learn's defaults, but for more iterations, and see unscaled features. The paper's
list leaves out gradient boosting, which its released charts include.
"""

import time
import warnings

import numpy as np
from sklearn import ensemble, naive_bayes
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import gen_batches

from stylechange.strom2021.fits import hash_matrix
from stylechange.strom2021.matrices import Matrix
from stylechange.utils.cache import get_versions
from stylechange.utils.fit_cache import get_fit_path, load_or_fit
from stylechange.utils.serialization import Arrays

CANDIDATES = {
    "SVC": SVC(),
    "Decision tree": DecisionTreeClassifier(random_state=0),
    "AdaBoost": ensemble.AdaBoostClassifier(
        DecisionTreeClassifier(), learning_rate=0.1, random_state=0
    ),
    "Random forest": ensemble.RandomForestClassifier(random_state=0),
    "Extra trees": ensemble.ExtraTreesClassifier(random_state=0),
    "Gradient boosting": ensemble.GradientBoostingClassifier(random_state=0),
    "MLP": MLPClassifier(max_iter=1000, random_state=0),
    "KNN": KNeighborsClassifier(),
    "Logistic regression": LogisticRegression(max_iter=1000),
    "LDA": LinearDiscriminantAnalysis(),
    "Bernoulli NB": naive_bayes.BernoulliNB(),
    "Gaussian NB": naive_bayes.GaussianNB(),
}
TASK1_ONLY = ("SVC", "AdaBoost")  # The authors found them too slow for pairs.
PREDICTION_BATCH_SIZE = 8192  # Samples built and predicted per call.


def evaluate_candidate(name: str, X: np.ndarray, y: np.ndarray, X_new: Matrix) -> Arrays:
    """Fit candidate `name`; return its `labels` for `X_new` and the elapsed `seconds`."""

    def fit_and_predict() -> Arrays:
        start = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):  # Unscaled, several never converge.
            model = clone(CANDIDATES[name]).fit(X, y)
        labels = [
            model.predict(X_new[batch]) for batch in gen_batches(len(X_new), PREDICTION_BATCH_SIZE)
        ]
        return {"labels": np.concatenate(labels), "seconds": np.array(time.perf_counter() - start)}

    hashes = [hash_matrix(X), hash_matrix(y), hash_matrix(X_new)]
    inputs = [repr(CANDIDATES[name]), hashes, get_versions("scikit-learn")]
    return load_or_fit(get_fit_path("candidate", inputs), fit_and_predict)
