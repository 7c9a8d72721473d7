"""What an evaluation of a monitoring study found, as typed values and in words."""

from learners.monitoring.summary.study import MonitoringSummary

__all__ = ["MonitoringSummary"]
