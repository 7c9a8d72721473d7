import pytest

from learners.monitoring import fit_final
from tests.ableapp.bedside.places import ago, post
from tests.ableapp.monitoring.places import definition


@pytest.fixture
def policy(tables):
    stays = tables["stays"].assign(graft_age=lambda stays: stays["age"].astype(float) / 8)
    mapping = definition(variables=["map", "noradrenaline", "graft_age"]) | {"kind": "monitoring"}
    return fit_final({**tables, "stays": stays}, mapping)


def test_a_recommendation_lists_the_findings_without_their_bookkeeping(ward, client):
    stay = {"stay": "MRN-1", "time": ago(60)}
    post(
        ward,
        admissions=[stay | {"bed": "1", "age": 60, "weight_kg": 80, "findings": {"graft_age": 7.5}}],
        readings=[stay | {"time": ago(1), "values": {"map": 45}}],
    )
    page = client.get(ward.stays.get().recommendations.get().url("noradrenaline"))
    listed = {finding.label: finding.value for finding in page.context["told"].findings()}
    assert (listed["graft age"], listed["Mean arterial pressure"]) == (7.5, 45)
    assert not [label for label in listed if "running" in label or "jump" in label or "last reading" in label]
