"""Iterations side by side, each paired with the first on the cases that they share."""

from dataclasses import dataclass
from typing import Any

from ableapp.studies import history
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Iteration
from learners.compare import paired
from learners.words.numbers import more_or_fewer

_LEVEL = 0.05


@dataclass(frozen=True)
class Pairing:
    first: Iteration
    other: Iteration
    changes: history.Words
    flags: list[str]
    tests: dict[str, Mapping]  # learners.compare.paired, by the title of what is predicted

    @property
    def rows(self) -> list[Mapping]:
        """For a kind that asks several questions: those whose answers or ranking differ."""
        return [
            {"title": title, "test": test, "lists": lists, "ranking": ranking}
            for title, test in self.tests.items()
            for lists, ranking in [(case_lists(test), _ranking(test))]
            if lists or ranking
        ]

    @property
    def shares_cases(self) -> bool:
        return any(test["shared"] for test in self.tests.values())

    @property
    def ranks_differently(self) -> bool:
        return any(map(_ranking, self.tests.values()))

    @property
    def sentence(self) -> str:
        """The headline figures that moved, whether a recommendation or something else moved them."""
        was, now = map(history.figures_by_label, (self.first, self.other))
        moved = [
            f"{label}: {old['text']} → {new['text']}."
            for label, old in was.items()
            if (new := now.get(label)) and new["text"] != old["text"]
        ]
        if moved:
            return " ".join(moved)
        return "The headline figures are the same." if was == now else "No headline figure clearly moved."


def pair(cases: Cases, first: Iteration, other: Iteration) -> Pairing:
    """`cases` comes from the door: patients sealed since either ran are in no test and no list."""

    def work() -> tuple[Any, ...]:
        a, b = cases.kind.decisions(first), cases.kind.decisions(other)
        sealed = cases.sealed_keys
        titles = [title for title in b if title in a]
        tests = {
            title: paired(*(side[title][~side[title]["case"].isin(sealed)] for side in (a, b)))
            | {"choice": b[title].attrs.get("choice"), "questions": len(titles)}
            for title in titles
        }
        changes = history.changes_in_words(first, other.mapping, other.data)
        return changes, history.misses_in_words(first, history.lost_misses(first, other)), tests

    return Pairing(first, other, *cases.remember("pairing", [first.folder, other.folder], work, keep=64))


def _ranking(test: Mapping) -> str:
    """Whether the later one is shown to be better or worse, allowing for the number of questions."""
    auc = test["differences"]["auc"]
    if auc["low"] is None or auc["high"] is None or auc["low"] <= 0 <= auc["high"]:
        return ""
    if test["questions"] > 1 and (auc["p_value"] or 0) * test["questions"] >= _LEVEL:
        return ""
    return "better" if auc["low"] > 0 else "worse"


def _moved(test: Mapping, other: Iteration) -> str:
    if not any(keys for side in ("better", "worse") for keys in test[side].values()):
        return f"All {test['shared']:,} cases that both hold get the same recommendation."
    found, missed, needless = (
        more_or_fewer(test["b"][cell] - test["a"][cell]) for cell in ("tp", "fn", "fp")
    )
    if test["choice"]:
        return (
            f"Iteration {other.number} would {test['choice']} at {found} of the {test['events']:,} minutes "
            f"when the doctor did, and at {needless} of the other {test['shared'] - test['events']:,}."
        )
    return (
        f"On the {test['shared']:,} cases that both hold, iteration {other.number} misses {missed} "
        f"and acts needlessly on {needless}."
    )


def verdict(test: Mapping, first: Iteration, other: Iteration) -> str:
    """What a paired test allows one to say."""
    if not test["shared"]:
        return "They share no case, so they cannot be paired."
    best = {"better": other, "worse": first}.get(_ranking(test))
    ranks = f"Iteration {best.number} ranks them better." if best else "Neither is shown to rank them better."
    folds = " Their folds differ, which by itself moves a few cases either way." * test["refolded"]
    return f"{_moved(test, other)} {ranks}{folds}"


def _titles(choice: str | None) -> list[str]:
    """A doctor's `choice`, such as "raise dopamine", is no truth: the model can only agree with it or not."""
    if choice:
        return [
            f"The doctor chose to {choice}, and the model no longer does",
            f"The doctor did not {choice}, and the model now would",
            f"The doctor chose to {choice}, and the model now does too",
            f"The doctor did not {choice}, and the model no longer would",
            "The doctor's choice is now recorded differently",
        ]
    return [
        "Worse: found before, missed now",
        "Worse: rightly left alone before, acted on now",
        "Better: missed before, found now",
        "Better: needlessly acted on before, left alone now",
        "Outcome changed",
    ]


def case_lists(test: Mapping) -> dict[str, tuple[str, list[int]]]:
    """The lists behind a paired test, worst news first: short name -> (title, keys)."""
    missed, needless, caught, spared, outcome = _titles(test["choice"])
    lists = {
        "missed": (missed, test["worse"]["missed"]),
        "needless": (needless, test["worse"]["needless"]),
        "caught": (caught, test["better"]["caught"]),
        "spared": (spared, test["better"]["spared"]),
        "outcome": (outcome, test["outcome_changed"]),
        "removed": ("No longer among the cases", test["removed"]),
        "added": ("New among the cases", test["added"]),
    }
    return {name: entry for name, entry in lists.items() if entry[1]}
