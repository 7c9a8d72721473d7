"""Changes to a monitoring study's draft that span several items, or are checked first."""

import hashlib
import json
from collections.abc import Collection, Iterable

from django.db import transaction

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.monitoring import approval, records
from ableapp.studies import draft
from ableapp.studies.actions.drafts import change_item, remove_item, save_item
from ableapp.studies.actions.versions import add_cases
from ableapp.studies.cases import open_cases
from ableapp.studies.conflicts import Conflict
from ableapp.studies.kinds import Mapping
from ableapp.studies.layout import layout_of
from ableapp.studies.models import Study
from ableapp.studies.permissions import Can, begin_change
from kb.conditions import Condition, formula_problems
from kb.effects import checks, revision
from kb.effects.model import Knowledge
from kb.errors import Problem, Refusal
from kb.records.vocabulary import refuse_shared_sources
from learners.definition import parse_part


def fingerprint(whole: Mapping, parts: Iterable[str]) -> str:
    """What a form carries to show which state of these parts its editor saw."""
    shown = json.dumps({name: whole.get(name) for name in parts}, sort_keys=True)
    return hashlib.sha256(shown.encode()).hexdigest()


def _is_change(whole: Mapping, parts: Mapping, seen: str) -> bool:
    if all(whole.get(name) == value for name, value in parts.items()):
        return False
    if seen != fingerprint(whole, parts):
        raise Conflict
    return True


@transaction.atomic
def save_sections(*, study: Study, sections: Mapping, seen: str, by: User) -> None:
    """Replace whole sections that have an item for each name, such as the targets, or single settings."""
    begin_change(by, Can.EDIT, study)
    before = draft.mapping(study)
    if not _is_change(before, sections, seen):
        return
    definition = records.drafted(
        {name: part for name, part in (before | sections).items() if part is not None}
    )
    refuse_shared_sources("vitals", definition.vitals)
    refuse_shared_sources("drugs", definition.drugs)
    Refusal.raise_if_any(p for p in definition.problems() if p.where.partition(".")[0] in sections)
    for section, entries in sections.items():
        if section not in layout_of(study).sections:
            change_item(study=study, section="", changes={section: entries}, by=by)
            continue
        for name in before[section].keys() - entries.keys():
            remove_item(study=study, section=section, key=name, revision=None, by=by)
        for name, entry in entries.items():
            if entry != before[section].get(name):
                save_item(study=study, section=section, key=name, value=entry, revision=None, by=by)


@transaction.atomic
def save_columns(*, study: Study, sections: Mapping, seen: str, by: User) -> None:
    """If another table turns out to list the stays, its rows need keys, and so make a new data version."""
    before = open_cases(study, by=by, why="records")
    save_sections(study=study, sections=sections, seen=seen, by=by)
    was, now = (records.stays_columns(before.tables, one) for one in (before.mapping, draft.mapping(study)))
    if was != now and study.seals.exists():
        raise Refusal(
            "Sealed stays are recognised by the table of stays and its ids, so these cannot change now.",
            "An owner can unseal them first.",
        )
    if was[0] != now[0]:
        add_cases(study=study, cells=before.tables, note="Another table lists the stays", by=by)


@transaction.atomic
def save_derived(*, study: Study, sections: Mapping, seen: str, by: User) -> None:
    save_sections(study=study, sections=sections, seen=seen, by=by)
    spec = records.spec_of(open_cases(study, by=by, why="task"))
    taken = [name for name in sections["derived"] if name in spec.vital_columns or name in spec.drug_columns]
    Refusal.raise_if_any(Problem(f'There is a variable "{name}" already.', "Rename yours.") for name in taken)
    Refusal.raise_if_any(formula_problems(spec.dictionary))


def knowledge_of(study: Study) -> Knowledge:
    return parse_part(Knowledge, draft.item(study, "knowledge").value, "knowledge")


def new_problems(before: Knowledge, changes: Mapping) -> list[Problem]:
    """What these changes would break. A fault that is there already does not block the mending of another."""
    after = parse_part(Knowledge, before.model_dump() | changes, "knowledge")
    known = {problem.message for problem in checks.check(before)}
    return [problem for problem in checks.check(after) if problem.message not in known]


@transaction.atomic
def save_knowledge(*, study: Study, changes: Mapping, seen: str, by: User) -> None:
    """Replace some of the knowledge base's tables. That voids its approval."""
    begin_change(by, Can.EDIT, study)
    before = knowledge_of(study)
    after = parse_part(Knowledge, before.model_dump() | changes, "knowledge").model_dump(mode="json")
    if _is_change(before.model_dump(mode="json"), {name: after[name] for name in changes}, seen):
        Refusal.raise_if_any(new_problems(before, changes))
        change_item(study=study, section="knowledge", changes=changes | {"approved_by": None}, by=by)


@transaction.atomic
def revise_rules(*, study: Study, condition: str, rules: Collection[str], how: revision.How, by: User) -> str:
    """Add a condition to the draft's rules, as an exception or a premise. Returns what it now says."""
    begin_change(by, Can.EDIT, study)
    before = knowledge_of(study)
    revised = revision.revise(before, condition, rules=rules, how=how)
    if set(rules) <= revised_rules(before, condition, how):
        raise Refusal("The draft's rules have this revision already.", "Run to see what it does.")
    changes = revised.model_dump(mode="json", include={"rules"}) | {"approved_by": None}
    change_item(study=study, section="knowledge", changes=changes, by=by)
    return revised.rules[-1].description


def revised_rules(knowledge: Knowledge, condition: str, how: str) -> set[str]:
    """The rules to which this revision has been made."""
    said = f"when {Condition.parse(condition).words()}."
    added = [
        rule.name.casefold().replace(" ", "_") + "("
        for rule in knowledge.rules
        if rule.enabled and rule.name.casefold().startswith(how) and rule.description.endswith(said)
    ]
    return {rule.name for rule in knowledge.rules if any(predicate in rule.text for predicate in added)}


@transaction.atomic
def approve_knowledge(*, study: Study, seen: str, by: User) -> None:
    """`seen` is the digest of the knowledge that the member has read."""
    begin_change(by, Can.EDIT, study)
    knowledge = knowledge_of(study)
    if seen != approval.digest(knowledge):
        raise Refusal(
            "The knowledge base has changed since you opened it.", "Read it again, then approve it."
        )
    Refusal.raise_if_any(checks.check(knowledge))
    study.approvals.create(digest=seen, author=by)
    change_item(study=study, section="knowledge", changes={"approved_by": by.name}, by=by)
    audit.record("approved the knowledge base", by=by, study=study, target=seen[:12])


@transaction.atomic
def withdraw_approval(*, study: Study, by: User) -> None:
    begin_change(by, Can.EDIT, study)
    digest = approval.digest(knowledge_of(study))
    study.approvals.filter(digest=digest).delete()
    change_item(study=study, section="knowledge", changes={"approved_by": None}, by=by)
    audit.record("withdrew the knowledge base's approval", by=by, study=study, target=digest[:12])
