"""A vital sign's last hours, as the coordinates of a small drawing."""

import numpy as np

from kb.frozen import Result
from learners.definition.monitoring import Target
from learners.monitoring.bedside.signs import Watch
from learners.monitoring.bedside.trends import TREND_MINUTES, LevelChange, Trend

_HEIGHT = 100  # of the drawing, which is a unit wide for each minute
_MARGIN = 8
_LEAST_SPAN = 3  # times the smallest change that matters, so that less than that never looks large


class Band(Result):
    y: int
    height: int


class DrawnChange(LevelChange):
    x: int


class Drawing(Result):
    name: str
    path: str
    band: Band | None  # the target
    extremes: tuple[float, float] | None
    changes: tuple[DrawnChange, ...]


def drawn(watch: Watch, trend: Trend, target: Target, minute: int) -> Drawing:
    times, values = np.array(trend.points).T
    ends = [end for end in (target.low, target.high) if end is not None]
    lowest = min([values.min(), *ends])
    highest = max([values.max(), *ends])
    relevant = watch.vitals[trend.name].min_change if trend.name in watch.vitals else None
    span = max(highest - lowest, _LEAST_SPAN * (relevant or 0), 1e-9)
    first = minute - TREND_MINUTES

    def height(value: np.ndarray | float) -> np.ndarray:
        return np.round(_HEIGHT / 2 - (value - (lowest + highest) / 2) / span * (_HEIGHT - 2 * _MARGIN))

    # The line breaks where readings are missing; a lone reading is a dot.
    joined = np.diff(times, prepend=-np.inf) <= 2 * watch.patience(trend.name)
    steps = zip(joined.tolist(), (times - first).tolist(), height(values).tolist(), strict=True)
    top = 0 if target.high is None else int(height(target.high))
    bottom = _HEIGHT if target.low is None else int(height(target.low))
    return Drawing(
        name=trend.name,
        path="".join(f"L{x:.0f} {y:.0f}" if goes_on else f"M{x:.0f} {y:.0f}h0" for goes_on, x, y in steps),
        band=Band(y=top, height=bottom - top) if ends else None,
        extremes=(float(f"{values.min():.3g}"), float(f"{values.max():.3g}")),
        changes=tuple(DrawnChange(**dict(change), x=change.end - first) for change in trend.changes),
    )
