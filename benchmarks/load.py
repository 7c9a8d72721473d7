"""A busy hour on one server: idle connections, people browsing, a sweep, a ward's feed and small runs."""

import json
import random
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain

import psutil
import requests

from benchmarks import bedside
from benchmarks.harness import Row
from benchmarks.pages import SHARED, crawl, long_sweep, slow_end, timed
from tests.services import Able
from tests.visitor import Visitor

LARGE, SMALL = 2, 3  # after the ward's study
PACES = (2.5, "under 500 ms", "under 1 s"), (1, "", "")  # seconds that a page is read for, and the targets
SET_UP = """
import json, tomllib
from pathlib import Path
from ableapp.access.actions import first_admin, register
from ableapp.cli.serving import sign_in_url
from ableapp.files import read_table
from tests import factories
folder = Path(%(shared)r) / "studies"
people = [register(username=f"person{n}", name=f"Person {n}", password=None) for n in range(%(people)d + 1)]
for name in ("readmission", "mammography"):
    mapping = tomllib.loads((folder / f"{name}.toml").read_text())
    cells = read_table(folder / mapping["data"]["cases"]).cells
    study = factories.prediction_study(first_admin(), cells, mapping)
    for person in people:
        study.memberships.create(user=person, role="owner")
print(json.dumps([sign_in_url(person, %(port)d) for person in people]))
"""
QUESTION = "interv_effect(P,T,_,M,map,up) & age(P,Years) & Years > 75"
WAITS = f"""
from ableapp.studies.models import Iteration
for run in Iteration.objects.filter(study={SMALL}, number__gt=1):
    print((run.job.started_at - run.job.created_at).total_seconds())
"""


def repeated(request: Callable[[], float], pause: Callable[[], float], until: float) -> list[float]:
    times = []
    while time.monotonic() + (rest := pause()) < until:
        time.sleep(rest)
        times.append(request())
    return times


def browse(seed: int, person: Visitor, pages: list[str], reading: float, until: float) -> list[float]:
    dice = random.Random(f"{seed} {reading}")
    return repeated(
        lambda: timed(lambda: person.get(dice.choice(pages))), lambda: dice.uniform(0, 2 * reading), until
    )


def small_run(colleague: Visitor) -> float:
    start = time.perf_counter()
    path = colleague.run(SMALL)
    while "Table 1" not in colleague.get(path).text:
        time.sleep(0.5)  # as the page does
    return time.perf_counter() - start


def feed_during_questions(asker: Visitor, monitor: bedside.Monitor) -> Row:
    def ask(_: int) -> float:
        return timed(lambda: asker.post("/studies/1/knowledge/question/", {"question": QUESTION}))

    with ThreadPoolExecutor(8) as pool:
        asking = pool.map(ask, range(8))
        slowest = max(monitor.post_next() for _ in range(3))
        note = f"the last question is answered after {max(asking):.1f} s"
    return Row("A feed, during eight questions to the knowledge base", slowest, "under 1 s", note=note)


def measure(people: int = 100, connections: int = 300, seconds: int = 30) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as home, Able(home) as able, ExitStack() as held:
        server = able.serve()
        session = held.enter_context(requests.Session())
        wards = bedside.released_ward(able, session)
        sizes = {"shared": str(SHARED), "people": people, "port": able.port}
        colleague, *readers = (Visitor(able, link) for link in json.loads(able.python(SET_UP % sizes)))
        owner = Visitor(able)
        for study in (LARGE, SMALL):
            owner.wait(owner.run(study), "Table 1", 600)
        pages = [*crawl(owner, LARGE), *crawl(owner, SMALL)]
        monitor = bedside.Monitor(session, wards, 8 * 60)

        batch = long_sweep(owner, LARGE)
        for _ in range(connections):
            held.enter_context(socket.create_connection(("127.0.0.1", able.port)))
        runs: list[float] = []
        for reading, for_pages, for_feeds in PACES:
            until = time.monotonic() + seconds
            with ThreadPoolExecutor(people + 2) as pool:
                browsing = [pool.submit(browse, *one, pages, reading, until) for one in enumerate(readers)]
                feeding = pool.submit(repeated, monitor.post_next, lambda: seconds / 8, until)
                running = pool.submit(repeated, lambda: small_run(colleague), lambda: seconds / 6, until)
            times = list(chain.from_iterable(one.result() for one in browsing))
            runs += running.result()
            what = f"{people} people, a page every {reading:g} s each: 95th percentile"
            yield Row(what, slow_end(times), for_pages, note=f"{len(times):,} requests, and none failed")
            feeds = feeding.result()
            yield Row(
                f"Meanwhile, the slowest of {len(feeds)} feeds of {bedside.BEDS} beds", max(feeds), for_feeds
            )

        assert "Running" in owner.get(batch).text, "the sweep ended too soon"
        web = psutil.Process(server.pid)
        assert len(web.net_connections()) > connections + people
        yield feed_during_questions(owner, monitor)
        waits = list(map(float, able.python(WAITS).split()))
        note = f"the slowest shows its results after {max(runs):.1f} s"
        yield Row(
            f"The longest wait of a colleague's {len(waits)} small runs", max(waits), "under 3 s", note=note
        )
