"""The search space of `tune`: the ranges of its keys, its targets, and what a trial records."""

import math
import re
from collections.abc import Collection, Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field

from sim.core.metrics import Metric
from sim.engine.geometry import Array
from sim.errors import InputError
from sim.frozen import Frozen
from sim.lab.measure.procedure import metric_named
from sim.lab.results import setting
from sim.lab.varying import checked_variable, keys_of, overrides_of, refuse_repeats
from sim.scene.keys import root_node
from sim.scene.load import vary
from sim.scene.overrides import resolve_key, value_at
from sim.scene.schema import Scene
from sim.spelling import comma_advice, number, shortened

_DEFAULT_TOLERANCE = 0.1  # By default a target's tolerance is this share of its value.
_TARGET = re.compile(
    r"(?P<metric>[^<>=≤≥]*)(?P<relation>[<>=≤≥]*)(?P<value>.*?)((±|\+/?-)(?P<tolerance>.*))?", re.DOTALL
)
_RELATIONS = {"=": "=", "==": "=", ">=": ">=", ">": ">=", "≥": ">=", "<=": "<=", "<": "<=", "≤": "<="}

Settings = dict[str, float]  # This has a value for each variable of a search.


class Range(Frozen):
    """The values that a search may try for one variable."""

    low: float
    high: float
    step: int | None = None  # Only a key that takes whole numbers has a step.

    def at(self, fraction: float) -> float:
        """Return the value at a fraction of the range. The fraction is from 0 up to but not including 1."""
        if self.step:
            return int(self.low) + self.step * int(fraction * ((self.high - self.low) // self.step + 1))
        return self.rounded(self.low + fraction * (self.high - self.low))

    def fraction_of(self, value: float) -> float:
        """Return the fraction of the range at which a value lies. A whole number has a step to itself."""
        step = self.step or 0
        return (value - self.low + step / 2) / (self.high - self.low + step)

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

    def misses(self, means: Array, metric: Metric) -> Array:
        """Return each mean's loss: its distance outside the span, which is negative inside.

        Lower is better, and a mean that is NaN has an infinite loss.
        """
        if span := self.span(metric):
            losses = np.maximum(span[0] - means, means - span[1])
        else:
            losses = means if self.value == "min" else -means
        return np.where(np.isnan(means), math.inf, losses)

    def miss(self, mean: float | None, metric: Metric) -> float:
        """Return the loss of one mean, as `misses` does."""
        return float(self.misses(np.array(mean, float), metric))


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
    # Where many stacks fall, this says how far each joint of the first pile is from going.
    clearances: dict[str, float] = Field(default_factory=dict)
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
    """Return the range to search for each variable that is given two limits, or raise InputError."""
    if not limits:
        raise InputError("Give --vary a key to search, such as eggs.count.")
    ranges: dict[str, Range] = {}
    names = []
    for written, (low, high) in limits.items():
        try:
            variable, ranges[variable] = _range_of(written, low, high, scene)
        except InputError as error:
            raise InputError(
                f"--vary {shortened(f'{written}={setting(low)}:{setting(high)}')}: {error}"
            ) from None
        names.append(variable)
    refuse_repeats(scene, names)
    return ranges


def own_settings(ranges: Mapping[str, Range], scene: Scene) -> Settings | None:
    """Return the settings that give a scene as it stands, or None if the ranges have no such settings."""
    table, settings = scene.model_dump(mode="json"), {}
    for variable, span in sorted(ranges.items()):
        values = set()
        for key, sign in overrides_of({variable: 1}).items():
            value = value_at(table, resolve_key(key, table, root_node(type(scene)))[0])
            values.add(math.inf if value is None else sign * value)
        if len(values) > 1 or not span.low <= min(values) <= span.high:
            return None
        settings[variable] = values.pop()
    return settings


def _range_of(written: str, low: float, high: float, scene: Scene) -> tuple[str, Range]:
    if not low < high:
        raise InputError("the first limit must be below the second.")
    variable, node = checked_variable(scene, written)
    if node.kind not in ("number", "integer"):
        raise InputError(f"{variable} is not a number, so it cannot be searched.")
    for fault in filter(None, map(scene.why_unused, keys_of(variable))):
        raise InputError(fault)
    for end in (low, high):
        vary(scene, overrides_of({variable: end}))
    step = node.rules.get("multipleOf", 1) if node.kind == "integer" else None
    return variable, Range(low=low, high=high, step=step)
