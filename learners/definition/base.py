"""What the drafts and definitions of all kinds of study share.

A draft is a study as far as it has been written. A definition is a draft that lacks nothing: each kind's
definition is a subclass of its draft, in which the keys that a run needs are required.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import Field

from kb import limits
from kb.dictionary.variable import Dictionary
from kb.errors import Problem, Refusal
from kb.frozen import Frozen
from learners.definition.parts import parse_part

F = TypeVar("F", bound="Definition")

# These say where the tables are and how to read them, which is no part of what the study means.
FILE_SECTIONS = ("data", "reading")


class Rule(Frozen):
    """What a piece of advice holds in either kind of study."""

    name: str
    when: str
    why: str = ""
    author: str = ""
    enabled: bool = True
    suggested: bool = False  # mined from the study's own cases


class SealRule(Frozen):
    """The part of every task that says which cases are kept for validation."""

    sealed: str | None = None  # a condition on the cases, or on the table of stays
    sealed_share: float | None = Field(default=None, gt=0, lt=1)

    @property
    def seals_cases(self) -> bool:
        return bool(self.sealed or self.sealed_share)

    @property
    def seal_rule(self) -> "SealRule":
        """These two settings alone, for comparing with another task's."""
        return SealRule(sealed=self.sealed or None, sealed_share=self.sealed_share)


class Draft(Frozen):
    name: str = ""
    kind: str
    task: SealRule = SealRule()
    advice: tuple[Rule, ...] = ()

    _unfinished: tuple[Problem, ...] = ()

    @property
    def stated_variables(self) -> Dictionary:
        """What the study says of its table's columns, and its derived variables, if its kind has such."""
        return {}

    def problems(self) -> Iterator[Problem]:
        """Faults that involve several settings and can be seen without the data."""
        yield from advice_problems(self.advice)

    @abstractmethod
    def freeze(self) -> "Definition":
        """The definition that this draft makes, or a Refusal with all that it lacks."""

    def _frozen_as(self, definition_type: type[F]) -> F:
        Refusal.raise_if_any(self._unfinished)
        if isinstance(self, definition_type):
            definition = self
        else:
            definition = parse_part(definition_type, self.model_dump(by_alias=True, exclude_unset=True))
        Refusal.raise_if_any(definition.problems())
        return definition

    def lacking(self, problems: Iterable[Problem]) -> Self:
        """This draft, which will refuse to freeze because of entries that could not be read into it."""
        marked = self.model_copy()
        marked._unfinished = tuple(problems)
        return marked

    def without_seal(self) -> Self:
        """For a run on cases from which the sealed ones are gone, where the rule must not take any more."""
        task = self.task.model_copy(update={"sealed": None, "sealed_share": None})
        return self.model_copy(update={"task": task})


class Definition(Draft):
    """A draft that can be run."""

    @classmethod
    def parse(cls, given: Mapping[str, Any] | Draft) -> Self:
        """A study file's mapping as a definition of this kind, or a Refusal that lists every fault."""
        if isinstance(given, Draft):
            return given._frozen_as(cls)
        settings = {key: value for key, value in given.items() if key not in FILE_SECTIONS}
        return parse_part(cls, settings)._frozen_as(cls)

    def with_files(self, folder: Path) -> Self:
        """With the text of any file in this folder that it names, so that it stands alone."""
        return self

    def with_declared(self, declared: Dictionary) -> Self:
        """With what a data file says of its columns, under whatever the study says of them."""
        return self


def listed_twice(names: Sequence[str], where: str) -> Iterator[Problem]:
    for name, times in Counter(names).items():
        if times > 1:
            yield Problem(f'"{name}" is listed {times} times.', "List it once.", where)


def advice_problems(advice: Sequence[Rule]) -> Iterator[Problem]:
    if len(advice) > limits.ADVICE_RULES:
        yield Problem(
            f"The study has {len(advice):,} rules; the limit is {limits.ADVICE_RULES}.",
            "Merge or remove some.",
            "advice",
        )
    seen = set()
    for position, rule in enumerate(advice):
        name, where = rule.name.strip().casefold(), f"advice.{position}.name"
        if not name:
            yield Problem("This rule has no name.", "Give it one that colleagues will recognise.", where)
        elif name in seen:
            yield Problem(f'Two rules are named "{rule.name}".', "Rename one of them.", where)
        seen.add(name)
