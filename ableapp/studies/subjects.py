"""The things that people comment on and decide about."""

import re

from django.urls import reverse
from django.urls.converters import StringConverter

from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Study, Subject


class RuleKey(StringConverter):
    regex = "[0-9a-f]{12}"


def is_key(subject: str, key: str) -> bool:
    return bool(re.fullmatch(RuleKey.regex if subject == Subject.RULE else r"[0-9]{1,18}", key))


def url(study: Study, subject: str, key: str) -> str:
    if subject == Subject.CASE:
        return kind_of(study).links.case_url(study, key)
    return reverse("studies:rule" if subject == Subject.RULE else "studies:iteration", args=[study.pk, key])
