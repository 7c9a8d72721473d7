"""Which process answers a request. Python runs one thread at a time, so one process uses one core."""

import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.handlers.wsgi import WSGIHandler

from ableapp.cli.server.processes import Answer, Processes
from ableapp.cli.server.threads import PAGE_PROCESSES, PAGES_APART, kind_of

FEED_PROCESSES = 2
LARGEST_FEED_BYTES = 2**20  # a larger batch is a ward's history, and must not hold up this minute's readings
CROWD = 4  # pages at once


class Site:
    def __init__(self, django: WSGIHandler):
        self.feeds = Processes(FEED_PROCESSES)
        self._pages = Processes(PAGE_PROCESSES, niceness=5)  # after feeds, and before training
        self._places_apart = threading.Semaphore(PAGES_APART)
        self._answering: set[int] = set()  # the threads that are making a page in this process
        self._django = django

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        method, path = environ["REQUEST_METHOD"], environ["PATH_INFO"]
        kind = kind_of(method, path)
        if kind == "feed":
            return self._feed(environ, start_response)
        if kind == "pages" and method == "GET" and path.startswith("/studies/"):
            return self._page(environ, start_response)
        return self._django(environ, start_response)

    def _feed(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Beside busy pages, a feed would lose its turn at every array and query."""
        self.feeds.start()
        is_small = int(environ.get("CONTENT_LENGTH") or 0) <= LARGEST_FEED_BYTES
        if is_small and (answer := self.feeds.answer(environ)):
            return _passed_on(answer, start_response)
        return self._django(environ, start_response)

    def _page(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Once there has been a crowd, a page that finds this process busy goes to another."""
        if self._answering and (answer := self._page_apart(environ)):
            return _passed_on(answer, start_response)
        self._answering.add(threading.get_ident())
        try:
            if len(self._answering) >= CROWD:
                self._pages.start()
            return self._django(environ, start_response)
        finally:
            self._answering.remove(threading.get_ident())

    def _page_apart(self, environ: WSGIEnvironment) -> Answer | None:
        if not self._places_apart.acquire(blocking=False):
            return None
        try:
            return self._pages.answer(environ)
        finally:
            self._places_apart.release()


def _passed_on(answer: Answer, start_response: StartResponse) -> list[bytes]:
    start_response(answer.status, answer.headers)
    return [answer.content]
