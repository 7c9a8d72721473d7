"""What the bedside adds to the pages of a monitoring study."""

from typing import TYPE_CHECKING

from django.template import Context

from ableapp.bedside.models import Mark
from ableapp.web.templatetags.layout import fills

if TYPE_CHECKING:
    from ableapp.bedside.gaps import ShownGap
    from ableapp.bedside.marks import Agreement


def _is_monitoring(context: Context) -> bool:
    return context["study"].kind_name == "monitoring"


@fills("navigation", "bedside/slots.html#navigation")
def navigation(context: Context) -> dict[str, str] | None:
    return {} if _is_monitoring(context) else None


@fills("release", "bedside/slots.html#release")
def release(context: Context) -> dict[str, "Agreement"] | None:
    if not _is_monitoring(context):
        return None
    # The libraries load slowly, and most commands need none.
    from ableapp.bedside.marks import agreement
    from ableapp.bedside.queries import unsealed_marks

    return {"agreement": agreement(unsealed_marks(context["study"]).filter(ward__release=context["release"]))}


@fills("knowledge", "bedside/slots.html#knowledge")
def knowledge(context: Context) -> dict[str, list["ShownGap"]]:
    from ableapp.bedside.gaps import gaps_of  # as above

    return {"gaps": gaps_of(context["study"])}


@fills("case", "bedside/slots.html#case")
def case(context: Context) -> dict[str, int] | None:
    if not _is_monitoring(context):
        return None
    return {"replayed": context["request"].resolver_match.kwargs.get("key")}


@fills("comment", "bedside/slots.html#comment")
def comment(context: Context) -> dict[str, Mark] | None:
    if not _is_monitoring(context):
        return None
    mark = Mark.objects.filter(comment=context["comment"]).exclude(recommendation=None).first()
    return {"mark": mark} if mark else None
