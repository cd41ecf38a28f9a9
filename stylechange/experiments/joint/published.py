"""Other people's scores: macro-F1 on PAN's test sets, whose labels we don't have."""

# The five entrants, from https://pan.webis.de/clef21/pan21-web/style-change-detection.html.
# Papers that used the corpus after the shared task are not listed.
PAN21_ENTRANTS = {
    "Zhang et al.": {"task1": 0.753, "task2": 0.751, "task3": 0.501},
    "Strøm": {"task1": 0.795, "task2": 0.707, "task3": 0.424},
    "Singh et al.": {"task1": 0.634, "task2": 0.657, "task3": 0.432},
    "Deibel and Löfflad": {"task1": 0.621, "task2": 0.669, "task3": 0.263},
    "Nath": {"task1": 0.704, "task2": 0.647},
}

# The best published score that we know of at each level. They are not all one team's.
# For 2024 medium it is a lower bound: NYCU-NLP's score, which another team exceeded.
LATER_SCORES = {
    2024: {"easy": "0.991", "medium": "above 0.857", "hard": "0.863"},
    2025: {"easy": "0.959", "medium": "0.825", "hard": "0.830"},
}


def get_best_entrant_score(task: str) -> float:
    """Return the highest macro-F1 of any PAN 2021 entrant on `task`."""
    return max(scores[task] for scores in PAN21_ENTRANTS.values() if task in scores)
