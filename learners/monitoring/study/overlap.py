"""Which stays of a ward's new tables are those of patients in earlier ones."""

import pandas as pd

from learners.overlap.matching import Overlap

_FINDINGS = {
    "age": "Age",
    "sex": "Sex",
    "weight_kg": "Weight",
    "height_cm": "Height",
    "emergency": "Emergency admission",
    "los_min": "Length of stay",
}


def overlap_of(old: pd.DataFrame, new: pd.DataFrame, column: str = "patient") -> Overlap:
    """Of two tables like `Records.stays`. `column` is what the question calls their ids."""
    both = pd.concat([old, new], ignore_index=True)
    return Overlap.of(
        old_ids=old["patient"],
        new_ids=new["patient"],
        findings=both[list(_FINDINGS)],
        labels=_FINDINGS,
        column=column,
        of_cases=both["patient"].equals(both["stay_id"]),
    )
