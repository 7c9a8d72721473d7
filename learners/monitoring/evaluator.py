"""What `learners.evaluate` and `able evaluate` call for a monitoring study."""

from learners.evaluation import Evaluator
from learners.monitoring.evaluation.results import export
from learners.monitoring.evaluation.run import evaluate
from learners.monitoring.evaluation.text import describe

EVALUATOR = Evaluator(read_summary=dict, evaluate=evaluate, describe=describe, export=export)
