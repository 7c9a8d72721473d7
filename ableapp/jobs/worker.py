"""A worker: several processes, each a Celery consumer of its own, and a parent that replaces any that dies.

Celery's own pool would not do: its processes share a lock, and one killed while holding it stops the rest.
"""

import logging
import multiprocessing
import os
import socket
import threading
import time
import warnings
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import connection, connections
from django.utils import timezone
from threadpoolctl import threadpool_limits

from ableapp.jobs import celery, queue
from ableapp.jobs.models import Worker

log = logging.getLogger(__name__)


def supervise(processes: int) -> None:
    os.nice(5)  # pages and the bedside come before training
    threadpool_limits(1)  # jobs run side by side, and small matrices gain nothing from threads
    celery.prepare_broker()
    connections.close_all()  # no connection may cross a fork
    children: list[BaseProcess] = []
    try:
        while True:
            children = [child for child in children if child.is_alive()]
            while len(children) < processes:
                children.append(_start_child())
            wait([child.sentinel for child in children])
            time.sleep(0.5)
    finally:
        for child in children:
            child.kill()  # its job is a row, which another worker takes up


def _start_child() -> BaseProcess:
    child = multiprocessing.get_context("fork").Process(target=_consume, args=(os.getpid(),))
    child.start()
    return child


def _consume(parent: int) -> None:
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    warnings.simplefilter("ignore", SecurityWarning)  # it is about pickled messages, and ours are JSON
    threading.Thread(target=_keep_house, args=(parent,), daemon=True).start()
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True, "quiet": True}
    celery.app.Worker(pool_cls="solo", concurrency=1, **alone).start()


def _keep_house(parent: int) -> None:
    name = f"{socket.gethostname()}, process {os.getpid()}"
    while os.getppid() == parent:
        try:
            Worker.objects.update_or_create(name=name, defaults={"seen_at": timezone.now()})
            Worker.objects.exclude(pk__in=Worker.alive()).delete()
            queue.sweep()
            celery.forget_delivered_messages()
        except Exception as error:
            log.warning("The sweep will try again (%s).", type(error).__name__)
            connection.close()
        time.sleep(settings.JOB_STALE_SECONDS / 6)
    os._exit(1)  # the parent was killed, and nothing else would ever stop this process
