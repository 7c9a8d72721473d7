"""What safeguards do to decisions. They leave the scores as they are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from learners.metrics.estimates import Codes, Flags, Floats


@dataclass(frozen=True)
class Overruling:
    """The cases that safeguards decide, whatever their scores. No case is in both."""

    act: Flags
    do_not_act: Flags

    @classmethod
    def of(cls, cases: int, safeguards: Iterable[tuple[bool, Codes]] = ()) -> Self:
        """From whether each safeguard says to act, and its truth for each case. "Act" wins a disagreement."""
        act = np.zeros(cases, bool)
        do_not_act = np.zeros(cases, bool)
        for acts, truth in safeguards:
            if acts:
                act |= truth == 1
            else:
                do_not_act |= truth == 1
        return cls(act, do_not_act & ~act)

    @property
    def decided(self) -> Flags:
        return self.act | self.do_not_act

    def applied(self, model_acts: Flags) -> Flags:
        return (model_acts | self.act) & ~self.do_not_act

    def could_overturn(self, acts: bool, truth: Codes, model_acts: Flags) -> Flags:
        """Where a safeguard is unknown, and the decision would be another if it held."""
        differs = self.applied(model_acts) != acts
        return (truth < 0) & differs & ~self.act

    def beyond_thresholds(self, score: Floats) -> Floats:
        """Scores that give these decisions at every threshold. They are for counting, and are no risks."""
        return np.select([self.act, self.do_not_act], [np.inf, -np.inf], score)
