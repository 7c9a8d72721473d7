"""The part that each column plays in a prediction study, and the mistakes that this alone reveals."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from kb.conditions import Calculation, Condition, Formula, sources
from kb.conditions.condition import Parsed
from kb.conditions.syntax import Node, walk
from kb.conditions.write import write
from kb.dictionary import Dictionary
from kb.dictionary.variable import UNSTATED, without_levels
from kb.errors import Problem, Refusal, nearest, placed
from learners.cohort.follow_up import starts
from learners.definition.prediction import PredictionDefinition

P = TypeVar("P", bound=Parsed)

_OUTCOME = ("task.outcome", "task.non_event_when", "task.left_out_when", "task.competing")
_KNOWN_LATER = "It is not known before the decision."
_NO_ID = "An id says nothing about a patient, and its order can give the outcome away."


class Roles:
    """A definition laid against a table's column names. Refuses conditions that cannot be parsed."""

    def __init__(self, definition: PredictionDefinition, columns: Iterable[str]):
        self.definition, task = definition, definition.task
        self.columns = list(columns)
        declared = definition.variables
        self.derived = {name: variable for name, variable in declared.items() if variable.formula is not None}
        self.known = {name: declared.get(name, UNSTATED) for name in self.columns} | self.derived
        self.conditions = _parsed(Condition, _conditions(definition))
        self.trends = _parsed(Calculation, _trends(definition))
        self.written: dict[str, Parsed] = {**self.conditions, **self.trends}
        self.follow_up = None
        if task.follow_up:
            self.written |= (parsed := _parsed(Calculation, {"task.follow_up": task.follow_up}))
            self.follow_up = parsed["task.follow_up"]
        if task.existing_score:
            self.written |= _parsed(Calculation, {"task.existing_score": task.existing_score})
        self.uses = {where: parsed.columns(self.known) for where, parsed in self.written.items()}
        ids = {"task.case_id": task.case_id, "task.patient_id": task.patient_id}
        self.ids = {where: name for where, name in ids.items() if name}
        self.outcome = self.behind(name for where in _OUTCOME for name in self.uses.get(where, ()))

    def behind(self, names: Iterable[str]) -> list[str]:
        return sources(names, self.known)

    def read_by(self, parsed: Parsed) -> list[str]:
        return self.behind(parsed.columns(self.known))

    def parts_of(self, *wheres: str) -> Iterator[Node]:
        """Every node of these conditions, and of the formulas that derive from the outcome alone."""
        trees = [self.conditions[where].tree for where in wheres if where in self.conditions]
        trees += [
            Formula.parse(variable.formula).tree
            for name, variable in self.derived.items()
            if variable.formula and set(self.behind([name])) <= set(self.outcome)
        ]
        for tree in trees:
            yield from walk(tree)

    def ends_of_follow_up(self) -> list[str]:
        """The columns of the follow-up, but for the one from which it is counted."""
        if not self.follow_up:
            return []
        formulas = [
            self.derived[name].formula for name in self.uses["task.follow_up"] if name in self.derived
        ]
        trees = [self.follow_up.tree, *(Formula.parse(text).tree for text in formulas if text)]
        begins = (Formula(start, write(start)) for tree in trees for start in starts(tree))
        at_outset = {name for start in begins for name in self.read_by(start)}
        return [name for name in self.read_by(self.follow_up) if name not in at_outset]

    def needed(self) -> list[str]:
        """The variables, raw or derived, that make up the cohort. Sealing is settled before it."""
        task = self.definition.task
        used = (name for where, names in self.uses.items() if where != "task.sealed" for name in names)
        return list(dict.fromkeys([*task.variables, *task.subgroups, *used]))

    def name_problems(self) -> Iterator[Problem]:
        task, folds = self.definition.task, self.definition.parameters.fold_column
        for where, name in (self.ids | ({"parameters.fold_column": folds} if folds else {})).items():
            if name not in self.columns:
                yield Problem(f'The table has no column "{name}".', nearest(name, self.columns), where)
        for where, names in (("task.variables", task.variables), ("task.subgroups", task.subgroups)):
            for name in names:
                if name not in self.known:
                    yield Problem(f'The table has no column "{name}".', nearest(name, self.known), where)
        # Settings for an absent column are harmless unless they were meant for one that is in use.
        if unset := [name for name in self.behind(self.needed()) if name not in self.definition.variables]:
            for name in self.definition.variables:
                if name not in self.known:
                    yield Problem(
                        f'The table has no column "{name}".', nearest(name, unset), f"variables.{name}"
                    )
        if task.sealed_share and not self.ids:
            fix = "Name the id in the task, add a column that numbers the cases, or seal by a condition."
            yield Problem(
                "A random share stays sealed only if cases can be recognised.", fix, "task.sealed_share"
            )

    def leaks(self) -> Iterator[Problem]:
        """Uses of what is not known, or means nothing, when the decision is made."""
        task, folds = self.definition.task, self.definition.parameters.fold_column
        outcome = dict.fromkeys(self.ends_of_follow_up(), ("ends the follow-up", _KNOWN_LATER))
        outcome |= dict.fromkeys(self.outcome, ("defines the outcome", _KNOWN_LATER))
        banned = {folds or "": ("holds the folds", "They say nothing about a patient.")} | outcome
        banned |= dict.fromkeys(self.ids.values(), ("is an id", _NO_ID))
        yield from self._banned("task.variables", task.variables, banned, "Remove it from the variables.")
        before = set(self.behind(task.variables))
        for where, names in self.uses.items():
            if where in ("task.baseline", "task.sealed"):
                yield from self._banned(where, names, outcome, "Write this condition without it.")
            elif where == "task.existing_score":
                yield from self._banned(where, names, banned, "Write the score without it.")
            elif where.startswith(("advice.", "safeguards.")):
                noun = "rule" if where.startswith("advice.") else "safeguard"
                yield from self._banned(where, names, banned, f"Write the {noun} without it.")
                for name in self.behind(names):
                    if name not in before and name not in banned:
                        yield Problem(
                            f'This {noun} uses "{name}", which is not among the variables.',
                            f"If it is known before the decision, add it to them; if not, reword the {noun}.",
                            where,
                        )

    def type_problems(self, dictionary: Dictionary, wheres: Iterable[str]) -> Iterator[Problem]:
        # Columns that are not in use are listed too, so that a misspelt name finds its nearest.
        everything = self.known | dict(dictionary)
        # A caller may have taken the sealed rows out already, and what was pending may have come back.
        any_level = without_levels(everything)
        for where in wheres:
            known = any_level if where in ("task.sealed", "task.left_out_when") else everything
            yield from placed(self.written[where].check(known), where)

    def _banned(
        self, where: str, names: Iterable[str], banned: dict[str, tuple[str, str]], fix: str
    ) -> Iterator[Problem]:
        for name in names:
            for source in self.behind([name]) if name in self.derived else [name]:
                if source in banned:
                    role, why = banned[source]
                    subject = f'"{name}"' if source == name else f'"{name}" is derived from "{source}", which'
                    yield Problem(f"{subject} {role}. {why}", fix, where)


