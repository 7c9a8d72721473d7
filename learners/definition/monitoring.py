"""The definition of a monitoring study. Its fields are the keys of the study file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat

from kb import effects
from kb.conditions import quote
from kb.conditions.matching import fold
from kb.dictionary.variable import Variable
from kb.effects.model import Knowledge
from kb.errors import Problem
from kb.frozen import Frozen
from kb.records.settings import RecordSettings
from learners.definition.base import Definition, Draft, Rule, SealRule, advice_problems, listed_twice
from learners.training.registry import LearnerName
from learners.training.settings import Settings

History = Literal["recent", "averages", "trends", "previous_intervention"]
HISTORIES: dict[History, str] = {
    "recent": "Recent readings",
    "averages": "Averages",
    "trends": "Trends",
    "previous_intervention": "The previous intervention",
}
Way = Literal["up", "down"]
WAYS: dict[str, int] = {"up": 1, "down": -1}

# Among a task's variables, this name stands for each drug's own titration state.
TITRATION = "titration_state"
TITRATION_VITALS = ("map", "sap", "hr")
USUAL_SIGN = "map"

# Figure 3 of Morik, Brockhausen and Joachims (1999).
PAPER_DRUGS = ("dobutamine", "adrenaline", "nitroglycerin", "noradrenaline", "dopamine", "nifedipine")
PAPER_VARIABLES = (
    *("dap", "sap", "map", "hr", "cvp", "dpap", "spap", "mpap"),
    *PAPER_DRUGS,
    *("broca", "age", "bsa", "emergency"),
)

Ratio = Annotated[float, Field(ge=1e-6, le=1e6)]


class TaskDraft(SealRule):
    drugs: tuple[str, ...] = ()
    variables: tuple[str, ...] = (TITRATION,)
    titrated_to: dict[str, str] = {}  # by drug: the vital sign that its dose follows, if not mean pressure
    history: tuple[History, ...] = ()
    history_minutes: int | None = Field(default=None, ge=2, le=1440)  # follows the sampling when unset
    max_age_minutes: int = Field(default=120, ge=1, le=10_080)  # an older reading counts as missing

    def sign_of(self, drug: str) -> str:
        return self.titrated_to.get(drug, USUAL_SIGN)

    @property
    def findings(self) -> tuple[str, ...]:
        """The variables, with the titration state replaced by the vital signs and doses behind it."""
        behind = (*map(self.sign_of, self.drugs), *TITRATION_VITALS, *self.drugs)
        names = [name for chosen in self.variables for name in (behind if chosen == TITRATION else [chosen])]
        return tuple(dict.fromkeys(names))

    def problems(self) -> Iterator[Problem]:
        for key, word in (("drugs", "drug"), ("variables", "variable")):
            names = getattr(self, key)
            if not names:
                yield Problem(f"No {word} is chosen.", "Choose at least one.", f"task.{key}")
            yield from listed_twice(names, f"task.{key}")


class Task(TaskDraft):
    drugs: tuple[str, ...]


class Advice(Rule):
    drug: str
    dose: Way

    @property
    def direction(self) -> int:
        return WAYS[self.dose]


class Costs(Frozen):
    """How many needless recommendations are as bad as one missed change. Unset is the study's ratio."""

    up: Ratio | None = None
    down: Ratio | None = None


class Parameters(Frozen):
    learner: LearnerName = "additive"
    cost_ratio: Ratio | Literal["balanced"] = "balanced"  # the paper's equation 4
    costs: dict[str, Costs] = {}  # by drug
    C: Ratio | None = None  # tuned inside the training folds when unset
    kernel: Literal["linear", "rbf", "tuned"] = "tuned"
    folds: int = Field(default=10, ge=2, le=100)
    seed: int = Field(default=0, ge=0, lt=2**31)

    @property
    def settings(self) -> Settings:
        """For the learner, before any question's costs."""
        return Settings(learner=self.learner, C=self.C, kernel=self.kernel, seed=self.seed)

    def ratio(self, drug: str, way: str) -> float | Literal["balanced"]:
        return getattr(self.costs.get(drug, Costs()), way) or self.cost_ratio


class Target(Frozen):
    """Where a vital sign should be. Either end may be left open."""

    low: float | None = None
    high: float | None = None

    def problems(self, where: str) -> Iterator[Problem]:
        if self.low is not None and self.high is not None and self.low >= self.high:
            yield Problem("The low end of a target must be below its high end.", "Swap them.", where)


class Dosing(Frozen):
    """In the drug's unit. What is left unset is taken from the training stays."""

    step: PositiveFloat | None = None  # what "up" and "down" stand for
    start: PositiveFloat | None = None  # what "start" stands for
    maximum: PositiveFloat | None = None


class TitrationProtocol(Frozen):
    """When to move a running infusion, as conditions on the state. One that is left empty never holds."""

    up: str = ""
    down: str = ""


