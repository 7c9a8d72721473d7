"""The fast half of the search: count conjunctions on bitsets and keep the promising ones."""

import numpy as np

from learners.patterns.atoms import FEWEST_CASES, Atoms
from learners.patterns.evidence import Sample

WIDTH = 12  # conjunctions that are extended, for each direction and length
RETUNED = 3  # of those, the ones in which each condition is chosen afresh, given the others

Conjunction = tuple[int, ...]  # ascending positions among the atoms


class Beam:
    """Cases are laid out by stratum and outcome, each such cell starting a 64-bit word, so that one
    population count gives a conjunction's whole Mantel-Haenszel table.
    """

    def __init__(self, atoms: Atoms, sample: Sample):
        self.sample = sample
        cell = sample.strata * 2 + sample.y
        counts = np.bincount(cell, minlength=2 * len(sample.sizes))
        words = counts // 64 + 1
        self.starts = np.cumsum(words) - words
        order = np.argsort(cell, kind="stable")
        padding_before = self.starts * 64 - (np.cumsum(counts) - counts)
        places = np.empty(len(cell), np.intp)
        places[order] = np.arange(len(cell)) + padding_before[cell[order]]
        self.bits = atoms.bitsets(places, int(words.sum()))
        self.subject = np.array([2 * atom.column + atom.of_value for atom in atoms.all])
        self.scores: dict[Conjunction, np.ndarray] = {}

    @property
    def tested(self) -> int:
        """Conjunctions counted so far, each once however it was reached."""
        seen: set[Conjunction] = set()
        repeats = 0
        for parent in self.scores:
            # Two parents of one length that differ in a single atom share exactly one child.
            shared = {
                atom
                for other in seen
                if len(other) == len(parent) and len(extra := set(other) - set(parent)) == 1
                for atom in extra
            }
            repeats += len(parent) + len(shared)
            seen.add(parent)
        return len(self.scores) * len(self.bits) - repeats

    def shortlist(self, sign: int, depth: int) -> list[Conjunction]:
        found: list[Conjunction] = []
        parents: list[Conjunction] = [()]
        for _ in range(depth):
            best = self._best_children(parents, sign)
            best = self._best_children(parents + _each_shortened(best[:RETUNED]), sign)
            found += best[: 2 * WIDTH]
            parents = best[:WIDTH]
        return found

    def _best_children(self, parents: list[Conjunction], sign: int) -> list[Conjunction]:
        """Best first, and one for each set of subjects, or neighbouring cut-offs would fill the beam."""
        children = []
        for parent in dict.fromkeys(parents):
            scores = sign * self._extend(parent)
            to_beat = max(scores[parent[0]], 0) if parent else 0
            order = np.argsort(-scores, kind="stable")
            order = order[scores[order] > to_beat + 1e-9]
            first_of_subject = np.unique(self.subject[order], return_index=True)[1]
            for atom in order[np.sort(first_of_subject)[: 2 * WIDTH]].tolist():
                children.append((-scores[atom], tuple(sorted((*parent, atom)))))
        best: dict[tuple[int, ...], Conjunction] = {}
        for _, child in sorted(children):
            subjects = tuple(sorted(self.subject[list(child)].tolist()))
            best.setdefault(subjects, child)
        return list(best.values())

    def _extend(self, parent: Conjunction) -> np.ndarray:
        """The z of the parent joined with each atom; zero where either side has too few cases."""
        if parent not in self.scores:
            self.scores[parent] = self._z_scores(self._cell_counts(parent))
        return self.scores[parent]

    def _cell_counts(self, parent: Conjunction) -> np.ndarray:
        """Atoms × cells: the cases that meet both the parent and the atom."""
        held = np.bitwise_and.reduce(self.bits[list(parent)], axis=0)
        blocks = np.array_split(self.bits, self.bits.size // 2**16 + 1)
        counts = [
            np.add.reduceat(np.bitwise_count(block & held), self.starts, axis=1, dtype=np.int32)
            for block in blocks
        ]
        return np.concatenate(counts)

    def _z_scores(self, cells: np.ndarray) -> np.ndarray:
        sizes = self.sample.sizes
        rates = self.sample.rates
        non_events = cells[:, ::2]
        events = cells[:, 1::2]
        inside = (non_events + events).astype(float)
        excess = events.sum(axis=1) - inside @ rates
        variance = (inside * (sizes - inside)) @ (rates * (1 - rates) / np.maximum(sizes - 1, 1))
        total = inside.sum(axis=1)
        enough = np.minimum(total, sizes.sum() - total) >= FEWEST_CASES
        return enough * excess / np.sqrt(variance + 1e-9)


def _each_shortened(conjunctions: list[Conjunction]) -> list[Conjunction]:
    """Each conjunction without each of its conditions in turn."""
    return [whole[:place] + whole[place + 1 :] for whole in conjunctions for place in range(len(whole))]
