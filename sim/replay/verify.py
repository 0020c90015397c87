"""Simulates a recording again from its inputs, and finds the first place where the two differ."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sim.core.definition import specimen_of, start_game
from sim.core.disturbance import DisturbedMove
from sim.core.game import IDLE_TICKS, Move
from sim.core.inputs import Input
from sim.core.records import Event
from sim.engine.geometry import Array
from sim.engine.world import state_hash
from sim.replay import clips
from sim.replay.fingerprint import build_fingerprint
from sim.replay.format import STOP, Cause, Setup, Start
from sim.replay.recording import Recording, Take

_VISIBLE_MM = 0.02  # A difference of this size is more than the rounding of stored poses.


class Divergence(NamedTuple):
    """Where a rerun first differs from its recording."""

    tick: int
    turn: int
    piece: str | None  # None where the poses agree and the referee's findings do not


class Verdict(NamedTuple):
    """The result of verifying a recording."""

    first_difference: Divergence | None
    other_engine: str | None  # the engine that recorded the difference, if it is not this one

    @property
    def ok(self) -> bool:
        """Whether the rerun matched the recording throughout."""
        return self.first_difference is None


def verify(recording: Recording, progress: Callable[[], object] = lambda: None) -> Verdict:
    """Run each recorded move again from its checkpoint, and return the first difference, if any.

    Each must give the stored poses and events, and end in the next checkpoint.

    Raises:
        InputError: if this computer lacks the recording's engine.
    """
    recording.require_its_engine("verified")
    latest_takes: dict[int, Take] = {}
    for take in recording.takes:
        start = take.start
        returns = start.cause in (Cause.UNDO, Cause.RESUME)
        if returns and latest_takes[start.checkpoint.moves].start.checkpoint != start.checkpoint:
            return Verdict(Divergence(start.tick, take.number, None), None)
        latest_takes[start.checkpoint.moves] = take
        move = begin_again(recording.setup, start)
        with move.world:
            ticks = checked_ticks(recording, take, move)
            difference = next((each for each in ticks if isinstance(each, Divergence)), None)
        if difference:
            ours = build_fingerprint(recording.scene.physics.engine)
            return Verdict(difference, start.engine if start.engine != ours else None)
        progress()
    return Verdict(None, None)


def begin_again(setup: Setup, start: Start) -> Move:
    """Return the move that was recorded from a start: the game's, or a test of its pile."""
    if setup.disturbance:
        specimen = specimen_of(setup.scene, setup.layout, setup.seed)
        return DisturbedMove(specimen, start.checkpoint.pieces, setup.disturbance)
    seed = setup.seed if start.secret_seed is None else start.secret_seed
    return start_game(setup.scene, seed, setup.layout).begin(start.checkpoint)


def checked_ticks(recording: Recording, take: Take, move: Move) -> Iterator[int | Divergence]:
    """Rerun a take in a move begun from its start. Yield each tick that agrees, and stop at a difference."""
    if not take.clips:
        return
    names = list(recording.setup.layout.rows)
    stored = (frame for clip in take.clips for frame in zip(clip.ticks, *recording.unpack(clip), strict=True))
    upcoming = next(stored, None)
    assert upcoming, "a clip is never empty"
    _, poses, checksums = upcoming
    recorded_events: dict[int, list[tuple[str, tuple[str, ...]]]] = {}
    for event in take.events:
        if event.kind != STOP:
            recorded_events.setdefault(event.tick, []).append((event.kind, event.pieces))
    tick = take.start.tick
    for tick, events in _rerun(take, move):
        if upcoming and upcoming[0] <= tick:
            _, poses, checksums = upcoming
            upcoming = next(stored, None)
        now = move.world.poses
        distances = _distances(now, poses)
        differs = (clips.checksums(now) != checksums) | (distances > _VISIBLE_MM)
        if differs.any() or take.hashes.get(tick, state_hash(now)) != state_hash(now):
            yield Divergence(tick, take.number, names[np.argmax(differs * (1 + distances) + distances)])
            return
        if [(event.kind, event.pieces) for event in events] != recorded_events.get(tick, []):
            yield Divergence(tick, take.number, None)
            return
        yield tick
    if upcoming or (take.result and (take.result != move.result or tick != take.end)):
        yield Divergence(tick, take.number, None)


def _rerun(take: Take, move: Move) -> Iterator[tuple[int, list[Event]]]:
    """Feed a take's inputs to a move, and yield each tick with its events, skipping idle stretches."""
    tick = changed = take.start.tick
    yield tick, []
    command: Input | None = None
    while tick < take.end and not move.result:
        tick += 1
        if move.world.asleep and tick - changed > IDLE_TICKS:
            inputs = (*take.commands, *take.jolts)
            tick = min((later for later in inputs if tick <= later < take.end), default=take.end)
        for jolt in take.jolts.get(tick, ()):
            jolt.apply(move.world)
        before = move.world.poses
        command = take.commands.get(tick, command)
        events = move.tick(command)
        if tick in take.commands or before.tobytes() != move.world.poses.tobytes():
            changed = tick
        yield tick, events


def _distances(now: Array, stored: Array) -> Array:
    """Return how far each piece is from its stored position; very far if only one of the two has it."""
    apart: Array = np.linalg.norm(
        np.nan_to_num(now[:, :3], nan=1e6) - np.nan_to_num(stored[:, :3], nan=1e6), axis=1
    )
    return apart
