"""Register the checks of exercises, run them, and describe what is wrong with an answer."""

import html
import importlib
import math
import re
import reprlib
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np

type Status = Literal["correct", "incorrect", "unanswered"]

HEADINGS: dict[Status, str] = {
    "correct": "✓ Exercise {} is correct.",
    "incorrect": "✗ Exercise {} is not correct yet.",
    "unanswered": "Exercise {} is waiting for your answer.",
}
BORDER_COLORS: dict[Status, str] = {"correct": "#029e73", "incorrect": "#d55e00"}
_SHORT_REPR = reprlib.Repr(maxlist=20, maxtuple=20, maxstring=120, maxother=200)


class IncorrectAnswerError(Exception):
    """An answer fails its check. The message is shown to the student."""


@dataclass(frozen=True)
class Check:
    """The check of one exercise.

    Attributes:
        function: Takes the arguments of `check_answer`, and raises `IncorrectAnswerError`.
        wrong_answers: For the tests: source code that overrides part of the solution, mapped to a
            phrase that the feedback must contain.
    """

    function: Callable[..., None]
    wrong_answers: Mapping[str, str]


@dataclass(frozen=True, repr=False)
class Feedback:
    """The outcome of a check, which a notebook displays."""

    exercise_id: str
    status: Status
    message: str = ""

    def __repr__(self) -> str:
        return f"{HEADINGS[self.status].format(self.exercise_id)} {self.message}".strip()

    def _repr_html_(self) -> str | None:
        """Render a verdict as a paragraph, since JupyterLab wraps plain text within words."""
        if self.status not in BORDER_COLORS:
            return None
        text = re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(repr(self)))
        style = f"border-left: 4px solid {BORDER_COLORS[self.status]}; padding: 0.4em 0.8em"
        return f'<p class="tex2jax_ignore" style="{style}; text-align: left">{text}</p>'

    def raise_for_status(self) -> None:
        """Raise `IncorrectAnswerError` unless the answer is correct, as a grader requires."""
        if self.status != "correct":
            raise IncorrectAnswerError(repr(self))


_CHECKS: dict[str, Check] = {}


def register_check[F: Callable[..., None]](
    exercise_id: str, wrong_answers: Mapping[str, str]
) -> Callable[[F], F]:
    """Return a decorator that registers a function as the `Check` of `exercise_id`."""

    def register_function(function: F) -> F:
        _CHECKS[exercise_id] = Check(function, wrong_answers)
        return function

    return register_function


def load_check(exercise_id: str) -> Check:
    """Import the check of `exercise_id`: "9.1" is in `chapter09`, and "project.1" in `project`."""
    prefix = exercise_id.partition(".")[0]
    module_name = f"chapter{int(prefix):02}" if prefix.isdigit() else prefix
    importlib.import_module(f"{__package__}.{module_name}")
    return _CHECKS[exercise_id]


def check_answer(exercise_id: str, *answers: Any, **context: Any) -> Feedback:
    """Check the answers to an exercise. A wrong answer gives feedback, never an exception.

    Args:
        exercise_id: The chapter and the exercise's number, such as "9.1".
        answers: The student's values and functions. A value that is `...`, or a function that
            raises `NotImplementedError`, leaves the exercise unanswered.
        context: Objects of the chapter that the check needs, such as its data.
    """
    check = load_check(exercise_id)
    if missing_count := sum(answer is ... for answer in answers):
        value_count = sum(not callable(answer) for answer in answers)
        message = "Replace every `...`." if missing_count < value_count else ""
        return Feedback(exercise_id, "unanswered", message)
    try:
        check.function(*answers, **context)
    except NotImplementedError:
        return Feedback(exercise_id, "unanswered")
    except IncorrectAnswerError as error:
        return Feedback(exercise_id, "incorrect", str(error))
    except Exception as error:
        return Feedback(exercise_id, "incorrect", _describe_exception(error))
    return Feedback(exercise_id, "correct")


