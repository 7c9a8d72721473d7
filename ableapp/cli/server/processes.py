"""Other processes that answer requests for the web server, and end with it."""

import io
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from functools import cache
from typing import NamedTuple
from wsgiref.types import WSGIEnvironment

from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application

Headers = list[tuple[str, str]]


class Answer(NamedTuple):
    status: str
    headers: Headers
    content: bytes


class _Pool(NamedTuple):
    executor: ProcessPoolExecutor
    started: Future[int]


class Processes:
    """At most so many. Each further one starts when a request finds the others busy."""

    def __init__(self, most: int, niceness: int = 0):
        self._most = most
        self._niceness = niceness
        self._pool: _Pool | None = None
        self._lock = threading.Lock()

    def start(self) -> None:
        """Have the first one start, unless it has. This does not wait for it."""
        with self._lock:
            if not self._pool:
                afresh = multiprocessing.get_context("spawn")
                executor = ProcessPoolExecutor(self._most, afresh, _begin, (self._niceness,))
                self._pool = _Pool(executor, executor.submit(os.getpid))

    def answer(self, environ: WSGIEnvironment) -> Answer | None:
        """None if none has started yet, or if one was killed. So a request must be safe to make twice."""
        pool = self._pool
        if not pool or not pool.started.done():
            return None
        body = environ["wsgi.input"].read()
        environ["wsgi.input"] = io.BytesIO(body)
        texts = {key: value for key, value in environ.items() if isinstance(value, str)}
        try:
            return pool.executor.submit(_answer, texts, body).result()
        except BrokenProcessPool:
            self._replace(pool)
            return None

    def _replace(self, broken: _Pool) -> None:
        with self._lock:
            if self._pool is broken:
                self._pool = None
        self.start()


def _begin(niceness: int) -> None:
    os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the web server
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    _site()
    from ableapp.cli.server.warming import warm_up  # only now that Django is set up

    warm_up()


def _end_with_the_server() -> None:
    server = multiprocessing.parent_process()
    assert server
    server.join()
    os._exit(0)


@cache
def _site() -> WSGIHandler:
    return get_wsgi_application()


def _answer(texts: dict[str, str], body: bytes) -> Answer:
    heads: list[tuple[str, Headers]] = []
    content = io.BytesIO()

    def start_response(status: str, headers: Headers, _error: object = None) -> Callable[[bytes], int]:
        heads.append((status, headers))
        return content.write

    environ = texts | {"wsgi.input": io.BytesIO(body), "wsgi.errors": sys.stderr}
    with closing(_site()(environ, start_response)) as response:
        content.writelines(response)
    return Answer(*heads[0], content.getvalue())
