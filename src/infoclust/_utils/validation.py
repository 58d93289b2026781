"""Checks on what users pass in, shared by every estimator."""

import inspect
import warnings
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral, Real

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from infoclust._utils.threads import is_ignored
from infoclust._utils.types import MatrixLike, Seed

# What pandas calls the contents of a column -> what we call them, for those that are no amounts.
_NOT_NUMBERS = {
    "categorical": "categories",
    "interval": "categories",
    "string": "text",
    "bytes": "text",
    **dict.fromkeys(["date", "datetime", "datetime64", "period", "time"], "dates or times"),
    **dict.fromkeys(["timedelta", "timedelta64"], "durations"),
}
_noted: ContextVar[list[str]] = ContextVar("noted")

MAX_CHARACTERS = 10_000_000  # in one document; a very long novel has a third as many


def check_texts(texts: Iterable[str]) -> list[str]:
    """Return `texts` as a list of strings, in order, or say which item is not one.

    >>> check_texts(["fine", None])
    Traceback (most recent call last):
    ValueError: The document at position 1 is None, not a string. Drop or fill it.
    """
    if isinstance(texts, str | bytes):
        raise ValueError("Expected a sequence of documents, got a single string. Use [text].")
    if isinstance(texts, Mapping | Set) or getattr(texts, "ndim", 1) != 1:
        raise ValueError(
            f"Expected one ordered column of documents, got a {type(texts).__name__} that is not. "
            "Pass a list, or one column such as table['text']."
        )
    documents = list(texts)
    for position, text in enumerate(documents):
        if not isinstance(text, str):
            raise ValueError(
                f"The document at position {position} is {text!r:.40}, not a string. "
                "Drop or fill it."
            )
    check_lengths(documents, "The document at position {}")
    return [str(text) for text in documents]


def check_lengths(texts: Iterable[str], subject: str, start: int = 0) -> None:
    """Refuse a text that is too long. `subject` has a slot for its number, counted from `start`."""
    for number, text in enumerate(texts, start):
        if len(text) > MAX_CHARACTERS:
            raise ValueError(
                f"{subject.format(number)} has {len(text):,} characters, and the limit is "
                f"{MAX_CHARACTERS:,}. Split it into several documents, or keep only its beginning."
            )


def check_not_texts(X: object, advice: str) -> None:
    """Raise a ValueError with the message `advice` if `X` holds documents and not a matrix."""
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    if is_flat and isinstance(X, Iterable) and isinstance(next(iter(X), None), str):
        raise ValueError(advice)


def check_numeric(X: MatrixLike) -> None:
    """Raise a ValueError for a column of categories, text or dates, even if it looks numeric.

    >>> check_numeric(pd.DataFrame({"age": [31, 58], "zip": pd.Categorical([10115, 80331])}))
    Traceback (most recent call last):
    ValueError: Column 'zip' holds categories, not numbers. Drop it, or ...
    """
    if not isinstance(X, pd.DataFrame):
        array = np.asarray(X)  # a sparse matrix has no dimensions here
        if array.ndim != 2 or array.dtype.kind in "biufc":
            return
        X = pd.DataFrame(X if isinstance(X, list) else array).add_prefix("x")
    for name, column in X.items():
        kind = _NOT_NUMBERS.get(pd.api.types.infer_dtype(column))
        if column.dtype == object and any(isinstance(value, str) for value in column):
            kind = "text"
        if kind:
            raise ValueError(
                f"Column {name!r} holds {kind}, not numbers. Drop it, or turn it into numbers: "
                "pandas.get_dummies does that for categories, and pandas.to_numeric for amounts."
            )


def check_positive_int(**values: object) -> None:
    """Raise a ValueError unless each keyword argument is an integer of at least 1."""
    for name, value in values.items():
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
            raise ValueError(f"{name} must be a whole number of at least 1, got {value!r}.")


def check_non_negative_real(**values: object) -> None:
    """Raise a ValueError unless each keyword argument is a finite number of at least 0."""
    for name, value in values.items():
        if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
            raise ValueError(f"{name} must be a finite number of at least 0, got {value!r}.")


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    """Raise a ValueError unless the parameter `name` has one of the values `choices`."""
    if value not in (choices := list(choices)):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}.")


def check_enough_rows(n_samples: int, n_clusters: int) -> None:
    """Raise a ValueError if there are fewer samples than clusters."""
    if n_samples < n_clusters:
        raise ValueError(f"n_samples={n_samples} should be >= n_clusters={n_clusters}.")


def warn_caller(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn, and point at the line that called this package, however deep inside it we are."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(("infoclust.", "contextlib")):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
    if not is_ignored(category):
        _noted.get([]).append(message)


@contextmanager
def noting_warnings() -> Iterator[list[str]]:
    """Yield a list that gains each message of `warn_caller` in this thread, shown or not."""
    token = _noted.set([])
    try:
        yield _noted.get()
    finally:
        _noted.reset(token)


def warn_if_fewer_clusters(found: int, n_clusters: int, cause: str) -> None:
    """Warn, with its `cause`, if a fit found fewer clusters than were asked for."""
    if found < n_clusters:
        message = f"Found {found} clusters, not n_clusters={n_clusters}: {cause}."
        warn_caller(message, ConvergenceWarning)


def check_seed(random_state: object) -> None:
    """Raise a ValueError unless `random_state` is None, a NumPy generator or an integer >= 0."""
    if isinstance(random_state, np.random.RandomState | np.random.Generator | None):
        return
    if not isinstance(random_state, Integral) or int(random_state) < 0:
        raise ValueError(f"random_state must be None or an integer >= 0, got {random_state!r}.")


def draw_seed(random_state: Seed) -> int:
    """Turn any `random_state` into one integer, without touching NumPy's global state."""
    check_seed(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    return int(random_state)


check_counts, check_amounts = check_positive_int, check_non_negative_real  # the earlier names
