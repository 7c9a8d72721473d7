"""What a process keeps in memory between requests: tables, and work on them. It is bounded by bytes."""

import gc
import sys
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import wraps
from threading import Lock, RLock
from types import FunctionType, ModuleType
from typing import ParamSpec, TypeVar, cast

import numpy as np
import pandas as pd
import pyarrow as pa
from django.conf import settings

T = TypeVar("T")
P = ParamSpec("P")
_IN_USE_SECONDS = 60
_ROOM_FOR_A_STUDY = 4  # times its largest table, for the unsealed cases, their values and their scores
_NOT_YET = object()


@dataclass
class _Entry:
    value: object = _NOT_YET
    size: int = 0
    used_at: float = 0
    working: RLock = field(default_factory=RLock)


def size_of(value: object) -> int:
    """The bytes of the value and of all that it refers to."""
    size = 0
    seen = set()
    waiting = [value]
    while waiting:
        one = waiting.pop()
        if id(one) in seen or isinstance(one, type | ModuleType | FunctionType):
            continue
        seen.add(id(one))
        if isinstance(one, pd.DataFrame | pd.Series | pd.Index):
            size += int(np.sum(one.memory_usage(deep=True)))
        elif isinstance(one, np.ndarray):
            size += one.nbytes
        else:
            size += sys.getsizeof(one)
            waiting += gc.get_referents(one)
    return size


class Memory:
    """Values by shelf and key. Those that were used longest ago make room."""

    def __init__(self) -> None:
        self.size = 0
        self._entries: OrderedDict[tuple[Hashable, Hashable], _Entry] = OrderedDict()
        self._shelves: defaultdict[Hashable, dict[Hashable, None]] = defaultdict(dict)
        self._lock = Lock()

    def remember(self, shelf: Hashable, key: Hashable, work: Callable[[], T], keep: int = sys.maxsize) -> T:
        """The shelf holds at most `keep` values. Of threads that want the same one, only the first works."""
        entry = self._entry(shelf, key, keep)
        with entry.working:
            if entry.value is _NOT_YET:
                try:
                    entry.value = work()
                finally:
                    self._count(shelf, key, entry)
        return cast(T, entry.value)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._shelves.clear()
            self.size = 0

    def _entry(self, shelf: Hashable, key: Hashable, keep: int) -> _Entry:
        with self._lock:
            entry = self._entries.pop((shelf, key), None) or _Entry()
            entry.used_at = time.monotonic()
            self._entries[shelf, key] = entry
            keys = self._shelves[shelf]
            keys[key] = keys.pop(key, None)  # to the end
            while len(keys) > max(keep, 1):
                self._drop(shelf, next(iter(keys)))
            return entry

    def _count(self, shelf: Hashable, key: Hashable, entry: _Entry) -> None:
        size = size_of((key, entry.value))
        with self._lock:
            if self._entries.get((shelf, key)) is not entry:
                return
            self.size += size - entry.size
            entry.size = size
            entry.used_at = time.monotonic()
            if self.size > settings.CACHE_BYTES:
                self._make_room()

    def _make_room(self) -> None:
        """A study too large for the setting still stays while it is in use, or no page of it would load."""
        lately = time.monotonic() - _IN_USE_SECONDS
        largest = max(entry.size for entry in self._entries.values() if entry.used_at > lately)
        while self.size > max(settings.CACHE_BYTES, _ROOM_FOR_A_STUDY * largest):
            self._drop(*next(iter(self._entries)))
        pa.default_memory_pool().release_unused()

    def _drop(self, shelf: Hashable, key: Hashable) -> None:
        self.size -= self._entries.pop((shelf, key)).size
        del self._shelves[shelf][key]
        if not self._shelves[shelf]:
            del self._shelves[shelf]


MEMORY = Memory()


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """As `functools.cache`, in the process's bounded memory."""

    @wraps(function)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        return MEMORY.remember(function, (args, *kwargs.items()), lambda: function(*args, **kwargs))

    return remembering
