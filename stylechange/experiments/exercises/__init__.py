"""The checks of the chapters' exercises. Each `chapterNN` module gives its answers away."""

from stylechange.experiments.exercises.checking import check_answer

__all__ = ["check_answer"]
