"""Training keeps its arithmetic on one thread.

NumPy and SciPy each bring a pool of threads, which spin while they wait. A solver that alternates between the
two on small matrices is several times slower with them than without.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401 (only a library that is loaded can be found)
from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def on_one_thread() -> Iterator[None]:
    """Also a decorator."""
    with _libraries().limit(limits=1):
        yield
