"""Environments of any dexterity game: Dexterity-v0 and Pincher-v0 for Gymnasium, and one for PettingZoo."""

import math
from abc import ABC, abstractmethod
from contextlib import suppress
from itertools import product, repeat
from pathlib import Path
from typing import Annotated, Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pydantic import Field

from sim.api.checking import checked
from sim.api.episodes import (
    DEFAULT_PILES,
    Episodes,
    Piles,
    RenderMode,
    SeatedEnv,
    action_number,
    checked_seed,
    record_in,
)
from sim.api.scenes import Overrides, SceneSource
from sim.api.threads import one_blas_thread
from sim.api.values import Grip, Pull, commands_of, listed_grips
from sim.core.definition import start_game
from sim.core.inputs import Choice
from sim.engine import Engine
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.engine.pincher import MAX_TILT_DEG
from sim.engine.world import World
from sim.errors import InputError
from sim.games.dexterity.definition import dexterity
from sim.games.dexterity.pile import Pile
from sim.games.dexterity.rules import MAX_PLAYERS, Attempt, Ending, Rulebook
from sim.games.dexterity.schema import DEXTERITY
from sim.games.dexterity.shaping import Potential, Shaping, progress_of_the_pincher, risk_of_falls
from sim.pincher.contact_graph import ContactGraph
from sim.registry import DEFAULT_SCENE
from sim.session.scripted import ScriptedSession

GRIPS_A_TARGET = 4
# A pull is a speed in mm a second and a direction.
PULLS = tuple(product((45.0, 1200.0), ("up", "inwards", "out from under")))

_GRIP_FEATURES = 14
_LARGEST = 1000.0  # Every number in an observation is clipped to this size.
_SLIDE_MM, _SLIDE_RISE_MM = 22.0, 5.0
_INWARD_SLOPE = 0.6  # An inward pull moves this many mm towards the middle for each mm of lift.
_INWARD_RISE_MM = 80.0


_TICKS_A_STEP = 3
_STRIDE_MM, _STRIDE_DEG = 15.0, 10.0  # An action of 1 moves the aim this far in one step.
_LEASH_MM, _LEASH_DEG = 30.0, 45.0  # The aim may run no farther than this ahead of a pincher that is blocked.


def float_space(*shape: int) -> spaces.Box:
    """Return the space of an array of lengths, angles and counts."""
    return spaces.Box(-_LARGEST, _LARGEST, shape, np.float32)


def bounded(values: Any) -> NDArray[np.float32]:
    """Return values as an array that is within `float_space`."""
    array: NDArray[np.float32] = np.clip(values, -_LARGEST, _LARGEST).astype(np.float32)
    return array


def pieces_space(layout: Layout) -> spaces.Box:
    """Return the space of `piece_rows`."""
    return float_space(len(layout.moving), 9)


def piece_rows(book: Rulebook, world: World) -> NDArray[np.float32]:
    """Return a row for each piece: in play, may not be taken, position and rotation; or 0 if it is out."""
    moving = world.layout.moving
    poses = world.poses[: len(moving)]
    rows = np.column_stack([np.ones(len(moving)), [piece.name in book.others for piece in moving], poses])
    return bounded(np.where(np.isnan(poses[:, :1]), 0, rows))


def _finish_setting_up(session: ScriptedSession) -> None:
    """Have whatever a scene leaves to the players before the first turn done for them."""
    while session.definition.actions(session.game, session.checkpoint):
        session.finish_move(repeat(Choice(option=0)))


def last_turn(session: ScriptedSession) -> tuple[float, dict[str, int]]:
    """Return the reward for the turn that has just ended, and how many pieces it took and dropped."""
    game = dexterity(session.game)
    attempt = game.state_of(session.checkpoint).last
    assert attempt, "a turn has been played"
    return float(game.book.worth(attempt)), game.tally(attempt)


def _target_count(episodes: Episodes) -> int:
    return len(dexterity(start_game(episodes.scene, 0, episodes.layout)).book.targets)


def turn_space(episodes: Episodes) -> spaces.Dict:
    """Return the space of `TurnView.observation`."""
    grips = float_space(_target_count(episodes), GRIPS_A_TARGET, _GRIP_FEATURES)
    return spaces.Dict(grips=grips, pieces=pieces_space(episodes.layout))


def action_count(episodes: Episodes) -> int:
    """Return the number of actions: each pull, of each grip, of each target."""
    return _target_count(episodes) * GRIPS_A_TARGET * len(PULLS)


