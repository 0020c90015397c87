"""Finished moves, packed small so that the window can show any of them again."""

from collections.abc import Sequence
from typing import NamedTuple

from sim.core.records import Checkpoint, Event
from sim.replay.clips import Clip
from sim.replay.recording import Recording

KEPT_CLIPS = 16  # of about a second each; the end of a long move is the part worth seeing


class PlayedMove(NamedTuple):
    """Where a move began, what was said of it last, and its last poses."""

    start: Checkpoint
    caption: str
    clips: Sequence[Clip]


def caption_of(events: Sequence[Event]) -> str:
    """Return the text that sums up a move: its last, unless that announces the end of the game."""
    return next((event.text for event in reversed(events) if event.text and event.kind != "over"), "")


def played_moves(recording: Recording) -> list[PlayedMove]:
    """Return a recording's moves that were finished and not undone, in order."""
    return [
        PlayedMove(take.start.checkpoint, caption_of(take.events), take.clips[-KEPT_CLIPS:])
        for take in recording.takes
        if take.result and not take.undone
    ]
