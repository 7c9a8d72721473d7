"""What the rule editor shows beside a rule that is being written."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ableapp.studies import advice
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import kind_of
from kb.conditions import Condition, from_builder, to_builder
from kb.errors import Problem, Refusal
from learners.definition import KINDS, Draft, Rule, parse_part


@dataclass(frozen=True)
class Preview:
    built: bool  # from the builder's rows, rather than from typed text
    text: str = ""  # what the builder's rows say
    tree: str = ""  # the condition as the builder's rows, in JSON
    trial: advice.Trial | None = None
    direction: str = ""
    problem: Problem | None = None
    marked: tuple[str, str, str] | None = None  # the text before, at and after the problem


def preview_of(cases: Cases[Draft], fields: Mapping[str, str], tree: str = "") -> Preview:
    """`fields` are the rule form's. With a `tree`, the builder's rows give the condition."""
    preview = Preview(built=bool(tree))
    text = "" if tree else fields.get("when", "")
    try:
        if tree:
            text = builder_text(tree)
            preview = replace(preview, text=text)
        if not text.strip():
            return preview
        preview = replace(preview, tree=json.dumps(to_builder(Condition.parse(text))))
        trial = advice.try_out(cases, advice.checked_condition(cases, text), fields)
    except Refusal as refusal:
        problem = refusal.problems[0]
        if problem.span and text:
            start, end = problem.span
            preview = replace(preview, marked=(text[:start], text[start:end] or " ", text[end:]))
        return replace(preview, problem=problem)
    return replace(preview, trial=trial, direction=_direction(cases, fields, text))


def builder_text(tree: str) -> str:
    """The condition that the builder's rows make."""
    try:
        rows = json.loads(tree)
        json.dumps(
            rows, ensure_ascii=False
        ).encode()  # JSON can spell half a character, which no page can show
    except (ValueError, RecursionError):
        raise Refusal("The builder's rows could not be read.", "Reload the page.") from None
    return from_builder(rows)


def _direction(cases: Cases[Draft], fields: Mapping[str, str], text: str) -> str:
    """Empty until the form says which way the rule points."""
    rule_type = KINDS[cases.draft.kind].rule
    own_fields = rule_type.model_fields.keys() - Rule.model_fields.keys()
    chosen = {name: fields[name] for name in own_fields if fields.get(name)}
    try:
        rule = parse_part(rule_type, {"name": "", "when": text} | chosen)
    except Refusal:
        return ""
    return kind_of(cases.study).drafting.direction_words(rule, cases.draft)
