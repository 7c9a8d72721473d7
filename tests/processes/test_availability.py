"""Nobody can keep the others out, by accident or by asking for much."""

import http.client
import re
import resource
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pandas as pd
import psutil
import psycopg
import pytest
import requests

from ableapp.cli.server.connections import OPEN_AT_MOST
from tests import factories
from tests.processes.site import FINISHED, QUICK, SLOW
from tests.services import wait_for

pytestmark = pytest.mark.parametrize("able", ["hospital"], indirect=True)
HOLD_STUDY = f"SELECT 1 FROM studies_study WHERE id = {QUICK} FOR NO KEY UPDATE"
TOO_LARGE = "Unpacked, the file is too large"
RELEASED = f"""
from ableapp.releases.actions.releases import release_iteration
from ableapp.studies.models import Iteration
from tests.services import wait_for
iteration = Iteration.objects.finished().filter(study={QUICK}).last()
release = release_iteration(iteration=iteration, intended_use="A test.", by=iteration.study.author)
wait_for(iteration.releases.in_use().exists)
print(release.get_absolute_url())
"""
STUDIES_OF_12_MB = """
from ableapp.access.actions import first_admin
from tests import factories
cells = factories.masses(600).assign(letter="Dear colleague, " * 1250)
print(*(factories.prediction_study(first_admin(), cells).pk for _ in range(24)))
"""


def test_more_idle_connections_than_it_keeps_lock_nobody_out(site):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4 * OPEN_AT_MOST), most))
    with ExitStack() as held:
        for _ in range(OPEN_AT_MOST + 50):
            held.enter_context(socket.create_connection(("127.0.0.1", site.able.port)))
        assert requests.get(f"{site.able.url}/health/", timeout=60).ok
        assert len(psutil.Process(site.web.pid).net_connections()) < OPEN_AT_MOST + 40


def test_requests_that_take_long_keep_no_page_waiting(site, postgres):
    """The uploads stand for any slow work: they wait for a lock that this test holds."""
    content = factories.masses().to_csv(index=False)
    with ThreadPoolExecutor(16) as pool, psycopg.connect(postgres.url) as database:
        database.execute(HOLD_STUDY)
        uploads = [pool.submit(site.upload, content) for _ in range(16)]
        wait_for(lambda: len(list(site.able.home.glob("files/studies/*/uploads/*/file-0"))) >= 3)
        assert site.visitor.get(f"/studies/{SLOW}/").ok
        assert not any(upload.done() for upload in uploads)
    assert {upload.result().status_code for upload in uploads} == {302}


def test_a_hung_broker_stops_neither_pages_nor_runs_and_shows_in_the_health_checks(site, redis):
    wait_for(lambda: site.visitor.get("/health/?strict").ok)
    with redis.hanging():
        paths = [site.visitor.run(QUICK) for _ in range(10)]
        for path in paths:
            site.visitor.wait(path, FINISHED)
        wait_for(lambda: not site.visitor.get("/health/").json()["broker"])
        assert site.visitor.get("/health/?strict").status_code == 503
        assert "broker does not answer" in site.visitor.get("/admin/jobs/").text
        assert "broker does not answer" in site.able.refusal("health")
    wait_for(lambda: site.visitor.get("/health/?strict").ok)


def test_a_broker_that_is_down_shows_in_the_health_check(site, redis):
    redis.stop()
    try:
        wait_for(lambda: not site.visitor.get("/health/").json()["broker"])
        assert site.visitor.get("/health/?strict").status_code == 503
    finally:
        redis.start()
    wait_for(lambda: site.visitor.get("/health/?strict").ok)


