"""The titration protocol's answers, as a rival to the models. It is taken as it stands and learns nothing."""

import numpy as np
import pandas as pd

from kb.conditions import Condition
from kb.dictionary import Dictionary
from learners.definition.monitoring import TitrationProtocol

PROTOCOL = "protocol"  # its arm


def protocol_signs(protocol: TitrationProtocol, state: pd.DataFrame, dictionary: Dictionary) -> np.ndarray:
    """1 where it says up, -1 where it says down, and 0 where it says neither or both."""

    def holds(condition: str) -> np.ndarray:
        if not condition:
            return np.zeros(len(state), bool)
        return Condition.parse(condition).truth(state, dictionary) == 1

    return np.subtract(holds(protocol.up), holds(protocol.down), dtype=np.int8)
