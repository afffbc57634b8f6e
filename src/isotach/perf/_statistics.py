"""The ratio of two benchmarks' times, with a confidence interval.

Noise multiplies times, so all of this works on their logarithms.
The intervals are Welch's, and Yuen's for trimmed means.
"""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from scipy import special

from ._results import LEAST_SAMPLES, Benchmark, Moments

# With fewer samples, trimming leaves too few degrees of freedom to find anything.
_LEAST_TO_TRIM = 7
_LARGEST_EXPONENT = 700


class Estimate(NamedTuple):
    """Of the logarithm of a time or of a ratio."""

    centre: float
    variance: float
    freedom: float

    def __sub__(self, other: "Estimate") -> "Estimate":
        """Welch's approximation, for independent estimates."""
        variance = self.variance + other.variance
        spread = self.variance**2 / self.freedom + other.variance**2 / other.freedom
        return Estimate(self.centre - other.centre, variance, variance**2 / spread if spread else math.inf)

    def margin(self, risk: float) -> float:
        """Half the width of the interval that misses the truth with this probability."""
        return float(-special.stdtrit(self.freedom, risk / 2)) * math.sqrt(self.variance)


class Ratio(NamedTuple):
    value: float
    low: float
    high: float


def _mean(values: Sequence[float], *, trims: bool) -> Estimate:
    ordered = sorted(values)
    cut = len(ordered) // 5 if trims and len(ordered) >= _LEAST_TO_TRIM else 0
    kept = ordered[cut : len(ordered) - cut]
    winsorised = kept + [kept[0], kept[-1]] * cut
    middle = fmean(winsorised)
    squares = sum((value - middle) ** 2 for value in winsorised)
    return Estimate(fmean(kept), squares / (len(kept) * (len(kept) - 1)), len(kept) - 1)


def _of_mean(moments: Moments) -> Estimate:
    relative_variance = (moments.deviation / moments.mean) ** 2 / moments.repetitions
    return Estimate(math.log(moments.mean), relative_variance, moments.repetitions - 1)


def _moments(benchmark: Benchmark) -> Moments:
    samples = benchmark.samples()
    return benchmark.moments or Moments(fmean(samples), stdev(samples), len(samples))


def _estimates(base: Benchmark, new: Benchmark, *, is_interleaved: bool) -> Iterator[Estimate]:
    """Trimming sheds outliers and pairing cancels drift, but each costs degrees of freedom."""
    if base.moments or new.moments:  # A mean is only comparable with another mean.
        yield _of_mean(_moments(new)) - _of_mean(_moments(base))
        return
    before, after = ([math.log(time) for time in each.samples()] for each in (base, new))
    first, second = (base.by_process(), new.by_process()) if is_interleaved else ({}, {})
    pairs = [math.log(second[process] / first[process]) for process in first if process in second]
    for trims in (False, True) if max(len(before), len(after)) >= _LEAST_TO_TRIM else (False,):
        yield _mean(after, trims=trims) - _mean(before, trims=trims)
        if len(pairs) >= LEAST_SAMPLES:
            yield _mean(pairs, trims=trims)


def ratio(base: Benchmark, new: Benchmark, risk: float, *, is_interleaved: bool) -> Ratio:
    """Both need LEAST_SAMPLES. The interval misses the true ratio with at most the probability `risk`."""
    estimates = list(_estimates(base, new, is_interleaved=is_interleaved))
    # They share the risk, so that all hold at once and the narrowest may be taken.
    margin, centre = min((each.margin(risk / len(estimates)), each.centre) for each in estimates)
    return Ratio(*(math.exp(min(value, _LARGEST_EXPONENT)) for value in (centre, centre - margin, centre + margin)))
