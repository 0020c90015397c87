"""What the games' environments share: starting episodes, and agents who take turns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pydantic import Field

from sim import registry
from sim.api.checking import checked
from sim.api.pictures import picture_of
from sim.api.scenes import Overrides, SceneSource, load_scene
from sim.api.threads import one_blas_thread
from sim.core.definition import lay_out, seating_of, start_game
from sim.core.players import usual_name
from sim.core.records import Checkpoint, Player
from sim.engine import Engine
from sim.errors import InputError, MoveError
from sim.replay.format import Seed
from sim.session.scripted import ScriptedSession
from sim.spelling import advice

RenderMode = Literal["rgb_array"] | None
Piles = Annotated[int, Field(ge=1, le=10_000)]
DEFAULT_PILES = 16

_PICTURE_SIZE = (640, 480)
_DRAWN_SEEDS = 2**32, 2**53  # They lie above those that people choose, and `play --seed` takes them all.
_OPTIONS = ("record", "options")  # PettingZoo's api_test passes the second, which means nothing.
_NO_EPISODE = "No episode is under way. Call reset first."
_MOST_STEPS = 20_000  # In Conan a card could be handed to and fro for ever.


class Episodes:
    """The games of one environment, one at a time.

    A reset with a seed plays that seed's pile. One without draws among that pile and `piles - 1` others, so
    that a long training builds only so many. No other seed leads to those others.
    """

    def __init__(
        self,
        game: str,
        scene: SceneSource,
        overrides: Overrides,
        engine: Engine | None,
        seats: int,
        piles: int,
    ) -> None:
        self.scene = load_scene(scene, overrides).on_engine(engine)
        family = registry.definition(self.scene.game).family
        if game not in (self.scene.game, family) or not seating_of(self.scene):
            raise InputError(
                f"This environment needs a refereed {game} scene, and {self.scene.name} is not one."
            )
        self.layout = lay_out(self.scene)
        self._players = [Player(name=usual_name(seat)) for seat in range(seats)]
        self._piles = piles
        self._first_seed: int | None = None
        self._session: ScriptedSession | None = None
        self._first_checkpoints: dict[int, Checkpoint] = {}  # They go by seed, with the latest used last.

    @property
    def session(self) -> ScriptedSession:
        """The game of the present episode."""
        return self.require_one()

    def require_one(self) -> ScriptedSession:
        """Return the game of the present episode, or raise InputError if there is none."""
        if not self._session:
            raise InputError(_NO_EPISODE)
        return self._session

    def next_seed(self, seed: int | None, rng: np.random.Generator) -> int:
        """Return the seed of the pile for a reset that was given this seed, or none."""
        if seed is not None:
            self._first_seed = seed
            return seed
        if self._first_seed is None:
            self._first_seed = int(rng.integers(*_DRAWN_SEEDS))
        if not (number := int(rng.integers(self._piles))):
            return self._first_seed
        return int(np.random.default_rng([self._first_seed, number]).integers(*_DRAWN_SEEDS))

    def start(self, seed: int, record: Path | None) -> ScriptedSession:
        """End any episode that is under way, and start this seed's game."""
        session = ScriptedSession.start(
            self.scene, seed, self._players, record, self.layout, self._built(seed)
        )
        self.close()
        self._session = session
        return session

    def picture(self) -> NDArray[np.uint8]:
        """Return a picture of the present episode."""
        return picture_of(self.session, _PICTURE_SIZE, "low")

    def close(self) -> None:
        """End any episode that is under way, which finishes its recording."""
        if self._session:
            self._session.close()
            self._session = None

    def _built(self, seed: int) -> Checkpoint:
        kept = self._first_checkpoints
        known = kept.pop(seed, None)
        kept[seed] = known or start_game(self.scene, seed, self.layout).set_up(self._players)
        if len(kept) > self._piles:
            del kept[next(iter(kept))]
        return kept[seed]


@checked
def checked_seed(seed: Seed | None) -> int | None:
    """Return the seed of a reset as a plain number, or raise InputError."""
    return seed


