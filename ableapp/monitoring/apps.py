from functools import cached_property

from django.apps import AppConfig


class MonitoringConfig(AppConfig):
    name = "ableapp.monitoring"

    @cached_property
    def kind(self) -> object:
        """For `studies.kinds`."""
        from ableapp.monitoring.kind import KIND

        return KIND
