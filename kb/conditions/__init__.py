"""The one small language of advice, populations, outcomes, filters and derived variables."""

from kb.conditions.builder import OPERATORS, from_builder, to_builder
from kb.conditions.condition import Calculation, Condition, Formula
from kb.conditions.derived import complete_formulas, formula_problems, sources, with_derived
from kb.conditions.findings import from_findings
from kb.conditions.tokens import quote
from kb.conditions.trends import Trend, trend_in

__all__ = [
    "OPERATORS",
    "Calculation",
    "Condition",
    "Formula",
    "Trend",
    "complete_formulas",
    "formula_problems",
    "from_builder",
    "from_findings",
    "quote",
    "sources",
    "to_builder",
    "trend_in",
    "with_derived",
]
