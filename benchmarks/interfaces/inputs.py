"""The files and definitions that every interface is given."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ableapp.demo.ward import POLICY, simulate_ward
from benchmarks.interfaces.features import Feature
from benchmarks.simulated import Simulated
from learners.definition.schema import Plain

CODED = "number_1"  # it holds a code for "not known", which raises the question
CODE = -999
LONGEST_FOLLOW_UP = 3000
STAY_MINUTES = 1440
FEWEST_STAYS = 10
INTENDED_USE = "A benchmark."


@dataclass(frozen=True)
class Inputs:
    cases: Path
    new_cases: Path  # half as many again, to score and to validate on
    later_export: Path  # both together
    ward: dict[str, Path]
    unanswered: Plain
    runs: dict[Feature, Plain]  # the last is the one that the other features use
    monitoring: Plain

    @classmethod
    def written(cls, count: int, folder: Path) -> "Inputs":
        simulated = Simulated(count * 3 // 2)
        table = simulated.table()
        table.loc[::50, CODED] = CODE
        table["days"] = np.random.default_rng(0).integers(1, LONGEST_FOLLOW_UP, len(table))
        ward = simulate_ward(max(count // STAY_MINUTES, FEWEST_STAYS), STAY_MINUTES)
        tables = {"cases": table[:count], "new": table[count:], "later": table} | ward
        paths = {name: folder / f"{name}.csv" for name in tables}
        for name, path in paths.items():
            tables[name].to_csv(path, index=False)
        return cls(
            cases=paths["cases"],
            new_cases=paths["new"],
            later_export=paths["later"],
            ward={name: paths[name] for name in ward},
            unanswered=simulated.study(),
            runs=_runs(simulated),
            monitoring={"kind": "monitoring", "task": {"drugs": list(POLICY)}, "parameters": {"folds": 5}},
        )


def _runs(simulated: Simulated) -> dict[Feature, Plain]:
    advised = simulated.study()
    advised["variables"] = {CODED: {"missing": [str(CODE)]}}
    advised["advice"].append({"name": "Rises", "trend": "number_0", "risk": "raises"})
    advised["safeguards"] = [{"name": "Extreme", "when": "number_2 > 2.5", "then": "act"}]
    followed = advised["task"] | {"follow_up": "days", "horizon": LONGEST_FOLLOW_UP // 2}
    scored = advised["task"] | {"existing_score": "number_0 + number_2"}
    return {
        Feature.FOLLOW_UP: advised | {"task": followed},
        Feature.RIVALS: advised | {"task": scored, "parameters": advised["parameters"] | {"points": 8}},
        Feature.RUN: advised,
    }
