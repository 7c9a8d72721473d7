"""An evaluation's many answers at once: as interventions to reason about, and against the targets."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kb.conditions.matching import fold
from kb.effects import Reasoner
from learners.definition.monitoring import Target
from learners.monitoring.bedside.effects import CheckedEffect
from learners.monitoring.state.values import is_running
from learners.monitoring.state.variables import StateSpec


def as_interventions(moves: pd.DataFrame, state: pd.DataFrame, drug: str, spec: StateSpec) -> pd.DataFrame:
    """The rows of `moves` (stay, minute, sign, after; row for row with `state`) that are not "keep"."""
    sign = moves["sign"].to_numpy()
    after = moves["after"].to_numpy()
    changes = {"start": ~is_running(state, drug), "up": sign > 0, "stop": after == 0}
    rows = moves[["stay", "minute", "after"]].assign(
        drug=drug,
        before=state[drug].to_numpy(),
        change=np.select(list(changes.values()), list(changes), "down"),
        comparable=~np.isnan(after),
        unit=spec.dictionary[drug].unit,
    )
    return rows[sign != 0]


def against_targets(
    effects: pd.DataFrame, state: pd.DataFrame, targets: Mapping[str, Target], spec: StateSpec
) -> pd.DataFrame:
    """The effects, with the vital sign's `name` in the state, its `value`, `low`, `high` and `conflict`.

    `state` is row for row with `effects`.
    """
    spelling = {fold(name): name for name in spec.vitals}
    vital = effects["vital"].map(lambda name: spelling.get(name, name)).to_numpy()
    value, low, high = np.full((3, len(effects)), np.nan)
    for name in set(vital) & set(state):
        value[vital == name] = state[name].to_numpy()[vital == name]
    for name, target in targets.items():
        low[vital == name] = target.low
        high[vital == name] = target.high
    conflict = np.where(effects["direction"] == "up", value > high, value < low)
    return effects.assign(name=vital, value=value, low=low, high=high, conflict=conflict)


def proved(judged: pd.DataFrame, spec: StateSpec, reasoner: Reasoner) -> list[CheckedEffect]:
    """The rows of `against_targets`, each with its proof."""
    found = []
    for _, effect in judged.iterrows():
        name = effect["name"]
        numbers = effect[["value", "low", "high"]]
        found.append(
            CheckedEffect(
                vital=name,
                label=spec.dictionary[name].label if name in spec.dictionary else name,
                direction=effect["direction"],
                rule=effect["rule"],
                conflict=effect["conflict"],
                proof=reasoner.proof(effect),
                **{str(key): None if pd.isna(number) else number for key, number in numbers.items()},
            )
        )
    return found
