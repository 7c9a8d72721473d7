"""The draft, the cases and the results of a prediction study, with their own types."""

from ableapp.studies.doors import Doors
from ableapp.studies.results import HeldOutCases, Results
from learners.definition.prediction import PredictionDefinition, PredictionDraft
from learners.prediction.summary import PredictionSummary

DOORS = Doors(PredictionDraft, PredictionDefinition, PredictionSummary)

PredictionResults = Results[PredictionDefinition, PredictionSummary]
PredictionHeldOut = HeldOutCases[PredictionDefinition, PredictionSummary]
