"""A program's own measure of a pile, which a search treats as one more metric."""

import inspect
import math
import reprlib
from collections.abc import Callable, Collection, Mapping
from numbers import Real
from typing import Any, NamedTuple

from sim.core.metrics import Metric
from sim.errors import InputError
from sim.scene.schema import Scene
from sim.spelling import advice

OBJECTIVE = "objective"
METRICS = {OBJECTIVE: Metric("Objective", least=-math.inf)}
_CONTEXT = ("scene", "settings", "seed")


class Objective(NamedTuple):
    """A function that is given what its parameters name, with a digest by which a study knows its code."""

    function: Callable[..., Any]
    digest: str = ""

    @property
    def takes_seed(self) -> bool:
        """Whether its value may differ between seeds even if their piles do not."""
        return "seed" in self._parameters()

    def metrics(self, known: Collection[str]) -> list[str]:
        """Return the metrics that the function takes, or raise InputError if it needs anything unknown."""
        names = [*known, *_CONTEXT]
        for name, each in self._parameters().items():
            if each.kind is each.POSITIONAL_ONLY or (name not in names and each.default is each.empty):
                raise InputError(
                    "--objective is given what its parameters name, as in `lambda overhang_mm, mass_g: ...`, "
                    f"and it cannot be given {name!r}. {advice(name, names, 'Choose from')}"
                )
        return [name for name in self._parameters() if name in known]

    def value(self, pile: Mapping[str, Any], scene: Scene, settings: Mapping[str, float]) -> float | None:
        """Return the function's value for a pile, or None if the pile lacks a figure that it takes.

        Raises:
            InputError: if the function returns something other than a number or None.
        """
        offered = {**pile, "scene": scene, "settings": dict(settings)}
        given = {name: offered[name] for name in self._parameters() if name in offered}
        if not pile["built"] or None in given.values() or (found := self.function(**given)) is None:
            return None
        if not isinstance(found, Real):
            raise InputError(f"--objective must return a number or None, not {reprlib.repr(found)}.")
        return float(found) if math.isfinite(found) else None

    def _parameters(self) -> Mapping[str, inspect.Parameter]:
        try:
            return inspect.signature(self.function).parameters
        except ValueError:
            raise InputError("--objective must be a function with named parameters.") from None
