"""A whole monitoring iteration on the simulated ward at the paper's size, and the bedside's answers."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import learners
from ableapp.demo.ward import simulate_ward
from benchmarks.harness import Row, best_of, with_seconds
from kb.records import Records, interventions, load_feed, load_records
from learners.definition.monitoring import PAPER_DRUGS
from learners.monitoring import fit_final, recommend, state_at

STUDY = {
    "kind": "monitoring",
    "task": {"drugs": PAPER_DRUGS},
    "advice": [{"name": "Low pressure", "when": "map < 65", "drug": "noradrenaline", "dose": "up"}],
}


def _last_readings_in_pandas(records: Records, moments: pd.DataFrame) -> list[pd.DataFrame]:
    moments = moments.sort_values("minute")
    return [
        pd.merge_asof(
            moments,
            readings.sort_values("minute"),
            on="minute",
            by="stay",
            tolerance=120,
            allow_exact_matches=False,
        )
        for _, readings in records.vitals.groupby("vital", observed=True)
    ]


def measure() -> Iterator[Row]:
    tables = simulate_ward(147)
    summary, seconds = with_seconds(lambda: learners.evaluate(tables, STUDY).summary)
    areas = [figures["auc"] for figures in summary["direction"].values()]
    yield Row(
        "A monitoring iteration, learners.evaluate, 147 patients, 680,000 minutes, six drugs",
        seconds,
        target="under 30 s",
        note=f"direction AUC {min(areas):.2f} to {max(areas):.2f}",
    )

    records = load_records(tables)
    policy, moments = fit_final(records, STUDY), interventions(records)[["stay", "minute"]]
    yield Row(
        f"The last readings of eight vital signs, state_at, {len(moments):,} minutes",
        best_of(
            partial(state_at, records, policy.spec, moments["stay"], moments["minute"], policy.spec.vitals)
        ),
        peer="pandas merge_asof",
        peer_seconds=best_of(partial(_last_readings_in_pandas, records, moments)),
    )

    feed = load_feed(simulate_ward(16, policy.minutes_needed, seed=1), policy.feed_settings)
    beds = dict.fromkeys(feed.stays.index.tolist(), policy.minutes_needed)
    advised = np.sum(
        [[entry["is_advice"] for entry in bed["drugs"]] for bed in recommend(policy, feed, beds)]
    )
    yield Row(
        "Justified recommendations, recommend, 16 beds and six drugs",
        best_of(partial(recommend, policy, feed, beds)),
        target="under 0.5 s",
        note=f"{advised} changes advised and checked",
    )
