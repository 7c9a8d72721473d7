"""A running installation with a quick study and a slow one."""

import json
import os
from contextlib import contextmanager, suppress

import psutil

from tests.services import wait_for
from tests.visitor import Visitor

QUICK, SLOW = 1, 2
SET_UP = """
from ableapp.access.actions import first_admin
from tests import factories
factories.prediction_study(first_admin())
slow = {"learner": "svm", "cost_ratio": 3, "repeats": 3}
mapping = factories.definition() | {"parameters": slow}
factories.prediction_study(first_admin(), factories.masses(1500), mapping)
"""
STORED = """
import json
from ableapp.studies.models import Iteration
print(json.dumps([
    {"state": one.job.state, "attempts": one.job.attempts, "arms": one.summary and one.summary["arms"]}
    for one in Iteration.objects.filter(study_id=%d)
]))
"""
COLLEAGUE = """
from ableapp.cli.serving import sign_in_url
from ableapp.studies.models import Study
from tests import factories
colleague = factories.person("colleague")
for study in Study.objects.all():
    study.memberships.create(user=colleague, role="editor")
print(sign_in_url(colleague, %d))
"""
FINISHED = "Table 1"


@contextmanager
def held_back(file):
    """Whoever reads the file stops there until the block ends. Gives a way to wait until someone has."""
    kept = file.rename(file.with_suffix(".kept"))
    os.mkfifo(file)
    pipes = []

    def has_a_reader():
        with suppress(OSError):
            pipes.append(os.open(file, os.O_WRONLY | os.O_NONBLOCK))
        return pipes

    try:
        yield lambda: wait_for(has_a_reader)
    finally:
        kept.replace(file)
        for pipe in pipes:
            os.write(pipe, file.read_bytes())
            os.close(pipe)


def spawned(web):
    """The processes that answer requests for the web server."""
    return [child for child in web.children() if "--multiprocessing-fork" in child.cmdline()]


def has_opened_the_database(process):
    with suppress(psutil.Error):
        return any(file.path.endswith("able.sqlite3") for file in process.open_files())
    return False


class Site:
    def __init__(self, able):
        self.able = able
        self.web = able.serve("--no-worker")
        able.python(SET_UP)
        self.worker = able.start("worker")
        self.visitor = Visitor(able)

    def pool(self):
        return wait_for(lambda: psutil.Process(self.worker.pid).children())

    def kill_worker(self):
        self.able.kill(self.worker)
        self.worker = self.able.start("worker")

    def colleague(self):
        """Another editor of both studies."""
        return Visitor(self.able, self.able.python(COLLEAGUE % self.able.port).strip())

    def upload(self, content, name="cases.csv"):
        return self.visitor.post(f"/studies/{QUICK}/data/upload/", files={"files": (name, content)})

    def stored(self, study):
        return json.loads(self.able.python(STORED % study))

    def folders(self, study, path):
        return list(self.able.home.glob(f"files/studies/{study}/iterations/{path.split('/')[-2]}/*"))
