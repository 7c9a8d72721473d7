from django.db import transaction

from ableapp.access.models import User
from ableapp.studies import draft
from ableapp.studies.actions.drafts import save_item
from ableapp.studies.forms import NAME_LENGTH
from ableapp.studies.models import DraftItem, Study
from ableapp.studies.permissions import Can, begin_change
from learners.definition.schema import Plain


@transaction.atomic
def save_rule(
    *, study: Study, rule: Plain, by: User, key: str | None = None, revision: int | None = None
) -> DraftItem:
    """Add a rule, or rewrite the one with this key. It keeps its author, and the mark of a suggested rule."""
    begin_change(by, Can.EDIT, study)
    before = draft.item(study, "advice", key or "").value
    value = before | rule
    value["name"] = value.get("name") or value.get("when", "")[:NAME_LENGTH]
    value["author"] = value.get("author") or by.name
    if before.get("suggested"):
        value["suggested"] = True
    return save_item(study=study, section="advice", key=key, value=value, revision=revision, by=by)
