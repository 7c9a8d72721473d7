"""Jobs and actions lock the study first, so on PostgreSQL neither can wait for the other for ever."""

import pytest

pytestmark = pytest.mark.parametrize("able", ["hospital"], indirect=True)
ENDINGS = {
    ("release", "withdraw"): "cancelled",
    ("release", "delete"): "None",
    ("validation", "cancel"): "cancelled",
    ("iteration", "cancel"): "cancelled",
    ("iteration", "delete"): "None",
}
RACES = f"""
from tests.processes.races import race
print(*(race(work, action) for work, action in {list(ENDINGS)}))
"""


def test_a_job_that_finishes_during_an_action_waits_for_it_and_then_saves_nothing(able, postgres):
    able.run("migrate")
    endings = able.python(RACES).split()
    assert postgres.log().count("deadlock detected") == 0
    assert endings == list(ENDINGS.values())
