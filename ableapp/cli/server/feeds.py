"""A ward's feed is answered in processes of its own.

Python runs one thread at a time. Beside busy pages, a feed would lose its turn at every array and query.
"""

import io
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from functools import cache
from typing import NamedTuple
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.handlers.wsgi import WSGIHandler
from django.core.wsgi import get_wsgi_application

from ableapp.cli.server.threads import kind_of

PROCESSES = 2  # the second starts only when two feeds arrive together
LARGEST_BYTES = 2**20  # a larger batch is a ward's history, and must not hold up this minute's readings
Headers = list[tuple[str, str]]


class _Answer(NamedTuple):
    status: str
    headers: Headers
    content: bytes


class FeedsApart:
    """The site. It answers a feed itself only while those processes are starting."""

    def __init__(self, site: WSGIHandler):
        self._site = site
        self._processes: _Processes | None = None
        self._lock = threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_feed = kind_of(environ["REQUEST_METHOD"], environ["PATH_INFO"]) == "feed"
        if is_feed and (answer := self._from_another_process(environ)):
            start_response(answer.status, answer.headers)
            return [answer.content]
        return self._site(environ, start_response)

    def start(self) -> "_Processes":
        """Have the processes start, unless they have. It does not wait for them."""
        with self._lock:
            self._processes = self._processes or _Processes()
            return self._processes

    def _from_another_process(self, environ: WSGIEnvironment) -> _Answer | None:
        processes = self.start()
        is_history = int(environ.get("CONTENT_LENGTH") or 0) > LARGEST_BYTES
        if is_history or not processes.started.done():
            return None
        body = environ["wsgi.input"].read()
        environ["wsgi.input"] = io.BytesIO(body)
        texts = {key: value for key, value in environ.items() if isinstance(value, str)}
        try:
            return processes.pool.submit(_answer, texts, body).result()
        except BrokenProcessPool:  # one was killed; a batch may safely arrive twice
            self._processes = None
            self.start()
            return None


class _Processes:
    def __init__(self) -> None:
        self.pool = ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("spawn"), _begin)
        self.started: Future[int] = self.pool.submit(os.getpid)


def _begin() -> None:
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


def _answer(texts: dict[str, str], body: bytes) -> _Answer:
    heads: list[tuple[str, Headers]] = []
    content = io.BytesIO()

    def start_response(status: str, headers: Headers, _error: object = None) -> Callable[[bytes], int]:
        heads.append((status, headers))
        return content.write

    environ = texts | {"wsgi.input": io.BytesIO(body), "wsgi.errors": sys.stderr}
    with closing(_site()(environ, start_response)) as response:
        content.writelines(response)
    return _Answer(*heads[0], content.getvalue())
