"""Each expected effect, judged by what its vital sign then did."""

from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from kb.conditions.matching import fold
from kb.conflicts.chance import QuietTimes
from kb.conflicts.figures import VERDICTS, ConflictReport, VerdictCounts
from kb.conflicts.report import conformity_report
from kb.effects.model import Knowledge
from kb.effects.reasoner import Reasoner
from kb.levels import Abstraction, observed
from kb.patients import patient_codes
from kb.records import Records
from kb.records import interventions as interventions_in


@dataclass(frozen=True, eq=False)
class Conflicts:
    """`effects` are the expected effects, with `observed`, the preceding `level` and a `verdict`."""

    effects: pd.DataFrame
    report: ConflictReport

    @property
    def conformity(self) -> VerdictCounts:
        return VerdictCounts(**{verdict: self.report.total.count(verdict) for verdict in VERDICTS})


def detect_conflicts(
    knowledge: Knowledge,
    records: Records,
    abstraction: Abstraction,
    interventions: pd.DataFrame | None = None,
) -> Conflicts:
    """Judges the expected effects of `interventions`: by default, all that the records hold."""
    everything = interventions_in(records)
    judged = everything if interventions is None else interventions
    with Reasoner(knowledge, judged, records.stays, records, abstraction.changes) as reasoner:
        effects = reasoner.effects()
    spelling = {fold(name): name for name in abstraction.readings["vital"].cat.categories}
    effects["vital"] = effects["vital"].replace(spelling)
    window = ceil(knowledge.response_minutes) if knowledge.response_minutes else None
    effects = effects.join(
        observed(abstraction, effects["stay"], effects["minute"], effects["vital"], window)
    )
    seen = effects["observed"]
    cases = [seen.astype("str") == effects["direction"], seen == "stable", seen != "not_assessable"]
    effects["verdict"] = pd.Categorical.from_codes(np.select(cases, range(3), 3), pd.Index(VERDICTS))
    quiet = QuietTimes(abstraction, everything, effects, window, patients_of(records))
    return Conflicts(effects, conformity_report(effects, quiet))


def patients_of(records: Records) -> pd.Series:
    """A number for each stay's patient, by stay."""
    in_order_of_stays, _ = pd.factorize(patient_codes(records.stays["patient"]))
    return pd.Series(in_order_of_stays, index=records.stays.index)
