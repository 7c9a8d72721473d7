"""One whole evaluation of a monitoring study, and the policy that it leaves for the bedside."""

from kb.lazy import exports

_HOMES = {
    "MonitoringSummary": "learners.monitoring.summary",
    "Policy": "learners.monitoring.learning.policy",
    "StateSpec": "learners.monitoring.state.variables",
    "fit_final": "learners.monitoring.evaluation.run",
    "headline": "learners.monitoring.summary.wording",
    "recommend": "learners.monitoring.bedside.recommendations",
    "state_at": "learners.monitoring.state.values",
    "validate": "learners.monitoring.evaluation.run",
}
__all__ = list(_HOMES)
__getattr__ = exports(_HOMES)
