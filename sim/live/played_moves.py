"""Finished moves, packed small so that the window can show any of them again."""

import base64
import struct
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from pydantic import PlainSerializer, PlainValidator

from sim.core.records import Checkpoint, Event
from sim.replay.clips import Clip
from sim.replay.recording import Recording

KEPT_CLIPS = 16  # A clip lasts about a second, and the end of a long move is the part worth seeing.


def _read_clip(text: object) -> Clip:
    if not isinstance(text, str):
        raise ValueError("a clip is not text")
    try:
        return Clip(base64.b64decode(text, validate=True))
    except struct.error as error:
        raise ValueError("a clip is cut short") from error


def _written_clip(clip: Clip) -> str:
    return base64.b64encode(clip.data).decode()


class PlayedMove(NamedTuple):
    """Where a move began, what was said of it last, and its last poses."""

    start: Checkpoint
    caption: str
    clips: Sequence[Annotated[Clip, PlainValidator(_read_clip), PlainSerializer(_written_clip)]]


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
