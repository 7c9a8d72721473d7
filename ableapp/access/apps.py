from typing import TYPE_CHECKING

from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in

if TYPE_CHECKING:
    from ableapp.access.models import User


def _audit_sign_in(user: "User", **_: object) -> None:
    from ableapp.access import audit

    audit.record("signed in", by=user)


class AccessConfig(AppConfig):
    name = "ableapp.access"

    def ready(self) -> None:
        user_logged_in.connect(_audit_sign_in)
