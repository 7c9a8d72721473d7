from importlib import import_module

from django.apps import AppConfig


def _chores() -> None:
    # The libraries load slowly, and most commands need none.
    from ableapp.bedside.actions.wards import delete_expired
    from ableapp.bedside.inference import heal

    heal()
    delete_expired()


class BedsideConfig(AppConfig):
    name = "ableapp.bedside"

    def ready(self) -> None:
        import_module("ableapp.bedside.slots")
        import_module("ableapp.jobs.queue").CHORES.append(_chores)