def _describe_exception(error: Exception) -> str:
    """Describe `error`, with the last line that it passed through in a notebook's code."""
    summary = f"{type(error).__name__}: {error}"
    frames = zip(traceback.walk_tb(error.__traceback__), traceback.extract_tb(error.__traceback__))
    lines = [info.line for (frame, _), info in frames if frame.f_globals["__name__"] == "__main__"]
    if lines and lines[-1]:
        return f"The line `{lines[-1]}` raised {summary}"
    return f"Checking it raised {summary}"


def format_value(value: Any) -> str:
    """Format `value` briefly, with NumPy's arrays and scalars as plain Python values."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple) and len(value) <= _SHORT_REPR.maxlist:
        return f"[{', '.join(map(format_value, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else _SHORT_REPR.repr(value)


def require(condition: Any, message: str) -> None:
    """Reject the answer with `message` unless `condition` is true."""
    if not condition:
        raise IncorrectAnswerError(message)


def require_number(
    name: str,
    actual: Any,
    expected: float,
    *,
    tolerance: float = 0,
    hint: str = "",
    mistakes: Mapping[float, str] | None = None,
) -> None:
    """Reject the number `actual` unless it is near `expected`, which the message doesn't reveal.

    Args:
        name: The student's variable.
        actual: Its value.
        expected: The correct value.
        tolerance: The maximum absolute difference.
        hint: Shown for a wrong value that is not in `mistakes`.
        mistakes: The values that common mistakes give, each mapped to its explanation.
    """
    shown = format_value(actual)
    is_number = isinstance(actual, Real) and not math.isnan(actual)
    require(is_number, f"`{name}` must be a number; got {shown}.")
    if math.isclose(actual, expected, abs_tol=tolerance):
        return
    for value, explanation in (mistakes or {}).items():
        if math.isclose(actual, value, abs_tol=tolerance):
            raise IncorrectAnswerError(f"`{name}` is {shown}. {explanation}")
    direction = "high" if actual > expected else "low"
    raise IncorrectAnswerError(f"`{name}` is {shown}, which is too {direction}. {hint}".strip())


def require_choice(name: str, actual: Any, expected: Any, mistakes: Mapping[Any, str]) -> None:
    """Reject `actual` unless it is `expected`. `mistakes` explains each of the other choices."""
    choices = sorted([expected, *mistakes], key=str)
    is_choice = np.isscalar(actual) and actual in choices
    require(is_choice, f"`{name}` must be one of {choices}; got {format_value(actual)}.")
    if actual != expected:
        raise IncorrectAnswerError(f"`{name}` is {format_value(actual)}. {mistakes[actual]}")


def require_result(
    call: str, actual: Any, expected: Any, *, tolerance: float = 1e-6, hint: str = ""
) -> None:
    """Reject a function's result `actual` unless it equals `expected`, and show both.

    Args:
        call: The call that gave `actual`, as the student could type it, or a description.
        actual: A number, a string, or a rectangular sequence or array of either.
        expected: The correct result.
        tolerance: The maximum absolute difference between numbers.
        hint: Appended to the message.
    """
    require(actual is not None, f"{call} returned None. Is a `return` missing?")
    actual_array, expected_array = np.asarray(actual), np.asarray(expected)
    if actual_array.shape != expected_array.shape:
        difference = f"has shape {actual_array.shape}; expected {expected_array.shape}"
        raise IncorrectAnswerError(f"The result of {call} {difference}. {hint}".strip())
    if actual_array.dtype.kind in "biuf" and expected_array.dtype.kind in "biuf":
        is_equal = np.allclose(actual_array, expected_array, rtol=0, atol=tolerance)
    else:
        is_equal = actual_array.tolist() == expected_array.tolist()
    difference = f"returned {format_value(actual)}; expected {format_value(expected)}"
    require(is_equal, f"{call} {difference}. {hint}".strip())
