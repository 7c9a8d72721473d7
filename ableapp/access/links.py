from dataclasses import dataclass

from django.conf import settings
from django.http import HttpRequest


@dataclass(frozen=True)
class ShareableLink:
    """What templates/parts/link.html shows."""

    url: str
    is_local: bool  # it works only on this computer


def shareable(request: HttpRequest, path: str) -> ShareableLink:
    if settings.ABLE_URL:
        return ShareableLink(settings.ABLE_URL + path, is_local=False)
    return ShareableLink(request.build_absolute_uri(path), is_local=True)
