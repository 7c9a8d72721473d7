"""Putting what the data suggest in a prediction study's draft."""

from django.db import transaction

from ableapp.access.models import User
from ableapp.studies import draft
from ableapp.studies.actions.advice import save_rule
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Iteration
from ableapp.studies.permissions import Can, begin_change
from kb.errors import Refusal


@transaction.atomic
def accept_suggestion(*, iteration: Iteration, suggestion: Mapping, by: User, key: str | None = None) -> str:
    """Put a refinement of the rule with this key, or a new rule, in the draft. Returns the rule's name."""
    study, rule = iteration.study, {"when": suggestion["when"], "risk": suggestion["risk"], "suggested": True}
    begin_change(by, Can.EDIT, study)
    if key is None:
        rule |= {"why": suggestion["sentence"]}
    elif draft.item(study, "advice", key).value.get("when") not in (
        iteration.rules[key].when,
        rule["when"],
    ):
        raise Refusal(
            f"This rule has been reworded or removed since iteration {iteration.number}, "
            "and this would undo that.",
            "Run again to get suggestions for its new wording.",
        )
    return save_rule(study=study, key=key, rule=rule, by=by).value["name"]
