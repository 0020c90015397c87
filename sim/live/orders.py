"""What a window tells its own child process to do. None is read once play begins, so no guest gives one."""

import os
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import PlainSerializer, PlainValidator

from sim.core.contest import FRIENDLY, Contest
from sim.core.records import Checkpoint, Player
from sim.live.codec import Decoder
from sim.live.protocol import HintRequest
from sim.scene.schema import AnyScene
from sim.session.match import Match

# As bytes in hexadecimal, since a path need not be valid Unicode, and JSON must be.
_Path = Annotated[
    Path,
    PlainValidator(lambda text: Path(os.fsdecode(bytes.fromhex(text)))),
    PlainSerializer(lambda path: os.fsencode(path).hex(), return_type=str),
]


class Prepare(NamedTuple):
    """An order to set a table up and record nothing. A `Play` of the same scene and seed may follow."""

    scene: AnyScene
    seed: int
    players: tuple[Player, ...]


class Play(NamedTuple):
    """An order to host the `Match` that has these fields."""

    scene: AnyScene
    seed: int
    players: tuple[Player, ...]
    record: _Path | None
    resume: _Path | None
    hosted_as: str | None = None
    contest: Contest = FRIENDLY
    first: Checkpoint | None = None

    @classmethod
    def of(cls, match: Match) -> Self:
        """Return the order to host a match."""
        return cls(*(getattr(match, name) for name in cls._fields))


Order = Prepare | Play | HintRequest


def from_a_parent() -> Decoder[Order]:
    """Return a decoder for orders."""
    return Decoder(Order)