class TurnView:
    """What a player sees and may do at the start of one turn."""

    def __init__(self, session: ScriptedSession) -> None:
        world, arena = session.move.world, dexterity(session.game).arena
        targets, pile = arena.book.targets, arena.survey(world)
        self._pieces = piece_rows(arena.book, world)
        self._grips: dict[int, Grip] = {}  # The key is the grip's row in the features.
        self._features = np.zeros((len(targets) * GRIPS_A_TARGET, _GRIP_FEATURES))
        found = [] if session.over else listed_grips(pile, pile.targets)
        for number, target in enumerate(targets):
            handiest: dict[str, Grip] = {}
            for grip in found:
                if grip.piece == target:
                    handiest.setdefault(grip.limb, grip)
            for slot, grip in enumerate([*handiest.values()][:GRIPS_A_TARGET], number * GRIPS_A_TARGET):
                self._grips[slot], self._features[slot] = grip, _features_of(grip, pile)

    def observation(self) -> dict[str, NDArray[np.float32]]:
        """Return the pieces and the grips. docs/python.md lists the columns."""
        grips = bounded(self._features).reshape(-1, GRIPS_A_TARGET, _GRIP_FEATURES)
        return {"grips": grips, "pieces": self._pieces.copy()}

    def mask(self) -> NDArray[np.int8]:
        """Return 1 for each action that can be made."""
        return np.repeat(self._features[:, 0].astype(np.int8), len(PULLS))

    def play(self, session: ScriptedSession, action: int) -> tuple[float, dict[str, int]]:
        """Make the attempt of an action that the mask allows, and return its reward and its counts."""
        slot, pull = divmod(action, len(PULLS))
        grip, (speed_mm_s, way) = self._grips[slot], PULLS[pull]
        session.finish_move(commands_of(session, Pull(grip, speed_mm_s, _first_mm(session, grip, way))))
        return last_turn(session)


def _features_of(grip: Grip, pile: Pile) -> list[float]:
    world = pile.world
    others, targets = set(pile.arena.book.others), set(pile.arena.book.targets)
    touching = {contact.b for contact in world.contacts(grip.piece)}
    return [
        1,
        *grip.at_mm,
        grip.yaw_deg,
        grip.tilt_deg,
        grip.bite_mm,
        grip.crowded,
        math.dist(grip.at_mm, world.pose_of(grip.piece)[:3]),
        float(pile.oval.outwardness(np.array(grip.at_mm))),
        *(
            len(kind.intersection(names))
            for names in (grip.covered_by, touching)
            for kind in (others, targets)
        ),
    ]


def _first_mm(session: ScriptedSession, grip: Grip, way: str) -> tuple[float, float, float]:
    """Return how a pull moves the closed jaws before it goes straight up."""
    if way == "inwards":
        x, y = (grip.at_mm[:2] - dexterity(session.game).arena.oval.centre).tolist()
        to_middle_mm = math.hypot(x, y)
        fraction = min(_INWARD_SLOPE * _INWARD_RISE_MM / max(to_middle_mm, 1), 1)
        return -x * fraction, -y * fraction, to_middle_mm * fraction / _INWARD_SLOPE
    if way == "out from under":  # The piece follows the limb that is held.
        along = np.subtract(grip.at_mm[:2], session.move.world.pose_of(grip.piece)[:2])
        x, y = along * _SLIDE_MM / max(math.hypot(*along), 1)
        return x, y, _SLIDE_RISE_MM
    return 0, 0, 0


