from importlib import import_module

from django.apps import AppConfig


class BedsideConfig(AppConfig):
    name = "ableapp.bedside"

    def ready(self) -> None:
        import_module("ableapp.bedside.slots")
        import_module("ableapp.bedside.chores")
        import_module("ableapp.bedside.purging")
