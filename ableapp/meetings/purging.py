"""A purged column leaves the meetings' copies of rules and changes. What people typed stays."""

from ableapp.datasets.actions.purging import AFTERWARDS, Purge
from ableapp.meetings.agenda import quoted
from ableapp.meetings.models import Item
from ableapp.meetings.values import MinutedDecision, MinutedItem, Minutes
from ableapp.studies.actions.scrubbing import scrubbed
from ableapp.studies.models import Subject


def _forget(purge: Purge) -> None:
    study = purge.study
    for decision in study.decisions.filter(subject=Subject.RULE):
        decision.about = _retitled(decision.about, purge)
        decision.rule = scrubbed(decision.rule, decision.key, purge.variables)
        decision.save(update_fields=["about", "rule"])
    for item in Item.objects.filter(meeting__study=study, subject=Subject.RULE):
        item.title = _retitled(item.title, purge)
        item.save(update_fields=["title"])
    for meeting in study.meetings.all():
        if meeting.minutes:
            meeting.minutes = _minutes(meeting.minutes, purge)
            meeting.save(update_fields=["minutes"])


def _retitled(title: str, purge: Purge) -> str:
    for before, after in purge.renamed.items():
        title = title.replace(quoted(before), quoted(after))
    return title


def _minutes(minutes: Minutes, purge: Purge) -> Minutes:
    def item(one: MinutedItem) -> MinutedItem:
        changes = tuple(purge.changes_kept(one.changes))
        return one.model_copy(update={"title": _retitled(one.title, purge), "changes": changes})

    def decision(one: MinutedDecision) -> MinutedDecision:
        return one.model_copy(update={"title": _retitled(one.title, purge)})

    kept = {
        "items": tuple(map(item, minutes.items)),
        "decisions": tuple(map(decision, minutes.decisions)),
        "earlier": tuple(map(decision, minutes.earlier)),
    }
    return minutes.model_copy(update=kept)


AFTERWARDS.append(_forget)
