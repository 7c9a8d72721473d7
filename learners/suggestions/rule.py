"""Refinements of one rule: an exception, an added condition or a moved cut-off."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kb.conditions import Condition, quote
from kb.conditions.syntax import Among, Missing, Node, Not, join
from kb.conditions.write import write
from kb.dictionary.variable import Dictionary
from learners.patterns.atoms import FEWEST_CASES, Atoms
from learners.patterns.beam import Conjunction
from learners.patterns.evidence import Sample, alike
from learners.patterns.findings import Finding, search_atoms
from learners.suggestions.cutoffs import Move, moves
from learners.suggestions.proposal import ALPHA, Proposal, Round

CUTOFF_ALPHA = ALPHA / 3


class RuleSearch:
    """Everything that needs no outcome is prepared once, and serves each fold."""

    def __init__(
        self,
        rule: Condition,
        sign: int,
        table: pd.DataFrame,
        dictionary: Dictionary,
        variables: Sequence[str],
    ):
        self.rule = rule
        self.sign = sign
        self.holds = rule.truth(table, dictionary) == 1
        self.covered = table.loc[self.holds, list(variables)]
        self.atoms = Atoms.of(self.covered)
        self.moves = list(moves(rule, table, dictionary, variables))

    def propose(self, sample: Sample, rows: np.ndarray) -> Round:
        found, conjunctions = search_atoms(
            self.atoms.take(rows[self.holds]), sample.take(rows & self.holds), "either", ALPHA - CUTOFF_ALPHA
        )
        training = sample.take(rows)

        def merit(holds: np.ndarray) -> float:
            return self.sign * _correlation(holds[rows], training.y)

        by_merit = sorted(self.moves, key=lambda move: -merit(move.holds))
        moved = list(self._moved(by_merit, training, rows))
        narrowed = list(map(self._narrowed, found.findings, conjunctions))
        # Any risk factor splits a rule's cases. It refines the rule only if the rule then separates better.
        floor = max(merit(self.holds), 0)
        proposals: list[Proposal] = []
        for proposal in moved + narrowed:  # moving a number is the smaller edit, so it has precedence
            changed = proposal.holds != self.holds
            is_repeat = any(alike(changed, earlier.holds != self.holds) for earlier in proposals)
            if merit(proposal.holds) > floor and not is_repeat:
                proposals.append(proposal)
        proposals.sort(key=lambda proposal: -merit(proposal.holds))
        return Round(found.tested + len(self.moves), proposals, self.holds.astype(float))

    def _moved(self, by_merit: list[Move], training: Sample, rows: np.ndarray) -> Iterator[Proposal]:
        """The best cut-off for each number, where the cases that change sides differ from their old side."""
        within_old_sides = training.given(self.holds[rows])
        best_by_number = {move.number: move for move in reversed(by_merit)}
        for move in best_by_number.values():
            changed = move.holds != self.holds
            if np.count_nonzero(changed & rows) < FEWEST_CASES:
                continue
            evidence = within_old_sides.evidence(move.holds[rows], self.sign)
            if evidence.holds(CUTOFF_ALPHA / len(self.moves)):
                old_side = self.holds if (changed & self.holds).any() else ~self.holds
                yield Proposal(
                    kind="moved_cutoff",
                    when=move.when,
                    change=move.change,
                    sign=self.sign,
                    holds=move.holds,
                    group=changed,
                    others=old_side & ~changed,
                    p_value=float(np.exp(evidence.log_p) * len(self.moves)),
                )

    def _narrowed(self, finding: Finding, conjunction: Conjunction) -> Proposal:
        """The rule, kept to a group in which it is more often right, or out of one in which it errs."""
        group = np.zeros_like(self.holds)
        group[self.holds] = self.atoms.mask(conjunction)
        others = self.holds & ~group
        part = Condition.parse(finding.condition).tree
        is_more_often_right = (finding.direction == "more") == (self.sign > 0)
        added = part if is_more_often_right else self._outside(part, conjunction)
        return Proposal(
            kind="added_condition" if is_more_often_right else "exception",
            when=write(join("and", [self.rule.tree, added])),
            change=finding.condition,
            sign=self.sign,
            holds=group if is_more_often_right else others,
            group=group,
            others=others,
            p_value=finding.p_value,
        )

    def _outside(self, exception: Node, conjunction: Conjunction) -> Node:
        """True where the exception is false, and where it cannot be checked: the rule still holds there."""
        unchecked = [
            Condition.parse(f"{quote(name)} is missing").tree
            for name in self.atoms.needing_values(conjunction)
            if self.covered[name].isna().any()
        ]
        if isinstance(exception, Missing | Among):
            return join("or", [replace(exception, negated=not exception.negated), *unchecked])
        return join("or", [Not(exception), *unchecked])


def _correlation(holds: np.ndarray, y: np.ndarray) -> float:
    """Matthews' correlation, whose square is the share of the Brier score that the rule alone removes."""
    cases = len(y)
    fires = int(np.count_nonzero(holds))
    events = int(np.count_nonzero(y))
    both = int(np.count_nonzero(holds & y))
    spread = fires * (cases - fires) * events * (cases - events)
    return (cases * both - fires * events) / spread**0.5 if spread else 0.0