# Examples that no physician has approved.
EXAMPLE_TARGETS = {"map": Target(low=65, high=90), "hr": Target(low=50, high=120)}


class MonitoringDraft(Draft, RecordSettings):
    kind: Literal["monitoring"] = "monitoring"
    derived: dict[str, Variable] = {}  # further variables of the state, each with a formula
    task: TaskDraft = TaskDraft()
    advice: tuple[Advice, ...] = ()
    knowledge: Knowledge = Field(default_factory=Knowledge)
    targets: dict[str, Target] = {}  # by vital sign, laid over the examples
    dosing: dict[str, Dosing] = {}  # by drug
    protocol: dict[str, TitrationProtocol] = {}  # by drug, in place of the one that follows its target
    parameters: Parameters = Parameters()

    @property
    def rules(self) -> tuple[Advice, ...]:
        """The advice that is switched on."""
        return tuple(rule for rule in self.advice if rule.enabled)

    def rules_for(self, drug: str) -> tuple[Advice, ...]:
        return tuple(rule for rule in self.rules if rule.drug == drug)

    def arms(self, drug: str) -> tuple[str, ...]:
        """The last one gives the drug's main figures."""
        return ("data", "data_rules") if self.rules_for(drug) else ("data",)

    @property
    def all_targets(self) -> dict[str, Target]:
        return EXAMPLE_TARGETS | self.targets

    @property
    def learns_starts_apart(self) -> bool:
        """Whether starting a drug has a model of its own. In the paper's method it is one more "up"."""
        return TITRATION in self.task.variables or self.parameters.learner == Parameters().learner

    def effect_on_sign(self, drug: str) -> int:
        """1 if the knowledge base says that the drug raises its sign, -1 if it lowers it, and otherwise 0."""
        knowledge = self.knowledge
        sign = fold(self.task.sign_of(drug))
        substances = {fold(one.substance) for one in knowledge.products if fold(one.name) == fold(drug)}
        # How the sign moves with each vital sign that it follows, and with itself.
        follows = {
            fold(relation.vital): 1 if relation.way == "same" else -1
            for relation in knowledge.relations
            if fold(relation.follower) == sign
        }
        follows[sign] = 1
        ways = {
            WAYS.get(effect.direction, 0) * follows.get(fold(effect.vital), 0)
            for effect in knowledge.effects
            if fold(effect.substance) in {fold(drug), *substances}
        }
        return sum(ways)

    def usual_protocol(self, drug: str) -> TitrationProtocol:
        """Move the dose so as to bring its sign back into the target. Empty if its effect is not known."""
        sign = self.task.sign_of(drug)
        target = self.all_targets.get(sign, Target())
        below = "" if target.low is None else f"{quote(sign)} < {target.low:g}"
        above = "" if target.high is None else f"{quote(sign)} > {target.high:g}"
        by_effect = {1: TitrationProtocol(up=below, down=above), -1: TitrationProtocol(up=above, down=below)}
        return by_effect.get(self.effect_on_sign(drug), TitrationProtocol())

    def protocol_of(self, drug: str) -> TitrationProtocol:
        return self.protocol.get(drug, self.usual_protocol(drug))

    @property
    def protocols(self) -> dict[str, TitrationProtocol]:
        """For each of the task's drugs that has one."""
        chosen = {drug: self.protocol_of(drug) for drug in self.task.drugs}
        return {drug: protocol for drug, protocol in chosen.items() if protocol.up or protocol.down}

    def problems(self) -> Iterator[Problem]:
        yield from self.task.problems()
        yield from advice_problems(self.advice)
        for position, rule in enumerate(self.advice):
            if rule.enabled and rule.drug not in self.task.drugs:
                yield Problem(
                    f'This rule is about "{rule.drug}", which is not among the task\'s drugs.',
                    f"Add it to them, switch the rule off, or choose from: {', '.join(self.task.drugs)}.",
                    f"advice.{position}.drug",
                )
        for name, variable in self.derived.items():
            if not variable.formula:
                yield Problem(
                    f'The variable "{name}" has no formula.',
                    "Give one, such as hr / sap.",
                    f"derived.{name}.formula",
                )
        for vital, target in self.targets.items():
            yield from target.problems(f"targets.{vital}")

    def freeze(self) -> "MonitoringDefinition":
        return self._frozen_as(MonitoringDefinition)


class MonitoringDefinition(MonitoringDraft, Definition):
    task: Task

    def as_stored(self) -> Self:
        """Results that were stored without naming their variables had the paper's."""
        if "variables" in self.task.model_fields_set:
            return self
        return self.model_copy(update={"task": self.task.model_copy(update={"variables": PAPER_VARIABLES})})

    def with_files(self, folder: Path) -> Self:
        if not self.knowledge.file:
            return self
        knowledge = effects.with_file(self.knowledge, folder / self.knowledge.file)
        return self.model_copy(update={"knowledge": knowledge})
