"""The records' mapping: the keys of a study file that say how its tables are read."""

from typing import Literal

from pydantic import ConfigDict, Field, field_validator

from kb.frozen import Frozen

Role = Literal["stays", "vitals", "doses", "boluses"]
Action = Literal["start", "rate", "stop", "bolus", "ignore"]
TimeUnit = Literal["minutes", "hours", "days", "seconds", "clock"]
IGNORE = "ignore"  # as the meaning of a name, a unit or a word: leave its rows out


class _Named(Frozen):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    sources: tuple[str, ...] = Field(default=(), alias="from")  # the file's names, the preferred one first
    unit: str = ""


class VitalSettings(_Named):
    """One vital sign or other timed measurement. What is left unset takes the vital sign's default."""

    label: str = ""
    plausible: tuple[float, float] | None = None
    min_change: float | None = Field(default=None, gt=0)
    window: int | None = Field(default=None, ge=2, le=10_080)  # minutes; by default it follows the sampling

    @field_validator("plausible")
    @classmethod
    def _lowest_first(cls, bounds: tuple[float, float] | None) -> tuple[float, float] | None:
        if bounds and bounds[0] >= bounds[1]:
            raise ValueError("The lowest plausible value must come first, and be below the highest.")
        return bounds


class DrugSettings(_Named):
    """One drug: its names in the file, and the unit to which its rates are converted."""

    highest: float | None = Field(default=None, gt=0)  # plausible rate, in that unit


class _Written(Frozen):
    """The answers about one name, as the tables write it."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    meaning: str | None = Field(default=None, alias="is", min_length=1)
    unit: str | None = None  # where the table states none
    units: dict[str, str] = {}  # what each of the table's own spellings means


class Measurement(_Written):
    """`meaning` is a vital sign, one of its usual names such as `nibp_mean`, or a name of the study's own."""


class Product(_Written):
    """`meaning` is a drug. A concentration is written as "4 mg/50 mL", or is "unknown"."""

    concentration: str | None = None  # where the table states none
    concentrations: dict[str, str] = {}  # what each of the table's own spellings means


class Charting(Frozen):
    """The habits of one table."""

    time_unit: TimeUnit | None = None  # of times that are bare numbers
    weight_unit: Literal["kg", "lb"] | None = None
    rates: Literal["changes", "repeated"] | None = None  # whether an unchanged rate is charted again
    syringes: Literal["overlap", "one_pump"] | None = None  # of a drug that is charted under two names
    actions: dict[str, Action] = {}  # by the table's word


class Columns(Frozen):
    """What a table holds and which column is which. Unset is proposed from the table; "" means none."""

    holds: Role | None = None
    stay: str | None = None
    patient: str | None = None
    age: str | None = None
    sex: str | None = None
    weight_kg: str | None = None
    height_cm: str | None = None
    emergency: str | None = None
    los_min: str | None = None
    admitted: str | None = None
    discharged: str | None = None
    time: str | None = None  # of a reading or a bolus, or the start of a dose
    date: str | None = None  # where `time` is only the time of day
    variable: str | None = None  # without it, every other column is a measurement
    value: str | None = None
    end: str | None = None  # without it, the doses are charted rates
    end_known: str | None = None
    drug: str | None = None
    rate: str | None = None
    action: str | None = None  # what was done, such as "Stopped"
    concentration: str | None = None
    route: str | None = None  # any but the intravenous becomes part of the drug's name
    amount: str | None = None
    unit: str | None = None

    def named(self) -> dict[str, str]:
        """The column for each field that has one."""
        return {field: column for field, column in self if column and field != "holds"}


class RecordSettings(Frozen):
    vitals: dict[str, VitalSettings] = {}
    drugs: dict[str, DrugSettings] = {}
    columns: dict[str, Columns] = {}  # by the table's name
    measurements: dict[str, Measurement] = {}  # by the name in the tables
    products: dict[str, Product] = {}  # by the name in the tables
    charting: dict[str, Charting] = {}  # by the table's name
    # How long a charted rate stands, unrenewed, in every table. It overrides their `rates`.
    hold_minutes: int | None = Field(default=None, ge=1, le=525_600)
    date_order: Literal["dmy", "mdy"] | None = None  # for times such as 03/04/2024 that leave it open
