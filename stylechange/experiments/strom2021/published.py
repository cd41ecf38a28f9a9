"""What Strøm's paper reports, to set beside our results. No result of ours is computed from it."""

from typing import NamedTuple


class Scores(NamedTuple):
    """One cell of the paper's Table 2."""

    macro_f1: float
    accuracy: float


# The base classifiers of each ensemble, by task and view.
_WITH_FOREST = ["LightGBM", "Random forest", "MLP", "Bernoulli NB"]
_NO_FOREST = ["LightGBM", "MLP", "Bernoulli NB"]
TABLE1 = {
    "task1": {"embeddings": _WITH_FOREST, "text": _WITH_FOREST},
    "task2": {"embeddings": _WITH_FOREST, "text": ["LightGBM", "Random forest", "MLP", "KNN"]},
    "task3_binary": {"embeddings": _NO_FOREST, "text": _NO_FOREST},
}

# Validation scores, by task and model. They are optimistically biased, since that split also
# selected the hyperparameters and early-stopped the stand-alone LightGBM.
TABLE2 = {
    "task1": {"lgbm": Scores(0.7761, 0.8446), "ensemble": Scores(0.7828, 0.8475)},
    "task2": {"lgbm": Scores(0.6783, 0.6829), "ensemble": Scores(0.7107, 0.7141)},
    "task3_binary": {"lgbm": Scores(0.6968, 0.7020), "ensemble": Scores(0.7175, 0.7209)},
    "task3": {
        "random": Scores(0.2886, 0.5232),
        "lgbm": Scores(0.4115, 0.6232),
        "ensemble": Scores(0.4261, 0.6400),
    },
}

# The ensemble's macro-F1 on PAN's test set, which was not used for model selection.
TABLE3 = {"task1": 0.7954, "task2": 0.7069, "task3": 0.4240}

# Each candidate's validation macro-F1, read to within about 0.005 from the bar charts that were
# released with the code. There is a value for each task and view, in the order of TABLE1.
CANDIDATE_SCORES = {
    "SVC": (0.451, 0.587, None, None, None, None),
    "Decision tree": (0.586, 0.665, 0.528, 0.567, 0.535, 0.569),
    "AdaBoost": (0.580, 0.667, None, None, None, None),
    "Random forest": (0.588, 0.681, 0.598, 0.616, 0.592, 0.614),
    "Extra trees": (0.552, 0.563, 0.587, 0.590, 0.574, 0.569),
    "Gradient boosting": (0.600, 0.752, 0.589, 0.614, 0.592, 0.594),
    "MLP": (0.642, 0.735, 0.602, 0.625, 0.628, 0.651),
    "KNN": (0.503, 0.658, 0.545, 0.573, 0.541, 0.571),
    "Logistic regression": (0.568, 0.641, 0.577, 0.545, 0.582, 0.543),
    "LDA": (0.562, 0.606, 0.574, 0.545, 0.576, 0.535),
    "Bernoulli NB": (0.622, 0.651, 0.568, 0.545, 0.574, 0.551),
    "Gaussian NB": (0.600, 0.427, 0.525, 0.524, 0.529, 0.520),
}

# What tables and plots call the tasks and the models.
NAMES = {
    "task1": "Task 1",
    "task2": "Task 2",
    "task3_binary": "Task 3, pairs",
    "task3": "Task 3",
    "lgbm": "LightGBM",
    "ensemble": "Ensemble",
    "random": "Random",
}
