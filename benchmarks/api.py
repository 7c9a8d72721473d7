"""The REST API over HTTP, against `able serve`, on a small and a large study."""

import gzip
import statistics
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import requests

from benchmarks.harness import Row, best_of
from tests.ableapp.api.live import token_of
from tests.conftest import SHARED
from tests.services import Able

Call = Callable[..., Any]
PATIENTS = 100_000
STUDIES = {"mammography": "961 cases", "readmission": "101,766 cases"}
READS = ("draft", "draft/check", "variables", "cases", "iterations", "iterations/1/results")
READS_OF_SCORES = ("iterations/1/scores", "comparison?iteration=1&iteration=2")


def call(session: requests.Session, root: str, method: str, address: str, **request: Any) -> Any:
    response = session.request(method, root + address, **request)
    assert response.ok, response.text
    is_json = response.headers.get("Content-Type") == "application/json"
    return response.json() if is_json else response.content


def wait(api: Call, address: str) -> Any:
    while (found := api("GET", address)).get("job", found)["is_active"]:
        time.sleep(0.1)
    assert not found.get("job", {}).get("error"), found
    return found


def median(work: Callable[[], object], runs: int) -> float:
    return statistics.median(best_of(work, 1) for _ in range(runs))


def prepare(api: Call, definition: dict[str, Any], table: bytes, size: str) -> Iterator[Row]:
    start = time.perf_counter()
    upload = f"uploads/{api('POST', 'uploads', files={'files': ('cases.csv', table)})['id']}"
    wait(api, upload)
    api("POST", f"{upload}/accept", json={"drop": {}})
    yield Row(f"Upload and accept, {size}", time.perf_counter() - start)
    api("PUT", "draft", json={"definition": definition, "revision": None})
    start = time.perf_counter()
    wait(api, f"batches/{api('POST', 'sweeps', json={'cost_ratios': [3, 9, 49]})['id']}")
    yield Row(f"A sweep of three ratios, to its comparison, {size}", time.perf_counter() - start)
    api("POST", "releases", json={"iteration": 2, "intended_use": "A benchmark."})
    wait(api, "releases/1")


def reading(api: Call, rule: dict[str, Any], size: str) -> Iterator[Row]:
    asked = {address: partial(api, "GET", address) for address in READS + READS_OF_SCORES}
    asked["advice/preview"] = partial(api, "POST", "advice/preview", json=rule)
    first = {address: best_of(work, 1) for address, work in asked.items()}
    later = {address: median(work, 9) for address, work in asked.items()}
    slowest, coldest = max(later, key=later.__getitem__), max(first, key=first.__getitem__)
    note = f"`{slowest}`; the slowest first request is `{coldest}`, {first[coldest]:.2f} s"
    yield Row(f"The slowest of {len(asked)} endpoints, median, {size}", later[slowest], note=note)
    yield Row(f"Held-out scores as CSV, {size}", best_of(partial(api, "GET", "iterations/1/scores.csv")))


def scoring(api: Call, variables: list[str], table: bytes, size: str) -> Iterator[Row]:
    case = api("GET", "cases")["results"][0]["values"]
    score = partial(
        api, "POST", "releases/1/score", json={"values": {name: case[name] for name in variables}}
    )
    assert score()["risk"] is not None
    yield Row(f"One patient, median of 300, model of {size}", median(score, 300), "under 30 ms")
    header, *rows = table.splitlines()
    patients = b"\n".join([header, *(rows * (PATIENTS // len(rows) + 1))[:PATIENTS]])

    def score_file() -> None:
        sent = api("POST", "releases/1/files", files={"file": ("patients.csv", patients)})
        here = f"releases/1/files/{sent['id']}"
        assert wait(api, here)["summary"]["patients"] == PATIENTS
        api("GET", f"{here}/answers.csv")

    what = f"A file of {PATIENTS:,} patients and {header.count(b',') + 1} columns, from upload to download"
    yield Row(what, median(score_file, 3), "under 5 s")


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as home, Able(home) as able, requests.Session() as session:
        able.serve()
        session.headers["Authorization"] = f"Bearer {token_of(able)}"
        root = f"{able.url}/api/v1/studies"
        for name, size in STUDIES.items():
            definition = tomllib.loads((SHARED / f"studies/{name}.toml").read_text())
            path = SHARED / "studies" / definition["data"]["cases"]
            table = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            study = call(session, root, "POST", "", json={"name": name, "kind": "prediction"})
            api = partial(call, session, f"{root}/{study['id']}/")
            yield from prepare(api, definition, table, size)
            yield from reading(api, definition["advice"][0], size)
            yield from scoring(api, definition["task"]["variables"], table, size)
