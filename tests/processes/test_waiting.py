"""Work that has to wait loses nothing, and holds up nobody else."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import requests

from tests import factories
from tests.processes.site import FINISHED, QUICK, held_back
from tests.services import wait_for

pytestmark = pytest.mark.parametrize("able", ["hospital"], indirect=True)
DAYS_LATER = """
from datetime import timedelta
from unittest.mock import patch
from django.utils import timezone
from tests import factories
with patch.object(timezone, "now", return_value=timezone.now() + timedelta(days=3)):
    factories.do_chores()
"""
WARD_AND_RECORDS = """
import json
from ableapp.access.actions import first_admin
from ableapp.access.tokens.actions import issue_token
from ableapp.demo.icu import ward_cells
from tests import factories
from tests.ableapp.bedside.places import ago, build
from tests.ableapp.monitoring.places import monitoring_study
owner = first_admin()
questioned = monitoring_study(owner, ward_cells(4, 300))
viewer = factories.member(questioned, "viewer")
print(json.dumps({
    "feed": f"/api/v1/studies/{build(owner)['study_id']}/wards/1/feed",
    "reading": {"stay": "MRN-1", "time": ago(0).isoformat(), "values": {"map": 62}},
    "question": f"/api/v1/studies/{questioned.pk}/knowledge/question",
    "records": questioned.data.tables["stays"]["file"],
    "owner": issue_token(name="Monitor", days=1, by=owner),
    "viewer": issue_token(name="Questions", days=1, by=viewer),
}))
"""


@contextmanager
def without_workers(site):
    site.able.kill(site.worker)
    try:
        yield
    finally:
        site.worker = site.able.start("worker")


def test_an_upload_that_waits_days_for_a_worker_is_still_read(site):
    with without_workers(site):
        address = site.upload(factories.masses().to_csv(index=False)).headers["Location"]
        site.able.python(DAYS_LATER)
        assert "Waiting for a worker" in site.visitor.get(address).text
    assert site.visitor.wait(address, "Keep these data")


def test_the_suggestions_page_leaves_the_search_to_a_worker(site):
    iteration = site.visitor.run(QUICK)
    site.visitor.wait(iteration, FINISHED)
    address = f"{iteration}advice/suggestions/"
    with without_workers(site):
        assert "Waiting for a worker" in site.visitor.get(address).text
    wait_for(lambda: "Look again" not in site.visitor.get(address).text)
    page = site.visitor.get(address)
    assert page.ok and "Try again" not in page.text


def test_eight_questions_to_the_knowledge_base_hold_up_no_feed_and_no_page(site):
    """The questions stand for slow ones: they wait for their records, which this test holds back."""
    with without_workers(site):
        made = json.loads(site.able.python(WARD_AND_RECORDS))

    def post(who, address, body):
        headers = {"Authorization": f"Bearer {made[who]}"}
        return requests.post(site.able.url + made[address], json=body, headers=headers, timeout=120)

    records = site.able.home / "files" / made["records"]
    with ThreadPoolExecutor(8) as pool, held_back(records) as someone_waits:
        asked = [pool.submit(post, "viewer", "question", {"question": "age(P, A)"}) for _ in range(8)]
        someone_waits()
        assert post("owner", "feed", {"readings": [made["reading"]]}).ok
        assert site.visitor.get(f"/studies/{QUICK}/").ok
        assert not any(question.done() for question in asked)
    assert [question.result().json()["count"] for question in asked] == [4] * 8
