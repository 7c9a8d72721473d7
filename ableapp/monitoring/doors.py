"""The draft, the cases and the results of a monitoring study, with their own types."""

from ableapp.studies.doors import Doors
from ableapp.studies.results import HeldOutCases, Results
from learners.definition.monitoring import MonitoringDefinition, MonitoringDraft
from learners.monitoring.summary import MonitoringSummary

DOORS = Doors(MonitoringDraft, MonitoringDefinition, MonitoringSummary)

MonitoringResults = Results[MonitoringDefinition, MonitoringSummary]
MonitoringHeldOut = HeldOutCases[MonitoringDefinition, MonitoringSummary]
