"""Settings that belong to the whole process, changed so that fits can run in several threads.

The usual way, to save a setting and put it back afterwards, fails when threads overlap: the second
saves what the first has changed, and puts that back for good. scikit-learn does so with the warning
filters whenever it checks an array, and with the BLAS thread limit in k-means. Here the first
thread to arrive saves a setting, and the last to leave puts it back.
"""

import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache

import scipy.linalg  # noqa: F401  # SciPy has a BLAS of its own, which must be loaded to be found
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

_ignored: ContextVar[tuple[type[Warning], ...]] = ContextVar("ignored", default=())


class _Shared:
    """A context that stays open for as long as any thread is inside it."""

    def __init__(self, make: Callable[[], AbstractContextManager[object]]) -> None:
        self._make, self._open = make, ExitStack()
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._open.enter_context(self._make())
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._open.close()


class _AsksTheThread(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return issubclass(category, _ignored.get())


class _IgnoredHere(Warning, metaclass=_AsksTheThread):
    """In a filter, this category matches whatever the thread that warns is `ignoring`."""


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def _restoring_blas() -> Iterator[None]:
    saved = _blas().limit(limits=None)
    try:
        yield
    finally:
        with saved:  # threadpoolctl needs one thread to both enter and leave, and leaving restores
            pass


_filters = _Shared(lambda: warnings.catch_warnings(action="ignore", category=_IgnoredHere))
_blas_limit = _Shared(_restoring_blas)
_blas_turn = threading.RLock()


@contextmanager
def keeping_settings() -> Iterator[None]:
    """Leave the warning filters and the BLAS thread limit as they were, however threads overlap.

    Put `@keeping_settings()` above any public method that calls scikit-learn.
    """
    with _filters, _blas_limit:
        yield


@contextmanager
def ignoring(category: type[Warning]) -> Iterator[None]:
    """Ignore this thread's warnings of one `category`. Other threads still hear their own."""
    with keeping_settings():
        token = _ignored.set((*_ignored.get(), category))
        try:
            yield
        finally:
            _ignored.reset(token)


def is_ignored(category: type[Warning]) -> bool:
    """Say whether this thread is `ignoring` the warnings of `category`."""
    return issubclass(category, _IgnoredHere)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Leave the cores to torch or to other threads: the BLAS's idle ones would spin on them.

    Threads take turns here. Otherwise the first to finish would lift the limit for the others, and
    their rounding would depend on when it did.
    """
    with keeping_settings(), _blas_turn, _blas().limit(limits=1):
        yield


def in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    """Map `function` on every core. For small matrices that beats giving the cores to the BLAS."""
    with one_blas_thread(), ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(function, items))
