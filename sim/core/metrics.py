"""What a game supplies so that the lab can measure its piles."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from sim.engine.layout import Layout

# One pile's figures: `seed`, `built`, each metric or None, `state_hash`, and `why_not` if it was not built.
Pile = dict[str, Any]


class Metric(NamedTuple):
    """One figure of a pile. It is never negative."""

    label: str
    resolution: float = 1e-9  # the steps in which it moves
    needs_bot: bool = False


class PileJob(NamedTuple):
    """One pile to build and measure."""

    layout: Layout
    seed: int
    metrics: Collection[str]
    bot: str | None = None  # who plays for a metric that needs a bot


class PileMetrics(NamedTuple):
    """A game's metrics by name, and the function that measures them."""

    known: Mapping[str, Metric]
    # It runs in other processes, so it must be a module's own function, and depend on its job alone.
    measure: Callable[[PileJob], Pile]
