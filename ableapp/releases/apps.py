from importlib import import_module

from django.apps import AppConfig


class ReleasesConfig(AppConfig):
    name = "ableapp.releases"

    def ready(self) -> None:
        for module in ("actions.imports", "actions.releases", "actions.scoring", "actions.watching", "slots"):
            import_module(f"ableapp.releases.{module}")
