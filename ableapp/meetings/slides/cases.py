"""Slides of cases: those that an iteration missed, those against a rule, and one by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ableapp.access.models import User
from ableapp.meetings import agenda
from ableapp.meetings.models import Item
from ableapp.meetings.slides.base import CaseLink, Slide, case_links
from ableapp.studies.kinds import kind_of
from ableapp.studies.parts.base import Panel
from ableapp.studies.parts.results import Verdict
from ableapp.studies.parts.slides import CaseList
from ableapp.studies.results import HeldOutCases, Withheld, open_results
from kb.conditions import Calculation, Condition
from learners.definition import Definition
from learners.evaluation import Summary
from learners.words.advice import opening

LISTED_CASES = 25


@dataclass(frozen=True)
class ListedCase:
    link: CaseLink
    cells: list[str]


@dataclass(frozen=True)
class Listing:
    """A kind's `CaseList`, with a link for each row."""

    sentence: str
    total: int
    columns: list[str]
    rows: list[ListedCase]


@dataclass(frozen=True)
class MissedSlide(Slide):
    template = "meetings/slides/missed.html"

    listing: Listing | None = None


@dataclass(frozen=True)
class RuleSlide(Slide):
    template = "meetings/slides/rule.html"

    opening: str  # such as "When age is above 65"
    direction: str
    verdict: Verdict | None = None  # None if the iteration did not use the rule
    listing: Listing | None = None


@dataclass(frozen=True)
class RemovedRuleSlide(Slide):
    template = "meetings/slides/removed_rule.html"


@dataclass(frozen=True)
class CaseSlide(Slide):
    template = "meetings/slides/case.html"

    panel: Panel | None = None  # None if the iteration has no such case
    has_ids: bool = False
    ids: Sequence[tuple[str, str]] = ()  # each column and its value, once someone has asked for them


def _held_out(item: Item, by: User, why: str) -> HeldOutCases[Definition, Summary] | Withheld:
    return open_results(item.iteration, by=by).held_out(f"{why} in a meeting")


def _keys(cases: CaseList) -> list[int]:
    return [row.key for row in cases.rows]


def _listing(item: Item, cases: CaseList) -> Listing:
    links = case_links(item, _keys(cases))
    rows = [ListedCase(link, row.cells) for link, row in zip(links, cases.rows, strict=True)]
    return Listing(cases.sentence, cases.total, cases.columns, rows)


def missed(item: Item, by: User) -> MissedSlide:
    held_out = _held_out(item, by, "missed")
    if isinstance(held_out, Withheld):
        return MissedSlide(withheld=held_out)
    found = kind_of(item.meeting.study).slides.missed(held_out, LISTED_CASES)
    return MissedSlide(_listing(item, found), cases=_keys(found))


def rule(item: Item, by: User) -> RuleSlide | RemovedRuleSlide:
    kind = kind_of(item.meeting.study)
    advice = agenda.rule_of(item.meeting.study, item.key, item.iteration)
    if advice is None:
        return RemovedRuleSlide()
    results = open_results(item.iteration, by=by)
    was_used = item.key in item.iteration.rules
    verdict = kind.results.verdicts(results.summary).get(advice.name) if was_used else None
    parsed = Calculation.parse(advice.trend) if advice.trend else Condition.parse(advice.when)
    slide = RuleSlide(opening(parsed), kind.drafting.direction_words(advice, results.written), verdict)
    if not verdict:
        return slide
    held_out = _held_out(item, by, f"rule {item.key}")
    if isinstance(held_out, Withheld):
        return replace(slide, withheld=held_out)
    in_words = opening(parsed, kind.drafting.advice_dictionary(held_out.cases))
    against = kind.slides.against(held_out, advice.name, LISTED_CASES)
    return replace(slide, opening=in_words, listing=_listing(item, against), cases=_keys(against))


def case(item: Item, key: int, by: User, *, identified: bool) -> CaseSlide:
    """Only when `identified` does the slide know the hospital's ids."""
    kind = kind_of(item.meeting.study)
    held_out = _held_out(item, by, f"case {key} with identifiers" if identified else f"case {key}")
    if isinstance(held_out, Withheld):
        return CaseSlide(withheld=held_out)
    cells = held_out.cases.cells
    case_key = kind.links.case_of(key)
    if case_key not in cells.index:
        return CaseSlide()
    id_columns = dict.fromkeys(held_out.cases.ids)
    ids = [(column, cells.at[case_key, column]) for column in id_columns] if identified else []
    return CaseSlide(kind.slides.case(held_out, key), bool(id_columns), ids)
