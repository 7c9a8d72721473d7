"""The knowledge base: inference beside clingo, and the whole check of the rules against a simulated ward."""

from collections.abc import Iterator

import clingo
import pandas as pd

from ableapp.demo.ward import simulate_ward
from benchmarks.harness import Row, best_of, peak_gib
from kb.conflicts import detect_conflicts
from kb.effects import Knowledge, expected_effects
from kb.effects.inputs import Inputs
from kb.levels import abstract
from kb.logic import KnowledgeBase, fact_text
from kb.records import Records, interventions, load_records
from learners.monitoring.evaluation.explanation import explain_conflicts

PAPER_PATIENTS = 147
# From Figure 7 of Morik, Brockhausen and Joachims (1999).
FIGURE_7 = """
contains(dobutrex,dobutamin).
med_effect(dobutamin,1,10,hr,up).
med_effect(dobutamin,10,30,hr,up).

intervention(P,T1,T2,M,D1) & intervention(P,T2,T3,M,D2) & contains(M,S) &
med_effect(S,From1,To1,V,Dir) & med_effect(S,From2,To2,V,Dir) &
ne(From1,From2) & gt(D2,D1) & lt(D1,To1) & ge(D1,From1) & lt(D2,To2) & ge(D2,From2)
  → interv_effect(P,T2,T3,M,V,Dir).
"""
FOR_CLINGO = """
interv_effect(P,T2,T3,M,V,Dir) :- intervention(P,T1,T2,M,D1), intervention(P,T2,T3,M,D2), contains(M,S),
  med_effect(S,From1,To1,V,Dir), med_effect(S,From2,To2,V,Dir),
  From1 != From2, D2 > D1, D1 < To1, D1 >= From1, D2 < To2, D2 >= From2.
"""


def _facts(records: Records) -> tuple[pd.DataFrame, str]:
    """The ward's doses in whole steps, since clingo has only integers, and bands on three vital signs."""
    table = Inputs(Knowledge(), interventions(records), records.stays, None, None).tables(["intervention"])
    doses = table["intervention"].drop_duplicates().astype({1: int, 2: int})
    doses[4] = doses.groupby(3)[4].rank(method="dense").astype(int)
    bands = "".join(
        f"contains({drug},{drug}). med_effect({drug},{low},{low + 2},{vital},up).\n"
        for drug in doses[3].unique()
        for vital in ("hr", "map", "cvp")
        for low in (0, 2, 4)
    )
    return doses, bands


def _clingo(text: str) -> int:
    control = clingo.Control(["--warn=none"])
    control.add(text + FOR_CLINGO)
    control.ground([("base", [])])
    return sum(1 for _ in control.symbolic_atoms.by_signature("interv_effect", 6))


def _inference(records: Records, target: str) -> Iterator[Row]:
    doses, bands = _facts(records)
    text = bands + "".join(f"{fact_text('intervention', row)}.\n" for row in doses.to_numpy().tolist())

    def ours(program: str, **facts: pd.DataFrame) -> int:
        return len(
            KnowledgeBase.parse(FIGURE_7 + program).infer(facts, only=["interv_effect"])["interv_effect"]
        )

    effects = _clingo(text)
    assert ours(text) == ours(bands, intervention=doses) == effects
    what, note = f"Figure 7's rule on {len(doses):,} dose intervals", f"the same {effects:,} effects"
    peer = best_of(lambda: _clingo(text))
    yield Row(
        f"{what}, from a table",
        best_of(lambda: ours(bands, intervention=doses)),
        target,
        "clingo",
        peer,
        note,
    )
    yield Row(f"{what}, from text", best_of(lambda: ours(text)), "", "clingo", peer, note)


def _whole_check(records: Records, target: str) -> Row:
    def work() -> None:
        explain_conflicts(Knowledge(), records, detect_conflicts(Knowledge(), records, abstract(records)))

    seconds = best_of(work, runs=1)
    peak = peak_gib()
    what = f"Abstraction, inference, conflicts and explanation, {len(records.stays):,} patients"
    return Row(
        what, seconds, target, note=f"the process peaked at {peak:.1f} GiB, simulating and loading included"
    )


def measure() -> Iterator[Row]:
    records = load_records(simulate_ward(PAPER_PATIENTS))
    beds = interventions(records).drop_duplicates("stay").head(16)
    seconds = best_of(lambda: expected_effects(Knowledge(), beds, records.stays, records=records))
    yield Row("Expected effects for 16 beds", seconds, "under 0.3 s")
    yield from _inference(records, "")
    yield _whole_check(records, "under 10 s")
    records = load_records(simulate_ward(10 * PAPER_PATIENTS))
    yield from _inference(records, "5 times clingo")
    yield _whole_check(records, "under 100 s and 6 GiB")
