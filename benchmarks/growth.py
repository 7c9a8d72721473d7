"""Each learner's time and memory at ten times the rows, the columns and the rules."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial

from benchmarks.harness import Row, peak_gib, with_seconds
from benchmarks.simulated import Simulated
from learners import evaluate
from learners.cohort import prepare
from learners.definition.prediction import PredictionDefinition
from learners.training import registry
from learners.training.demands import Size

BASE = Simulated(10_000)
LARGER = [replace(BASE, cases=100_000), replace(BASE, numbers=150, categories=100), replace(BASE, rules=80)]
MILLION = replace(BASE, cases=1_000_000)


def _row(learner: str, simulated: Simulated, base: Row | None = None, target: str = "") -> Row:
    """In a process of its own, so that the peak of memory is this run's alone."""
    command = [sys.executable, "-m", "benchmarks.growth", learner, json.dumps(asdict(simulated))]
    seconds, peak, estimate = json.loads(subprocess.check_output(command))
    variables = simulated.numbers + simulated.categories
    what = f"`{learner}`, {simulated.cases:,} cases, {variables} variables, {simulated.rules} rules"
    growth = f"{seconds / base.seconds:.1f}× the time; " if base else ""
    return Row(what, seconds, target, note=f"{growth}peak {peak:.2f} GiB; estimated at {estimate:.2g} s")


def measure() -> Iterator[Row]:
    for learner in registry.by_name():
        base = _row(learner, BASE)
        yield base
        yield from (_row(learner, larger, base) for larger in LARGER)
    yield _row("additive", replace(BASE, cases=100_000, rules=500))
    yield _row("additive", MILLION, target="90 s, 3 GiB")


def _run(learner: str, simulated: Simulated) -> list[float]:
    evaluate(Simulated(300).table(), Simulated(300, rules=1).study(learner=learner, folds=2))  # imports
    table, study = simulated.table(), simulated.study(learner=learner)
    _, seconds = with_seconds(partial(evaluate, table, study))
    peak = peak_gib()
    size = Size.of(prepare(table, PredictionDefinition.parse(study)), folds=10, repeats=1)
    return [seconds, peak, registry.named(learner).demands(size).seconds]


if __name__ == "__main__":
    print(json.dumps(_run(sys.argv[1], Simulated(**json.loads(sys.argv[2])))))
