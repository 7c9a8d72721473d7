"""What differs between two definitions of the same kind, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from kb.dictionary.variable import Variable
from kb.effects.model import Knowledge, KnowledgeRule
from learners.definition.base import Definition, Rule
from learners.definition.change_words import Path, label, moved, setting_change

_DEEPEST = 3  # a section, a name in it, and one setting; anything deeper is described as a whole
_ENTRIES_WITH_DEFAULTS = ("targets", "dosing")


@dataclass(frozen=True)
class Change:
    path: Path  # the keys that lead to it in the study file; a rule is found by its name
    words: str

    @property
    def section(self) -> str:
        return self.path[0]


def differences(old: Definition, new: Definition) -> list[Change]:
    """The changes from `old` to `new`, in the order of the study file.

    >>> from learners.definition import parse_definition
    >>> task = {"outcome": "biopsy is malignant", "variables": ["age"]}
    >>> old, new = (parse_definition({"task": task, "parameters": {"cost_ratio": n}}) for n in (50, 150))
    >>> [change.words for change in differences(old, new)]
    ['Cost ratio 50 → 150']
    """
    changes: list[Change] = []
    for section, was, now in _side_by_side(old, new):
        if section == "advice":
            changes += _advice(old.advice, new.advice)
        elif isinstance(was, Knowledge) and isinstance(now, Knowledge):
            changes += _knowledge(was, now)
        else:
            changes += _settings((section,), was, now)
    return changes


def _side_by_side(was: object, now: object) -> Iterator[tuple[str, object, object]]:
    """Each key of two sections, or of two tables by name, with its value in both."""
    if isinstance(was, BaseModel) and isinstance(now, BaseModel):
        for name, field in type(now).model_fields.items():
            yield field.alias or name, getattr(was, name), getattr(now, name)
    elif isinstance(was, dict) and isinstance(now, dict):
        for name in now | was:
            yield name, was.get(name), now.get(name)


def _advice(old: Sequence[Rule], new: Sequence[Rule]) -> Iterator[Change]:
    by_name = {rule.name: rule for rule in old}
    new_names = {rule.name for rule in new}
    gone = [rule for rule in old if rule.name not in new_names]
    for rule in new:
        before_renaming = next((other for other in gone if other.when == rule.when), None)
        was = by_name.get(rule.name, before_renaming)
        if was is None:
            yield Change(("advice", rule.name), f'Rule "{rule.name}" added: {rule.when}')
            continue
        if was in gone:
            gone.remove(was)
        yield from _rule_changes(was, rule)
    for rule in gone:
        yield Change(("advice", rule.name), f'Rule "{rule.name}" removed')


def _rule_changes(was: Rule, rule: Rule) -> Iterator[Change]:
    changed = [(key, before, after) for key, before, after in _side_by_side(was, rule) if before != after]
    for key, before, after in changed:
        if key == "author" and len(changed) > 1:
            continue  # whoever rewrites a rule may well sign it
        if key == "name":
            words = f'Rule "{was.name}" renamed "{rule.name}"'
        elif key == "enabled":
            words = f'Rule "{rule.name}" {_switched(rule.enabled)}'
        else:
            words = f'Rule "{rule.name}": {label(key)} {moved(before, after)}'
        yield Change(("advice", rule.name, key), words)


def _switched(enabled: bool) -> str:
    return "switched on" if enabled else "switched off"


def _knowledge(old: Knowledge, new: Knowledge) -> Iterator[Change]:
    """Rules by their names and the tables row by row, since the texts themselves are long."""
    before = {rule.name: rule for rule in old.rules}
    after = {rule.name: rule for rule in new.rules}
    for name in after | before:
        if before.get(name) != after.get(name):
            words = f'Knowledge rule "{name}" {_fate(before.get(name), after.get(name))}'
            yield Change(("knowledge", "rules", name), words)
    for key, was, now in _side_by_side(old, new):
        if key not in ("rules", "approved_by"):
            yield from _settings(("knowledge", key), was, now)
    if old.approved_by != new.approved_by:
        words = f"approved by {new.approved_by}" if new.approved_by else "no longer approved"
        yield Change(("knowledge", "approved_by"), f"Knowledge base {words}")


def _fate(was: KnowledgeRule | None, now: KnowledgeRule | None) -> str:
    if now is None:
        return "removed"
    if was is None:
        return f"added. {now.description}".strip()
    if was.model_copy(update={"enabled": now.enabled}) == now:
        return _switched(now.enabled)
    return "revised"


def _settings(path: Path, was: object, now: object) -> Iterator[Change]:
    if was == now:
        return
    if default := _default_entry(path, was or now):
        was = was or default
        now = now or default
    is_section = isinstance(now, BaseModel | dict) and type(was) is type(now)
    if is_section and len(path) < _DEEPEST:
        for key, before, after in _side_by_side(was, now):
            yield from _settings((*path, key), before, after)
    else:
        yield Change(path, setting_change(path, was, now))


def _default_entry(path: Path, entry: object) -> BaseModel | None:
    """What holds for a name that has no entry, where an entry only describes something that exists anyway."""
    if len(path) != 2 or not isinstance(entry, BaseModel):
        return None
    is_column = path[0] == "variables" and isinstance(entry, Variable) and not entry.formula
    return type(entry)() if is_column or path[0] in _ENTRIES_WITH_DEFAULTS else None
