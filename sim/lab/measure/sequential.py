"""Tests that stay valid however often their data are looked at, and whenever they are stopped.

Each is a likelihood ratio that is averaged over the possible effects. If there is no effect, the chance that
such a ratio ever reaches 1/p is at most p, by Ville's inequality. The t-test is that of H. Wang and
A. Ramdas, "Anytime-valid t-tests and confidence sequences for Gaussian means with unknown variance".
"""

import math

from scipy.special import betaln

# The effects that are averaged over are normal, with this variance in units of the data's own. Any value is
# valid, and this one makes the intervals narrowest for studies of a few dozen piles.
_EFFECT_VARIANCE = 0.4


def p_of_t(t: float, count: int) -> float:
    """Return the two-sided p-value of Student's t statistic for two or more values."""
    spread, share = 1 + count * _EFFECT_VARIANCE, t**2 / (count - 1)
    return _p_of(count / 2 * (math.log1p(share) - math.log1p(share / spread)) - math.log(spread) / 2)


def critical_t(count: int, level: float) -> float:
    """Return the t at which `p_of_t` is 1 - level. It is infinite if so few values can show nothing."""
    spread = 1 + count * _EFFECT_VARIANCE
    ratio = (math.sqrt(spread) / (1 - level)) ** (2 / count)
    return math.sqrt((count - 1) * (ratio - 1) / (1 - ratio / spread)) if ratio < spread else math.inf


def critical_z(count: int, level: float) -> float:
    """Return what `critical_t` would be if the data's variance were known."""
    spread = 1 + count * _EFFECT_VARIANCE
    return math.sqrt(spread / (spread - 1) * math.log(spread / (1 - level) ** 2))


def p_of_signs(rose: int, fell: int) -> float:
    """Return the two-sided p-value of a sign test, with every chance of a rise equally likely beforehand."""
    return _p_of(float(betaln(rose + 1, fell + 1)) + (rose + fell) * math.log(2))


def _p_of(log_ratio: float) -> float:
    return math.exp(-max(log_ratio, 0))
