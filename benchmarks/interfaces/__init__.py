"""Each feature through each interface that it has, on a small and a large study, against `able serve`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row
from benchmarks.interfaces import by_api, by_command, by_library, by_page
from benchmarks.interfaces.features import Clock, Feature
from benchmarks.interfaces.inputs import Inputs
from tests.ableapp.api.live import token_of
from tests.services import Able
from tests.visitor import Visitor

SIZES = (1_000, 100_000)
INTERFACES = ("Page", "API", "Command", "Library")


def clocks_at(cases: int, folder: Path) -> dict[str, Clock]:
    """Each size has an installation of its own, whose backup holds the page's and the API's studies."""
    inputs = Inputs.written(cases, folder)
    page, api, command, library = clocks = [Clock() for _ in INTERFACES]
    with Able(folder / "home") as able:
        able.serve()
        visitor = Visitor(able)
        visitor.wait("/admin/jobs/", "2 worker processes")
        client = by_api.Client(able, token_of(able))
        by_api.use(client, inputs, api)
        by_page.use(visitor, client, inputs, page)
        by_command.use(able, inputs, command)
    by_library.use(inputs, library)
    return dict(zip(INTERFACES, clocks, strict=True))


def measure() -> Iterator[Row]:
    by_size = {}
    for cases in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            by_size[cases] = clocks_at(cases, Path(folder))
    for feature in Feature:
        for cases, clocks in by_size.items():
            times = {interface: clock.seconds.get(feature) for interface, clock in clocks.items()}
            yield Row(f"{feature.value}, {cases:,}", max(filter(None, times.values())), times=times)
