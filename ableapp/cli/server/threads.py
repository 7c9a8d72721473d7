"""Which threads answer a request. Slow kinds of request have their own few, and so keep no other waiting."""

import os
import re
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from waitress.channel import HTTPChannel
from waitress.task import ThreadedTaskDispatcher

PAGE_PROCESSES = min(max((os.cpu_count() or 1) - 1, 1), 3)  # beside the web server's own
PAGES_APART = 3 * PAGE_PROCESSES  # each makes one page, while the last one leaves and the next one arrives
THREADS = {
    "feed": 3,
    "static": 2,
    "health": 1,
    "sign-on": 3,
    "reasoning": 1,
    "bulky": 3,
    "pages": 3 + PAGES_APART,
}
PATHS = {
    "feed": re.compile(r"/wards/\d+/feed$"),
    "static": re.compile(r"^/static/"),
    "health": re.compile(r"^/health/"),  # it may wait for the broker
    "sign-on": re.compile(r"^/sign-on/"),  # and this for the identity provider
    "reasoning": re.compile(r"/knowledge/(question|rules/revise/$)"),
    "bulky": re.compile(
        r"/(upload|import|export|study-file|report|purge|join|sweep|suggestions)|/files/?$|\.(csv|xlsx)$"
    ),
}


def kind_of(method: str, path: str) -> str:
    kind = next((kind for kind, paths in PATHS.items() if paths.search(path)), "pages")
    return "pages" if kind == "reasoning" and method == "GET" else kind  # only its form


class Task(NamedTuple):
    """A request, with the methods that waitress calls."""

    person: str
    service: Callable[[], None]
    cancel: Callable[[], None]


class Turns:
    """A queue in which people take turns, with the methods that waitress calls."""

    def __init__(self) -> None:
        self._waiting: dict[str, deque[Task]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._waiting.values()))

    def append(self, task: Task) -> None:
        self._waiting.setdefault(task.person, deque()).append(task)

    def popleft(self) -> Task:
        person = next(iter(self._waiting))
        own = self._waiting.pop(person)
        if len(own) > 1:
            self._waiting[person] = own
        return own.popleft()


class Dispatcher:
    def __init__(self) -> None:
        self._pools = {kind: ThreadedTaskDispatcher() for kind in THREADS}
        for kind, pool in self._pools.items():
            pool.queue = Turns()
            pool.set_thread_count(THREADS[kind])

    def add_task(self, channel: HTTPChannel) -> None:
        request = channel.requests[0]
        kind = "static" if request.error else kind_of(request.command, request.path)
        headers = request.headers
        person = headers.get("AUTHORIZATION") or headers.get("COOKIE", "")
        self._pools[kind].add_task(Task(person, channel.service, channel.cancel))

    def shutdown(self) -> None:
        for pool in self._pools.values():
            pool.shutdown(timeout=2)
