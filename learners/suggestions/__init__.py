"""The model's answer to the physician: refinements of a rule, new rules, and where it errs."""

from kb.lazy import exports

_HOMES = {"for_model": "learners.suggestions.report", "for_rule": "learners.suggestions.report"}
__all__ = list(_HOMES)
__getattr__ = exports(_HOMES)
