"""What differs between two definitions of the same kind, in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kb.dictionary.variable import Variable
from learners.definition.base import Definition
from learners.definition.monitoring import HISTORIES
from learners.training import registry

_LABELS = {
    "C": "C",
    "when": "condition",
    "why": "reason",
    "risk": "direction",
    "non_event_when": "non-event condition",
    "left_out_when": "condition for leaving out",
    "baseline": "current practice",
    "sealed": "sealed cases",
    "hold_minutes": "minutes that a charted rate stands",
    "event": "word for the event",
    "non_event": "word for the non-event",
    "action": "word for the action",
}
_NAMED = {"variables": "Variable", "vitals": "Vital", "derived": "Derived variable"}
_LONGEST_QUOTE = 120
_UNDESCRIBED = Variable().model_dump(mode="json")


@dataclass(frozen=True)
class Change:
    section: str  # the study file's top-level key: task, advice, parameters, variables, ...
    where: str  # a dotted path; a rule is found by its name
    before: Any  # plain data; None when added
    after: Any  # None when removed
    words: str
    path: tuple[str, ...] = ()  # the steps of `where` for a setting, since a name may itself hold a dot

    def __str__(self) -> str:
        return self.words


def differences(old: Definition, new: Definition) -> list[Change]:
    """The changes from `old` to `new`, in the order of the study file.

    >>> from learners.definition import parse_definition
    >>> task = {"outcome": "biopsy is malignant", "variables": ["age"]}
    >>> old, new = (parse_definition({"task": task, "parameters": {"cost_ratio": n}}) for n in (50, 150))
    >>> [change.words for change in differences(old, new)]
    ['Cost ratio 50 → 150']
    """
    before, after = (one.model_dump(mode="json", by_alias=True) for one in (old, new))
    changes: list[Change] = []
    for section in after | before:
        was, now = before.get(section), after.get(section)
        if section == "advice":
            changes += _advice(was or [], now or [])
        elif section == "knowledge":
            changes += _knowledge(before[section], after[section])
        else:
            changes += _settings((section,), was, now)
    return changes


def _advice(old: list[dict], new: list[dict]) -> Iterator[Change]:
    names = {rule["name"] for rule in new}
    by_name = {rule["name"]: rule for rule in old}
    gone = [rule for rule in old if rule["name"] not in names]
    for rule in new:
        renamed = (other for other in gone if other["when"] == rule["when"])
        was = by_name.get(rule["name"]) or next(renamed, None)
        if was is None:
            words = f'Rule "{rule["name"]}" added: {rule["when"]}'
            yield Change("advice", f"advice.{rule['name']}", None, rule, words)
            continue
        if was in gone:
            gone.remove(was)
        keys = [key for key in rule if was.get(key) != rule[key]]
        yield from (_rule_change(was, rule, key) for key in keys if key != "author" or len(keys) == 1)
    for rule in gone:
        yield Change("advice", f"advice.{rule['name']}", rule, None, f'Rule "{rule["name"]}" removed')


def _rule_change(was: dict, rule: dict, key: str) -> Change:
    if key == "name":
        words = f'Rule "{was["name"]}" renamed "{rule["name"]}"'
    elif key == "enabled":
        words = f'Rule "{rule["name"]}" switched {"on" if rule[key] else "off"}'
    else:
        words = f'Rule "{rule["name"]}": {_label(key)} {_moved(was.get(key), rule[key])}'
    return Change("advice", f"advice.{rule['name']}.{key}", was.get(key), rule[key], words)


def _knowledge(old: dict, new: dict) -> Iterator[Change]:
    """Rules by their names and the tables row by row, since the texts themselves are long."""
    before, after = ({rule["name"]: rule for rule in side["rules"]} for side in (old, new))
    for name in after | before:
        was, now = before.get(name), after.get(name)
        if was != now:
            words = f'Knowledge rule "{name}" {_fate(was, now)}'
            yield Change("knowledge", f"knowledge.rules.{name}", was, now, words)
    for key in new:
        if key == "approved_by" and old[key] != new[key]:
            words = f"approved by {new[key]}" if new[key] else "no longer approved"
            yield Change("knowledge", "knowledge.approved_by", old[key], new[key], f"Knowledge base {words}")
        elif key != "rules":
            yield from _settings(("knowledge", key), old[key], new[key])


def _fate(was: dict | None, now: dict | None) -> str:
    if now is None:
        return "removed"
    if was is None:
        return f"added. {now['description']}".strip()
    if was | {"enabled": now["enabled"]} == now:
        return f"switched {'on' if now['enabled'] else 'off'}"
    return "revised"


def _settings(path: tuple[str, ...], was: Any, now: Any) -> Iterator[Change]:
    if was == now:
        return
    if path[0] in ("targets", "dosing") and len(path) == 2:
        was, now = was or {}, now or {}
    if path[0] == "variables" and len(path) == 2 and not (was or now).get("formula"):
        was, now = was or _UNDESCRIBED, now or _UNDESCRIBED  # the column was there all along
    if isinstance(was, dict) and isinstance(now, dict) and len(path) < 3:
        for key in now | was:
            yield from _settings((*path, key), was.get(key), now.get(key))
        return
    if path == ("task", "population") and not (was and now):
        moved = f"narrowed to the cases where {now}" if now else "widened to all cases"
    elif path == ("task", "history"):
        moved = _moved(*([HISTORIES[name].lower() for name in names] for names in (was, now)))
    elif path == ("task", "sealed_share"):
        moved = _moved(*(share and f"{share:.0%}" for share in (was, now)))
    elif path == ("parameters", "learner"):
        moved = _moved(registry.named(was).title, registry.named(now).title)
    else:
        moved = _moved(was, now)
    yield Change(path[0], ".".join(path), was, now, f"{_subject(path)} {moved}", path)


def _subject(path: tuple[str, ...]) -> str:
    if path[0] in _NAMED and len(path) > 1:
        return " ".join([f'{_NAMED[path[0]]} "{path[1]}":', *map(_label, path[2:])])
    if path[0] in ("targets", "dosing") and len(path) == 3:
        return f"{path[0].removesuffix('s').capitalize()} of {path[1]}: {path[2]}"
    words = " ".join(map(_label, path[1:] if path[0] in ("task", "parameters") else path))
    return words[:1].upper() + words[1:]


def _label(key: str) -> str:
    return _LABELS.get(key, key.replace("_", " "))


def _moved(was: Any, now: Any) -> str:
    if isinstance(was, dict) != isinstance(now, dict):
        return "added" if was is None else "removed"
    if isinstance(was, list) and isinstance(now, list) and all(isinstance(v, str | dict) for v in was + now):
        added, removed = [v for v in now if v not in was], [v for v in was if v not in now]
        parts = [f"{verb}: {_shown(vs)}" for verb, vs in (("added", added), ("removed", removed)) if vs]
        return "; ".join(parts) or "reordered"
    if max(len(_shown(was)), len(_shown(now))) > _LONGEST_QUOTE:
        return "changed"
    return f"set to {_shown(now)}" if was in (None, "", {}) else f"{_shown(was)} → {_shown(now)}"


def _band(effect: dict) -> str:
    ends = [
        f" {word} {_shown(effect[end])}" for word, end in (("from", "low"), ("to", "high")) if effect[end]
    ]
    return f"{''.join(ends)} {effect['unit']}" if ends else ""


def _shown(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case None | "" | []:
            return "not set"
        case float():
            return f"{value:.10g}"
        case list():
            return ", ".join(map(_shown, value))
        case {"when": when, "times": times}:
            return f"{_shown(times)} times where {when}"
        case {"substance": substance, "vital": vital, "direction": direction}:
            return f"{substance} {'raises' if direction == 'up' else 'lowers'} {vital}{_band(value)}"
        case {"name": name, "substance": substance}:
            return f"{name} contains {substance}"
        case {"vital": vital, "follower": follower, "way": way}:
            return f"{follower} moves {'with' if way == 'same' else 'against'} {vital}"
        case dict():
            return ", ".join(f"{key} = {_shown(entry)}" for key, entry in value.items()) or "not set"
    return str(value)