def _conditions(definition: PredictionDefinition) -> dict[str, str]:
    """Every condition in use, by its place in the study file."""
    task = definition.task
    optional = task.model_dump(
        include={"non_event_when", "left_out_when", "competing", "population", "baseline", "sealed"}
    )
    texts = {"task.outcome": task.outcome} | {f"task.{key}": text for key, text in optional.items() if text}
    texts |= {
        f"advice.{at}.when": rule.when
        for at, rule in enumerate(definition.advice)
        if rule.enabled and rule.when
    }
    safeguards = enumerate(definition.safeguards)
    texts |= {f"safeguards.{at}.when": safeguard.when for at, safeguard in safeguards if safeguard.enabled}
    texts |= {f"weights.{at}.when": weight.when for at, weight in enumerate(definition.weights)}
    return texts


def _trends(definition: PredictionDefinition) -> dict[str, str]:
    advice = enumerate(definition.advice)
    return {f"advice.{at}.trend": rule.trend for at, rule in advice if rule.enabled and rule.trend}


def _parsed(language: type[P], texts: dict[str, str]) -> dict[str, P]:
    parsed = {}
    problems = []
    for where, text in texts.items():
        try:
            parsed[where] = language.parse(text)
        except Refusal as refusal:
            problems += placed(refusal.problems, where)
    Refusal.raise_if_any(problems)
    return parsed
