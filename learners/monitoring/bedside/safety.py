"""A recommendation as an intervention to reason about, and its check against the targets."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kb.conditions.matching import fold
from learners.definition.monitoring import Target
from learners.monitoring.state.values import is_running
from learners.monitoring.state.variables import StateSpec

CHECKS = pd.CategoricalDtype(["checked", "conflict", "not_checked"])
BedTargets = Mapping[int, Mapping[str, Target]]  # by stay and vital sign


def as_interventions(moves: pd.DataFrame, state: pd.DataFrame, drug: str, spec: StateSpec) -> pd.DataFrame:
    """The rows of `moves` (stay, minute, sign, after; row for row with `state`) that are not "keep"."""
    sign, after = moves["sign"].to_numpy(), moves["after"].to_numpy()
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
    effects: pd.DataFrame,
    state: pd.DataFrame,
    targets: Mapping[str, Target],
    beds: BedTargets,
    spec: StateSpec,
) -> pd.DataFrame:
    """The effects, with the vital sign's `name` in the state, its `value`, `low`, `high` and `conflict`.

    `state` is row for row with `effects`.
    """
    spelling = {fold(name): name for name in spec.vitals}
    vital = effects["vital"].map(lambda name: spelling.get(name, name)).to_numpy()
    value, low, high = np.full((3, len(effects)), np.nan)
    for name in set(vital) & set(state):
        value[vital == name] = state[name].to_numpy()[vital == name]
    layers = [(np.ones(len(effects), bool), targets)]
    layers += [(effects["stay"].to_numpy() == stay, own) for stay, own in beds.items()]
    for rows, layer in layers:
        for name, target in layer.items():
            chosen = rows & (vital == name)
            low[chosen], high[chosen] = target.low, target.high
    conflict = np.where(effects["direction"] == "up", value > high, value < low)
    return effects.assign(name=vital, value=value, low=low, high=high, conflict=conflict)


def obstacles(recommended: pd.DataFrame, judged: pd.DataFrame, approved: bool) -> pd.DataFrame:
    """For each recommended intervention, its `check` and the first `obstacle` to calling it checked.

    The bedside adds the columns `unread` and `unknown_drug`, which are obstacles as they stand.
    """

    def any_effect(rows: pd.Series | bool) -> np.ndarray:
        return recommended.index.isin(judged["intervention"][np.broadcast_to(rows, len(judged))])

    aimed = judged[["low", "high"]].notna().any(axis=1)
    found = {
        "conflict": any_effect(judged["conflict"]),
        "no_effect": ~any_effect(True),
        "no_target": ~any_effect(aimed),
        "no_reading": any_effect(aimed & judged["value"].isna()),
        "unknown_dose": ~recommended["comparable"].to_numpy(bool),
        **{
            name: recommended[name].to_numpy(bool)
            for name in ("unread", "unknown_drug")
            if name in recommended
        },
        "not_approved": np.full(len(recommended), not approved),
    }
    obstacle = np.select(list(found.values()), list(found), "")
    check = np.select([obstacle == "", obstacle == "conflict"], ["checked", "conflict"], "not_checked")
    return pd.DataFrame(
        {"check": pd.Categorical(check, dtype=CHECKS), "obstacle": obstacle}, recommended.index
    )
