"""One drug's models, trained on some of the examples. Tuning and calibration see only those."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from learners.definition.monitoring import WAYS
from learners.monitoring.learning.examples import Examples, timing_features
from learners.monitoring.learning.pooling import with_borrowed_changes
from learners.monitoring.state.values import is_running
from learners.monitoring.state.variables import PRESSURE
from learners.training.advice import advice_values
from learners.training.cases import Cases
from learners.training.crossval import CrossValidation
from learners.training.model import Model
from learners.training.settings import Settings

TASKS = ("direction", "intervention")
BASELINE = "pressure"  # the arm that sees mean pressure alone
FEWEST_CHANGES = 10  # each way
FEWEST_PATIENTS = 3
MOST_OF_A_CLASS = 2_500  # minutes without a change are legion and alike: a weighted sample stands for them

Models = dict[str, Model]


def model_name(drug: str, question: str, arm: str) -> str:
    """`question` is direction, up, start, down, time_up or time_down."""
    return f"{drug}/{question}/{arm}"


def task_rows(examples: Examples, drug: str, task: str) -> np.ndarray:
    return examples.moves[drug].titrated if task == "direction" else examples["attended"]


def shortage(examples: Examples, drug: str, task: str, fold: np.ndarray | None) -> str:
    """Why the task cannot be learned for this drug; empty if it can."""
    rows = task_rows(examples, drug, task)
    sign = examples.moves[drug].sign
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
    cost_ratio: float | Literal["balanced"] | None = None  # without one, the score is a probability
    always: tuple[str, ...] = ()  # what every arm sees, the baseline included

    def settings(self, learner: Settings) -> Settings:
        if self.cost_ratio is None:
            return learner.model_copy(update={"threshold": 0.5})
        return learner.model_copy(update={"cost_method": "reweight", "cost_ratio": self.cost_ratio})


@dataclass(frozen=True)
class Trainer:
    examples: Examples
    drug: str
    train: np.ndarray  # a mask over the examples
    followed: Mapping[str, str]  # from `followed_signs`
    tick: Callable[[], None]  # called before every fit, so that a run can be cancelled

    def direction(self) -> Question:
        """Up or down, given that a running infusion changed. Its score is the probability of up."""
        moves = self.examples.moves[self.drug]
        return Question("direction", moves.titrated, moves.sign > 0)

    def interventions(self) -> Iterator[Question]:
        """Up against the rest, and down against the rest. Starting may be a question of its own.

        One model for running and stopped infusions must learn how differently the two are raised. A cautious
        learner on few patients does not, and then never says "up".
        """
        up = self._against_the_rest("up")
        running = up.rows & is_running(self.examples.state, self.drug)
        rise = Question("up", running, up.y, up.cost_ratio)
        start = Question("start", up.rows & ~running, up.y, up.cost_ratio)
        if self.examples.definition.learns_starts_apart and all(map(self._has_both_answers, (rise, start))):
            yield rise
            yield start
        else:
            yield up
        yield self._against_the_rest("down")

    def _has_both_answers(self, question: Question) -> bool:
        y = question.y[question.rows & self.train]
        return bool(y.any() and not y.all())

    def _against_the_rest(self, way: str) -> Question:
        """At the minutes when some drug was changed.

        Equation 4 counts the minutes at which this drug is running. Counted over all, it makes both models
        learn only that a running drug gets changed, so that both fire and the answer is always "keep".
        """
        examples = self.examples
        y = examples.moves[self.drug].sign == WAYS[way]
        running = examples["attended"] & is_running(examples.state, self.drug)
        ratio = examples.definition.parameters.ratio(self.drug, way)
        others, changes = np.bincount(y[running & self.train], minlength=2).tolist()
        if ratio == "balanced" and others and changes:
            ratio = others / changes
        if way == "up":
            return Question(way, examples["attended"], y, ratio, always=(f"{self.drug}_running",))
        return Question(way, running | y, y, ratio)

    def arms_and_baseline(self, question: Question) -> Models:
        definition = self.examples.definition
        cases = self._cases(question, self._with_sign(self.examples.spec.inputs(definition.task, self.drug)))
        cases = self._advised(cases, question)
        if question.name == "direction":
            cases = with_borrowed_changes(cases, self.examples, self.drug, self.train, self.followed)
        models = self._fit(
            cases, question.settings(definition.parameters.settings), definition.arms(self.drug)
        )
        models[BASELINE] = self._logistic(question, [PRESSURE], C=1.0)
        return {model_name(self.drug, question.name, arm): model for arm, model in models.items()}

    def timing(self, way: str) -> Model:
        """Whether the doctors will move the drug this way within the hour, from whole stays."""
        examples = self.examples
        moved = examples.moves[self.drug].coming[way] > 0
        question = Question(f"time_{way}", examples["look"], moved, "balanced")
        variables = timing_features(examples.spec, examples.definition, self.drug)
        return self._logistic(question, self._with_sign(variables), C=0.01)

    def _with_sign(self, variables: tuple[str, ...]) -> tuple[str, ...]:
        return (*variables, self.followed[self.drug]) if self.drug in self.followed else variables

    def _logistic(self, question: Question, variables: Sequence[str], C: float) -> Model:
        learner = Settings(learner="logistic", C=C, seed=self.examples.definition.parameters.seed)
        return self._fit(self._cases(question, variables), question.settings(learner), ["data"])["data"]

    def _fit(self, cases: Cases, settings: Settings, arms: Sequence[str]) -> Models:
        return CrossValidation(cases, settings, arms).fit_all(lambda fraction, words: self.tick())

    def _cases(self, question: Question, variables: Sequence[str]) -> Cases:
        examples = self.examples
        rows = np.flatnonzero(question.rows & self.train)
        weight = None
        if question.name != "direction":
            rows, weight = _thinned(rows, question.y[rows], examples.definition.parameters.seed)
        return Cases(
            table=examples.state.iloc[rows],
            variables=tuple(dict.fromkeys([*variables, *question.always])),
            y=question.y[rows],
            patient=examples["patient"][rows],
            weight=weight,
            dictionary=examples.dictionary,
        )

    def _advised(self, cases: Cases, question: Question) -> Cases:
        """Advice to raise the dose speaks against lowering it."""
        towards = WAYS.get(question.name, 1)
        rules = self.examples.definition.rules_for(self.drug)
        advice = tuple(rule.piece(towards * rule.direction) for rule in rules)
        return replace(
            cases, advice=advice, advice_values=advice_values(advice, cases.table, cases.dictionary)
        )


def _thinned(rows: np.ndarray, y: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """At most so many rows of each class, weighted so that each class weighs what it did."""
    rng = np.random.default_rng(seed)
    weight = np.ones(len(rows))
    for side in (np.flatnonzero(y), np.flatnonzero(~y)):
        if len(side) > MOST_OF_A_CLASS:
            weight[side] = 0
            weight[rng.choice(side, MOST_OF_A_CLASS, replace=False)] = len(side) / MOST_OF_A_CLASS
    return rows[weight > 0], weight[weight > 0]
