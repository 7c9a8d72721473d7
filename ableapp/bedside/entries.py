"""What a monitor posts."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Self, TypedDict

from pydantic import AwareDatetime, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from kb.errors import Problem, Refusal
from kb.frozen import Frozen
from kb.records.units import is_amount, spelled

PERSON = ("age", "sex", "weight_kg", "height_cm", "emergency")
Findings = dict[str, float | str | bool]
_MOST_PROBLEMS = 20


class Particulars(TypedDict, total=False):
    """What an admission or a move says beside its time."""

    bed: str
    patient: str
    findings: Findings


def _text(longest: int, shortest: int = 1) -> StringConstraints:
    return StringConstraints(
        strip_whitespace=True, min_length=shortest, max_length=longest, pattern=r"^[^\x00-\x1f]*$"
    )


Name = Annotated[str, _text(100)]
Short = Annotated[str, _text(40)]
Number = Annotated[float, Field(ge=-1e12, le=1e12)]
Amount = Annotated[float, Field(ge=0, le=1e12)]


class Entry(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    stay: Name = Field(description="The hospital's id of the stay.")
    time: AwareDatetime = Field(
        ge=datetime(1990, 1, 1, tzinfo=UTC),
        description="With its time zone, as in 2027-03-01T14:30:00+01:00.",
    )
    revision: int = Field(
        default=0, ge=0, lt=2**31, description="Of two entries for one time, the higher revision counts."
    )

    @property
    def particulars(self) -> Particulars:
        return {}


class Move(Entry):
    bed: Short

    @property
    def particulars(self) -> Particulars:
        return {"bed": self.bed}


class Admission(Move):
    patient: Annotated[str, _text(100, 0)] = ""
    age: Amount | None = None
    sex: Short | None = None
    weight_kg: Amount | None = None
    height_cm: Amount | None = None
    emergency: bool | None = None
    findings: dict[Name, Number | Name | None] = Field(
        {}, max_length=200, description="Further columns of the study's table of stays."
    )

    @property
    def particulars(self) -> Particulars:
        given = self.findings | self.model_dump(include=set(PERSON))
        findings = {name: value for name, value in given.items() if value is not None}
        return {"bed": self.bed, "patient": self.patient, "findings": findings}


class Measurement(Entry):
    values: dict[Name, Number | None] = Field(max_length=200, description='Such as {"map": 72, "hr": 88}.')


class Rate(Entry):
    """It stands until the drug's next rate, and 0 stops the drug."""

    drug: Name
    rate: Amount
    unit: Annotated[str, _text(40, 0)] = ""

    @model_validator(mode="after")
    def _has_unit(self) -> Self:
        if self.rate and not self.unit:
            raise ValueError("Any rate but 0 needs its unit.")
        return self

    @property
    def is_amount(self) -> bool:
        """Whether its unit has no time in it, so that it may be a bolus or a mistyped rate."""
        return bool(self.rate) and is_amount(spelled(self.unit))


class Push(Entry):
    drug: Name
    amount: Amount
    unit: Short


class FeedBatch(Frozen):
    admissions: tuple[Admission, ...] = ()
    moves: tuple[Move, ...] = ()
    readings: tuple[Measurement, ...] = ()
    doses: tuple[Rate, ...] = ()
    boluses: tuple[Push, ...] = ()
    discharges: tuple[Entry, ...] = ()

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        sections = {
            name: [entry for part in parts for entry in getattr(part, name)] for name in cls.model_fields
        }
        return cls.model_validate(sections)

    @property
    def rates(self) -> list[Rate]:
        return [dose for dose in self.doses if not dose.is_amount]

    @property
    def amounts(self) -> list[Rate]:
        return [dose for dose in self.doses if dose.is_amount]

    @property
    def pushes(self) -> list[Push | Rate]:
        return [*self.boluses, *self.amounts]

    def entries(self) -> Iterator[tuple[str, Entry]]:
        """Each with its place in the batch."""
        for section, listed in self:
            for position, entry in enumerate(listed):
                yield f"{section}.{position}", entry


def read_batch(sections: Mapping[str, Sequence[object]]) -> FeedBatch:
    try:
        return FeedBatch.model_validate(sections)
    except ValidationError as invalid:
        Refusal.raise_if_any(
            Problem(f"{error['msg']}.", "Nothing of this batch was stored.", ".".join(map(str, error["loc"])))
            for error in invalid.errors()[:_MOST_PROBLEMS]
        )
        raise
