"""What a process does once, before it answers requests."""

import gc

from django.urls import reverse
from threadpoolctl import threadpool_limits

from ableapp.studies import kinds


def warm_up() -> None:
    """Load all the code now, and hide it from the garbage collector.

    Looking through it all would hold up every thread for a quarter of a second, every few dozen pages.
    """
    reverse("studies:list")
    kinds.load_libraries()
    threadpool_limits(1)  # requests run side by side, and idle threads of BLAS spin on a core
    gc.freeze()
    gc.set_threshold(10_000)  # what one page makes is mostly gone again by then