class SoloEnv(gymnasium.Env[Any, Any], ABC):
    """A dexterity game with one seat. A subclass says what is seen and what a step does."""

    _potentials: tuple[Potential, ...]  # These shape the reward, if that is asked for.

    @checked
    def __init__(
        self,
        scene: SceneSource = DEFAULT_SCENE,
        overrides: Overrides = None,
        piles: Piles = DEFAULT_PILES,
        render_mode: RenderMode = None,
        engine: Engine | None = None,
        *,
        velocities: bool = False,
        shaped_reward: bool = False,
    ) -> None:
        self.render_mode = render_mode
        self._episodes = Episodes(DEXTERITY, scene, overrides, engine, 1, piles)
        self._has_velocities = velocities
        self._shaping = Shaping(self._potentials if shaped_reward else ())
        seen, self.action_space = self._spaces(self._episodes)
        more = {"velocities": float_space(len(self._episodes.layout.moving), 6)} if velocities else {}
        self.observation_space = spaces.Dict({**seen, **more})

    @one_blas_thread()
    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, Any]:
        """Start an episode. `options={"record": path}` records it."""
        seed, record = checked_seed(seed), record_in(options)
        super().reset(seed=seed)
        session = self._episodes.start(self._episodes.next_seed(seed, self.np_random), record)
        _finish_setting_up(session)
        self._shaping.start(dexterity(session.game).arena, session.move.world)
        info = self._begin(session)
        return self._observation(), info

    @one_blas_thread()
    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Act, and return the observation, the reward, whether the episode is over, False and the info."""
        session = self._episodes.session
        points, over, info = self._act(session, action)
        reward = points + self._shaping.change(dexterity(session.game).arena, session.move.world, over)
        return self._observation(), reward, over, False, info

    def render(self) -> Any:
        """Return a picture, if a render mode was given."""
        return self._episodes.picture() if self.render_mode else None

    def close(self) -> None:
        """Finish any recording, and free the physics."""
        self._episodes.close()

    def _observation(self) -> dict[str, Any]:
        world = self._episodes.session.move.world
        return self._observe() | ({"velocities": bounded(world.velocities())} if self._has_velocities else {})

    @abstractmethod
    def _spaces(self, episodes: Episodes) -> tuple[spaces.Dict, spaces.Space[Any]]:
        """Return the spaces of observations and of actions."""

    @abstractmethod
    def _begin(self, session: ScriptedSession) -> dict[str, Any]:
        """Get ready for a game's first turn, and return the first info."""

    @abstractmethod
    def _act(self, session: ScriptedSession, action: Any) -> tuple[float, bool, dict[str, Any]]:
        """Take a step, and return its points, whether the episode is over, and the info."""

    @abstractmethod
    def _observe(self) -> dict[str, Any]:
        """Return the observation, without the velocities."""


class TurnEnv(SoloEnv):
    """Dexterity-v0. A step is a turn, and its reward is the points for what was taken and dropped."""

    _turn: TurnView
    _potentials = (risk_of_falls,)

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012

    def action_masks(self) -> NDArray[np.bool_]:
        """Return whether each action can be made, under the name by which sb3-contrib asks for it."""
        self._episodes.require_one()
        return self._turn.mask().astype(bool)

    def _act(self, session: ScriptedSession, action: Any) -> tuple[float, bool, dict[str, Any]]:
        """Play a turn. An action that the mask does not allow changes nothing."""
        points, counts = 0.0, dexterity(session.game).tally(Attempt(ending=Ending.MISSED))
        if (number := action_number(action, self.action_space)) is None:
            raise InputError(f"The action {action!r} is not in {self.action_space}.")
        if self._turn.mask()[number]:
            points, counts = self._turn.play(session, number)
            self._turn = TurnView(session)
        return points, session.over, {**counts, "action_mask": self._turn.mask()}

    def _spaces(self, episodes: Episodes) -> tuple[spaces.Dict, spaces.Space[Any]]:
        return turn_space(episodes), spaces.Discrete(action_count(episodes))

    def _begin(self, session: ScriptedSession) -> dict[str, Any]:
        self._turn = TurnView(session)
        return {"action_mask": self._turn.mask()}

    def _observe(self) -> dict[str, Any]:
        return self._turn.observation()


