"""What each item of the agenda puts on the screen."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ableapp.access.models import User
from ableapp.meetings import agenda, decisions
from ableapp.meetings.models import Item, Topic
from ableapp.studies import comparison, history
from ableapp.studies.kinds import Mapping, kind_of
from ableapp.studies.models import Subject
from ableapp.studies.parts.base import Panel
from ableapp.studies.parts.slides import CaseList
from ableapp.studies.results import HeldOutCases, Withheld, open_results
from kb.conditions import Condition
from learners.definition import Definition
from learners.evaluation import Summary

LISTED_CASES = 25
CHANGED_CASES = 6
STORY_STEPS = 4


@dataclass(frozen=True)
class Slide:
    template: str
    context: Mapping = field(default_factory=dict)
    cases: list[int] = field(default_factory=list)  # those that can be opened from it, in order

    @property
    def panel(self) -> Panel:
        return Panel(f"meetings/slides/{self.template}.html", self.context)


def _held_out(item: Item, by: User, why: str) -> HeldOutCases[Definition, Summary] | Withheld:
    return open_results(item.iteration, by=by).held_out(f"{why} in a meeting")


def _withheld(withheld: Withheld) -> Slide:
    return Slide("withheld", {"withheld": withheld})


def _listing(item: Item, template: str, listing: CaseList, **context: object) -> Slide:
    name_of = kind_of(item.meeting.study).links.case_label
    rows = [{"cells": row.cells, "name": name_of(row.key), "url": item.url(row.key)} for row in listing.rows]
    return Slide(template, context | {"listing": listing, "rows": rows}, [row.key for row in listing.rows])


def _history(item: Item, by: User) -> Slide:
    iterations = list(item.meeting.study.iterations.finished().listed())
    return Slide("history", {"story": history.chart(iterations), "steps": iterations[-STORY_STEPS:]})


def _iteration(item: Item, by: User) -> Slide:
    study, iteration = item.meeting.study, item.iteration
    context = {
        "brief": kind_of(study).results.brief(iteration.result, iteration.definition),
        "withheld": open_results(iteration, by=by).withheld,
        "is_old": iteration.number < agenda.standing(study).number,
    }
    return Slide("iteration", context)


def _comparison(item: Item, by: User) -> Slide:
    study, before, after = item.meeting.study, item.before, item.iteration
    assert before is not None
    briefs = [
        (one, kind_of(study).results.brief(one.result, one.definition))
        for one in (before, after)
        if one.headline
    ]
    if not after.headline:
        return Slide("running", {"briefs": briefs})
    pairing = comparison.pair(open_results(before, by=by), open_results(after, by=by))
    name_of = kind_of(study).links.case_label
    tests = []
    opened: list[int] = []
    for test in pairing.differing if len(pairing.tests) > 1 else pairing.tests:
        lists = []
        for words, keys in test.lists.values():
            opened += keys[:CHANGED_CASES]
            links = [(name_of(key), item.url(key)) for key in keys[:CHANGED_CASES]]
            lists.append({"words": words, "count": len(keys), "links": links})
        tests.append({"title": test.title, "verdict": test.verdict, "lists": lists})
    context = {
        "briefs": briefs,
        "pairing": pairing,
        "tests": tests,
        "flags": list(dict.fromkeys([*pairing.flags, *(flag.words for flag in after.headline.flags)])),
        "labels": history.figure_labels([before, after]),
        "totals": [(one, history.figures_by_label(one)) for one in (before, after)],
    }
    return Slide("comparison", context, list(dict.fromkeys(opened)))


def _missed(item: Item, by: User) -> Slide:
    held_out = _held_out(item, by, "missed")
    if isinstance(held_out, Withheld):
        return _withheld(held_out)
    return _listing(item, "missed", kind_of(item.meeting.study).slides.missed(held_out, LISTED_CASES))


def _rule(item: Item, by: User) -> Slide:
    iteration = item.iteration
    kind = kind_of(item.meeting.study)
    rule = agenda.rule_of(item.meeting.study, item.key, iteration)
    if rule is None:
        return Slide("rule")
    verdict = kind.results.verdicts(iteration.result).get(rule.name) if item.key in iteration.rules else None
    context = {
        "rule": rule,
        "verdict": verdict,
        "direction": kind.drafting.direction_words(rule, iteration.written),
    }
    if not verdict:
        return Slide("rule", context | {"said": rule.when})
    held_out = _held_out(item, by, f"rule {item.key}")
    if isinstance(held_out, Withheld):
        return Slide("rule", context | {"said": rule.when, "withheld": held_out})
    said = Condition.parse(rule.when).words(kind.drafting.advice_dictionary(held_out.cases))
    return _listing(
        item, "rule", kind.slides.against(held_out, rule.name, LISTED_CASES), said=said, **context
    )


def case(item: Item, key: int, by: User, *, identified: bool = False) -> Slide:
    """Only when `identified` does the slide know the hospital's ids."""
    kind = kind_of(item.meeting.study)
    held_out = _held_out(item, by, f"case {key}{' with identifiers' if identified else ''}")
    if isinstance(held_out, Withheld):
        return _withheld(held_out)
    cases = held_out.cases
    case_key = kind.links.case_of(key)
    if case_key not in cases.cells.index:
        return Slide("case")
    context = {"shown": kind.slides.case(held_out, key), "has_ids": bool(cases.ids)}
    ids = cases.cells.loc[case_key, list(dict.fromkeys(cases.ids))]
    return Slide("case", context | {"ids": list(ids.items()) if identified else []})


def _comments(item: Item, by: User) -> Slide:
    comments = item.meeting.study.comments.filter(subject=item.subject, key=item.key).select_related("author")
    slide = Slide("comments", {"comments": comments.order_by("-is_open", "-id")})
    if item.subject == Subject.CASE:
        slide.context["case_url"] = item.url(int(item.key))
        return replace(slide, cases=[int(item.key)])
    if item.subject == Subject.RULE:
        slide.context["rule"] = agenda.rule_of(item.meeting.study, item.key, item.iteration)
    return slide


def _decisions(item: Item, by: User) -> Slide:
    own, earlier = decisions.of_meeting(item.meeting.study, item.meeting.number)
    return Slide("decisions", {"own": own, "earlier": earlier})


BUILDERS: dict[str, Callable[[Item, User], Slide]] = {
    Topic.HISTORY: _history,
    Topic.ITERATION: _iteration,
    Topic.COMPARISON: _comparison,
    Topic.MISSED: _missed,
    Topic.RULE: _rule,
    Topic.COMMENTS: _comments,
    Topic.DECISIONS: _decisions,
    Topic.OTHER: lambda item, by: Slide("other"),
}
