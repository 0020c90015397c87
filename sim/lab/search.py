"""What a tuning search varies and what it aims at, as read from the command line."""

import math
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from sim.errors import InputError
from sim.frozen import Frozen
from sim.scene.load import look_up, vary
from sim.scene.parsing.paths import sections_with_models
from sim.scene.schema import AnyScene, Scene
from sim.spelling import advice, comma_advice, meant, number


class Range(Frozen):
    """The values that a search may try for one scene key."""

    low: float
    high: float
    step: int | None = None  # for a key that takes whole numbers


class Target(Frozen):
    """What a search aims at: a metric, and a value for its mean or else "min" or "max"."""

    metric: str
    value: float | Literal["min", "max"]

    def loss(self, mean: float) -> float:
        """Return the loss that the search minimises, for a trial with this mean."""
        if isinstance(self.value, str):
            return mean if self.value == "min" else -mean
        return abs(mean - self.value)


class Search(Frozen):
    """All that decides a trial's result. A study belongs to one search."""

    format: Literal[1] = 1
    scene: AnyScene
    model_digests: tuple[str, ...] = ()
    ranges: dict[str, Range]
    target: Target
    seed: int
    piles: int
    bot: str | None = None


def model_digests(scene: Scene) -> tuple[str, ...]:
    """Return a digest of each model that a scene names, with its files, so that a study notices an edit."""
    paths = [Path(section["model"]) for section in sections_with_models(scene.model_dump(mode="json"))]
    if not paths:
        return ()
    from sim.scene.meshes.model_files import model_digest  # which loads large libraries

    return tuple(map(cache(model_digest), paths))


def parse_target(text: str, metrics: Collection[str]) -> Target:
    """Return the target that a `--target METRIC=VALUE` gives, or raise InputError."""
    named, _, value = (part.strip().lower() for part in text.partition("="))
    if not (metric := meant(named, metrics)):
        fix = advice(named, metrics, "The metrics are")
        raise InputError(f"--target {text}: there is no metric called {named!r}. {fix}")
    goal = {"minimum": "min", "maximum": "max"}.get(value, value) if value.isalpha() else number(value)
    try:
        return Target.model_validate({"metric": metric, "value": goal})
    except ValueError:
        need = f"--target {text} needs a number, min or max, as in {metric}=12."
        raise InputError(f"{need} {comma_advice(value)}".strip()) from None


def parse_ranges(texts: Sequence[str], scene: Scene) -> dict[str, Range]:
    """Return the range for each scene key that a `--vary KEY=LOW:HIGH` names, or raise InputError."""
    ranges: dict[str, Range] = {}
    for text in texts:
        try:
            key, span = _parse_range(text, scene)
        except InputError as error:
            raise InputError(f"--vary {text}: {error}") from None
        if key in ranges:
            raise InputError(f"--vary names {key} twice. Give it one range.")
        ranges[key] = span
    return ranges


def _parse_range(text: str, scene: Scene) -> tuple[str, Range]:
    written, _, span = text.partition("=")
    ends = [number(end.strip("\"' ")) for end in span.split(":")]
    low, high = ends if len(ends) == 2 else (None, None)
    if low is None or high is None or not -math.inf < low < high < math.inf:
        need = "it must be KEY=LOW:HIGH with LOW below HIGH, as in eggs.count=5:15."
        raise InputError(f"{need} {comma_advice(span)}".strip())
    key, node = look_up(scene, written)
    if node.kind not in ("number", "integer"):
        raise InputError(f"{key} is not a number, so it cannot be searched.")
    for end in (low, high):
        vary(scene, {key: end})
    step = node.rules.get("multipleOf", 1) if node.kind == "integer" else None
    return key, Range(low=low, high=high, step=step)
