"""The rules, as pure functions. What happened in an attempt arrives as a value."""

from collections.abc import Container, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from sim.core.records import Player
from sim.frozen import Frozen

MAX_PLAYERS = 4
EMPTY_CLOSINGS = 3  # House rule: the third closing that grips no lizard ends the attempt.
CLEAR_S = 0.5  # House rule: a lizard is removed once it has been clear this long.
CLEAR_MM = 15.0  # House rule: a clear lizard is this far above where it lay, and from everything else.
SET_DOWN_S = 4  # House rule: a load with an egg in it may hang this long, not counting while it is lowered.
IDLE_ROUNDS = 3  # House rule: after this many rounds with no change, the game is scored.

Count = Annotated[int, Field(ge=0, le=10_000)]


class Ending(StrEnum):
    """What ended an attempt."""

    REMOVAL = "removal"
    FALL = "fall"
    LET_GO = "let go"
    SLIPPED = "slipped"
    MISSED = "missed"


class Attempt(Frozen):
    """What the referee saw in one turn: how it ended, and which pieces were removed or fell."""

    ending: Ending
    removed: tuple[str, ...] = ()
    fallen_lizards: tuple[str, ...] = ()
    fallen_eggs: tuple[str, ...] = ()
    touched: tuple[str, ...] = ()  # The jaws touched these lizards.


class Seat(Player):
    """A player, with the lizards that they have taken and the eggs that they have dropped."""

    lizards: tuple[str, ...] = ()
    eggs: tuple[str, ...] = ()

    @property
    def score(self) -> int:
        """The lizards taken less the eggs dropped, and never below zero.

        Each egg sends a lizard back to the box, for as long as there are any.
        """
        return max(len(self.lizards) - len(self.eggs), 0)


class Laying(Frozen):
    """The eggs still to be set on the pile by hand before the first turn, and who sets the next."""

    waiting: Annotated[tuple[str, ...], Field(min_length=1)]
    seat: Count


class State(Frozen):
    """Everything about a game in progress except where the pieces lie."""

    seats: Annotated[tuple[Seat, ...], Field(min_length=1, max_length=MAX_PLAYERS)]
    lizards_left: Count
    eggs_left: Count
    turns: Count = 0
    boxed_lizards: Count = 0
    hooked_attempts: Count = 0
    idle_turns: Count = 0
    resisted: tuple[str, ...] = ()  # These lizards have been tried in vain since the pile last changed.
    last: Attempt | None = None
    laying: Laying | None = None

    @property
    def mover(self) -> int:
        """The seat whose turn it is."""
        return (self.laying.seat if self.laying else self.turns) % len(self.seats)

    @property
    def over(self) -> bool:
        """Whether no lizard is left on the dragon."""
        return self.lizards_left == 0

    @property
    def stalled(self) -> bool:
        """Whether nothing has come off the dragon for so many rounds that the game ends."""
        return self.idle_turns >= IDLE_ROUNDS * len(self.seats)

    @property
    def winners(self) -> tuple[Seat, ...]:
        """The seats with the best score, or none until the game is over."""
        best = max(seat.score for seat in self.seats)
        return tuple(seat for seat in self.seats if self.over and seat.score == best)


def start(players: Sequence[Player], lizards: int, eggs: int) -> State:
    """Return the state before the first turn, with so many lizards and eggs in play."""
    seats = tuple(Seat(name=player.name, bot=player.bot) for player in players)
    return State(seats=seats, lizards_left=lizards, eggs_left=eggs)


def with_eggs_to_lay(state: State, waiting: Sequence[str]) -> State:
    """Return the state in which these eggs wait to be laid, and choose who lays the next.

    People take it in turns, but the same one tries again until an egg stays on.
    """
    if not waiting or state.over:
        return state.replace(laying=None)
    if state.laying and len(waiting) >= len(state.laying.waiting):
        first = state.mover
    else:
        first = state.mover + 1 if state.laying else 0
    seats = ((first + step) % len(state.seats) for step in range(len(state.seats)))
    seat = next(seat for seat in seats if not state.seats[seat].bot)
    return state.replace(laying=Laying(waiting=tuple(waiting), seat=seat))


def without(state: State, lizards: int, eggs: int) -> State:
    """Return the state with so many lizards and eggs left in the box, as the back will not hold them."""
    return state.replace(
        lizards_left=state.lizards_left - lizards,
        boxed_lizards=state.boxed_lizards + lizards,
        eggs_left=state.eggs_left - eggs,
    )


def with_falls(attempt: Attempt, fallen: Sequence[str], eggs: Container[str]) -> Attempt:
    """Return an attempt in which these pieces have fallen too."""
    return attempt.replace(
        fallen_eggs=(*attempt.fallen_eggs, *(name for name in fallen if name in eggs)),
        fallen_lizards=(*attempt.fallen_lizards, *(name for name in fallen if name not in eggs)),
    )


def eggs_by_third(states: Sequence[State]) -> list[int]:
    """Return the eggs that fell while the first, second and last third of the lizards went.

    `states` are those of a game, in order. A turn counts in the third in which it began.
    """
    lizards, eggs = states[0].lizards_left, [0, 0, 0]
    for before, after in pairwise(states):
        if after.last and after.turns > before.turns:
            eggs[3 * (lizards - before.lizards_left) // lizards] += len(after.last.fallen_eggs)
    return eggs


def apply(state: State, attempt: Attempt) -> State:
    """Return the state after the mover's attempt, or raise ValueError if the game is over."""
    if state.over:
        raise ValueError("the game is over")
    seats = list(state.seats)
    seat = seats[state.mover]
    seats[state.mover] = seat.replace(
        lizards=seat.lizards + attempt.removed, eggs=seat.eggs + attempt.fallen_eggs
    )
    changed = bool(attempt.removed or attempt.fallen_lizards or attempt.fallen_eggs)
    after = State(
        seats=tuple(seats),
        lizards_left=state.lizards_left - len(attempt.removed) - len(attempt.fallen_lizards),
        eggs_left=state.eggs_left - len(attempt.fallen_eggs),
        turns=state.turns + 1,
        boxed_lizards=state.boxed_lizards + len(attempt.fallen_lizards),
        hooked_attempts=state.hooked_attempts + (len(attempt.removed) > 1),
        idle_turns=0 if changed else state.idle_turns + 1,
        resisted=() if changed else state.resisted + attempt.touched,
        last=attempt,
    )
    if after.stalled:
        return after.replace(lizards_left=0, boxed_lizards=after.boxed_lizards + after.lizards_left)
    return after
