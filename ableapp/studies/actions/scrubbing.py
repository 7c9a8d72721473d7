"""Taking a purged column out of what was written. Old descriptions and conditions may quote its cells."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress

from ableapp.studies import revisions
from ableapp.studies.models import ItemRevision, Study
from ableapp.studies.values import Row
from kb.conditions import Formula, sources
from kb.dictionary import Dictionary
from kb.dictionary.levels import fold
from kb.effects.model import findings_in
from kb.errors import Refusal
from learners.definition.schema import Plain

PURGED = "(purged)"
# The keys that hold a condition or a calculation, in any section.
_FORMULAS = {
    *("when", "trend", "formula", "up", "down"),
    *("outcome", "non_event_when", "left_out_when", "competing", "follow_up"),
    *("population", "sealed", "baseline", "existing_score"),
}
_DESCRIBING = ("variables", "derived")


def columns_in_formulas(rows: Iterable[Row], dictionary: Dictionary) -> set[str]:
    """The columns that a draft's conditions and calculations read, also those that are switched off."""
    texts = [text for row in rows if row.section != "variables" for text in _formulas(row.value).values()]
    found: set[str] = set()
    for text in texts:
        with suppress(Refusal):
            found.update(sources(Formula.parse(text).columns(dictionary), dictionary))
    return found


def ever_derived_from(study: Study, names: Collection[str]) -> set[str]:
    """These variables, and all that the draft has at some time derived from them."""
    found = set(names)
    formulas = [(one.key, one.value.get("formula") or "") for one in _past(study) if one.value]
    while more := {key for key, formula in formulas if key not in found and _mentions(formula, found)}:
        found |= more
    return found


def scrub_history(study: Study, names: Collection[str]) -> dict[str, str]:
    """Within the action that purges these variables. Returns what each scrubbed rule's name has become."""
    renamed = {}
    for revision in _past(study):
        before = revision.value
        if revision.section in _DESCRIBING and revision.key in names:
            revision.delete()
        elif before and (after := scrubbed(before, revision.key, names)) != before:
            revision.value = after
            revision.save(update_fields=["value"])
            if "name" in before:
                renamed[before["name"]] = after["name"]
    return renamed


def scrub_seals(study: Study, names: Collection[str]) -> None:
    """Each keeps the whole task of its day, and still needs the rule that seals."""
    for seal in study.seals.all():
        task = seal.mapping["task"]
        task |= dict.fromkeys(_quoting(task, names) - {"sealed"}, PURGED)
        seal.save(update_fields=["mapping"])


def scrubbed(value: Plain, key: str, names: Collection[str]) -> Plain:
    """An item of a draft, without what it says about these variables."""
    changes: Plain = dict.fromkeys(_quoting(value, names), PURGED)
    if changes and "name" in value:
        changes |= {"name": f"Purged {key[:4]}", "why": ""}
    if knowledge := value.get("rules"):
        folded = set(map(fold, names))
        changes["rules"] = [rule for rule in knowledge if folded.isdisjoint(findings_in(rule["text"]))]
    return value | changes


def _past(study: Study) -> list[ItemRevision]:
    live = set(study.items.values_list("section", "key", "revision"))
    return [one for one in revisions.of(study) if (one.section, one.key, one.number) not in live]


def _formulas(value: Plain) -> dict[str, str]:
    return {key: text for key, text in value.items() if key in _FORMULAS and isinstance(text, str)}


def _quoting(value: Plain, names: Collection[str]) -> set[str]:
    """The keys of its conditions and calculations on these variables. A bare name quotes no cell."""
    return {key for key, text in _formulas(value).items() if text not in names and _mentions(text, names)}


def _mentions(text: str, names: Collection[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE) for name in names)
