"""What the editor shows beside a rule, a trend or a safeguard that is being written."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from ableapp.studies import advice
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.layout import layout_of
from kb.conditions import Calculation, Condition, from_builder, quote, to_builder, trend_in
from kb.conditions.matching import nearest
from kb.errors import Problem, Refusal
from learners.definition import KINDS, Draft, Rule
from learners.definition.schema import parse_statement


@dataclass(frozen=True)
class MeantTrend:
    """The trend that someone seems to have meant by a text that is no condition."""

    calculation: str
    words: str
    risk: str  # raises or lowers; empty if the text does not say


@dataclass(frozen=True)
class Preview:
    built: bool  # from the builder's rows, rather than from typed text
    is_trend: bool
    text: str = ""  # what the builder's rows say
    tree: str = ""  # the condition as the builder's rows, in JSON
    trial: advice.Trial | None = None
    direction: str = ""
    problem: Problem | None = None
    marked: tuple[str, str, str] | None = None  # the text before, at and after the problem
    meant: MeantTrend | None = None


def preview_of(cases: Cases[Draft], fields: Mapping[str, str], tree: str = "", *, outcomes: bool) -> Preview:
    """`fields` are those that the form shows. With a `tree`, the builder's rows give the condition."""
    key = "trend" if "trend" in fields else "when"
    preview = Preview(built=bool(tree), is_trend=key == "trend")
    text = "" if tree else fields.get(key, "")
    try:
        if tree:
            text = builder_text(tree)
            preview = replace(preview, text=text)
        if not text.strip():
            return preview
        if key == "when":
            preview = replace(preview, tree=json.dumps(to_builder(Condition.parse(text))))
        trial = advice.try_out(cases, advice.checked_text(cases, text, key), fields, outcomes=outcomes)
    except Refusal as refusal:
        problem = refusal.problems[0]
        if problem.span and text:
            start, end = problem.span
            preview = replace(preview, marked=(text[:start], text[start:end] or " ", text[end:]))
        is_safeguard = fields.get("as") == "safeguard"
        return replace(preview, problem=problem, meant=None if is_safeguard else meant_trend(cases, text))
    return replace(preview, trial=trial, direction=_direction(cases, fields))


def builder_text(tree: str) -> str:
    """The condition that the builder's rows make."""
    try:
        rows = json.loads(tree)
        # JSON can spell half a character, which no page can show.
        json.dumps(rows, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise Refusal("The builder's rows could not be read.", "Reload the page.") from None
    return from_builder(rows)


def meant_trend(cases: Cases[Draft], text: str) -> MeantTrend | None:
    """From a sentence such as "risk falls with weight", or from a calculation alone."""
    dictionary = kind_of(cases.study).drafting.advice_dictionary(cases)
    said = trend_in(text)
    with suppress(Refusal):
        if said is None:
            return MeantTrend(text, advice.checked_text(cases, text, "trend").words(dictionary), "")
        parsed = Calculation.parse(said.calculation)
        if parsed.check(dictionary):  # a sentence is likelier to use a variable's label than its name
            names = {variable.label or name: name for name, variable in dictionary.items()}
            if label := nearest(said.calculation.strip('"'), names):
                parsed = Calculation.parse(quote(names[label]))
        return MeantTrend(str(parsed), parsed.words(dictionary), "raises" if said.raises else "lowers")
    return None


def _direction(cases: Cases[Draft], fields: Mapping[str, str]) -> str:
    """Empty until the form says which way it points."""
    kind = cases.draft.kind
    section = "advice"
    own_fields = KINDS[kind].rule.model_fields.keys() - Rule.model_fields.keys()
    if fields.get("as") == "safeguard" and "safeguards" in layout_of(cases.study).sections:
        section = "safeguards"
        own_fields = {"then"}
    chosen = {name: fields[name] for name in own_fields if fields.get(name)}
    try:
        statement = parse_statement(kind, section, {"name": "", "when": ""} | chosen)
    except Refusal:
        return ""
    return kind_of(cases.study).drafting.direction_words(statement, cases.draft)
