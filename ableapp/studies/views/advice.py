"""The list of a study's rules, trends and safeguards, and the history of one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_list_or_404, redirect, render

from ableapp.access.requests import Request
from ableapp.studies import advice, draft, draft_history, history, revisions
from ableapp.studies.actions.advice import save_rule
from ableapp.studies.actions.drafts import remove_item
from ableapp.studies.cases import Cases, open_cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.layout import layout_of
from ableapp.studies.models import DraftItem, Iteration, Study
from ableapp.studies.pages import latest_iteration, study_page
from ableapp.studies.parts.results import Verdict
from ableapp.studies.permissions import Can
from kb.errors import Refusal
from learners.definition import Draft, Rule, Statement
from learners.definition.base import STATEMENT_SECTIONS
from learners.words.advice import opening, strength_words


@dataclass(frozen=True)
class ListedRule:
    item: DraftItem
    rule: Statement
    opening: str = ""  # its condition or its calculation, read back
    direction: str = ""
    strength: str = ""
    problem: str = ""  # instead of those, why it does not fit
    verdict: Verdict | None = None  # of the latest iteration, if that tested this very rule
    url: str = ""
    was_tested_otherwise: bool = False  # for another outcome, or on other patients


def _read_back(cases: Cases[Draft], item: DraftItem) -> ListedRule:
    rule = item.statement
    drafting = kind_of(cases.study).drafting
    try:
        parsed = advice.checked_text(cases, rule.text, rule.text_key)
    except Refusal as refusal:
        return ListedRule(item, rule, problem=refusal.problems[0].message)
    words = opening(parsed, drafting.advice_dictionary(cases))
    return ListedRule(item, rule, words, drafting.direction_words(rule, cases.draft), strength_words(rule))


def _with_verdict(listed: ListedRule, latest: Iteration, verdicts: Mapping[str, Verdict]) -> ListedRule:
    tested = latest.rules.get(listed.item.key)
    if tested is None or tested.meaning != listed.rule.meaning:
        return listed
    if tested.name not in verdicts:
        return listed
    url = kind_of(latest.study).links.rule_url(latest, listed.item.key)
    return replace(listed, verdict=verdicts[tested.name], url=url)


def _without_verdict(listed: ListedRule) -> ListedRule:
    return replace(listed, verdict=None, url="", was_tested_otherwise=listed.verdict is not None)


@study_page()
def listing(request: Request, study: Study) -> HttpResponse:
    if study.data is None:
        return render(request, "studies/advice.html")
    cases = open_cases(study, by=request.user, why="rule preview")
    rules = [_read_back(cases, item) for item in study.items.filter(section__in=STATEMENT_SECTIONS)]
    if latest := latest_iteration(study):
        verdicts = kind_of(study).results.verdicts(latest.result)
        rules = [_with_verdict(listed, latest, verdicts) for listed in rules]
        if history.asks_another_question(latest):
            rules = list(map(_without_verdict, rules))
    context = {
        "rules": [listed for listed in rules if listed.item.section == "advice"],
        "safeguards": [listed for listed in rules if listed.item.section == "safeguards"],
        "has_safeguards": "safeguards" in layout_of(study).sections,
    }
    return render(request, "studies/advice.html", context)


@study_page(get=None, post=Can.EDIT)
def change(request: Request, study: Study, key: str) -> HttpResponse:
    item = study.items.filter(section__in=STATEMENT_SECTIONS, key=key).first()
    if item is None:
        last = get_list_or_404(revisions.of(study), section__in=STATEMENT_SECTIONS, key=key)[-1]
        messages.info(request, f"{last.change.author} has removed this already. It can be brought back here.")
        return redirect("studies:draft_item", study.pk, last.pk)
    seen = request.POST.get("revision", "")[:9]
    revision = int(seen) if seen.isdecimal() else 0
    if request.POST.get("do") == "remove":
        remove_item(study=study, section=item.section, key=key, revision=revision, by=request.user)
    else:
        rule = {"enabled": request.POST.get("do") == "on"}
        save_rule(
            study=study, section=item.section, key=item.key, rule=rule, revision=revision, by=request.user
        )
    return redirect("studies:advice", study.pk)


@dataclass(frozen=True)
class Wording:
    """A rule through consecutive iterations in which it said the same and got the same verdict."""

    first: int
    last: int
    rule: Rule
    direction: str
    verdict: Verdict | None  # None where it was switched off
    url: str

    @property
    def strength(self) -> str:
        return strength_words(self.rule)

    @property
    def said(self) -> tuple[Rule, str, Verdict | None]:
        verdict = replace(self.verdict, contradictions=0) if self.verdict else None
        return self.rule.meaning, self.direction, verdict


def wordings(study: Study, key: str) -> list[Wording]:
    kind = kind_of(study)
    spans: list[Wording] = []
    for iteration in study.iterations.finished().only("number", "items", "folder", "study_id", "mapping"):
        rule = iteration.rules.get(key)
        if rule is None:
            continue
        wording = Wording(
            first=iteration.number,
            last=iteration.number,
            rule=rule,
            direction=kind.drafting.direction_words(rule, iteration.written),
            verdict=kind.results.verdicts(iteration.result).get(rule.name),
            url=kind.links.rule_url(iteration, key),
        )
        if spans and spans[-1].said == wording.said:
            wording = replace(wording, first=spans.pop().first)
        spans.append(wording)
    return spans


@study_page()
def rule_history(request: Request, study: Study, key: str) -> HttpResponse:
    item = draft.item(study, "advice", key)
    last = revisions.of(study).filter(section="advice", key=key).last()
    spans = wordings(study, key)
    if said := draft_history.last_value(study, "advice", key):
        rule = DraftItem(study=study, value=said).rule
    elif spans:
        rule = spans[-1].rule
    else:
        raise Http404
    context = {"item": item, "rule": rule, "wordings": spans, "last": last}
    return render(request, "studies/rule_history.html", context)
