"""The knowledge of a monitoring study. Its fields are the keys of `[knowledge]` in the study file."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, StringConstraints, model_validator

from kb.dictionary.levels import fold
from kb.frozen import Frozen

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
TABLES = ("products", "effects", "relations", "rules")


class Product(Frozen):
    name: Name  # as the records spell it, in any case
    substance: Name


class DrugEffect(Frozen):
    """More of the substance moves the vital sign this way: at any dose, or from `low` to below `high`.

    "none" says that it does not move it at any dose, which is more than having no row.
    """

    substance: Name
    vital: Name
    direction: Literal["up", "down", "none"]
    low: NonNegativeFloat | None = None
    high: PositiveFloat | None = None
    unit: str = ""

    @property
    def banded(self) -> bool:
        return self.low is not None or self.high is not None


class Relation(Frozen):
    """When a drug moves `vital`, `follower` moves too."""

    vital: Name
    follower: Name
    way: Literal["same", "opposite"] = "same"


class KnowledgeRule(Frozen):
    name: Name
    description: str = ""
    text: str  # one clause or several
    enabled: bool = True


def findings_in(text: str) -> set[str]:
    """The columns of the stays that a rule's text names.

    >>> findings_in("patient(P, ward, geriatric) & age(P, A) & A > 80 -> frail(P).")
    {'ward'}
    """
    named = re.findall(r"""\bpatient\s*\([^,]+,\s*(?:"([^"]+)"|([^\W_A-Z]\w*))""", text)
    return {fold("".join(spellings)) for spellings in named}


@cache
def _starter() -> dict[str, Any]:
    return tomllib.loads(files("kb.effects").joinpath("starter.toml").read_text(encoding="utf-8"))


def _from_starter(table: str) -> Any:
    return Field(default_factory=lambda: _starter()[table], validate_default=True)


class Knowledge(Frozen):
    """Each table that is left out is the starter's: an example that no physician has approved."""

    file: str | None = None  # facts and rules that take the starter's place
    products: tuple[Product, ...] = _from_starter("products")
    effects: tuple[DrugEffect, ...] = _from_starter("effects")
    relations: tuple[Relation, ...] = _from_starter("relations")
    rules: tuple[KnowledgeRule, ...] = _from_starter("rules")
    # Follows the sampling when unset.
    response_minutes: PositiveFloat | None = Field(default=None, le=24 * 60)
    approved_by: str = ""

    @model_validator(mode="before")
    @classmethod
    def _a_file_replaces_the_starter(cls, given: Any) -> Any:
        return dict.fromkeys(TABLES, ()) | given if isinstance(given, dict) and given.get("file") else given
