from importlib import import_module

from django.apps import AppConfig


class MeetingsConfig(AppConfig):
    name = "ableapp.meetings"

    def ready(self) -> None:
        import_module("ableapp.meetings.slots")
        import_module("ableapp.meetings.news")
        import_module("ableapp.meetings.purging")
