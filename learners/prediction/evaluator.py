"""What `learners.evaluate` and `able evaluate` call for a prediction study."""

from learners.evaluation import Evaluator
from learners.prediction.run import evaluate
from learners.prediction.scores import export
from learners.prediction.summary import PredictionSummary
from learners.prediction.text import describe

EVALUATOR = Evaluator(
    read_summary=PredictionSummary.model_validate, evaluate=evaluate, describe=describe, export=export
)
