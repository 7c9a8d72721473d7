"""Why a fact holds: found on request, by working back through the rules."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from pydantic import JsonValue

from kb.conditions.words import COMPARISON_WORDS
from kb.logic.engine import Engine
from kb.logic.grammar import PLACEHOLDER
from kb.logic.sql import Parameters
from kb.logic.syntax import Atom, Clause, Comparison, Term, Value, Var, fact_text, value_text

Wording = Mapping[str, tuple[list[str], str]]  # each predicate's argument names and template

# A recursion can make a proof as deep as its data, and exponentially wide.
_DEEPEST = 40
_MOST_RULES = 200


@dataclass(frozen=True)
class Proof:
    """One statement and what it rests on. A `continued` fact is derived; ask for its own proof to go on."""

    fact: str
    words: str
    kind: Literal["derived", "given", "absent", "comparison", "continued"]
    rule: str = ""
    premises: tuple["Proof", ...] = ()

    def to_data(self) -> dict[str, JsonValue]:
        return asdict(self) | {"premises": [premise.to_data() for premise in self.premises]}

    def lines(self) -> list[str]:
        ending = {"derived": f", by {self.rule}" + ", because" * bool(self.premises), "continued": " (…)"}
        below = [f"  {line}" for premise in self.premises for line in premise.lines()]
        return [self.words + ending.get(self.kind, ""), *below]


class Prover:
    def __init__(self, engine: Engine, wording: Wording):
        self.engine, self.wording = engine, wording
        self.budget = _MOST_RULES

    def prove(self, predicate: str, values: Sequence[Value], depth: int = 0) -> Proof | None:
        step = self.step_of(predicate, values)
        if step is None:
            return None
        if step == 0 or depth >= _DEEPEST or self.budget <= 0:
            return Proof(
                fact_text(predicate, values), self.words(predicate, values), "continued" if step else "given"
            )
        return self.by_one_of(self.engine.rules[predicate], values, step, depth)

    def step_of(self, predicate: str, values: Sequence[Value]) -> int | None:
        bind = Parameters(self.engine.symbols)
        tests = "".join(f" AND a{i} = {bind(value)}" for i, value in enumerate(values))
        sql = f"SELECT min(step) FROM {self.engine.table(predicate)} WHERE true{tests}"
        step: int | None = self.engine.execute(sql, bind).fetchall()[0][0]
        return step

    def by_one_of(
        self, clauses: Sequence[Clause], values: Sequence[Value], step: int, depth: int
    ) -> Proof | None:
        """A proof by the first of the clauses whose premises were known before `step`."""
        self.budget -= 1
        for clause in filter(self.engine.can_fire, clauses):
            if (met := self.instance(clause, values, step)) is not None:
                predicate = clause.head.predicate
                premises = [
                    self.premise(part, [met.get(t) for t in part.terms], depth) for part in clause.body
                ]
                fact, words = fact_text(predicate, values), self.words(predicate, values)
                return Proof(fact, words, "derived", self.rule_name(clause), tuple(premises))
        return None

    def instance(self, clause: Clause, values: Sequence[Value], step: int) -> dict[Term, Value] | None:
        bind = Parameters(self.engine.symbols)
        join = self.engine.join(clause, bind)
        for term, value in zip(clause.head.terms, values, strict=True):
            join.equate(join.term(term), bind(value))
        join.where += [f"p{i}.step < {step}" for i in range(len(clause.positive))]
        terms = [term for term in clause.terms if not isinstance(term, Var) or term.name in join.known]
        rows = self.engine.execute(f"FROM ({join.select(terms)}) ORDER BY ALL LIMIT 1", bind).fetchall()
        return dict(zip(terms, map(self.engine.symbols.decode, rows[0][1:]), strict=True)) if rows else None

    def premise(self, part: Atom | Comparison, values: list[Value | None], depth: int) -> Proof:
        texts = ["_" if value is None else value_text(value) for value in values]
        if isinstance(part, Comparison):
            fact = f"{texts[0]} {part.operator} {texts[1]}"
            words = f"{_spoken(values[0])} {COMPARISON_WORDS[part.operator]} {_spoken(values[1])}"
        elif part.negated:
            fact = f"{part.predicate}({','.join(texts)})" if texts else part.predicate
            words = self.words(part.predicate, values)
        else:
            proof = self.prove(part.predicate, [value for value in values if value is not None], depth + 1)
            assert proof  # the premise was just found in its table
            return proof
        if isinstance(part, Atom):
            return Proof(f"not {fact}", f"nothing shows that {words}", "absent")
        return Proof("not " * part.negated + fact, "it is false that " * part.negated + words, "comparison")

    def words(self, predicate: str, values: Sequence[Value | None]) -> str:
        spoken = [_spoken(value) for value in values]
        if predicate not in self.wording:
            return predicate.replace("_", " ") + (f" holds for {', '.join(spoken)}" if spoken else " holds")
        names, template = self.wording[predicate]
        return PLACEHOLDER.sub(lambda place: spoken[names.index(place[1])], template)

    def rule_name(self, clause: Clause) -> str:
        source = clause.source
        if source.name:
            return f'the rule "{source.name}"'
        place = f" of {source.where}" if source.where else ""
        return f"the rule on line {source.line(clause.span)}{place}"


def _spoken(value: Value | None) -> str:
    if value is None:
        return "(any)"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
