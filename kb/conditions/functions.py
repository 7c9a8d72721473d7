"""The functions of a calculation."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

_OF_ONE = {"log": np.log, "exp": np.exp, "sqrt": np.sqrt, "abs": np.abs}
_OF_SEVERAL = {"min": np.minimum, "max": np.maximum}
FUNCTIONS = (*_OF_ONE, *_OF_SEVERAL)


def takes_several(function: str) -> bool:
    """Whether it picks one of two or more numbers or dates. The others take one number."""
    return function in _OF_SEVERAL


@np.errstate(all="ignore")
def apply(function: str, arguments: Sequence[np.ndarray]) -> np.ndarray:
    """NaN where an argument is unknown or lies outside the function's domain, as 0 does for `log`."""
    if takes_several(function):
        return reduce(_OF_SEVERAL[function], arguments)
    values = _OF_ONE[function](arguments[0])
    return np.where(np.isfinite(values), values, np.nan)