def action_number(action: Any, space: "spaces.Space[Any]") -> int | None:
    """Return an action as a plain number, or None if a discrete space does not hold it."""
    try:
        return int(action) if not isinstance(action, bool) and space.contains(action) else None
    except OverflowError:
        return None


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


class SeatedEnv(AECEnv, ABC):  # type: ignore[misc]
    """A game with an agent in each seat. An action that the mask does not allow raises MoveError."""

    def __init__(
        self,
        episodes: Episodes,
        agents: Sequence[str],
        seen: spaces.Space[Any],
        actions: int,
        render_mode: RenderMode,
    ) -> None:
        super().__init__()
        self.possible_agents, self.render_mode = list(agents), render_mode
        self.agents: list[str] = []
        self._episodes, self._has_started = episodes, False
        self._rng = np_random()[0]
        self._observation_space = spaces.Dict(observation=seen, action_mask=spaces.MultiBinary(actions))
        self._action_spaces = {agent: spaces.Discrete(actions) for agent in agents}

    def observation_space(self, agent: str) -> spaces.Dict:
        """Return the space of `observe`, which is the same for every agent."""
        return self._observation_space

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        """Return an agent's actions, of which the mask allows some."""
        return self._action_spaces[self.possible_agents[self._seat_of(agent)]]

    def action_masks(self) -> NDArray[np.bool_]:
        """Return whether the agent that is to move may take each action."""
        self._require_an_episode()
        return self._mask().astype(bool)

    @one_blas_thread()
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game. `options={"record": path}` records it."""
        seed, record = checked_seed(seed), record_in(options)
        if seed is not None:
            self._rng = np_random(seed)[0]
        self._start(seed, record)
        self._has_started = True
        self.agents, self._steps = list(self.possible_agents), 0
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection: str = self.agents[self._mover() or 0]

    def observe(self, agent: str) -> dict[str, Any]:
        """Return what an agent sees, and the mask of its actions, which is empty while another is to move."""
        self._require_an_episode()
        seat = self._seat_of(agent)
        return {"observation": self._seen_by(seat), "action_mask": self._mask() * (seat == self._mover())}

    def last(self, observe: bool = True) -> Any:
        """Return the selected agent's observation, reward, termination, truncation and info."""
        self._require_an_episode()
        return super().last(observe)

    @one_blas_thread()
    def step(self, action: Any) -> None:
        """Make the selected agent's move."""
        if not self.agents:
            raise InputError(_NO_EPISODE)
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        number = action_number(action, self._action_spaces[agent])
        if number is None or not self._mask()[number]:
            raise MoveError(f"The action mask does not allow {action!r}.")
        self.rewards = dict(zip(self.agents, self._play(number), strict=True))
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self._steps += 1
        mover = self._mover()
        self.terminations = dict.fromkeys(self.agents, mover is None)
        self.truncations = dict.fromkeys(self.agents, mover is not None and self._steps >= _MOST_STEPS)
        self.agent_selection = self.agents[mover or 0]

    def render(self) -> NDArray[np.uint8] | None:
        """Return a picture, if a render mode was given."""
        return self._episodes.picture() if self.render_mode else None

    def close(self) -> None:
        """Finish any recording, and free the physics."""
        self._episodes.close()

    def _require_an_episode(self) -> None:
        if not self._has_started:
            raise InputError(_NO_EPISODE)

    def _seat_of(self, agent: str) -> int:
        if agent not in self.possible_agents:
            raise InputError(f"There is no agent {agent!r}. Use {' or '.join(self.possible_agents)}.")
        return self.possible_agents.index(agent)

    @abstractmethod
    def _start(self, seed: int | None, record: Path | None) -> None:
        """Set a new game up."""

    @abstractmethod
    def _mover(self) -> int | None:
        """Return the seat that is to move, or None once the game is over."""

    @abstractmethod
    def _mask(self) -> NDArray[np.int8]:
        """Return 1 for each of the mover's legal actions."""

    @abstractmethod
    def _seen_by(self, seat: int) -> NDArray[np.float32]:
        """Return a seat's observation."""

    @abstractmethod
    def _play(self, action: int) -> list[float]:
        """Make a legal move, and return each seat's reward."""
