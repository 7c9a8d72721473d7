from django.apps import AppConfig


class MonitoringConfig(AppConfig):
    name = "ableapp.monitoring"

    def ready(self) -> None:
        from ableapp.monitoring.kind import KIND

        self.kind = KIND
