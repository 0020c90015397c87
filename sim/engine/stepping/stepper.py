"""The protocol by which a world has its ticks taken."""

from typing import Protocol

from sim.engine.geometry import Array


class Stepper(Protocol):
    """Takes the substeps of each tick. Its choices depend on the world's history alone, so they replay."""

    steps: int  # substeps in the latest tick

    def tick(self, poses: Array, settled: bool, pincher_mm: float | None) -> Array:
        """Take one tick's substeps, and return the poses of the solver's pieces.

        `poses` are the world's, `settled` says whether all has come to rest since it was last woken, and
        `pincher_mm` how far the pincher is about to go, if it is at work.
        """

    def follow(self, travels_mm2: Array | None) -> None:
        """Note the squared distance that each moving piece went in the tick, or None if none moved."""

    def preload(self) -> None:
        """Take one short substep, after which the world stops every piece again."""

    def add(self, name: str) -> None:
        """Note that a piece has been given a new body."""

    def warnings(self) -> list[str]:
        """Return a sentence for each way in which the ticks so far were beyond the solver."""
