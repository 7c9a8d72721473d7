"""The one door to the cases: it checks permission, removes sealed patients and audits."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Generic, TypeVar

import pandas as pd
from pydantic_core import to_json

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.studies import draft, permissions, sealing, tables
from ableapp.studies.layout import layout_named, layout_of
from ableapp.studies.models import DataVersion, Iteration, Study
from ableapp.studies.permissions import Can
from ableapp.studies.tables import Tables
from ableapp.studies.values import Stored
from ableapp.web.memory import MEMORY
from kb.conditions import complete_formulas, sources, with_derived
from kb.dictionary import Variable, infer_dictionary, read_column
from kb.dictionary.reading import ColumnReading
from kb.errors import Refusal
from learners.definition import Definition, Draft

T = TypeVar("T")
D = TypeVar("D", bound=Draft)
D_co = TypeVar("D_co", bound=Draft, covariant=True)


def _unsealed(stored: Stored, seal_files: tuple[str, ...], settings: Draft) -> tuple[Tables, int]:
    """The tables without the sealed patients, and how many cases that leaves out."""
    everything = tables.load(stored)
    if not seal_files:
        return everything, 0
    layout = layout_named(settings.kind)
    every_key = layout.cells(everything, settings).index
    kept = every_key[~every_key.isin(sealing.keys(seal_files))]
    return layout.only(everything, settings, kept), len(every_key) - len(kept)


class Cases(Generic[D_co]):
    """A data version's unsealed cases, as one draft or iteration defines them. Never change its tables."""

    def __init__(
        self,
        study: Study,
        version: DataVersion,
        draft: D_co,
        lifted: Iterable[str] = (),
        *,
        read_by: Iteration | None = None,
    ) -> None:
        """`lifted` names the files of seals to apply besides those in force.

        The columns that the iteration `read_by` used are read exactly as it read them.
        """
        self._read_by = read_by
        self._as_read = read_by.definition.stated_variables if read_by and read_by.completed else {}
        self.study = study
        self.version = version
        self.draft = draft
        self.layout = layout_of(study)
        self.seal_files = tuple(dict.fromkeys([*sealing.files(study), *lifted]))
        sections = self.layout.table_sections if self.seal_files else ()
        table_settings = draft.model_dump_json(include={"kind", *sections})
        self._identity = (*tables.files_of(version.tables), self.seal_files, table_settings)
        work = partial(_unsealed, version.tables, self.seal_files, draft)
        # `sealed` is how many cases are left out. Without any, the tables are in memory as they are.
        self.tables, self.sealed = self.remember("unsealed", None, work) if self.seal_files else work()

    @staticmethod
    def as_run(iteration: Iteration) -> "Cases[Definition]":
        """The very cases that the iteration learned from, for fitting its model again."""
        if sealed_since(iteration):
            raise Refusal(
                f"Some of the cases that iteration {iteration.number} learned from have been sealed since, "
                "so its model cannot be fitted again.",
                "Run again, and use the new iteration.",
            )
        return Cases(iteration.study, iteration.data, iteration.written, iteration.seal_files or ())

    def as_defined_by(self, draft: D) -> "Cases[D]":
        return Cases(self.study, self.version, draft, self.seal_files, read_by=self._read_by)

    def remember(self, what: str, depends_on: object, work: Callable[[], T], keep: int = 4) -> T:
        """Cache work on these cases in this process. `depends_on` is whatever else it also rests on."""
        return MEMORY.remember((self._identity, what), to_json(depends_on, fallback=str), work, keep)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The main table, indexed by case key."""
        return self.layout.cells(self.tables, self.draft)

    @cached_property
    def sealed_keys(self) -> pd.Index:
        """The sealed cases of every version, not of this one alone."""
        return sealing.keys(self.seal_files)

    @cached_property
    def ids(self) -> list[str]:
        """The columns that identify the case and the patient."""
        named = self.layout.id_columns(self.tables, self.draft)
        return [column for column in named if column and column in self.cells]

    @cached_property
    def dictionary(self) -> dict[str, Variable]:
        """Every column of the main table and every derived variable, completely described."""
        return self.remember(
            "dictionary", [self.draft.stated_variables, self._as_read, self.ids], self._infer
        )

    def _infer(self) -> dict[str, Variable]:
        stated = self.draft.stated_variables

        def infer(name: str) -> Variable:
            if name in self._as_read and self._as_read[name].type and name not in self.ids:
                return self._as_read[name]
            own = {name: stated[name]} if name in stated else None
            ids = [name] if name in self.ids else []
            return self._of_column(
                "variable", name, lambda: infer_dictionary(self.cells[[name]], own, ids=ids)[name]
            )

        derived = {name: variable for name, variable in stated.items() if variable.formula}
        return complete_formulas({name: infer(name) for name in self.cells} | derived)

    def _of_column(self, what: str, name: str, work: Callable[[], T]) -> T:
        depends_on = [name, self.draft.stated_variables.get(name), self._as_read.get(name), name in self.ids]
        return self.remember(what, depends_on, work, keep=2 * len(self.cells.columns))

    def reading(self, name: str) -> ColumnReading:
        """A column's values, odd cells and open question: `kb.dictionary.read_column`, cached."""
        return self._of_column(
            "reading", name, lambda: read_column(self.cells[name], self.dictionary[name], name)
        )

    def typed(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        """These variables' values. An unsettled cell, which a run would refuse, is missing here."""
        wanted = list(self.dictionary if names is None else dict.fromkeys(names))
        readings = {name: self.reading(name) for name in sources(wanted, self.dictionary)}
        table = pd.DataFrame(
            {name: read.values for name, read in readings.items()}, self.cells.index, copy=False
        )
        return with_derived(table, self.dictionary, wanted)[wanted]


def open_cases(
    study: Study, *, by: User, why: str, iteration: Iteration | None = None, download: bool = False
) -> Cases[Draft]:
    """The draft's cases, or an iteration's. `why` goes to the audit trail, so it names keys, not values."""
    permissions.require(by, Can.EDIT if download else Can.VIEW, study)
    version = iteration.data if iteration else study.data
    if version is None:
        raise Refusal("This study has no data yet.", "Upload a table first.", where="data")
    record_look(study, by=by, why=why, download=download)
    return Cases(study, version, iteration.written if iteration else draft.of(study), read_by=iteration)


def record_look(study: Study, *, by: User, why: str, download: bool) -> None:
    """Put a look at cases, or a download of them, in the audit trail."""
    if download:
        audit.record("downloaded cases", by=by, study=study, target=why)
    else:
        audit.record_view("viewed cases", by=by, study=study, target=why)


def sealed_since(iteration: Iteration) -> int:
    """How many of the cases that a finished iteration read have been sealed after it ran."""
    then = tuple(iteration.seal_files or ())
    now = sealing.files(iteration.study)
    if set(now) <= set(then):
        return 0
    newly_sealed = sealing.keys(now).difference(sealing.keys(then))
    cells = layout_of(iteration.study).cells(tables.load(iteration.data.tables), iteration.written)
    return int(cells.index.isin(newly_sealed).sum())
