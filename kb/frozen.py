"""The bases of the values that cross a package's boundary."""

from pydantic import BaseModel, ConfigDict, JsonValue


class Frozen(BaseModel):
    """The base of every part of a study's definition: immutable, and strict about unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Result(Frozen):
    """The base of every part of a summary. `model_validate` reads back what `to_data` wrote."""

    def to_data(self) -> dict[str, JsonValue]:
        """Plain data for JSON. A field that was never given is left out, so stored data round-trip."""
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True)
