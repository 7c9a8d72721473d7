"""Starting up, pressing Run in a browser, and sharing a queue between workers."""

import shutil
import tempfile
import time
from collections.abc import Iterator

from playwright.sync_api import sync_playwright

from benchmarks.harness import Row, best_of
from benchmarks.pages import SHARED
from tests.browser.conftest import QUIET
from tests.services import Able, wait_for
from tests.visitor import Visitor

MAMMOGRAPHY = f"""
import tomllib
from pathlib import Path
from ableapp.access.actions import first_admin
from ableapp.files import read_table
from tests import factories
path = Path({str(SHARED)!r}) / "studies/mammography.toml"
mapping = tomllib.loads(path.read_text())
factories.prediction_study(first_admin(), read_table(path.parent / mapping["data"]["cases"]).cells, mapping)
"""


INTERVIEWED = f"""
import tomllib
from pathlib import Path
from ableapp.access.actions import first_admin
from ableapp.files import read_table
from tests import factories
path = Path({str(SHARED)!r}) / "studies/advice/breast-death.toml"
mapping = tomllib.loads(path.read_text())
cells = read_table(path.parent / mapping["data"]["cases"]).cells.sample(1000, random_state=0)
factories.prediction_study(first_admin(), cells.reset_index(drop=True), mapping)
"""


def first_start() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as home, Able(home) as able:
        start = time.perf_counter()
        able.serve(command="demo")
        visitor = Visitor(able, able.output().split()[-1])
        visitor.wait("/", "Wisconsin")
        serving = time.perf_counter() - start
        wait_for(lambda: "No results yet" not in visitor.get("/").text)
        note = f"every example has results after {time.perf_counter() - start:.0f} s"
    yield Row("`able demo`, from its first start to its first page", serving, "under 30 s", note=note)


def run_in_browser(able: Able, study: int, what: str, target: str) -> Row:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        page.goto(able.link())
        times = []
        for _ in range(5):
            page.goto(f"{able.url}/studies/{study}/")
            start = time.perf_counter()
            page.get_by_role("button", name="Run", exact=True).click()
            # A locator would look ever more seldom, and add up to half a second of its own.
            page.wait_for_function("() => document.body?.innerText.includes('Table 1.')", polling=20)
            times.append(time.perf_counter() - start)
    note = f"the slowest of five, the first included; the quickest takes {min(times):.2f} s"
    return Row(f"From Run to visible results in Chromium, {what}", max(times), target, note=note)


def queue(able: Able, processes: int) -> float:
    """Seconds for idle workers to finish a sweep of 24 SVM iterations."""
    worker, visitor = able.start("worker", "--processes", str(processes)), Visitor(able)
    visitor.wait("/admin/jobs/", f"{processes} worker process")
    sweep = {"ratios": " ".join(map(str, range(2, 26))), "learners": "svm"}
    batch = visitor.post("/studies/1/run/sweep/", sweep).headers["Location"]
    start = time.perf_counter()
    while "HX-Redirect" not in visitor.get(batch, headers={"HX-Request": "true"}).headers:
        time.sleep(0.5)  # as the page does
    seconds = time.perf_counter() - start
    worker.terminate()
    visitor.wait("/admin/jobs/", "No worker is running")
    return seconds


def measure() -> Iterator[Row]:
    yield from first_start()
    with tempfile.TemporaryDirectory() as home, Able(home, ABLE_JOB_STALE_SECONDS="6") as able:
        study = str(SHARED / "studies/mammography.toml")
        yield Row(
            "`able evaluate` from a cold start, 961 rows",
            best_of(lambda: able.run("evaluate", study, "--no-learning-curve")),
            "under 2 s",
        )
        able.run("migrate")
        able.python(MAMMOGRAPHY)
        able.python(INTERVIEWED)
        server = able.serve()
        Visitor(able).wait("/admin/jobs/", "2 worker processes")
        yield run_in_browser(able, 1, "mammography table", "under 1.5 s")
        yield run_in_browser(able, 2, "1,000 Rotterdam cases with advice, the additive model", "under 1 s")
        server.terminate()
        server.wait()
        able.serve("--no-worker")
        Visitor(able).wait("/admin/jobs/", "No worker is running")
        alone = queue(able, 1)
        yield Row("Two workers clear 24 SVM runs", queue(able, 2), "1.6× one worker", "one worker", alone)
