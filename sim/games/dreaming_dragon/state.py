"""The dragon's state: the eggs that wait to be laid by hand, and the names under which it is all stored."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from sim.core.records import Checkpoint, Player
from sim.engine.layout import Snapshot
from sim.frozen import Frozen
from sim.games.dexterity.rules import IDLE_ROUNDS, MAX_PLAYERS, Attempt, Count, Ending, Seat, State
from sim.games.dreaming_dragon.schema import EGG


class Laying(Frozen):
    """The eggs still to be set on the pile by hand before the first turn, and who sets the next."""

    waiting: Annotated[tuple[str, ...], Field(min_length=1)]
    seat: Count


class DragonState(State):
    """The state of a dexterity game whose targets are lizards, and whose other pieces are eggs."""

    laying: Laying | None = None


class _StoredAttempt(Frozen):
    ending: Ending
    removed: tuple[str, ...] = ()
    fallen_lizards: tuple[str, ...] = ()
    fallen_eggs: tuple[str, ...] = ()
    touched: tuple[str, ...] = ()


class _StoredSeat(Player):
    lizards: tuple[str, ...] = ()
    eggs: tuple[str, ...] = ()


class _Stored(Frozen):
    """A checkpoint's state. It does not keep who dropped a lizard, which costs nothing."""

    seats: Annotated[tuple[_StoredSeat, ...], Field(min_length=1, max_length=MAX_PLAYERS)]
    lizards_left: Count
    eggs_left: Count
    turns: Count = 0
    boxed_lizards: Count = 0
    hooked_attempts: Count = 0
    idle_turns: Count = 0
    resisted: tuple[str, ...] = ()
    last: _StoredAttempt | None = None
    laying: Laying | None = None


_ALIKE = ("turns", "hooked_attempts", "idle_turns", "resisted")  # These are stored under their own names.


def eggs_among(pieces: Sequence[str]) -> tuple[str, ...]:
    """Return those of some pieces that are eggs."""
    return tuple(name for name in pieces if name.startswith(EGG))


def waiting_eggs(state: State | None) -> tuple[str, ...]:
    """Return the eggs that wait to be laid by hand."""
    return state.laying.waiting if isinstance(state, DragonState) and state.laying else ()


def state_of(checkpoint: Checkpoint) -> DragonState:
    """Return the rules' state that a checkpoint holds."""
    stored = _Stored.model_validate(checkpoint.state)
    seats = tuple(
        Seat(
            name=seat.name,
            bot=seat.bot,
            taken=seat.lizards,
            dropped=seat.eggs,
            score=max(len(seat.lizards) - len(seat.eggs), 0),
        )
        for seat in stored.seats
    )
    attempt = None
    if last := stored.last:
        fallen = last.fallen_eggs + last.fallen_lizards
        attempt = Attempt(ending=last.ending, removed=last.removed, fallen=fallen, touched=last.touched)
    return DragonState(
        seats=seats,
        mover=(stored.laying.seat if stored.laying else stored.turns) % len(seats),
        targets_left=stored.lizards_left,
        others_left=stored.eggs_left,
        boxed=stored.boxed_lizards,
        last=attempt,
        stalled=stored.idle_turns >= IDLE_ROUNDS * len(seats),
        laying=stored.laying,
        **{key: getattr(stored, key) for key in _ALIKE},
    )


def lizards_less_eggs(checkpoint: Checkpoint) -> list[int]:
    """Return each seat's lizards less its eggs, far sooner than `state_of` would."""
    return [len(seat.lizards) - len(seat.eggs) for seat in _Stored.model_validate(checkpoint.state).seats]


def checkpoint_of(moves: int, state: State, pieces: Snapshot) -> Checkpoint:
    """Return the checkpoint for this state and these pieces, after so many moves."""
    attempt, laying = None, state.laying if isinstance(state, DragonState) else None
    if last := state.last:
        eggs = eggs_among(last.fallen)
        attempt = _StoredAttempt(
            ending=last.ending,
            removed=last.removed,
            fallen_lizards=tuple(name for name in last.fallen if name not in eggs),
            fallen_eggs=eggs,
            touched=last.touched,
        )
    stored = _Stored(
        seats=tuple(
            _StoredSeat(name=seat.name, bot=seat.bot, lizards=seat.taken, eggs=eggs_among(seat.dropped))
            for seat in state.seats
        ),
        lizards_left=state.targets_left,
        eggs_left=state.others_left,
        boxed_lizards=state.boxed,
        last=attempt,
        laying=laying,
        **{key: getattr(state, key) for key in _ALIKE},
    )
    # Older recordings have no `laying` key, and their turns must still end in the state on record.
    written = stored.model_dump(mode="json", exclude=None if laying else {"laying"})
    return Checkpoint(moves=moves, turns=state.turns, pieces=pieces, state=written)


def with_eggs_to_lay(state: DragonState, waiting: Sequence[str]) -> DragonState:
    """Return the state in which these eggs wait to be laid, and choose who lays the next.

    People take it in turns, but the same one tries again until an egg stays on.
    """
    if not waiting or state.over:
        return state.replace(laying=None, mover=0)
    if state.laying and len(waiting) >= len(state.laying.waiting):
        first = state.mover
    else:
        first = state.mover + 1 if state.laying else 0
    seats = ((first + step) % len(state.seats) for step in range(len(state.seats)))
    seat = next(seat for seat in seats if not state.seats[seat].bot)
    return state.replace(laying=Laying(waiting=tuple(waiting), seat=seat), mover=seat)


def without(state: DragonState, pieces: Sequence[str]) -> DragonState:
    """Return the state with these lizards and eggs left in the box, as the back will not hold them."""
    eggs = len(eggs_among(pieces))
    lizards = len(pieces) - eggs
    return state.replace(
        targets_left=state.targets_left - lizards,
        boxed=state.boxed + lizards,
        others_left=state.others_left - eggs,
    )
