"""A ward's feed has processes of its own, which may die, and which end with the server."""

import json
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil
import pytest
import requests

from tests.processes.site import has_opened_the_database, spawned
from tests.services import Able, wait_for

WARD = """
import json
from ableapp.access.actions import first_admin
from ableapp.access.tokens.actions import issue_token
from tests.ableapp.bedside.places import ago, build
print(json.dumps({
    "feed": f"/api/v1/studies/{build(first_admin())['study_id']}/wards/1/feed",
    "time": ago(0).isoformat(),
    "token": issue_token(name="Monitor", days=1, by=first_admin()),
}))
"""


class Ward:
    def __init__(self, able):
        self.able = able
        self.web = psutil.Process(able.serve("--no-worker").pid)
        self.made = json.loads(able.python(WARD))
        self.pressure = 60

    def post(self, token=None):
        self.pressure += 0.1
        reading = {"stay": "MRN-1", "time": self.made["time"], "values": {"map": self.pressure}}
        headers = {"Authorization": f"Bearer {token or self.made['token']}"}
        address = self.able.url + self.made["feed"]
        return requests.post(address, json={"readings": [reading]}, headers=headers, timeout=120)

    def feeding_process(self):
        """Posts until a process other than the server has opened the database."""

        def found():
            assert self.post().json()["beds_updated"] == 1
            return next(filter(has_opened_the_database, self.web.children()), None)

        return wait_for(found)


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    with Able(tmp_path_factory.mktemp("home")) as able:
        yield Ward(able)


def test_a_feed_is_answered_there_as_the_site_would(ward):
    ward.feeding_process()
    assert ward.post().json()["beds_updated"] == 1
    refused = ward.post(token="wrong")
    assert refused.status_code == 401 and refused.headers["WWW-Authenticate"] == "Bearer"


def test_a_feed_whose_process_is_killed_is_still_stored_and_the_process_replaced(ward):
    process = ward.feeding_process()
    process.suspend()
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(ward.post)
        assert not wait([waiting], 0.3).done
        assert requests.get(f"{ward.able.url}/health/", timeout=60).ok
        process.kill()
        assert waiting.result().json()["beds_updated"] == 1
    assert ward.feeding_process().pid != process.pid


def test_a_server_starts_them_before_the_first_feed_but_only_if_it_has_a_ward(tmp_path):
    with Able(tmp_path) as able:
        ward = Ward(able)
        assert not spawned(ward.web)
        able.kill(able.processes[0])
        restarted = psutil.Process(able.serve("--no-worker").pid)
        assert len(spawned(restarted)) == 1


def test_nothing_outlives_a_killed_server(ward):
    ward.feeding_process()
    children = ward.web.children()
    ward.web.kill()

    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    assert wait_for(lambda: all(map(is_gone, children)))
