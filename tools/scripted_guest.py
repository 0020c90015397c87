"""A guest with no window, who plays by the same pointer and choices as a person. For tests and benchmarks.

Run as a module, it joins an invitation under a name, plays to the end, and prints the path of its copy.
"""

import sys
import time
from collections.abc import Callable

import numpy as np

from sim.core.definition import start_game
from sim.core.inputs import Choice
from sim.core.records import Event
from sim.engine.geometry import vector
from sim.games.conan.game import legal_actions
from sim.games.dexterity.bots import safest_grips
from sim.games.dexterity.definition import survey
from sim.live.protocol import Company, Dragged, Failed, Frame, HostMessage, MoveStarted, PlayInput
from sim.net.guest import Guest
from sim.net.invitation import Invitation
from sim.pincher.pointer import GripPhase, Pointer

_FRAME_S = 1 / 60
_LIFT_MM_S = 60.0
_PATIENCE_S = 120.0


class ScriptedGuest:
    """Follows a hosted game as a window does, and keeps every message."""

    def __init__(self, invitation: str, name: str, watching: bool = False) -> None:
        self.link = Guest(Invitation.parsed(invitation), name, watching)
        setup = self.link.setup(wait=True)
        assert setup, "it waits for the table, or raises"
        self.game = start_game(setup.scene, setup.seed, setup.layout)
        self.heard: list[HostMessage] = []
        self.company = Company((), started=False)
        self.started: MoveStarted | None = None
        self.frame: Frame | None = None
        self.in_control: list[tuple[int, float]] = []  # each frame that took its input: the tick, and when

    @property
    def events(self) -> list[Event]:
        """The events so far."""
        return [message for message in self.heard if isinstance(message, Event)]

    def listen(self) -> None:
        """Take in what has arrived."""
        for message in self.link.received():
            self.heard.append(message)
            match message:
                case Company():
                    self.company = message
                case MoveStarted():
                    self.started, self.frame = message, None
                case Frame():
                    self.frame = message
                    self.in_control += [(message.tick, time.monotonic())] * message.accepts_input

    def wait_until(
        self, holds: Callable[[], object], each_frame: Callable[[], object] = lambda: None
    ) -> None:
        """Listen until something holds, or raise TimeoutError, or ConnectionError if the link has failed."""
        deadline = time.monotonic() + _PATIENCE_S
        self.listen()
        while not holds():
            if self.heard and isinstance(self.heard[-1], Failed):
                raise ConnectionError(self.heard[-1].text)
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited {_PATIENCE_S} s; the last message was {self.heard[-1:]}")
            each_frame()
            time.sleep(_FRAME_S)
            self.listen()

    def wait_for_my_move(self) -> MoveStarted:
        """Wait until it is this guest's move, or the game is over."""
        self.wait_until(lambda: self.started and (self.started.yours or self.started.over))
        assert self.started, "it was waited for"
        return self.started

    def grip(self) -> Pointer:
        """Point at the safest target from above, press, and wait for the jaws to close."""
        started = self.wait_for_my_move()
        with self.game.begin(started.checkpoint).world as world:
            pile = survey(self.game, world)
            x, y, z = next(safest_grips(pile, pile.targets, np.random.default_rng(len(self.heard)))).centre
        pointer = Pointer((x, y, z + 400), (0, 0, -1))
        self.link.send(pointer)
        self.wait_until(lambda: self.frame and self.frame.aim and self.frame.accepts_input)
        pressing_at = time.monotonic() + 0.3
        self.wait_until(lambda: time.monotonic() > pressing_at)
        self.link.send(pointer := pointer._replace(pressed=True))
        self.wait_until(
            lambda: self.started is not started or (self.frame and self.frame.phase is GripPhase.HOLDING)
        )
        return pointer

    def lift(self, pointer: Pointer) -> None:
        """Drag slowly upwards, and release once the move has ended or the drag has run out."""
        started, began = self.started, time.monotonic()

        def drag() -> None:
            height = min(_LIFT_MM_S * (time.monotonic() - began), 150)
            self.link.send(Dragged(pointer._replace(drag_mm=vector((0, 0, height))), _FRAME_S))

        self.wait_until(lambda: self.started is not started or time.monotonic() > began + 8, drag)
        self.link.send(pointer._replace(pressed=False))

    def make_a_move(self) -> None:
        """Try for a target, or with no pincher take the last choice, which ends a turn or declines."""
        started = self.wait_for_my_move()
        if self.game.layout.pincher:
            self.lift(self.grip())
        else:
            last = len(legal_actions(self.game, started.checkpoint)) - 1
            self.link.send(PlayInput(started.checkpoint.moves, Choice(option=last)))
            self.wait_until(lambda: self.started is not started)

    def play_to_the_end(self) -> None:
        """Make this guest's moves, and wait for the copy of the recording."""
        while not self.wait_for_my_move().over:
            self.make_a_move()
        self.wait_until(lambda: self.link.record)


if __name__ == "__main__":
    guest = ScriptedGuest(sys.argv[1], sys.argv[2])
    guest.play_to_the_end()
    print(guest.link.record)
