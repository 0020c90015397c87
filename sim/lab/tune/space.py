"""The search space of `tune`: the ranges of its keys, its targets, and what a trial records."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any, Literal

from pydantic import Field

from sim.core.metrics import Metric
from sim.errors import InputError
from sim.frozen import Frozen
from sim.lab.measure.procedure import metric_named
from sim.lab.results import setting
from sim.scene.load import look_up, respelt, vary
from sim.scene.schema import Scene
from sim.spelling import comma_advice, number, shortened

_DEFAULT_TOLERANCE = 0.1  # By default a target's tolerance is this share of its value.
_TARGET = re.compile(
    r"(?P<metric>[^<>=≤≥]*)(?P<relation>[<>=≤≥]*)(?P<value>.*?)((±|\+/?-)(?P<tolerance>.*))?", re.DOTALL
)
_RELATIONS = {"=": "=", "==": "=", ">=": ">=", ">": ">=", "≥": ">=", "<=": "<=", "<": "<=", "≤": "<="}


class Range(Frozen):
    """The values that a search may try for one scene key."""

    low: float
    high: float
    step: int | None = None  # Only a key that takes whole numbers has a step.

    def at(self, fraction: float) -> float:
        """Return the value at a fraction of the range. The fraction is from 0 up to but not including 1."""
        if self.step:
            return int(self.low) + self.step * int(fraction * ((self.high - self.low) // self.step + 1))
        return self.rounded(self.low + fraction * (self.high - self.low))

    def rounded(self, value: float) -> float:
        """Round a value to a thousandth of the range, which is finer than noise and reads well in a file."""
        if self.step:
            return int(value)
        return min(max(round(value, 3 - math.floor(math.log10(self.high - self.low))), self.low), self.high)


class Target(Frozen):
    """What a search aims at: a metric, and a value or a bound for its mean, or else "min" or "max"."""

    metric: str
    value: float | Literal["min", "max"]
    relation: Literal["=", ">=", "<="] = "="
    tolerance: float | None = None  # Only a target that is a value has a tolerance.

    def __str__(self) -> str:
        return f"{self.metric}{self.relation}{setting(self.value)}"

    def span(self, metric: Metric) -> tuple[float, float] | None:
        """Return the least and the most that meet the target, or None if it is "min" or "max"."""
        if isinstance(goal := self.value, str):
            return None
        if self.relation != "=":
            return (goal, math.inf) if self.relation == ">=" else (-math.inf, goal)
        slack = (
            (_DEFAULT_TOLERANCE * abs(goal) or metric.margin) if self.tolerance is None else self.tolerance
        )
        return goal - slack, goal + slack

    def miss(self, mean: float | None, metric: Metric) -> float:
        """Return a mean's loss: its distance outside the span, which is negative inside. Lower is better."""
        if mean is None:
            return math.inf
        if span := self.span(metric):
            return max(span[0] - mean, mean - span[1])
        return mean if self.value == "min" else -mean


class Search(Frozen):
    """The keys that a search varies, its targets, and the seeds that all its trials share."""

    ranges: dict[str, Range]
    targets: tuple[Target, ...]
    seed: int
    piles: int

    def flags(self) -> dict[str, Any]:
        """Return the search as a study's plan keeps it. Tolerances decide no trial's figures."""
        ranges = {key: span.model_dump() for key, span in self.ranges.items()}
        targets = sorted(map(str, self.targets))
        return {"vary": ranges, "target": targets, "seed": self.seed, "piles": self.piles}


class Trial(Frozen):
    """One finished trial: the settings that it tried, and what its piles measured."""

    settings: dict[str, int | float]
    means: dict[str, float | None]  # This has the mean of each target's metric.
    # This has the standard error of each mean that has one.
    errors: dict[str, float] = Field(default_factory=dict)
    not_built: int
    stalled: int = 0

    @property
    def failed(self) -> int:
        """The number of its seeds whose pile was not built, or whose game stalled."""
        return self.not_built + self.stalled


def trial_key(number: int) -> str:
    """Return the key under which a study keeps a trial, counted from 0."""
    return f"trial {number}"


def parse_target(text: str, metrics: Collection[str], tolerance: float | None = None) -> Target:
    """Parse a target such as "tilt_deg=12+-1", or raise InputError. `tolerance` is the default one."""
    parts = _TARGET.fullmatch(text.strip().strip("\"'").lower())
    assert parts, "every part may be empty"
    try:
        metric = metric_named(parts["metric"], metrics)
    except InputError as error:
        raise InputError(f"--target {shortened(text)}: {error}") from None
    value, relation, own = parts["value"].strip(), _RELATIONS.get(parts["relation"]), parts["tolerance"]
    extreme = {"min": "min", "minimum": "min", "max": "max", "maximum": "max"}.get(value)
    is_a_value = relation == "=" and not extreme
    slack = tolerance if own is None else number(own)
    fields = {"metric": metric, "value": extreme or number(value), "relation": relation}
    try:
        if (extreme and relation != "=") or (own is not None and not (is_a_value and slack and slack > 0)):
            raise ValueError(text)
        return Target.model_validate(fields | {"tolerance": slack if is_a_value else None})
    except ValueError:
        examples = f'{metric}=12, {metric}=12+-1 or, in quotes, "{metric}>=12"'
        need = f"--target {shortened(text)} needs a number, min or max, as in {examples}."
        raise InputError(f"{need} {comma_advice(value)}".strip()) from None


def ranges_of(limits: Mapping[str, tuple[float, float]], scene: Scene) -> dict[str, Range]:
    """Return the range to search for each scene key that is given two limits, or raise InputError."""
    if not limits:
        raise InputError("Give --vary a key to search, such as eggs.count.")
    ranges: dict[str, Range] = {}
    seen = set()
    for written, (low, high) in limits.items():
        try:
            key, span = _range_of(written, low, high, scene)
        except InputError as error:
            raise InputError(
                f"--vary {shortened(f'{written}={setting(low)}:{setting(high)}')}: {error}"
            ) from None
        if (numbered := look_up(scene, key)[0]) in seen:
            raise InputError(f"--vary names {key} twice. Give it one range.")
        seen.add(numbered)
        ranges[key] = span
    return ranges


def _range_of(written: str, low: float, high: float, scene: Scene) -> tuple[str, Range]:
    if not low < high:
        raise InputError("the first limit must be below the second.")
    key, node = respelt(scene, written), look_up(scene, written)[1]
    if node.kind not in ("number", "integer"):
        raise InputError(f"{key} is not a number, so it cannot be searched.")
    if fault := scene.why_unused(key):
        raise InputError(fault)
    for end in (low, high):
        vary(scene, {key: end})
    step = node.rules.get("multipleOf", 1) if node.kind == "integer" else None
    return key, Range(low=low, high=high, step=step)
