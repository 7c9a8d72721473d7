import json

import pytest
from django.utils import timezone

from ableapp.bedside.actions.wards import open_ward
from ableapp.demo.icu import ward_cells
from ableapp.demo.ward import simulate_ward
from ableapp.jobs.models import Job
from ableapp.studies import storage
from learners.monitoring import fit_final
from tests.ableapp.monitoring.places import definition, monitoring_study

MAPPING = definition(history=["trends", "previous_intervention"])


@pytest.fixture(autouse=True)
def _still_clock(monkeypatch):
    """The bedside counts in whole minutes, so a test must not run across the start of one."""
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)


@pytest.fixture(scope="session")
def tables():
    return simulate_ward(24, 3000)


@pytest.fixture(scope="session")
def policy(tables):
    return fit_final(tables, MAPPING | {"kind": "monitoring"})


@pytest.fixture
def study(owner):
    return monitoring_study(owner, ward_cells(4, 500, seed=1), MAPPING)


@pytest.fixture
def release(study, policy):
    """Of a policy that is fitted once for all tests."""

    def done():
        return {"job": Job.objects.create(kind="test", state=Job.State.DONE), "author": study.author}

    iteration = study.iterations.create(number=1, data=study.data, mapping=MAPPING, items=[], **done())
    with storage.new_folder(study.pk, "releases") as folder:
        file = storage.write(folder, "model.json", json.dumps(policy.to_data()).encode())
    return study.releases.create(
        number=1, iteration=iteration, arm=policy.arm, required=[], file=file, **done()
    )


@pytest.fixture
def ward(release, owner):
    return open_ward(release=release, name="North", by=owner)
