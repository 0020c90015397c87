"""Checks the recordings that a soak has left."""

from collections.abc import Iterator
from pathlib import Path

from sim.engine.layout import TABLE, TICKS_PER_SECOND
from sim.errors import RecordingError
from sim.games.dreaming_dragon.schema import DREAMING_DRAGON
from sim.games.dreaming_dragon.state import state_of
from sim.replay.recording import Recording, open_recording
from sim.replay.verify import verify


def recordings_in(folder: Path) -> list[Path]:
    """Return every recording under a folder, deleted ones included."""
    return sorted(folder.rglob("[!.]*.mcap"))


def audit(folder: Path) -> tuple[dict[str, float], list[str]]:
    """Open and verify every recording under a folder but the empty ones. Return counts, and the faults."""
    paths = [path for path in recordings_in(folder) if path.stat().st_size]
    moves, seconds, faults = 0, 0.0, []
    for path in paths:
        try:
            recording = open_recording(path)
            difference, other_engine = verify(recording)
        except RecordingError as error:
            faults.append(str(error))
            continue
        moves += sum(take.result is not None for take in recording.takes)
        seconds += recording.last_tick / TICKS_PER_SECOND
        found = [*lost_pieces(recording), *([str(difference)] if difference and not other_engine else [])]
        faults += [f"{path.name}: {fault}" for fault in found[:3]]
    return {"recordings": len(paths), "finished_moves": moves, "recorded_s": round(seconds)}, faults


def lost_pieces(recording: Recording) -> Iterator[str]:
    """Yield a line for each move that starts with a piece off the table, or with one unaccounted for."""
    layout = recording.setup.layout
    half_x, half_y, _ = layout.shape_of(TABLE).corners().max(axis=0)
    for checkpoint in (take.start.checkpoint for take in recording.takes):
        for name, (x, y, z, *_) in checkpoint.pieces.items():
            if z < 0 or abs(x) > half_x or abs(y) > half_y:
                yield f"{name} is off the table in move {checkpoint.moves}"
        if recording.setup.scene.game == DREAMING_DRAGON:
            state = state_of(checkpoint)
            aside = sum(len(seat.taken) + len(seat.dropped) for seat in state.seats) + state.boxed
            waiting = state.laying.waiting if state.laying else ()
            if missing := len(layout.moving) - len(checkpoint.pieces) - aside - len(waiting):
                yield f"{missing} pieces are missing in move {checkpoint.moves}"
