"""A finding written into the rules, as an exception or as a further premise."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count, product
from math import prod
from typing import Literal

from kb.conditions import Condition
from kb.conditions.matching import Names, fold
from kb.conditions.syntax import Among, Compare, Joined, Missing, Name, Node, literal
from kb.conditions.tokens import is_number
from kb.effects.checks import check
from kb.effects.context import OWN, VALUE, Feature, family_premise, features
from kb.effects.model import Knowledge, KnowledgeRule
from kb.effects.program import EFFECT, program
from kb.errors import Refusal
from kb.logic import KnowledgeBase
from kb.logic.syntax import Arithmetic, Atom, Clause, Comparison, Term, Var, value_text

How = Literal["exception", "premise"]
_HEAD_PLACES = {"P": 0, "T": 1, "M": 3, "V": 4}
_MOST_CLAUSES = 100
_SIMPLE = 'Use tests such as "age >= 75" or "drug is dopamine", joined by "and".'


def revise(
    knowledge: Knowledge, condition: str, *, rules: Collection[str], how: How = "exception"
) -> Knowledge:
    """The named rules no longer apply where `condition` holds, or (as a premise) apply only there.

    The condition becomes a rule of its own, which can be edited or switched off like any other.
    """
    base, parsed = program(knowledge), Condition.parse(condition)
    if not rules:
        raise Refusal("No rule is chosen.", "Choose the rules to revise.")
    if gone := set(rules) - {clause.source.name for clause in base.rules.get(EFFECT, ())}:
        fix = "It may have been renamed or switched off."
        raise Refusal(f'No rule called "{min(gone)}" gives effects.', fix)
    taken = " ".join(f"{fold(rule.name).replace(' ', '_')} {rule.text}" for rule in knowledge.rules)
    number = next(n for n in count(1) if f"{how}_{n}" not in taken)
    predicate, words = f"{how}_{number}", parsed.words()
    keys, bodies = _bodies(parsed.tree, features(base))
    head = f"{predicate}({','.join(keys)})"
    added = KnowledgeRule(
        name=f"{how.capitalize()} {number}",
        description=f"{'Not' if how == 'exception' else 'Only'} when {words}.",
        text="".join(f"{body}\n  -> {head}.\n" for body in bodies) + f"\n{head} reads {_quoted(words)}.",
    )
    premise = "not " * (how == "exception") + predicate
    changed = [_amended(rule, premise, keys) if rule.name in rules else rule for rule in knowledge.rules]
    revised = knowledge.model_copy(update={"rules": (*changed, added), "approved_by": ""})
    Refusal.raise_if_any(check(revised))
    return revised


def revised_rules(knowledge: Knowledge, condition: str, how: How) -> set[str]:
    """The rules that have this revision: a premise whose clauses are the very ones that `revise` writes."""
    try:
        base = program(knowledge)
        keys, bodies = _bodies(Condition.parse(condition).tree, features(base))
    except Refusal:  # the knowledge has a fault, or has lost something that the condition names
        return set()
    written = KnowledgeBase.parse("".join(f"{body} -> revision({','.join(keys)})." for body in bodies))
    wanted = _shape(written.rules["revision"])
    alike = {predicate for predicate, clauses in base.rules.items() if _shape(clauses) == wanted}
    return {
        clause.source.name
        for clause in base.rules.get(EFFECT, ())
        for premise in clause.body
        if isinstance(premise, Atom)
        and premise.predicate in alike
        and premise.negated == (how == "exception")
    }


def _shape(clauses: Sequence[Clause]) -> list[list[str]]:
    """Their premises, whatever they conclude and however they are laid out."""
    return [[_premise_text(premise) for premise in clause.body] for clause in clauses]


def _premise_text(premise: Atom | Comparison) -> str:
    name = premise.predicate if isinstance(premise, Atom) else premise.operator
    return f"{'not ' * premise.negated}{name}({','.join(map(_term_text, premise.terms))})"


def _term_text(term: Term) -> str:
    if isinstance(term, Var):
        return "_" if term.anonymous else term.name
    if isinstance(term, Arithmetic):
        return f"{term.operator}({','.join(map(_term_text, term.operands))})"
    return value_text(term)


def _bodies(tree: Node, offered: Mapping[str, Feature]) -> tuple[str, list[str]]:
    """The keys that the condition depends on, and premises for each way in which it can hold."""
    tests = tree.parts if isinstance(tree, Joined) and tree.word == "and" else [tree]
    keys = "PTMV" if any(_mentions_vital(test, offered) for test in tests) else "PTM"
    start = "dose_change(P,T,_,M,Change)" + " & vital(V)" * ("V" in keys)
    ways = [_ways(test, f"X{i}", offered) for i, test in enumerate(tests, 1)]
    if prod(map(len, ways)) > _MOST_CLAUSES:
        raise Refusal("This condition has too many alternatives for one rule.", _SIMPLE)
    return keys, [" & ".join([start, *way]) for way in product(*ways)]


def _quoted(words: str) -> str:
    """As a template with no placeholders."""
    return '"' + words.translate(str.maketrans('{}"\\\n', "()'/ ")) + '"'


def _amended(rule: KnowledgeRule, premise: str, keys: str) -> KnowledgeRule:
    text = rule.text
    for clause in reversed(KnowledgeBase.parse(text).rules[EFFECT]):
        addition = f"\n  & {premise}({','.join(_head_term(clause, key) for key in keys)})"
        text = text[: clause.body_end] + addition + text[clause.body_end :]
    return rule.model_copy(update={"text": text})


def _head_term(clause: Clause, key: str) -> str:
    term = clause.head.terms[_HEAD_PLACES[key]]
    if isinstance(term, Var):
        return term.name
    if isinstance(term, str | int | float):
        return value_text(term)
    raise Refusal("This rule's conclusion has arithmetic in it.", "Add the finding to its text by hand.")


def _subject(test: Node, offered: Mapping[str, Feature]) -> str:
    if not (isinstance(test, Among | Compare | Missing) and isinstance(test.subject, Name)):
        raise Refusal("This cannot be written into a rule.", _SIMPLE, span=test.span)
    column = fold(test.subject.text)
    return column if family_premise(column) else Names([*OWN, *offered]).resolve(test.subject)


def _mentions_vital(test: Node, offered: Mapping[str, Feature]) -> bool:
    column = _subject(test, offered)
    return column == "vital" or (column in offered and "V" in offered[column].arguments)


def _ways(test: Node, variable: str, offered: Mapping[str, Feature]) -> list[str]:
    """Alternatives, of which one holds where the test is true, and none where it is unknown."""
    column = _subject(test, offered)
    feature = offered.get(column)
    if column in OWN:
        return _comparisons(test, OWN[column])
    if feature and VALUE in feature.arguments:
        if isinstance(test, Missing):
            return ["not " * (not test.negated) + feature.premise("_")]
        return [f"{feature.premise(variable)} & {way}" for way in _comparisons(test, variable)]
    answer = fold(test.levels[0].text) if isinstance(test, Among) and len(test.levels) == 1 else ""
    if not isinstance(test, Among) or answer not in ("yes", "no"):
        raise Refusal(f'"{column}" is yes or no.', f'Write: "{column}" is yes', span=test.span)
    premise = feature.premise("") if feature else family_premise(column)
    return ["not " * ((answer == "no") != test.negated) + str(premise)]


def _comparisons(test: Node, variable: str) -> list[str]:
    if isinstance(test, Among):
        each = [
            f"{variable} {'!=' if test.negated else '='} {_constant(level.text)}" for level in test.levels
        ]
        return [" & ".join(each)] if test.negated else each
    if isinstance(test, Compare) and (other := literal(test.other)) is not None:
        if not (test.operator in ("=", "!=") or is_number(other.removeprefix("-"))):
            raise Refusal(f'"{other}" is not a number.', _SIMPLE, span=test.other.span)
        return [f"{variable} {test.operator} {_constant(other)}"]
    raise Refusal("This cannot be written into a rule.", _SIMPLE, span=test.span)


def _constant(text: str) -> str:
    return value_text(float(text) if is_number(text.removeprefix("-")) else fold(text))
