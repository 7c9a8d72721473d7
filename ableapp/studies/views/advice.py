"""The list of a study's rules, the editor of one, and its history."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from ableapp.access.requests import Request
from ableapp.studies import advice, draft
from ableapp.studies.actions.advice import save_rule
from ableapp.studies.actions.drafts import remove_item
from ableapp.studies.cases import Cases, open_cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import DraftItem, Iteration, Study, new_key
from ableapp.studies.pages import latest_iteration, study_page
from ableapp.studies.parts.results import Verdict
from ableapp.studies.permissions import Can
from ableapp.studies.views.rule_preview import builder_text, preview_of
from ableapp.web.forms import posted
from kb.errors import Refusal
from learners.definition import Draft, Rule


@dataclass(frozen=True)
class ListedRule:
    item: DraftItem
    rule: Rule
    words: str = ""  # its condition, read back
    direction: str = ""
    problem: str = ""  # instead of those, why it does not fit
    verdict: Verdict | None = None  # of the latest iteration, if that tested this very rule
    url: str = ""


def _read_back(cases: Cases[Draft], item: DraftItem, rule: Rule) -> ListedRule:
    drafting = kind_of(cases.study).drafting
    try:
        words = advice.checked_condition(cases, rule.when).words(drafting.advice_dictionary(cases))
    except Refusal as refusal:
        return ListedRule(item, rule, problem=refusal.problems[0].message)
    return ListedRule(item, rule, words, drafting.direction_words(rule, cases.draft))


def _with_verdict(listed: ListedRule, latest: Iteration, verdicts: Mapping[str, Verdict]) -> ListedRule:
    remarks = {"why", "author"}
    tested = latest.rules.get(listed.item.key)
    if tested is None or tested.model_dump(exclude=remarks) != listed.rule.model_dump(exclude=remarks):
        return listed
    if tested.name not in verdicts:
        return listed
    url = kind_of(latest.study).links.rule_url(latest, listed.item.key)
    return replace(listed, verdict=verdicts[tested.name], url=url)


@study_page()
def listing(request: Request, study: Study) -> HttpResponse:
    if study.data is None:
        return render(request, "studies/advice.html")
    cases = open_cases(study, by=request.user, why="rule preview")
    rules = [_read_back(cases, item, item.rule) for item in study.items.filter(section="advice")]
    if latest := latest_iteration(study):
        verdicts = kind_of(study).results.verdicts(latest.result)
        rules = [_with_verdict(listed, latest, verdicts) for listed in rules]
    return render(request, "studies/advice.html", {"rules": rules})


@study_page(get=None, post=Can.EDIT)
def preview(request: Request, study: Study) -> HttpResponse:
    cases = open_cases(study, by=request.user, why="rule preview")
    fields = {name: request.POST.get(name, "") for name in request.POST}
    shown = preview_of(cases, fields, fields.get("tree", ""))
    return render(request, "studies/rule_preview.html", {"preview": shown})


@study_page(get=Can.EDIT, post=Can.EDIT)
def edit(request: Request, study: Study, key: str = "") -> HttpResponse:
    """Write or reword a rule. A page that proposes one posts `propose` with the fields to start from."""
    cases = open_cases(study, by=request.user, why="rule preview")
    item = draft.item(study, "advice", key or new_key())
    if key and not item.revision and request.method != "POST":
        raise Http404
    proposed = request.POST.dict() if "propose" in request.POST else {}
    form = kind_of(study).drafting.advice_form(None if proposed else posted(request), item, cases.draft)
    author = {} if item.revision else {"author": request.user.name}
    form.initial = {**form.initial, **author, **proposed}
    if form.is_valid():
        with form.showing_refusals():
            rule = form.value()
            if tree := request.POST.get("tree"):  # the rows may be newer than the text that they last gave
                rule["when"] = builder_text(tree)
            saved = save_rule(
                study=study, key=item.key, rule=rule, revision=form.cleaned_data["revision"], by=request.user
            )
            messages.success(request, f"“{saved.rule.name}” is in the draft. Run to see what it does.")
            return redirect("studies:advice", study.pk)
    context = {
        "form": form,
        "item": item,
        "vocabulary": advice.vocabulary(cases).to_data(),
        "preview": preview_of(cases, {field.name: str(field.value() or "") for field in form}),
    }
    return render(request, "studies/rule_edit.html", context)


@study_page(get=None, post=Can.EDIT)
def change(request: Request, study: Study, key: str) -> HttpResponse:
    item = get_object_or_404(study.items, section="advice", key=key)
    seen = request.POST.get("revision", "")[:9]
    revision = int(seen) if seen.isdecimal() else 0
    if request.POST.get("do") == "remove":
        remove_item(study=study, section="advice", key=key, revision=revision, by=request.user)
    else:
        rule = {"enabled": request.POST.get("do") == "on"}
        save_rule(study=study, key=item.key, rule=rule, revision=revision, by=request.user)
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
    def said(self) -> tuple[str, str, str | None]:
        return self.rule.when, self.direction, self.verdict.verdict if self.verdict else None


def wordings(study: Study, key: str) -> list[Wording]:
    kind = kind_of(study)
    spans: list[Wording] = []
    for iteration in study.iterations.finished().only("number", "items", "summary", "study_id", "mapping"):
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
    spans = wordings(study, key)
    if not item.revision and not spans:
        raise Http404
    rule = item.rule if item.revision else spans[-1].rule
    return render(request, "studies/rule_history.html", {"item": item, "rule": rule, "wordings": spans})