def test_a_colleagues_run_passes_a_sweep_even_while_no_long_job_ends(site):
    colleague = site.colleague()
    sweep = {"ratios": " ".join(map(str, range(2, 42))), "learners": "svm"}
    batch = site.visitor.post(f"/studies/{SLOW}/run/sweep/", sweep).headers["Location"]
    *ordinary, _short_lane = sorted(site.pool(), key=lambda process: (process.create_time(), process.pid))
    site.visitor.wait(batch, "Running")
    try:
        for process in ordinary:
            process.suspend()
        assert colleague.wait(colleague.run(QUICK), FINISHED)
    finally:
        for process in ordinary:
            process.resume()
        site.visitor.post(batch, {"do": "cancel"})


def repeats(columns):
    """A Parquet file of a few kilobytes, whose cells take 13 MB a column."""
    zeros = pd.Series(0, range(1_500_000), "int8")
    return pd.DataFrame({f"column{number}": zeros for number in range(columns)}, copy=False).to_parquet()


@contextmanager
def sparing_the_web_process(site):
    """Linux keeps the peak of a process's memory, and forgets it when asked."""

    def peak():
        return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{site.web.pid}/status").read_text())[1])

    Path(f"/proc/{site.web.pid}/clear_refs").write_text("5")
    before = peak()
    yield
    assert peak() - before < 100 * 2**20


def test_a_small_file_that_unpacks_to_gigabytes_is_refused_and_never_enters_the_web_process(site):
    with sparing_the_web_process(site):
        site.visitor.wait(site.upload(repeats(40), "cases.parquet").headers["Location"], TOO_LARGE)


def test_nor_does_such_a_file_of_patients_to_score(site):
    site.visitor.wait(site.visitor.run(QUICK), FINISHED)
    address = site.able.python(RELEASED).strip()
    with sparing_the_web_process(site):
        sent = site.visitor.post(f"{address}files/", files={"file": ("new.parquet", repeats(40))})
        site.visitor.wait(sent.headers["Location"], TOO_LARGE)


def test_nor_does_a_study_file_whose_tables_are_too_large_only_together(site):
    study = 'kind = "monitoring"\n[data]\nstays = "t"\nvitals = "t"\n[task]\ndrugs = ["a"]\n'
    packed = factories.zipped({"study.toml": study, "t": repeats(12)})
    with sparing_the_web_process(site):
        sent = site.visitor.post("/studies/import/", files={"file": ("study.zip", packed)})
        if sent.is_redirect:
            site.visitor.wait(sent.headers["Location"], TOO_LARGE, 30)
        else:
            assert TOO_LARGE in sent.text


@pytest.mark.parametrize(
    ("path", "kind"),
    [(f"/studies/{QUICK}/data/upload/", "text/html"), ("/api/v1/study-files", "application/json")],
)
def test_an_upload_past_the_limit_gets_ables_own_message_while_it_is_still_being_sent(site, path, kind):
    with closing(http.client.HTTPConnection("127.0.0.1", site.able.port, timeout=60)) as connection:
        connection.request("POST", path, b"1,2,3\n" * 5_000_000, {"Content-Length": str(2**31)})
        answer = connection.getresponse()
        assert answer.status == 413 and answer.headers.get_content_type() == kind
        assert b"larger than 1 GiB" in answer.read()


def test_the_cache_holds_as_many_studies_as_fit_in_its_bytes_and_no_more(site):
    studies = site.able.python(STUDIES_OF_12_MB).split()
    web = psutil.Process(site.web.pid)
    sizes = []
    for study in studies:
        assert site.visitor.get(f"/studies/{study}/advice/").ok
        sizes.append(web.memory_info().rss)
    assert sizes[-1] - sizes[7] < 100 * 2**20  # the sixteen between hold 190 MB

    for study in studies[-6:]:  # these must now come from memory
        shutil.rmtree(site.able.home / f"files/studies/{study}")
        assert site.visitor.get(f"/studies/{study}/advice/").ok
    shutil.rmtree(site.able.home / f"files/studies/{studies[0]}")
    assert not site.visitor.get(f"/studies/{studies[0]}/advice/").ok
