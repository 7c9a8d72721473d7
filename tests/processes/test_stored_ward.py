"""A ward that format 1 stored goes on under today's rules, and its study keeps the knowledge that it had."""

import json
import zipfile
from pathlib import Path

from tests.services import Able

LOOK = """
import json
from ableapp.bedside.board import board
from ableapp.bedside.history import Told
from ableapp.bedside.models import Recommendation, Ward
from tests.ableapp.bedside.places import post
from tests.ableapp.bedside.steps import at
ward = Ward.objects.get()
[before] = board(ward, ward.stays.all()).beds
told = Told(Recommendation.objects.get())
post(ward, readings=[at(0, values={"map": 75, "hr": 80, "mpap": 20})])
[after] = board(ward, ward.stays.all()).beds
effects = ward.release.iteration.definition.knowledge.effects
print(json.dumps({
    "alarms": [[alarm.value for alarm in bed.state.alarms] for bed in (before, after)],
    "is withheld": [bool(bed.state.withheld) for bed in (before, after)],
    "kept": [told.basis.format, told.basis.state["map"], told.kept.origin == after.stay.admitted],
    "dobutamine": [[row.vital, row.high] for row in effects if row.substance == "dobutamine"],
}))
"""


def test_a_stored_ward_alarms_and_takes_its_feed(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "fixtures/home-1.zip") as archive:
        archive.extractall(tmp_path)
    able = Able(tmp_path)
    able.run("migrate")
    assert json.loads(able.python(LOOK)) == {
        "alarms": [[60], []],
        "is withheld": [True, False],
        "kept": [1, 60, True],
        "dobutamine": [["hr", 10], ["hr", 30]],
    }
