"""A worker: several processes, each a Celery consumer of its own, and a parent that replaces any that dies.

Celery's own pool would not do: its processes share a lock, and one killed while holding it stops the rest.
One more process is kept for short jobs, which so get through while the others are busy for hours.
"""

import gc
import logging
import multiprocessing
import os
import socket
import threading
import time
import warnings
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import connection, connections
from django.utils import timezone
from threadpoolctl import threadpool_limits

from ableapp.jobs import celery, chores, lanes, queue
from ableapp.jobs.models import Worker

log = logging.getLogger(__name__)


def supervise(processes: int) -> None:
    os.nice(15)  # pages and the bedside come before training
    threadpool_limits(1)  # jobs run side by side, and small matrices gain nothing from threads
    celery.prepare_broker()
    connections.close_all()  # no connection may cross a fork
    gc.freeze()  # so the children's collectors neither walk through the libraries nor copy them
    gc.set_threshold(700)  # Python's own, for what a job leaves behind may be large
    duties = [*[_consume] * processes, lanes.keep_short_lane]
    children = [_start_child(duty) for duty in duties]
    try:
        while True:
            wait([child.sentinel for child in children])
            time.sleep(0.2)
            for place, child in enumerate(children):
                if not child.is_alive():
                    children[place] = _start_child(duties[place])
    finally:
        for child in children:
            child.kill()  # its job is a row, which another worker takes up


def _start_child(duty: Callable[[], None]) -> BaseProcess:
    parent = os.getpid()

    def live() -> None:
        _in_background(lambda: _end_with(parent))
        duty()

    child = multiprocessing.get_context("fork").Process(target=live)
    child.start()
    return child


def _in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _end_with(parent: int) -> None:
    """If the parent is killed, nothing else would ever stop this process."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _consume() -> None:
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    warnings.simplefilter("ignore", SecurityWarning)  # it is about pickled messages, and ours are JSON
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True, "quiet": True}
    consumer = celery.app.Worker(pool_cls="solo", concurrency=1, **alone)
    _in_background(lambda: _regularly(_keep_house))
    _in_background(lambda: _regularly(chores.do_due))
    _in_background(lanes.keep_looking)
    consumer.start()


def _regularly(work: Callable[[], None]) -> None:
    while True:
        try:
            work()
        except Exception as error:
            log.warning("The housekeeping will try again (%s).", type(error).__name__)
            connection.close()
        time.sleep(settings.JOB_STALE_SECONDS / 6)


def _keep_house() -> None:
    name = f"{socket.gethostname()}, process {os.getpid()}"
    Worker.objects.update_or_create(name=name, defaults={"seen_at": timezone.now()})
    Worker.objects.exclude(pk__in=Worker.alive()).delete()
    queue.sweep()
    celery.forget_delivered_messages()
