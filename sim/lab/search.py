"""What a tuning search varies and what it aims at, as read from the command line."""

import difflib
import hashlib
import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from sim.engine.layout import TICKS_PER_SECOND
from sim.errors import InputError
from sim.frozen import Frozen
from sim.lab.metrics import METRICS
from sim.scene.load import value_at, vary
from sim.scene.schema import DragonScene

_WHOLE_STEPS = {"physics.steps_per_second": TICKS_PER_SECOND}


class Range(Frozen):
    low: float
    high: float
    step: int | None = None  # for a key that takes whole numbers


class Target(Frozen):
    metric: str
    value: float | Literal["min", "max"]

    def miss(self, mean: float) -> float:
        """Less is better."""
        if isinstance(self.value, str):
            return mean if self.value == "min" else -mean
        return abs(mean - self.value)


class Search(Frozen):
    """All that decides a trial's result. A study belongs to one search."""

    format: Literal[1] = 1
    scene: DragonScene
    model_digests: tuple[str, ...] = ()
    ranges: dict[str, Range]
    target: Target
    seed: int
    piles: int
    bot: str | None = None


def model_digests(scene: DragonScene) -> tuple[str, ...]:
    paths = [Path(part.model) for part in (scene.dragon, scene.lizards, scene.eggs) if part.model]
    return tuple(hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in paths)


def parse_target(text: str) -> Target:
    metric, _, value = (part.strip().lower() for part in text.partition("="))
    if metric not in METRICS:
        near = difflib.get_close_matches(metric, METRICS, n=1)
        advice = f"Did you mean {near[0]}?" if near else f"The metrics are: {', '.join(METRICS)}."
        raise InputError(f"--target {text}: there is no metric called {metric!r}. {advice}")
    try:
        return Target.model_validate(
            {"metric": metric, "value": {"minimum": "min", "maximum": "max"}.get(value, value)}
        )
    except ValueError:
        raise InputError(f"--target {text} needs a number, min or max, as in {metric}=12.") from None


def parse_ranges(texts: Sequence[str], scene: DragonScene) -> dict[str, Range]:
    ranges: dict[str, Range] = {}
    for text in texts:
        key, _, span = (part.strip() for part in text.partition("="))
        low = high = math.nan
        with suppress(ValueError):
            low, high = map(float, span.split(":"))
        if not (math.isfinite(low) and math.isfinite(high) and low < high):
            raise InputError(
                f"--vary {text} must be KEY=LOW:HIGH with LOW below HIGH, as in eggs.count=5:15."
            )
        if key in ranges:
            raise InputError(f"--vary names {key} twice. Give it one range.")
        with suppress(KeyError):  # for an unknown key, the scene's own check below says more
            if type(value_at(scene, key)) not in (int, float):
                raise InputError(f"--vary {text}: {key} is not a number, so it cannot be searched.")
        ends = [value_at(vary(scene, {key: end}), key) for end in (low, high)]
        ranges[key] = Range(
            low=low, high=high, step=_WHOLE_STEPS.get(key, 1) if type(ends[0]) is int else None
        )
    return ranges