class PincherEnv(SoloEnv):
    """Pincher-v0. A step moves the aim for 1/20 s, and the last is rewarded with the turn's points."""

    _aim: PincherCommand
    _potentials = (risk_of_falls, progress_of_the_pincher)

    metadata = {"render_modes": ["rgb_array"], "render_fps": TICKS_PER_SECOND // _TICKS_A_STEP}  # noqa: RUF012

    def _act(self, session: ScriptedSession, action: Any) -> tuple[float, bool, dict[str, Any]]:
        """Move the aim. The step in which the referee ends the attempt runs on until the pile is at rest."""
        if session.checkpoint.turns:
            return 0.0, True, {}
        attempt, start, self._aim = session.move, self._aim, self._aimed(_clipped(action))
        for x, y, z in np.linspace(start.tip, self._aim.tip, _TICKS_A_STEP + 1)[1:].tolist():
            session.held = self._aim._replace(x=x, y=y, z=z)
            session.advance()
            if not attempt.accepts_input:
                if session.move is attempt:
                    session.finish_move(repeat(None))
                points, counts = last_turn(session)
                return points, True, counts
        return 0.0, False, {}

    def _spaces(self, episodes: Episodes) -> tuple[spaces.Dict, spaces.Space[Any]]:
        layout = episodes.layout
        seen = spaces.Dict(
            aim=float_space(6),
            gripped=spaces.MultiBinary(len(layout.moving)),
            pieces=pieces_space(layout),
            pincher=float_space(6),
        )
        return seen, spaces.Box(-1, 1, (6,), np.float32)

    def _begin(self, session: ScriptedSession) -> dict[str, Any]:
        self._aim = self._pincher()
        return {}

    def _pincher(self) -> PincherCommand:
        pincher = self._episodes.session.move.world.pincher
        assert pincher, "a turn has a pincher"
        return pincher.state

    def _aimed(self, action: list[float]) -> PincherCommand:
        *shift, turn, lean, opening = action
        aim, now, build = self._aim, self._pincher(), self._episodes.layout.pincher
        assert build, "a dexterity game has a pincher"
        ahead = np.add(aim.tip, np.multiply(shift, _STRIDE_MM)) - now.tip
        x, y, z = (now.tip + np.clip(ahead, -_LEASH_MM, _LEASH_MM)).tolist()
        yaw_ahead = math.remainder(aim.yaw_deg + turn * _STRIDE_DEG - now.yaw_deg, 360)
        yaw = now.yaw_deg + float(np.clip(yaw_ahead, -_LEASH_DEG, _LEASH_DEG))
        tilt = float(np.clip(aim.tilt_deg + lean * _STRIDE_DEG, -MAX_TILT_DEG, MAX_TILT_DEG))
        return PincherCommand(x, y, z, yaw, max(opening, 0) * build.gap_mm, tilt)

    def _observe(self) -> dict[str, Any]:
        world = self._episodes.session.move.world
        gripped = ContactGraph(world).squeezed
        aim, pincher = (
            bounded([*each.tip, math.remainder(each.yaw_deg, 360), each.tilt_deg, each.gap_mm])
            for each in (self._aim, self._pincher())
        )
        return {
            "aim": aim,
            "gripped": np.array([piece.name in gripped for piece in world.layout.moving], np.int8),
            "pieces": piece_rows(dexterity(self._episodes.session.game).book, world),
            "pincher": pincher,
        }


def _clipped(action: Any) -> list[float]:
    """Return an action within its limits, or raise InputError if it is not six numbers."""
    with suppress(ValueError):  # numpy refuses a ragged list.
        values = np.asarray(action)
        if values.shape == (6,) and values.dtype.kind in "iuf" and np.isfinite(values).all():
            return [float(value) for value in np.clip(values, -1, 1)]
    raise InputError(f"An action is six numbers from -1 to 1, not {action!r}.")


@checked
def dexterity_env(
    scene: SceneSource = DEFAULT_SCENE,
    overrides: Overrides = None,
    *,
    players: Annotated[int, Field(ge=2, le=MAX_PLAYERS)] = 2,
    piles: Piles = DEFAULT_PILES,
    render_mode: RenderMode = None,
    engine: Engine | None = None,
) -> AECEnv:
    """Return a dexterity game for `player_0` and on. A turn rewards its mover with its points."""
    return _SeatedTurnEnv(Episodes(DEXTERITY, scene, overrides, engine, players, piles), players, render_mode)


class _SeatedTurnEnv(SeatedEnv):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 2, "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, episodes: Episodes, players: int, render_mode: RenderMode) -> None:
        self.metadata = {"name": f"{episodes.scene.game.replace('-', '_')}_v0", **self.metadata}
        seen = float_space(spaces.flatdim(turn_space(episodes)) + 2 * players)
        agents = [f"player_{seat}" for seat in range(players)]
        super().__init__(episodes, agents, seen, action_count(episodes), render_mode)

    def _start(self, seed: int | None, record: Path | None) -> None:
        session = self._episodes.start(self._episodes.next_seed(seed, self._rng), record)
        _finish_setting_up(session)
        self._turn = TurnView(session)

    def _mover(self) -> int | None:
        session = self._episodes.session
        return session.game.mover(session.checkpoint)

    def _mask(self) -> NDArray[np.int8]:
        return self._turn.mask()

    def _seen_by(self, seat: int) -> NDArray[np.float32]:
        session = self._episodes.session
        seats = dexterity(session.game).state_of(session.checkpoint).seats
        tallies = [(len(each.taken), len(each.dropped)) for each in seats[seat:] + seats[:seat]]
        return bounded(np.concatenate([*map(np.ravel, self._turn.observation().values()), np.ravel(tallies)]))

    def _play(self, action: int) -> list[float]:
        mover, (reward, _) = self._mover(), self._turn.play(self._episodes.session, action)
        self._turn = TurnView(self._episodes.session)
        return [reward * (seat == mover) for seat in range(len(self.agents))]


PETTINGZOO = (("dexterity_env", dexterity_env),)

gymnasium.register("Dexterity-v0", f"{__name__}:TurnEnv", max_episode_steps=1000)
gymnasium.register("Pincher-v0", f"{__name__}:PincherEnv", max_episode_steps=600)
