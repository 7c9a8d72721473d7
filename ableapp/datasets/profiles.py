"""The unsealed cases' variables as the data page shows them."""

from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode

from django.urls import reverse

from ableapp.studies.cases import Cases
from kb.conditions import formula_problems
from kb.dictionary import Variable
from kb.dictionary.inference import FEW_LEVELS
from kb.dictionary.profile import Profile, Suspect, profile_column

LEVELS_SHOWN = 6


@dataclass(frozen=True)
class Described:
    study_id: int
    name: str
    variable: Variable
    profile: Profile | None  # None for a derived variable whose formula does not work
    fault: str = ""

    @property
    def query(self) -> str:
        return urlencode({"name": self.name})

    @property
    def url(self) -> str:
        return f"{reverse('datasets:variable', args=[self.study_id])}?{self.query}"

    @property
    def setting(self) -> str:
        """The setting that answers the column's open question."""
        return (
            self.profile.question.where.rpartition(".")[2] if self.profile and self.profile.question else ""
        )

    @cached_property
    def bars(self) -> list[tuple[str, int, float]]:
        """Label, cases, and length from 0 to 100. A single case still shows."""
        bars = self.profile.bars if self.profile else ()
        most = max((cases for _, cases in bars), default=0)
        return [(label, cases, cases and round(max(3, 100 * cases / most), 1)) for label, cases in bars]

    @property
    def commonest(self) -> list[tuple[str, int, float]]:
        return (
            self.bars
            if len(self.bars) <= LEVELS_SHOWN
            else sorted(self.bars, key=lambda bar: -bar[1])[:LEVELS_SHOWN]
        )

    @property
    def stops_a_run(self) -> bool:
        return not self.profile or bool(self.profile.question or self.unreadable)

    @property
    def unreadable(self) -> list[Suspect]:
        return [one for one in self.doubts if one.reason == "unreadable"]

    @property
    def may_be_codes(self) -> bool:
        """A few numbers beside words, such as 0, 1 and "pending"."""
        few = self.profile is not None and self.profile.distinct <= FEW_LEVELS
        return few and self.variable.type == "number" and bool(self.unreadable)

    @property
    def doubts(self) -> list[Suspect]:
        """Values outside the plausible range are settled: they are read as missing."""
        return [one for one in self.profile.suspects if one.reason != "implausible"] if self.profile else []


def described(cases: Cases, name: str) -> Described:
    variable, given = cases.dictionary[name], cases.mapping.get("variables", {})
    is_case_id, is_patient_id = (name == one for one in cases.layout.id_columns(cases.tables, cases.draft))

    def work() -> Described:
        if variable.formula is None:
            profile = profile_column(
                cases.cells[name], variable, name, is_case_id=is_case_id, is_patient_id=is_patient_id
            )
        elif variable.type is None:
            own = (
                one for one in formula_problems(cases.dictionary) if one.where == f"variables.{name}.formula"
            )
            fault = next((one.message for one in own), "It uses a derived variable that does not work.")
            return Described(cases.study.pk, name, variable, None, fault)
        else:
            profile = profile_column(cases.typed([name])[name], variable, name)
        return Described(cases.study.pk, name, variable, profile)

    rests_on = [name, given if variable.formula else given.get(name), is_case_id, is_patient_id]
    return cases.remember("described", rests_on, work, keep=2 * len(cases.dictionary))


@dataclass(frozen=True)
class Attention:
    variables: list[Described]  # first those that stop a run
    constant: list[Described]


def attention(cases: Cases) -> Attention:
    def work() -> Attention:
        every = [described(cases, name) for name in cases.dictionary]
        blocking = [one for one in every if one.stops_a_run]
        doubted = [one for one in every if one.doubts and not one.stops_a_run]
        constant = [one for one in every if one.profile and one.profile.constant and not one.stops_a_run]
        return Attention(blocking + doubted, constant)

    ids = cases.layout.id_columns(cases.tables, cases.draft)
    return cases.remember("attention", [cases.mapping.get("variables"), ids], work)
