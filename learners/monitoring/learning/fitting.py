"""A whole policy from the training stays: every drug's models, its dose steps, and when to speak."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from learners.definition.monitoring import WAYS, Dosing
from learners.estimators.one_thread import on_one_thread
from learners.monitoring.learning.examples import Examples
from learners.monitoring.learning.following import followed_signs
from learners.monitoring.learning.policy import Policy
from learners.monitoring.learning.training import TASKS, Models, Trainer, model_name, shortage

Shortages = dict[str, dict[str, str]]  # by drug and task; empty where the task can be learned
USUALLY_KNOWN = 0.8  # a vital sign that the doctors had this often when they acted is required
HIGHEST_USUAL = 0.99  # the quantile of doses that stands for a maximum; the very highest are charting slips


def shortages(examples: Examples, fold: np.ndarray | None = None) -> Shortages:
    drugs = examples.definition.task.drugs
    return {drug: {task: shortage(examples, drug, task, fold) for task in TASKS} for drug in drugs}


def fit_policy(
    examples: Examples, train: np.ndarray, short: Shortages, arm: str, tick: Callable[[], None]
) -> Policy:
    """`train` is a mask over the examples that keeps each patient's together."""
    followed = followed_signs(examples, train)
    policy = Policy(
        examples.definition,
        examples.spec,
        arm,
        models={},
        dosing={drug: usual_dosing(examples, drug, train) for drug in short},
        required=_required(examples, train, followed.values()),
        youngest=float(np.nan_to_num(examples.state["age"][train].min())),
    )
    with on_one_thread():
        for drug, why in short.items():
            trainer = Trainer(examples, drug, train, followed, tick)
            if not why["direction"]:
                policy.models.update(trainer.arms_and_baseline(trainer.direction()))
            if not why["intervention"]:
                for question in trainer.interventions():
                    policy.models.update(trainer.arms_and_baseline(question))
            policy.models.update(_gates(policy, trainer))
    return policy


def usual_dosing(examples: Examples, drug: str, train: np.ndarray) -> Dosing:
    """The study's own figures, and for the rest the median step, the median start and a high dose."""
    changes = examples.changes
    own = changes[(changes["drug"] == drug) & changes["comparable"]]
    own = own[own["stay"].isin(examples["stay"][train])]
    stepped = own[own["change"].isin(list(WAYS))]
    given = own["after"][own["after"] > 0]
    found = {
        "step": (stepped["after"] - stepped["before"]).abs().median(),
        "start": own["after"][own["change"] == "start"].median(),
        "maximum": given.quantile(HIGHEST_USUAL, interpolation="lower"),
    }
    usual = {key: float(f"{value:.2g}") for key, value in found.items() if value > 0}
    return Dosing(**usual | examples.definition.dosing.get(drug, Dosing()).model_dump(exclude_none=True))


def _required(examples: Examples, train: np.ndarray, followed: Iterable[str]) -> tuple[str, ...]:
    """Of the vital signs that the models see, those that the doctors usually had when they acted."""
    spec = examples.spec
    findings = (*examples.definition.task.findings, *followed)
    seen = {spec.vital_columns[name].subject for name in findings if name in spec.vital_columns}
    vitals = [name for name in examples.state if name in spec.vitals]
    known = examples.state.loc[
        train & examples["attended"], [name for name in vitals if name in seen] or vitals
    ]
    share = known.notna().mean().fillna(0)
    return tuple(share.index[share >= min(USUALLY_KNOWN, share.max())])


def _gates(policy: Policy, trainer: Trainer) -> Models:
    """Each way's timing model, set to let through as many of the training hours as had such a change."""
    examples = trainer.examples
    drug = trainer.drug
    looks = trainer.train & examples["look"] & policy.is_fresh(examples.state)
    state = examples.state[looks]
    proposal = policy.propose(drug, state)
    if proposal is None:
        return {}
    gates = {}
    for way, sign in WAYS.items():
        acted = np.count_nonzero(examples.moves[drug].coming[way][looks])
        proposed = (proposal.sign == sign) & ~policy.awaits_effect(drug, state)
        if way == "up":
            proposed &= ~policy.at_maximum(drug, state)
        if 0 < acted < len(state) and proposed.any():
            gate = trainer.timing(way)
            lowest = np.sort(gate.score(state[proposed]))[-acted:][0]
            gates[model_name(drug, f"time_{way}", policy.arm)] = replace(gate, threshold=float(lowest))
    return gates
