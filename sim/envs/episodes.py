"""Starts each episode's game, on a pile that has been built before where it can."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from sim.api.checking import Seed, checked
from sim.api.driver import Driver
from sim.api.pictures import picture_of
from sim.api.scenes import Overrides, SceneSource, load_scene
from sim.core.definition import lay_out, seating_of, start_game
from sim.core.records import Checkpoint, Player
from sim.errors import InputError
from sim.spelling import advice

RenderMode = Literal["rgb_array"] | None
Piles = Annotated[int, Field(ge=1, le=10_000)]
DEFAULT_PILES = 16

_PICTURE_SIZE = (640, 480)
_DRAWN_SEEDS = 2**32, 2**53  # They lie above those that people choose, and `play --seed` takes them all.
_OPTIONS = ("record", "options")  # PettingZoo's api_test passes the second, which means nothing.


class Episodes:
    """The games of one environment, one at a time.

    A reset with a seed plays that seed's pile. One without draws among that pile and `piles - 1` others, so
    that a long training builds only so many. No other seed leads to those others.
    """

    def __init__(self, game: str, scene: SceneSource, overrides: Overrides, seats: int, piles: int) -> None:
        self.scene = load_scene(scene, overrides)
        if self.scene.game != game or not seating_of(self.scene):
            raise InputError(
                f"This environment needs a refereed {game} scene, and {self.scene.name} is not one."
            )
        self.layout = lay_out(self.scene)
        self._players = [Player(name=f"Player {seat + 1}") for seat in range(seats)]
        self._piles = piles
        self._first_seed: int | None = None
        self._driver: Driver | None = None
        self._built = lru_cache(piles)(self._build)

    @property
    def driver(self) -> Driver:
        """The game of the present episode."""
        if not self._driver:
            raise InputError("No episode is under way. Call reset first.")
        return self._driver

    @checked
    def next_seed(self, seed: Seed | None, rng: np.random.Generator) -> int:
        """Return the seed of the pile for a reset that was given this seed, or none."""
        if seed is not None:
            self._first_seed = seed
            return seed
        if self._first_seed is None:
            self._first_seed = int(rng.integers(*_DRAWN_SEEDS))
        if not (number := int(rng.integers(self._piles))):
            return self._first_seed
        return int(np.random.default_rng([self._first_seed, number]).integers(*_DRAWN_SEEDS))

    def start(self, seed: int, record: Path | None) -> Driver:
        """End any episode that is under way, and start this seed's game."""
        driver = Driver.new(self.scene, seed, self._players, record, self.layout, self._built(seed))
        self.close()
        self._driver = driver
        return driver

    def picture(self) -> NDArray[np.uint8]:
        """Return a picture of the present episode."""
        return picture_of(self.driver, _PICTURE_SIZE, "low")

    def close(self) -> None:
        """End any episode that is under way, which finishes its recording."""
        if self._driver:
            self._driver.session.close()
            self._driver = None

    def _build(self, seed: int) -> Checkpoint:
        return start_game(self.scene, seed, self.layout).set_up(self._players)


def record_in(options: Mapping[str, Any] | None) -> Path | None:
    """Return the file in which a reset's options ask for the episode to be recorded, if they do.

    Raises:
        InputError: if an option is unknown.
    """
    if not isinstance(options, Mapping | None):
        raise InputError(f"The options of reset must be a dictionary, not {type(options).__name__}.")
    for key in options or ():
        if key not in _OPTIONS:
            raise InputError(
                f"reset has no option {key!r}. {advice(str(key), ['record'], 'Its only option is')}"
            )
    record = (options or {}).get("record")
    if not isinstance(record, str | Path | None):
        raise InputError(f"The option record must name a new file, not {record!r}.")
    return None if record is None else Path(record)
