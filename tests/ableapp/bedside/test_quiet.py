"""Real stays that the model never saw, sent through the feed and judged by what their doctors did next."""

from collections import defaultdict
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from ableapp.bedside.actions.feed import store_batch
from ableapp.bedside.charted import as_records, charted
from ableapp.bedside.entries import FeedBatch
from ableapp.bedside.recorded import Recording
from kb.records import interventions, load_records
from learners.definition import load_study_file
from learners.monitoring import fit_final, recommend
from learners.monitoring.study.sealing import only

ADMITTED = datetime(2020, 1, 1, tzinfo=UTC)
EVERY = 120  # minutes between the hours that are looked at


@pytest.fixture
def mimic(shared):
    """The study's definition, its records, and which stays are held out."""
    study = load_study_file(shared / "studies/vasopressors.toml")
    folder = shared / "data/icu/mimic-iv-demo/tidy"
    files = {"stays": "patients.csv", "vitals": "vitals.csv.gz", "doses": "doses.csv.gz"}
    records = load_records(
        {name: pd.read_csv(folder / file) for name, file in files.items()}, study.definition
    )
    return study.definition, records, pd.factorize(records.stays["patient"])[0] % 3 == 0


@pytest.fixture
def policy(mimic):
    definition, records, held_out = mimic
    return fit_final(only(records, ~held_out), definition)


def fed(ward, policy, recording, key):
    admission = FeedBatch(admissions=(recording.admission(str(key), ADMITTED, str(key)),))
    length = recording.length
    entries = recording.batch(str(key), ADMITTED, -np.inf, length, policy.feed_settings, length)
    store_batch(ward=ward, batch=FeedBatch.joined([admission, entries]), by=ward.author)
    return ward.stays.get(hospital_id=str(key))


def test_on_mimic_it_advises_at_most_twice_as_often_as_the_doctors_and_beats_chance(ward, policy, mimic):
    _, records, held_out = mimic
    looks, known = [], []
    for key in records.stays.index[held_out]:
        recording = Recording.of(records, key)
        stay = fed(ward, policy, recording, key)
        for minute in range(60, recording.length - 60, EVERY):
            looks.append((key, minute))
            known.append(charted(stay, policy, minute - policy.minutes_needed, minute))
    moments = {at: minute for at, (_, minute) in enumerate(looks)}
    beds = recommend(policy, as_records(policy, dict(enumerate(known))), moments)

    made = defaultdict(set)
    for change in interventions(records).itertuples():
        made[change.stay, change.minute // 60, change.drug].add(change.change in ("start", "up"))
    rows = pd.DataFrame(
        {
            "drug": entry["drug"],
            "running": bed["state"][f"{entry['drug']}_running"],
            "rises": rises,
            "advised": entry["is_advice"] and (entry["answer"] != "down") == rises,
            "made": rises in made[key, minute // 60, entry["drug"]],
        }
        for (key, minute), bed in zip(looks, beds, strict=True)
        for entry in bed["drugs"]
        for rises in (True, False)
    )
    advised = rows["advised"]
    # Chance knows which drugs are running, and how often each is then moved each way.
    chance = rows.groupby(["drug", "running", "rises"])["made"].transform("mean")[advised].mean()
    assert 50 < advised.sum() <= 2 * rows["made"].sum()
    followed = int(rows["made"][advised].sum())
    assert binomtest(followed, int(advised.sum()), chance, alternative="greater").pvalue < 0.05
