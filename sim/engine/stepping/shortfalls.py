"""Notes where a world has asked for more than the solver was allowed or able to give."""

import math
from collections.abc import Sequence

from sim.engine.bullet.clock import StepSettings
from sim.engine.layout import TICKS_PER_SECOND, Physics
from sim.engine.stepping.loads import Loads
from sim.engine.stepping.motion import Motion

MAX_BURDEN = 300  # times its own weight, that a piece can be relied on to carry
_TOO_SOFT = 2.0  # a stack with less than half of the stiffness that it asks for moves by over a millimetre


class Shortfalls:
    """Keeps the worst case of each kind, as a sentence that names the pieces and the remedy."""

    def __init__(self, physics: Physics) -> None:
        self._keys = [
            f"physics.{key}"
            for key in ("steps_per_second", "solver_iterations", "stride_mm")
            if getattr(physics, key)
        ]
        self._worst: dict[str, tuple[float, str]] = {}

    def note(self, names: Sequence[str], loads: Loads, motion: Motion, settings: StepSettings) -> None:
        """Compare what a tick asks for with the settings that it gets."""
        rate = settings.substeps * TICKS_PER_SECOND
        if motion.to_stay_apart > settings.substeps:
            needed = math.ceil(motion.to_stay_apart) * TICKS_PER_SECOND
            fact = f"{names[motion.fastest]} moves so fast that it may pass through a thin piece"
            remedy = self._remedy("Slow it, or thicken the thinnest piece.")
            self._keep(
                "fast",
                needed / rate,
                f"{fact}: that takes {needed:,} steps a second to prevent, and it gets {rate:,}. {remedy}",
            )
        if loads.burden > MAX_BURDEN:
            bearer, top = (names[row] for row in loads.burdened)
            fact = f"Under {top}, {bearer} bears {loads.burden:,.0f} times its own weight"
            self._keep(
                "heavy",
                loads.burden,
                f"{fact}. The solver holds {MAX_BURDEN}, so they may sink. Make their masses more alike.",
            )
        elif (softness := loads.stiffness / (settings.iterations * rate**2)) > _TOO_SOFT:
            needed = math.ceil(settings.substeps * math.sqrt(softness)) * TICKS_PER_SECOND
            column = " down to ".join(names[row] for row in dict.fromkeys(loads.stiffest))
            fact = f"The stack from {column} needs {needed:,} steps a second and gets {rate:,}"
            self._keep(
                "tall", softness, f"{fact}, so it may sag, sway or fall. {self._remedy('Make it lower.')}"
            )

    def sentences(self) -> list[str]:
        """Return the worst of each kind so far."""
        return [sentence for _, sentence in self._worst.values()]

    def _remedy(self, otherwise: str) -> str:
        return f"Leave {' and '.join(self._keys)} for the engine to choose." if self._keys else otherwise

    def _keep(self, kind: str, severity: float, sentence: str) -> None:
        self._worst[kind] = max(self._worst.get(kind, (0, "")), (severity, sentence))
