"""What the drafts and definitions of all kinds of study share.

A draft is a study as far as it has been written. A definition is a draft that lacks nothing: each kind's
definition is a subclass of its draft, in which the keys that a run needs are required.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import Field, PositiveFloat

from kb import limits
from kb.conditions import Calculation, Condition, Formula
from kb.dictionary.variable import Dictionary
from kb.errors import Problem, Refusal
from kb.frozen import Frozen
from learners.definition.parts import parse_part
from learners.training.advice import LARGEST_ODDS_RATIO, ODDS_RATIOS, Piece

F = TypeVar("F", bound="Definition")

# These say where the tables are and how to read them, which is no part of what the study means.
FILE_SECTIONS = ("data", "reading")
STATEMENT_SECTIONS = ("advice", "safeguards")  # each lists `Statement`s


Strength = Literal["slight", "moderate", "strong"]


class Statement(Frozen):
    """Something that a clinician has said about cases: a rule, a trend or a safeguard."""

    name: str
    when: str = ""  # a condition
    why: str = ""
    author: str = ""
    enabled: bool = True
    blind: bool | None = None  # written before the study's outcomes were seen; None if nobody knows

    @property
    def text(self) -> str:
        return self.when

    @property
    def text_key(self) -> str:
        return "when"

    @property
    def noun(self) -> str:
        return "rule"

    @property
    def parsed(self) -> Condition | Calculation:
        return (Calculation if self.text_key == "trend" else Condition).parse(self.text)

    @property
    def meaning(self) -> Self:
        """Equal for two that say the same, whatever their names, remarks and layout."""
        text = self.text
        with suppress(Refusal):
            text = str(Formula.parse(text))
        remarks = {"name": "", "why": "", "author": "", "enabled": True, "blind": None}
        return self.model_copy(update=remarks | {self.text_key: text})


class Rule(Statement):
    """What a piece of advice holds in either kind of study. It is a rule (`when`) or a trend (`trend`)."""

    trend: str = ""  # a calculation
    strength: Strength | None = None  # moderate when unset
    odds_ratio: float | None = Field(
        default=None, ge=1 / LARGEST_ODDS_RATIO, le=LARGEST_ODDS_RATIO
    )  # in place of a strength
    per: PositiveFloat | None = None  # the units of a trend that the odds ratio is for; 1 when unset
    suggested: bool = False  # mined from the study's own cases

    @property
    def text(self) -> str:
        """Its condition, or its calculation."""
        return self.when or self.trend

    @property
    def text_key(self) -> str:
        return "trend" if self.trend else "when"

    @property
    def noun(self) -> str:
        return "trend" if self.trend else "rule"

    @property
    def meaning(self) -> Self:
        defaults = {"strength": self.strength or "moderate", "per": self.per or 1.0}
        return super().meaning.model_copy(update=defaults)

    def piece(self, direction: int) -> Piece:
        """As the learners hear it. An odds ratio and its inverse are equally strong."""
        if self.odds_ratio is None:
            return Piece(
                self.name, self.text, direction, bool(self.trend), ODDS_RATIOS[self.strength or "moderate"]
            )
        odds_ratio = max(self.odds_ratio, 1 / self.odds_ratio)
        return Piece(self.name, self.text, direction, bool(self.trend), odds_ratio, self.per or 1.0)

    def problems(self, where: str) -> Iterator[Problem]:
        if not self.text:
            fix = "Give a condition as `when`, or a calculation as `trend`."
            yield Problem("This advice does not say what it is about.", fix, f"{where}.when")
        if self.when and self.trend:
            fix = "Keep `when` for a condition or `trend` for a calculation, or make two pieces of it."
            yield Problem("This advice is both a rule and a trend.", fix, f"{where}.trend")
        if self.strength and self.odds_ratio:
            yield Problem(
                "A strength stands for an odds ratio.", "Give only one of them.", f"{where}.odds_ratio"
            )
        if self.per and not (self.trend and self.odds_ratio):
            what = "`per` says how many units of a trend an odds ratio is for."
            yield Problem(what, "Give a trend and its odds_ratio too, or remove it.", f"{where}.per")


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

    @property
    def statements(self) -> tuple[Statement, ...]:
        """All that clinicians have said and that is switched on."""
        return tuple(rule for rule in self.advice if rule.enabled)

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

    def as_stored(self) -> Self:
        """Read from an evaluation's files: with the defaults of their time for what they leave out."""
        return self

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
    yield from list_problems(advice, "advice", "rule")
    for position, rule in enumerate(advice):
        yield from rule.problems(f"advice.{position}")


def list_problems(entries: Sequence[Statement], section: str, noun: str) -> Iterator[Problem]:
    """Too many entries, or one without a name of its own."""
    if len(entries) > limits.ADVICE_RULES:
        what = f"The study has {len(entries):,} {noun}s; the limit is {limits.ADVICE_RULES}."
        yield Problem(what, "Merge or remove some.", section)
    seen = set()
    for position, entry in enumerate(entries):
        name = entry.name.strip().casefold()
        where = f"{section}.{position}.name"
        if not name:
            yield Problem(f"This {noun} has no name.", "Give it one that colleagues will recognise.", where)
        elif name in seen:
            yield Problem(f'Two {noun}s are named "{entry.name}".', "Rename one of them.", where)
        seen.add(name)
