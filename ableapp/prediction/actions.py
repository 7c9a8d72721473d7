"""Putting what the data suggest in a prediction study's draft."""

from django.db import transaction

from ableapp.access.models import User
from ableapp.studies import draft
from ableapp.studies.actions.advice import save_rule
from ableapp.studies.models import Iteration
from ableapp.studies.permissions import Can, begin_change
from kb.errors import Refusal
from learners.suggestions.results import Suggestion


@transaction.atomic
def accept_suggestion(
    *, iteration: Iteration, suggestion: Suggestion, by: User, key: str | None = None
) -> str:
    """Put a refinement of the rule with this key, or a new rule, in the draft. Returns the rule's name."""
    study = iteration.study
    begin_change(by, Can.EDIT, study)
    rule = {"when": suggestion.when, "risk": suggestion.risk, "suggested": True}
    if key is None:
        return save_rule(study=study, key=None, rule=rule | {"why": suggestion.sentence}, by=by).rule.name
    drafted_when = draft.item(study, "advice", key).value.get("when")
    if drafted_when not in (iteration.rules[key].when, suggestion.when):
        raise Refusal(
            f"This rule has been reworded or removed since iteration {iteration.number}, "
            "and this would undo that.",
            "Run again to get suggestions for its new wording.",
        )
    return save_rule(study=study, key=key, rule=rule, by=by).rule.name
