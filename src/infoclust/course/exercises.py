"""Checks for the exercises. They say what is wrong with an answer, and never what is right.

A lesson defines each check in a collapsed cell, from worked cases and properties:

    @checker
    def check_entropy(entropy):
        expect(entropy([0.5, 0.5]), 0.6931, "a fair coin", mistakes=[(1, "That is in bits.")])
"""

import traceback
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any

import numpy as np

UNSOLVED, WRONG, CORRECT = "Not started:", "Not yet:", "Correct:"


class MistakeError(AssertionError):
    """What a check raises when it has something to say about an answer."""


def checker(check: Callable[[Any], None]) -> Callable[[Any], None]:
    """Make `check` print its finding, so that an unsolved exercise never stops a notebook.

    >>> check_double = checker(lambda double: expect(double(2), 4, "the number 2"))
    >>> check_double(lambda x: x + 1)
    Not yet: For the number 2, your result is 3, which is too low.
    >>> check_double(lambda x: 2 * x)
    Correct: your function passes every check.
    """

    @wraps(check)
    def run(answer: Any) -> None:
        try:
            check(answer)
        except NotImplementedError:
            print(UNSOLVED, "replace `raise NotImplementedError` by your code, and run the cell.")
        except MistakeError as mistake:
            print(WRONG, mistake)
        except Exception as error:  # a student's code may raise anything
            frames = traceback.extract_tb(error.__traceback__)
            lines = [
                frame.line for frame in frames if frame.name == getattr(answer, "__name__", "")
            ]
            place = f"The line `{lines[-1]}`" if lines else "Using your function's result"
            print(WRONG, f"{place} raised {type(error).__name__}: {error}")
        else:
            print(CORRECT, "your function passes every check.")

    return run


def require(condition: Any, message: str) -> None:
    """Stop a check with `message` unless `condition` is true."""
    if not condition:
        raise MistakeError(message)


def expect(
    result: Any,
    wanted: Any,
    case: str,
    hint: str = "",
    *,
    mistakes: Iterable[tuple[Any, str]] = (),
    tolerance: float = 1e-3,
) -> None:
    """Stop a check unless the number or array `result` is close to `wanted`.

    Parameters
    ----------
    result, wanted : array-like
        What the student's function returned, and what it should have.
    case : str
        The input in words, such as "a fair coin".
    hint : str
        A nudge, for a wrong result that is none of the `mistakes`.
    mistakes : iterable of (array-like, str)
        The results of common mistakes, each with its diagnosis.
    tolerance : float
        The largest difference allowed, relative to `wanted` where that is above 1.
    """
    require(result is not None, "Your function returns nothing. Is `return` missing?")
    found = np.asarray(result.detach() if hasattr(result, "detach") else result, dtype=float)
    right = np.asarray(wanted, dtype=float)

    def is_near(values: Any) -> bool:
        same_shape = np.shape(values) == found.shape
        return same_shape and np.allclose(found, values, rtol=tolerance, atol=tolerance)

    if is_near(right):
        return
    hint = next((diagnosis for values, diagnosis in mistakes if is_near(values)), hint)
    if found.shape != right.shape:
        fault = f"is {_kind(found.shape)}, but it should be {_kind(right.shape)}"
    elif np.isnan(found).any():
        fault = "holds NaN (not a number), which comes from steps such as 0 / 0 or 0 * log(0)"
    elif found.ndim == 0:
        fault = f"is {found:.4g}, which is too {'high' if found > right else 'low'}"
    else:
        fault = "has the right shape, but not the right values"
    raise MistakeError(f"For {case}, your result {fault}. {hint}".strip())


def after_prediction(prediction: Any, options: Sequence[Any], experiment: Callable[[], Any]) -> Any:
    """Return the result of `experiment`, but run it only once the student has made a prediction.

    >>> after_prediction(None, ["up", "down"], lambda: 1 + 1)
    Not started: set `prediction` to one of 'up', 'down'. Then the experiment runs.
    >>> after_prediction("up", ["up", "down"], lambda: 1 + 1)
    You predicted 'up'. Does the result bear that out?
    2
    """
    if prediction not in options:
        choices = ", ".join(map(repr, options))
        print(UNSOLVED, f"set `prediction` to one of {choices}. Then the experiment runs.")
        return None
    print(f"You predicted {prediction!r}. Does the result bear that out?")
    return experiment()


def _kind(shape: tuple[int, ...]) -> str:
    return f"an array of shape {shape}" if shape else "a single number"
