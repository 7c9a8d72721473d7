from importlib import import_module

from django.apps import AppConfig


class PredictionConfig(AppConfig):
    name = "ableapp.prediction"

    def ready(self) -> None:
        from ableapp.prediction.kind import KIND

        self.kind = KIND
        import_module("ableapp.prediction.slots")
