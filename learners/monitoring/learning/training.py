"""One drug's models, trained on some of the examples. Tuning and calibration see only those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from learners.definition.monitoring import WAYS
from learners.definition.prediction import Parameters
from learners.monitoring.learning.examples import Examples, timing_features
from learners.monitoring.state.values import is_running
from learners.monitoring.state.variables import PRESSURE
from learners.training.advice import Piece
from learners.training.cases import Cases
from learners.training.crossval import CrossValidation
from learners.training.model import Model

TASKS = ("direction", "intervention")
BASELINE = "pressure"  # the arm that sees mean pressure alone
FEWEST_CHANGES = 10  # each way
FEWEST_PATIENTS = 3
MOST_OF_A_CLASS = 2_500  # minutes without a change are legion and alike: a weighted sample stands for them

Models = dict[str, Model]


def model_name(drug: str, question: str, arm: str) -> str:
    """`question` is direction, up, down, time_up or time_down."""
    return f"{drug}/{question}/{arm}"


def task_rows(examples: Examples, drug: str, task: str) -> np.ndarray:
    return examples.moves[drug].titrated if task == "direction" else examples["attended"]


def shortage(examples: Examples, drug: str, task: str, fold: np.ndarray | None) -> str:
    """Why the task cannot be learned for this drug; empty if it can."""
    rows, sign = task_rows(examples, drug, task), examples.moves[drug].sign
    sides = [rows & (sign == to) for to in WAYS.values()]
    patients = [len(np.unique(examples["patient"][side])) for side in sides]
    counts = [int(side.sum()) for side in sides]
    found = f"{counts[0]:,} up (patients: {patients[0]:,}) and {counts[1]:,} down (patients: {patients[1]:,})"
    if min(counts) < FEWEST_CHANGES or min(patients) < FEWEST_PATIENTS:
        needed = f"Each way needs {FEWEST_CHANGES} changes in {FEWEST_PATIENTS} patients."
        return f"Too few changes to learn from: {found}. {needed}"
    if fold is not None and any(np.ptp(fold[side]) == 0 for side in sides):
        return f"Too few changes to learn from: {found}, and one way's patients all fall in one fold."
    return ""


@dataclass(frozen=True)
class Question:
    """Something to learn: `y` at the examples in the mask `rows`."""

    name: str
    rows: np.ndarray
    y: np.ndarray
    costs: dict[str, Any]  # as prediction's parameters
    always: tuple[str, ...] = ()  # what every arm sees, the baseline included


@dataclass(frozen=True)
class Trainer:
    examples: Examples
    drug: str
    train: np.ndarray  # a mask over the examples
    tick: Callable[[], None]  # called before every fit, so that a run can be cancelled

    def direction(self) -> Question:
        """Up or down, given that a running infusion changed. Its score is the probability of up."""
        moves = self.examples.moves[self.drug]
        return Question("direction", moves.titrated, moves.sign > 0, {"threshold": 0.5})

    def against_the_rest(self, way: str) -> Question:
        """At the minutes when some drug was changed.

        Equation 4 counts the minutes at which this drug is running. Counted over all, it makes both models
        learn only that a running drug gets changed, so that both fire and the answer is always "keep".
        """
        examples, y = self.examples, self.examples.moves[self.drug].sign == WAYS[way]
        running = examples["attended"] & is_running(examples.state, self.drug)
        ratio = examples.definition.parameters.ratio(self.drug, way)
        others, changes = np.bincount(y[running & self.train], minlength=2).tolist()
        if ratio == "balanced" and others and changes:
            ratio = others / changes
        rows = examples["attended"] if way == "up" else running | y
        costs = {"cost_method": "reweight", "cost_ratio": ratio}
        return Question(way, rows, y, costs, (f"{self.drug}_running",) if way == "up" else ())

    def arms_and_baseline(self, question: Question) -> Models:
        definition = self.examples.definition
        variables = self.examples.spec.features(definition.task.variables, definition.task.history)
        models = self.fit(question, variables, definition.arms(self.drug))
        models[BASELINE] = self.fit(question, [PRESSURE], learner="logistic", C=1.0)["data"]
        return {model_name(self.drug, question.name, arm): model for arm, model in models.items()}

    def timing(self, way: str) -> Model:
        """Whether the doctors will move the drug this way within the hour, from whole stays."""
        examples, costs = self.examples, {"cost_method": "reweight", "cost_ratio": "balanced"}
        question = Question(f"time_{way}", examples["look"], examples.moves[self.drug].coming[way] > 0, costs)
        variables = timing_features(examples.spec, examples.definition, self.drug)
        return self.fit(question, variables, learner="logistic", C=0.01)["data"]

    def fit(
        self, question: Question, variables: Sequence[str], arms: Sequence[str] = ("data",), **learner: Any
    ) -> Models:
        """With the study's learner, unless `learner` gives other parameters."""
        examples, definition = self.examples, self.examples.definition
        rows, weight = np.flatnonzero(question.rows & self.train), None
        if question.name != "direction":
            rows, weight = _thinned(rows, question.y[rows], definition.parameters.seed)
        rules = definition.rules_for(self.drug) if "data_rules" in arms else ()
        names = list(dict.fromkeys([*variables, *question.always]))
        cases = Cases(
            table=examples.state[names].iloc[rows],
            variables=tuple(names),
            y=question.y[rows],
            patient=examples["patient"][rows],
            advice=tuple(
                Piece(rule.name, rule.when, WAYS.get(question.name, 1) * rule.direction) for rule in rules
            ),
            advice_values=tuple(examples.truths[rule.name].to_numpy(np.int8)[rows] for rule in rules),
            weight=weight,
            dictionary=examples.dictionary,
        )
        chosen = definition.parameters.model_dump(include={"learner", "C", "kernel", "seed"})
        validation = CrossValidation(cases, Parameters(**chosen | question.costs | learner), arms)
        return validation.fit_all(lambda fraction, words: self.tick())


def _thinned(rows: np.ndarray, y: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """At most so many rows of each class, weighted so that each class weighs what it did."""
    rng, weight = np.random.default_rng(seed), np.ones(len(rows))
    for side in (np.flatnonzero(y), np.flatnonzero(~y)):
        if len(side) > MOST_OF_A_CLASS:
            weight[side] = 0
            weight[rng.choice(side, MOST_OF_A_CLASS, replace=False)] = len(side) / MOST_OF_A_CLASS
    return rows[weight > 0], weight[weight > 0]
