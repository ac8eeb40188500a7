"""Minimum and bounded mutator utilisation, both exact."""

import numpy as np

from .statistics import Array


class Utilisation:
    def __init__(self, pauses: Array, length: float) -> None:
        """`pauses` has a row of start and duration for each, in order. The run is from 0 to `length`."""
        self.length = length
        self.starts = np.clip(pauses[:, 0], 0, length)
        self.ends = np.clip(pauses[:, 0] + pauses[:, 1], 0, length)
        paused = np.concatenate(([0.0], np.cumsum(self.ends - self.starts)))
        self.before, self.after = paused[:-1], paused[1:]
        self.times = np.column_stack((self.starts, self.ends)).ravel()
        self.paused = np.column_stack((self.before, self.after)).ravel()

    def mmu(self, window: float) -> float | None:
        if window > self.length:
            return None
        if not self.starts.size:
            return 1.0
        opens = np.clip(np.concatenate((self.starts, self.ends - window)), 0, self.length - window)
        lost = np.interp(opens + window, self.times, self.paused) - np.interp(opens, self.times, self.paused)
        return max(0.0, round(1 - float(lost.max()) / window, 9))

    def bmu(self, window: float) -> float | None:
        """Finds the most paused span by Dinkelbach's iteration, since trying every span is quadratic."""
        least = self.mmu(window)
        if least is None:
            return None
        # For each pause's end, the last pause that starts at least a window earlier.
        latest = np.searchsorted(self.starts, self.ends - window, side="right") - 1
        ends, after, latest = self.ends[latest >= 0], self.after[latest >= 0], latest[latest >= 0]
        share = 1 - least
        while ends.size:
            opening = self.before - share * self.starts
            last = int(np.argmax(after - share * ends - np.minimum.accumulate(opening)[latest]))
            first = int(np.argmin(opening[: latest[last] + 1]))
            found = float((after[last] - self.before[first]) / (ends[last] - self.starts[first]))
            if found <= share:
                break
            share = found
        return max(0.0, round(1 - share, 9))
