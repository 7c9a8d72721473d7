"""A model that says what a test tells it to, however unwise: the checks must not rely on a good one."""

from dataclasses import replace

import numpy as np

from learners.definition.monitoring import Dosing, MonitoringDefinition
from learners.monitoring import Policy
from learners.monitoring.bedside import decisions
from learners.monitoring.learning.policy import Proposal
from learners.monitoring.state.values import is_running

DOSING = {
    "noradrenaline": Dosing(step=0.05, start=0.05, maximum=1),
    "nitroglycerin": Dosing(step=0.25, start=0.25, maximum=5),
    "dobutamine": Dosing(step=5, start=5, maximum=50),
    "dopamine": Dosing(step=5, start=5, maximum=30),
    "esmolol": Dosing(step=50, start=50, maximum=300),
}


def for_five_drugs(policy, **changes):
    definition = policy.to_data()["definition"] | changes
    definition["task"]["drugs"] = list(DOSING)
    return replace(policy, definition=MonitoringDefinition.parse(definition), dosing=DOSING)


def dictate(monkeypatch, way):
    """`way(drug, state)` gives 1, 0 or -1, for all the states or for each."""

    def propose(_, drug, state, arm=None):
        sign = np.broadcast_to(way(drug, state), len(state))
        sign = np.where(is_running(state, drug), sign, np.maximum(sign, 0)).astype(np.int8)
        return Proposal(sign, sign, -sign, np.zeros(len(state), bool))

    monkeypatch.setattr(Policy, "propose", propose)
    monkeypatch.setattr(decisions, "_is_timely", lambda _, drug, state, sign: np.ones(len(state), bool))
