"""Who may do what in a study. Buttons, pages, actions and the API all ask here."""

from enum import Enum

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from ableapp.access.models import User
from ableapp.jobs.locking import lock
from ableapp.studies.models import Membership, Role, Study


class Can(Enum):
    VIEW = (Role.VIEWER, Role.EDITOR, Role.OWNER)
    EDIT = (Role.EDITOR, Role.OWNER)  # also: run, comment, download cases
    MANAGE = (Role.OWNER,)  # members, sealed cases, releases, deletion


def _places(user: User, study_id: int) -> QuerySet[Membership]:
    study_id = min(study_id, 2**62)  # a larger number would overflow SQLite
    return Membership.objects.filter(user_id=user.pk, user__is_active=True, study_id=study_id)


def _check(role: str | None, needs: Can) -> None:
    """To an outsider, the study does not exist."""
    if role is None:
        raise Http404
    if role not in needs.value:
        who = "an owner" if needs is Can.MANAGE else "an editor or an owner"
        raise PermissionDenied(f"Only {who} of this study can do this. Your role is {role}.")


def membership(user: User, study_id: int, needs: Can = Can.VIEW) -> Membership:
    """The user's place in the study, with the study."""
    member = get_object_or_404(_places(user, study_id).select_related("study__data"))
    _check(member.role, needs)
    return member


def require(user: User, needs: Can, study: Study) -> None:
    """Most pages ask several times, so this reads the role alone."""
    _check(next(iter(_places(user, study.pk).values_list("role", flat=True)), None), needs)


def may(user: User, needs: Can, study: Study) -> bool:
    """For work that runs in someone's name long after they asked for it."""
    return _places(user, study.pk).filter(role__in=needs.value).exists()


def begin_change(user: User, needs: Can, study: Study) -> None:
    """Check permission, and `lock` the study."""
    require(user, needs, study)
    lock(study)
