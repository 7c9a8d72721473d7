"""The one door to an iteration's results: it checks permission and the stored format, and audits.

An iteration's figures hold no single case, and every member may read them. Its held-out cases come all
together or not at all. If some were sealed after the run, the figures still count them, so a list of the
others would give the sealed outcomes away by difference.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

import pandas as pd
from django.core.files.storage import default_storage

from ableapp.access.models import User
from ableapp.studies import permissions, storage
from ableapp.studies.cases import Cases, record_look, sealed_since
from ableapp.studies.models import Iteration
from ableapp.studies.permissions import Can
from ableapp.web.memory import remembered
from kb.errors import Refusal
from learners import evaluation
from learners.definition import Definition
from learners.evaluation import Summary
from learners.portrait.values import Portrait
from learners.training.model import Model

F_co = TypeVar("F_co", bound=Definition, covariant=True)
S_co = TypeVar("S_co", bound=Summary, covariant=True)


class Withheld(Refusal):
    """Why an iteration's cases are not given. Show it with templates/studies/withheld.html, or raise it."""

    def __init__(self, iteration: Iteration, sealed: int) -> None:
        super().__init__(
            f"The cases of iteration {iteration.number} are withheld, because {sealed:,} of them "
            f"{'was' if sealed == 1 else 'were'} sealed after it ran. Its figures still count the sealed "
            "cases, so a list of the others would give their outcomes away.",
            "A new run leaves the sealed cases out, and lists the rest.",
        )
        self.iteration = iteration
        self.refuses_file = False  # a download was asked for, which a page must not pass for


def withheld(iteration: Iteration) -> Withheld | None:
    sealed = sealed_since(iteration)
    return Withheld(iteration, sealed) if sealed else None


@dataclass(frozen=True)
class Results(Generic[F_co, S_co]):
    """A finished iteration's figures, and the way to its held-out cases."""

    iteration: Iteration
    written: F_co  # the definition as its authors wrote it, with the rule that sealed cases
    definition: F_co  # as it was evaluated, with everything that was inferred
    summary: S_co
    reader: User

    @cached_property
    def withheld(self) -> Withheld | None:
        return withheld(self.iteration)

    @property
    def listed_by(self) -> Iteration | None:
        """The iteration, if its figures may link to lists of their cases."""
        return None if self.withheld else self.iteration

    @property
    def portrait(self) -> Portrait | None:
        """What its model believes. Like the summary, it holds no single case. Not every iteration has one."""
        return _portrait(f"{self.iteration.folder}/{evaluation.PORTRAIT_FILE}")

    def held_out(self, why: str, *, download: bool = False) -> "HeldOutCases[F_co, S_co] | Withheld":
        """`why` goes to the audit trail, so it names keys, never values."""
        if self.withheld:
            return self.withheld
        target = f"{why} of iteration {self.iteration.number}"
        if download:
            permissions.require(self.reader, Can.EDIT, self.iteration.study)
        record_look(self.iteration.study, by=self.reader, why=target, download=download)
        return HeldOutCases(self)

    def require_held_out(self, why: str, *, download: bool = False) -> "HeldOutCases[F_co, S_co]":
        """For a page or an answer that is about cases alone. Its guard explains if they are withheld."""
        held_out = self.held_out(why, download=download)
        if isinstance(held_out, Withheld):
            held_out.refuses_file = download
            raise held_out
        return held_out


@dataclass(frozen=True)
class HeldOutCases(Generic[F_co, S_co]):
    """All of an iteration's case-level results. Get it from `Results`, and never change its tables."""

    results: Results[F_co, S_co]

    @property
    def iteration(self) -> Iteration:
        return self.results.iteration

    @property
    def definition(self) -> F_co:
        return self.results.definition

    @property
    def summary(self) -> S_co:
        return self.results.summary

    @cached_property
    def cases(self) -> Cases[F_co]:
        """The version of the data that the iteration read."""
        return Cases(self.iteration.study, self.iteration.data, self.results.written, read_by=self.iteration)

    @property
    def scores(self) -> pd.DataFrame:
        return _frame(f"{self.iteration.folder}/{evaluation.SCORES_FILE}")

    def table(self, name: str) -> pd.DataFrame:
        """One of the evaluation's further tables."""
        return _frame(f"{self.iteration.folder}/{evaluation.table_file(name)}")

    def models(self, fold: evaluation.Fold) -> dict[str, Model]:
        """The models that scored one fold, by arm."""
        return _models(f"{self.iteration.folder}/{evaluation.models_file(fold)}")


def open_results(iteration: Iteration, *, by: User) -> Results[Definition, Summary]:
    permissions.require(by, Can.VIEW, iteration.study)
    return _stored(iteration, by)


def open_several(iterations: Sequence[Iteration], *, by: User) -> list[Results[Definition, Summary]]:
    """As `open_results`, with one check of permission for each study."""
    for study in {iteration.study for iteration in iterations}:
        permissions.require(by, Can.VIEW, study)
    return [_stored(iteration, by) for iteration in iterations]


def for_counting(iteration: Iteration) -> HeldOutCases[Definition, Summary]:
    """Past the door, sealed cases included. Only counts may leave the caller, never a key or a value."""
    return HeldOutCases(_stored(iteration, iteration.author))


def _stored(iteration: Iteration, reader: User) -> Results[Definition, Summary]:
    evaluation.check_format(_format(iteration.folder))
    return Results(iteration, iteration.written, iteration.definition, iteration.result, reader)


@lru_cache(maxsize=1024)
def _format(folder: str) -> object:
    return json.loads(storage.read(f"{folder}/{evaluation.INDEX_FILE}")).get("format")


@remembered
def _frame(path: str) -> pd.DataFrame:
    return evaluation.read_scores(storage.read(path))


@remembered
def _models(path: str) -> dict[str, Model]:
    return evaluation.read_models(storage.read(path))


@lru_cache(maxsize=16)
def _portrait(path: str) -> Portrait | None:
    return Portrait.model_validate_json(storage.read(path)) if default_storage.exists(path) else None
