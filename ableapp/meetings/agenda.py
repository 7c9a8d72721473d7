"""What a meeting could talk about. These functions only read: their items are not saved."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from ableapp.access.models import User
from ableapp.meetings import parts
from ableapp.meetings.models import Item, Meeting, Topic
from ableapp.studies import draft
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration, Study, Subject
from ableapp.studies.pages import latest_iteration
from ableapp.studies.results import Withheld, open_results
from kb.errors import Refusal
from learners.definition import Rule

NEWEST_ITERATIONS = 6  # the history's slide speaks for the others
TITLES = {
    Topic.HISTORY: "The story so far",
    Topic.ITERATION: "Iteration {}",
    Topic.MISSED: "What iteration {} missed",
    Topic.DECISIONS: "Decisions",
}


def standing(study: Study) -> Iteration:
    if latest := latest_iteration(study):
        return latest
    raise Refusal("There are no results to talk about yet.", "Run the study first.")


def items(meeting: Meeting) -> list[Item]:
    return parts.unsealed(meeting.study, meeting.items.all())


def rule_of(study: Study, key: str, iteration: Iteration) -> Rule | None:
    """As the iteration has it, or else the draft."""
    if key in iteration.rules:
        return iteration.rules[key]
    item = draft.item(study, "advice", key)
    return item.rule if item.revision else None


def name_of(study: Study, subject: str, key: str, iteration: Iteration) -> str:
    if subject == Subject.CASE:
        return kind_of(study).links.case_label(int(key))
    if subject == Subject.ITERATION:
        return f"Iteration {key}"
    rule = rule_of(study, key, iteration)
    return f"“{rule.name[:250]}”" if rule else "A removed rule"


def of_iteration(topic: Topic, iteration: Iteration, why: str = "", title: str = "") -> Item:
    title = title or TITLES[topic].format(iteration.number)
    key = str(iteration.number)
    return Item(topic=topic, title=title, why=why, subject=Subject.ITERATION, key=key, iteration=iteration)


def comparison(before: Iteration, iteration: Iteration, why: str = "") -> Item:
    title = f"Iteration {iteration.number} beside iteration {before.number}"
    item = of_iteration(Topic.COMPARISON, iteration, why, title)
    item.before = before
    return item


def of_subject(study: Study, subject: str, key: str, latest: Iteration, why: str = "") -> Item:
    name = name_of(study, subject, key, latest)
    if subject == Subject.ITERATION:
        latest = study.iterations.finished().filter(number=key).first() or latest
    title = f"Rule {name}" if name.startswith("“") else name
    return Item(topic=Topic(subject), title=title, why=why, subject=subject, key=key, iteration=latest)


def identity(item: Item) -> tuple[object, ...]:
    """Equal for two items that would show the same."""
    if item.topic in (Topic.HISTORY, Topic.DECISIONS):
        return (item.topic,)
    if item.topic == Topic.COMMENTS:
        return (item.topic, item.subject, item.key)
    return (item.topic, item.title, item.key, item.iteration_id)


def _last_misses(iterations: list[Iteration], by: User) -> Iterator[Item]:
    """Of the first of these iterations that missed anything."""
    for iteration in iterations:
        held_out = open_results(iteration, by=by).held_out("agenda")
        if isinstance(held_out, Withheld):
            yield of_iteration(Topic.MISSED, iteration, "Its cases are withheld until a new run")
            return
        if missed := kind_of(iteration.study).slides.missed(held_out, 0).total:
            yield of_iteration(Topic.MISSED, iteration, f"{missed:,} missed")
            return


def _results(meeting: Meeting, latest: Iteration, by: User) -> Iterator[Item]:
    study, finished = meeting.study, meeting.study.iterations.finished().listed()
    shown = Item.objects.filter(meeting__study=study, meeting__number__lt=meeting.number, shown=True)
    new = finished.exclude(
        pk__in=shown.filter(topic__in=[Topic.ITERATION, Topic.COMPARISON]).values("iteration")
    )
    if previous := meeting.previous():
        new = new.filter(job__ended_at__gt=previous.created_at)
    newest = list(new.reverse()[:NEWEST_ITERATIONS])[::-1]
    if newest and finished.count() > 1:
        yield of_iteration(Topic.HISTORY, latest)
    yield from (of_iteration(Topic.ITERATION, one, "A new result") for one in newest)
    # After a return to an old iteration, the newest has not been talked about either.
    also = [
        study.iterations.get(pk=one.pk)
        for one in newest[-1:]
        if one.number > latest.number and not one.batch_id
    ]
    found = chain.from_iterable(
        _faults(one, newest if one == latest else [], shown, by) for one in [latest, *also]
    )
    yield from {identity(item): item for item in found}.values()


def _faults(iteration: Iteration, others: list[Iteration], shown: QuerySet[Item], by: User) -> Iterator[Item]:
    """Its misses, or else those of the last of the `others` that has any; and its contradicted rules."""
    study = iteration.study
    reviewed = set(shown.filter(iteration=iteration).values_list("topic", "key"))
    if (Topic.MISSED, str(iteration.number)) not in reviewed:
        yield from _last_misses([iteration, *reversed(others)], by)
    verdicts = kind_of(study).results.verdicts(iteration.result)
    for key, rule in iteration.rules.items():
        verdict = verdicts.get(rule.name)
        if verdict and verdict.verdict == "contradicted" and (Topic.RULE, key) not in reviewed:
            yield of_subject(study, Subject.RULE, key, iteration, "The cases contradict it")


def _raised(study: Study, latest: Iteration) -> Iterator[Item]:
    for pin in parts.unsealed(study, study.pins.select_related("author")):
        yield of_subject(study, pin.subject, pin.key, latest, f"Pinned by {pin.author}")
    comments = parts.unsealed(study, study.comments.filter(is_open=True).defer("text"))
    for (subject, key), count in Counter((one.subject, one.key) for one in comments).items():
        item = of_subject(study, subject, key, latest, f"{count} open comment{pluralize(count)}")
        name = name_of(study, subject, key, latest)
        item.topic, item.title = Topic.COMMENTS, f"Comments on {name[0].lower()}{name[1:]}"
        yield item


def proposal(meeting: Meeting, by: User) -> list[Item]:
    """What has happened since the last meeting, and what that one did not get to."""
    latest = standing(meeting.study)
    return [
        *_results(meeting, latest, by),
        *_raised(meeting.study, latest),
        of_iteration(Topic.DECISIONS, latest),
    ]
