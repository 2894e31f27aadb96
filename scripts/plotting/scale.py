"""The range of values that a picture shows, and its contour levels."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import NDArray

from . import BadInput


@dataclass
class Scale:
    low: float
    high: float
    log: bool

    def shown(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """The values, with NaN for those that have no place on such a scale."""
        return np.where(has_place(values, self.log), values, np.nan)

    def widened(self, fraction: float) -> tuple[float, float]:
        if self.log:
            factor = self.high ** fraction / self.low ** fraction
            return self.low / factor or self.low, self.high * factor
        margin = fraction * (self.high - self.low)
        return self.low - margin, self.high + margin

    def round_levels(self, most: int) -> list[float]:
        """At most that many round values between the ends."""
        if self.log and self.high >= 100 * self.low:
            candidates = [LogLocator(subs=steps, numticks=1000) for steps in ((1, 2, 5), (1, 3), (1,))]
        else:
            candidates = [MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10], min_n_ticks=1) for bins in (most + 1, most)]
        for locator in candidates:
            levels = [float(tick) for tick in locator.tick_values(self.low, self.high) if self.low < tick < self.high]
            if len(levels) <= most:
                return levels
        return levels[::-(-len(levels) // most)]


def has_place(values: NDArray[np.float64], log: bool) -> NDArray[np.bool_]:
    return np.isfinite(values) & (values > 0) if log else np.isfinite(values)


def extremes(arrays: Iterable[NDArray[np.float64]], log: bool) -> list[float]:
    """The least and greatest value that can be shown, of each array that has any."""
    shown = (values[has_place(values, log)] for values in arrays)
    return [float(end) for values in shown if values.size for end in (values.min(), values.max())]


def scale_for(arrays: Iterable[NDArray[np.float64]], least: float | None, most: float | None, log: bool) -> Scale:
    """The ends that are given, and for the others the extremes of the values that can be shown."""
    if least is not None and most is not None:
        low, high = least, most
    else:
        ends = extremes(arrays, log)
        if log and not ends:
            raise BadInput("--log has nothing to show: no value is above 0")
        low = min(ends, default=0.0) if least is None else least
        high = max(ends, default=0.0) if most is None else most
    if low > high:
        raise BadInput(f"the scale would run from {low:g} down to {high:g}: lower --min or raise --max")
    margin = 0 if high - low > 1e-13 * abs(high) else 0.05 * abs(high) or 1
    return Scale(low - margin, high + margin, log)
