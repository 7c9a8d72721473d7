"""Targets that no reading could reach, which are slips of the pen."""

from collections.abc import Iterator, Mapping

from kb.errors import Problem
from kb.records.settings import VitalSettings
from kb.records.vocabulary import complete_vitals
from learners.definition.monitoring import Target


def implausible_targets(
    targets: Mapping[str, Target], vitals: Mapping[str, VitalSettings]
) -> Iterator[Problem]:
    """`vitals` are the study's own settings."""
    for name, vital in complete_vitals(vitals).items():
        if name in targets and vital.plausible:
            lowest, highest = vital.plausible
            fix = f"Give a value from {lowest:g} to {highest:g}, or leave that end blank."
            for side, end in targets[name]:
                if end is not None and not lowest <= end <= highest:
                    what = f"{end:g} is not a plausible target for {(vital.label or name).lower()}."
                    yield Problem(what, fix, f"targets.{name}.{side}")
