"""After a crowd, other processes make the pages that find the web server busy."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import psutil
import pytest

from ableapp.cli.server.site import CROWD
from tests.processes.site import has_opened_the_database, held_back, spawned
from tests.services import Able, wait_for
from tests.visitor import Visitor

NAMED = """
from ableapp.access.actions import first_admin
from tests import factories
factories.prediction_study(first_admin(), factories.masses().assign(surname=["Secreta", "Secretb"] * 60))
"""
UNREAD = """
from ableapp.access.actions import first_admin
from tests import factories
study = factories.prediction_study(first_admin())
print(study.pk, study.data.tables["cases"]["file"])
"""
PURGE = """
from ableapp.datasets.actions.purging import purge_column
from ableapp.studies.models import Study
study = Study.objects.get(pk=1)
purge_column(study=study, table="cases", column="surname", by=study.author)
"""
PAGE = "/studies/1/data/"


class Server:
    def __init__(self, able):
        self.able = able
        self.web = psutil.Process(able.serve("--no-worker").pid)
        able.python(NAMED)
        self.visitor = Visitor(able)

    @contextmanager
    def busy(self, pages):
        """So many pages wait for a table, which is held back until the block ends."""
        study, file = self.able.python(UNREAD).split()
        with ThreadPoolExecutor(pages) as pool, held_back(self.able.home / "files" / file) as has_a_reader:
            waiting = [pool.submit(self.visitor.get, f"/studies/{study}/data/") for _ in range(pages)]
            has_a_reader()
            yield
        assert all(page.result().ok for page in waiting)

    def paging_process(self):
        def found():
            assert self.visitor.get(PAGE).ok
            return next(filter(has_opened_the_database, spawned(self.web)), None)

        return wait_for(found)


@pytest.fixture
def server(tmp_path):
    with Able(tmp_path) as able:
        yield Server(able)


def test_a_few_people_need_no_other_process(server):
    with server.busy(CROWD - 2):
        assert server.visitor.get(PAGE).ok
        assert not spawned(server.web)


def test_a_page_made_there_knows_who_asks_and_shows_no_purged_column(server):
    with server.busy(CROWD):
        server.paging_process()
        assert "Secreta" in server.visitor.get(PAGE).text
        stranger = server.visitor.session.get(
            server.able.url + PAGE, cookies={"sessionid": "none"}, timeout=60
        )
        assert stranger.history and "Secreta" not in stranger.text
        server.able.python(PURGE)
        after = server.visitor.get(PAGE)
        assert after.ok and "Secreta" not in after.text


def test_a_page_whose_process_is_killed_still_comes_and_the_process_is_replaced(server):
    with server.busy(CROWD), ThreadPoolExecutor(1) as pool:
        process = server.paging_process()
        process.suspend()
        waiting = pool.submit(server.visitor.get, PAGE)
        assert not wait([waiting], 0.3).done
        process.kill()
        assert "Secreta" in waiting.result().text
        assert server.paging_process().pid != process.pid
