"""Keeps the moves of a game, and shows any of them again slowly. Needs no Panda3D."""

from collections import deque

import numpy as np

from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array, interpolate
from sim.engine.layout import TICKS_PER_SECOND, Layout, ticks
from sim.live.played_moves import KEPT_CLIPS, PlayedMove, caption_of
from sim.replay.clips import MAX_FRAMES, Clip, pack
from sim.replay.excerpt import first_motion

_SPEED = 0.3
_LEAD_IN = ticks(0.3)  # shown before the first piece moves
_BEFORE_A_HIGHLIGHT, _AFTER_A_HIGHLIGHT = ticks(0.6), ticks(0.25)
_KEPT_MOVES, _KEPT_EVENTS = 10_000, 1000  # The limits stop a host from filling a guest's memory.


class SlowMotion:
    """The moves that led to the present one, and how far the showing of one has got."""

    def __init__(self, layout: Layout) -> None:
        self.moves: list[PlayedMove] = []
        self._layout = layout
        self._present: Checkpoint | None = None
        self._clips: deque[Clip] = deque(maxlen=KEPT_CLIPS)
        self._unpacked: list[Array] = []
        self._events: deque[Event] = deque(maxlen=_KEPT_EVENTS)
        self._index: int | None = None
        self._frames: Array = np.empty(0)
        self._position = 0.0
        # These count the frames since the first highlight of the move under way, and of the one before.
        self._since_highlight: int | None = None
        self._since_last_highlight: int | None = None

    @property
    def showing(self) -> PlayedMove | None:
        """The move that is being shown, if any."""
        return None if self._index is None else self.moves[self._index]

    @property
    def in_view(self) -> PlayedMove | None:
        """The move that is being shown, or else the latest in which anything moved."""
        moved = (move for move in reversed(self.moves) if sum(len(clip.ticks) for clip in move.clips) > 1)
        return self.showing or next(moved, None)

    @property
    def history(self) -> list[Checkpoint]:
        """The start of each move so far, the present one last."""
        return [*(move.start for move in self.moves), *filter(None, [self._present])]

    def start_from(self, moves: list[PlayedMove]) -> None:
        """Forget all that has been kept, and take these as the moves so far."""
        self.moves, self._present = moves, None
        self.stop()

    def keep(self, poses: Array) -> None:
        """Add a frame of the move under way."""
        self._unpacked.append(poses)
        if self._since_highlight is not None:
            self._since_highlight += 1
        if len(self._unpacked) == MAX_FRAMES:
            self._pack()

    def hear(self, event: Event, is_highlight: bool = False) -> None:
        """Add an event of the move under way."""
        self._events.append(event)
        if is_highlight and self._since_highlight is None:
            self._since_highlight = 0

    def begin(self, checkpoint: Checkpoint) -> None:
        """Start keeping the move from a checkpoint, and drop any moves that were undone."""
        self._pack()
        if self._present:
            self.moves.append(PlayedMove(self._present, caption_of(self._events), tuple(self._clips)))
        self.moves = [move for move in self.moves if move.start.moves < checkpoint.moves]
        if len(self.moves) > _KEPT_MOVES:
            del self.moves[:-_KEPT_MOVES]
            self.stop()
        if self._index is not None and self._index >= len(self.moves):
            self.stop()
        self._present = checkpoint
        self._since_last_highlight, self._since_highlight = self._since_highlight, None
        self._events.clear()
        self._clips.clear()

    def show(self, number: int) -> bool:
        """Start showing the move with this number, counted from 0. Return False if it has no frames."""
        return any(self._start(index) for index, move in enumerate(self.moves) if move.start.moves == number)

    def show_highlight(self) -> None:
        """Start showing the moment of the latest move's first highlight, if it had one."""
        if self._since_last_highlight is not None and self.moves and self._start(len(self.moves) - 1):
            at = max(len(self._frames) - self._since_last_highlight, 0)
            self._frames = self._frames[: at + _AFTER_A_HIGHLIGHT]
            self._position = max(at - _BEFORE_A_HIGHLIGHT, 0)

    def step(self, way: int) -> bool:
        """Show the nearest earlier move for -1, or later one for 1, and say whether there is one.

        While none is showing, the latest counts as earlier. Moves in which nothing moved are passed over.
        """
        here = len(self.moves) if self._index is None else self._index
        return any(map(self._start, range(here + way, len(self.moves) if way > 0 else -1, way)))

    def stop(self) -> None:
        """Stop showing, and keep the moves."""
        self._index = None

    def advance(self, seconds: float) -> Array | None:
        """Return the next poses to draw, or None if no move is being shown any longer."""
        frame, fraction = divmod(self._position, 1)
        if self._index is None or frame + 1 >= len(self._frames):
            self.stop()
            return None
        self._position += seconds * TICKS_PER_SECOND * _SPEED
        return interpolate(self._frames[int(frame)], self._frames[int(frame) + 1], fraction)

    def _pack(self) -> None:
        if frames := self._unpacked:
            self._clips.append(Clip(pack(range(len(frames)), frames), len(self._layout.rows)))
            self._unpacked = []

    def _start(self, index: int) -> bool:
        try:
            frames = np.array([poses for clip in self.moves[index].clips for poses in clip.unpack().poses])
        except ValueError:  # a resumed recording is damaged here
            return False
        if len(frames) < 2:
            return False
        first_moved = first_motion(frames, self._layout)
        self._index, self._frames, self._position = index, frames, max(first_moved - _LEAD_IN, 0)
        return True
