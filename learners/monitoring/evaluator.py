"""What `learners.evaluate` and `able evaluate` call for a monitoring study."""

from learners.evaluation import Evaluator
from learners.monitoring.evaluation.results import export
from learners.monitoring.evaluation.run import evaluate
from learners.monitoring.summary import MonitoringSummary
from learners.monitoring.summary.text import describe

EVALUATOR = Evaluator(
    read_summary=MonitoringSummary.model_validate, evaluate=evaluate, describe=describe, export=export
)
