"""The items of an agenda. These functions only read: the items that they make are not saved."""

from typing import NamedTuple

from django.template.defaultfilters import pluralize

from ableapp.meetings.models import Item, Meeting, Topic
from ableapp.studies import draft
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration, Study, Subject
from ableapp.studies.pages import latest_iteration
from ableapp.studies.results import withheld
from ableapp.studies.sealed_subjects import unsealed
from kb.errors import Refusal
from learners.definition import Rule

WITHHELD = "Its cases are withheld, because some were sealed after it ran"
TITLES = {
    Topic.HISTORY: "The story so far",
    Topic.ITERATION: "Iteration {}",
    Topic.MISSED: "What iteration {} missed",
    Topic.DECISIONS: "Decisions",
}


def current_iteration(study: Study) -> Iteration:
    if latest := latest_iteration(study):
        return latest
    raise Refusal("There are no results to talk about yet.", "Run the study first.")


def items(meeting: Meeting) -> list[Item]:
    return unsealed(meeting.study, meeting.items.all())


def open_comments(count: int) -> str:
    return f"{count} open comment{pluralize(count)}" if count else "No comment is open"


def recounted(meeting: Meeting) -> list[Item]:
    """The items, each with a reason that is still true: cases get sealed, and comments settled."""
    listed = items(meeting)
    for item in listed:
        if item.topic == Topic.MISSED and withheld(item.iteration):
            item.why = WITHHELD
        elif item.topic == Topic.COMMENTS:
            waiting = meeting.study.comments.filter(subject=item.subject, key=item.key, is_open=True)
            item.why = open_comments(waiting.count())
    return listed


def standing_iteration(meeting: Meeting) -> Iteration:
    """Where the study stands, or stood when the meeting closed."""
    if meeting.minutes:
        return meeting.study.iterations.get(number=meeting.minutes.iteration)
    return current_iteration(meeting.study)


def rule_of(study: Study, key: str, iteration: Iteration) -> Rule | None:
    """As the iteration has it, or else the draft."""
    if key in iteration.rules:
        return iteration.rules[key]
    item = draft.item(study, "advice", key)
    return item.rule if item.revision else None


def quoted(rule_name: str) -> str:
    return f"“{rule_name[:250]}”"


def name_of(study: Study, subject: str, key: str, iteration: Iteration, *, with_noun: bool = False) -> str:
    if subject == Subject.CASE:
        return kind_of(study).links.case_label(int(key))
    if subject == Subject.ITERATION:
        return f"Iteration {key}"
    rule = rule_of(study, key, iteration)
    if rule is None:
        return "A removed rule"
    name = quoted(rule.name)
    return f"{rule.noun.capitalize()} {name}" if with_noun else name


def of_iteration(topic: Topic, iteration: Iteration, why: str = "", title: str = "") -> Item:
    title = title or TITLES[topic].format(iteration.number)
    key = str(iteration.number)
    return Item(topic=topic, title=title, why=why, subject=Subject.ITERATION, key=key, iteration=iteration)


def comparison(before: Iteration, iteration: Iteration, why: str = "") -> Item:
    title = f"Iteration {iteration.number} beside iteration {before.number}"
    item = of_iteration(Topic.COMPARISON, iteration, why, title)
    item.before = before
    return item


def of_subject(study: Study, subject: str, key: str, current: Iteration, why: str = "") -> Item:
    """A case or a rule as the `current` iteration has it, or an iteration's own results."""
    title = name_of(study, subject, key, current, with_noun=True)
    shown = current
    if subject == Subject.ITERATION:
        shown = study.iterations.finished().filter(number=key).first() or current
    return Item(topic=Topic(subject), title=title, why=why, subject=subject, key=key, iteration=shown)


def pinned(study: Study, subject: str, key: str, current: Iteration, by: str) -> Item:
    item = of_subject(study, subject, key, current, f"Pinned by {by}")
    item.is_pinned = True
    return item


class Identity(NamedTuple):
    """Equal for two items that would show the same."""

    topic: str
    subject: str = ""
    key: str = ""
    iteration_id: int | None = None
    before_id: int | None = None
    own_words: str = ""


def identity(item: Item) -> Identity:
    if item.topic in (Topic.HISTORY, Topic.DECISIONS):
        return Identity(item.topic)
    if item.topic == Topic.COMMENTS:
        return Identity(item.topic, item.subject, item.key)
    own_words = item.title if item.topic == Topic.OTHER else ""
    return Identity(item.topic, item.subject, item.key, item.iteration_id, item.before_id, own_words)


def lacking(listed: list[Item], offered: list[Item]) -> list[Item]:
    """Those `offered` that would show something new, each once."""
    known = set(map(identity, listed))
    new = []
    for item in offered:
        if identity(item) not in known:
            known.add(identity(item))
            new.append(item)
    return new
