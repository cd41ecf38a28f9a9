"""The soft vote of four classifiers on one group of features, from section 3.6 of the paper.

The paper doesn't choose a classifier for each group: it fits four, and the stack averages their
probabilities.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from stylechange.core.documents import Corpus, Document
from stylechange.zlatkova2018.base_models import BaseModel, get_labels
from stylechange.zlatkova2018.edges import Edges
from stylechange.zlatkova2018.groups import GROUPS, hash_feature_settings, load_group_features


def build_classifiers(tree_count: int = 300) -> dict[str, BaseEstimator]:
    """Build the four classifiers of the paper's Table 2, by name.

    The MLP's `alpha` is the release's; the paper says 0.0001. AdaBoost uses SAMME, since
    scikit-learn has removed SAMME.R, which the release used.
    """
    return {
        "SVM": CalibratedClassifierCV(SVC(gamma="auto"), ensemble=False),
        "Random forest": RandomForestClassifier(tree_count, random_state=42),
        "AdaBoost": AdaBoostClassifier(n_estimators=tree_count, random_state=42),
        "MLP": MLPClassifier(alpha=0.01, tol=0.01, max_iter=10_000, random_state=42),
    }


@dataclass
class Committee(BaseModel):
    """A soft vote: several classifiers on one standardised group of features.

    Args:
        features: The name of one of `groups.GROUPS`, or a scikit-learn transformer of documents.
        members: The classifiers, by name. By default they are the paper's four.
        trees: `n_estimators` of the default random forest and AdaBoost.
    """

    is_soft_vote: ClassVar[bool] = True
    features: Any
    members: Mapping[str, BaseEstimator] | None = None
    trees: int = 300

    def fit(self, corpus: Corpus, unlabelled: Sequence[Document] = ()) -> Self:
        y = get_labels(corpus)
        is_group = isinstance(self.features, str)
        self.features_ = self.features if is_group else clone(self.features).fit(corpus, y)
        self.scaler_ = StandardScaler()
        X = self.scaler_.fit_transform(self._extract_features(corpus))
        classifiers = list((self.members or build_classifiers(self.trees)).values())
        if not X.any():  # All features are constant, as in a corpus with no quotation marks.
            classifiers = [DummyClassifier()] * len(classifiers)
        self.members_ = [clone(classifier).fit(X, y) for classifier in classifiers]
        return self

    def probabilities(self, documents: Corpus) -> np.ndarray:
        X = self.scaler_.transform(self._extract_features(documents))
        return np.column_stack([member.predict_proba(X)[:, 1] for member in self.members_])

    def is_built_in(self) -> bool:
        parts_built_in = self.members is None and type(self.features) in (str, Edges)
        return parts_built_in and super().is_built_in()

    def get_cache_key(self) -> str:
        return super().get_cache_key() + hash_feature_settings()

    def _extract_features(self, documents: Corpus) -> np.ndarray:
        if isinstance(self.features_, str):
            return load_group_features(documents)[:, GROUPS[self.features_]]
        return self.features_.transform(documents)
