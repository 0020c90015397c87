"""Checks that what a host sends fits the table that it first described, and makes its text safe to show."""

from collections.abc import Collection, Iterable

import numpy as np

from sim.core.definition import Hint, start_game
from sim.core.game import people_asked
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array
from sim.live.protocol import (
    Company,
    EarlierMoves,
    Frame,
    HintsFinished,
    HostMessage,
    Impacts,
    MoveStarted,
    Notice,
    SetupFrame,
    Welcome,
)
from sim.net import limits
from sim.replay import validate
from sim.replay.format import MAX_TICK
from sim.spelling import one_line

_LONGEST_NAME = 200  # Names can be long, since the host's own window is named after all its seats.
_LONGEST_LIST = 64  # A message may list this many people or impacts.
_FARTHEST_MM = 1e7


def unusable(error: Exception) -> str:
    """Return what to tell a guest whose host has sent something that led to an error."""
    is_plain = isinstance(error, ValueError) and len(str(error)) < 80
    cause = one_line(str(error), 80) if is_plain else f"it fails its checks ({type(error).__name__})"
    return f"The host sent something that cannot be used: {cause}."


class HostValidator:
    """Validates a host's messages against its `Welcome`. Creating it raises ValueError if that is invalid."""

    def __init__(self, welcome: Welcome) -> None:
        self.setup = validate.check_setup(welcome.setup)
        self.game = start_game(self.setup.scene, 0, self.setup.layout)
        self._moving = {piece.name for piece in self.setup.layout.moving}
        self._seats: int | None = None  # The number of seats is known once a checkpoint has come.

    def checked(self, message: HostMessage) -> HostMessage:
        """Return a message as a window may take it, or raise ValueError if this game could not send it."""
        layout = self.setup.layout
        match message:
            case Welcome(setup):
                _require(setup.layout == layout, "it is now hosting another game")
            case SetupFrame(poses):
                self._check_poses(poses)
            case MoveStarted():
                self._check_start(message)
                return message._replace(score_lines=self.game.score_lines(message.checkpoint))
            case Frame():
                self._check_frame(message)
            case EarlierMoves(moves):
                for move in moves:
                    self._check_checkpoint(move.start)
                    _require(not move.clips, "a guest is sent no clips")
                return EarlierMoves([move._replace(caption="") for move in moves])
            case Impacts(impacts):
                _check_names((impact.piece for impact in impacts), self._moving)
                is_real = all(impact.impulse_g_mm_s >= 0 for impact in impacts)
                _require(is_real and len(impacts) <= _LONGEST_LIST, "its impacts are impossible")
            case Event():
                _check_names(message.pieces, layout.rows.keys() | layout.fixed_names)
                _check_lengths([message.kind, message.text])
                _require(len(message.pieces) <= len(layout.pieces), "an event names too many pieces")
            case Notice(text):
                # A host's notice is never taken as a warning, since warnings are printed.
                return Notice(one_line(text, limits.TEXT_LENGTH))
            case Company():
                _check_company(message)
            case Hint() | HintsFinished():
                raise ValueError("a guest works out its own hints")
        return message

    def _check_start(self, started: MoveStarted) -> None:
        game, checkpoint = self.game, started.checkpoint
        self._check_poses(started.poses)
        self._check_checkpoint(checkpoint)
        _require(
            (started.over, started.mover) == (game.is_over(checkpoint), game.mover(checkpoint))
            and not (started.over and started.yours)
            and set(started.seats) <= set(people_asked(game, checkpoint)),
            "it is wrong about whose move it is, or whether the game is over",
        )

    def _check_frame(self, frame: Frame) -> None:
        layout, aim = self.setup.layout, frame.aim
        self._check_poses(frame.poses)
        _check_names(filter(None, [frame.held]), layout.rows)
        _check_names([aim.piece] if aim and aim.piece is not None else [], self._moving)
        _check_names(aim.pushed if aim else (), self._moving)
        _require(not aim or len(aim.pushed) <= len(layout.rows), "its aim pushes more pieces than there are")
        _require(0 <= frame.tick <= MAX_TICK and 0 <= frame.move <= MAX_TICK, "its clock is impossible")
        lines = frame.drop_lines
        _require(bool(layout.pincher) or not (aim or frame.phase or lines), "the table has no pincher")
        numbers = [
            *((*aim.landing, *(aim.moved_from or ())) if aim else ()),
            *(number for line in lines for number in (*line.top, line.foot_mm, line.radius_mm)),
        ]
        _require(
            len(lines) <= len(layout.rows) and bool(np.all(np.abs(numbers) < _FARTHEST_MM)),
            "its marks lie where none can",
        )

    def _check_poses(self, poses: Array) -> None:
        _require(len(poses) == len(self.setup.layout.rows), "its poses are not the table's")

    def _check_checkpoint(self, checkpoint: Checkpoint) -> None:
        validate.check_checkpoint(checkpoint)
        _check_lengths(checkpoint.state)
        self.game.validate(checkpoint)
        seats = len(self.game.players(checkpoint))
        _require(self._seats in (None, seats), "its seats have changed")
        _require(max(checkpoint.moves, checkpoint.turns) <= MAX_TICK, "its clock is impossible")
        self._seats = seats


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _check_names(names: Iterable[str], known: Collection[str]) -> None:
    _require(all(name in known for name in names), "it names a piece that the table lacks")


def _check_lengths(value: object) -> None:
    """Raise ValueError if any text in some JSON is so long that drawing it would freeze a window."""
    if isinstance(value, str):
        _require(len(value) <= limits.TEXT_LENGTH, "a text is too long")
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            _check_lengths(each)


def _check_company(company: Company) -> None:
    people, question = company.people, company.question
    names = [company.hand, question.asker if question else "", *(person.name for person in people)]
    _require(
        len(people) <= _LONGEST_LIST
        and all(len(name) <= _LONGEST_NAME for name in names)
        and all(0 <= (person.seat or 0) < len(people) for person in people),
        "its list of people is impossible",
    )
