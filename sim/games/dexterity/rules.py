"""The rules, as pure functions. What happened in an attempt arrives as a value."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Literal, NamedTuple, TypeVar

from pydantic import Field

from sim.core.records import Player
from sim.frozen import Frozen

MAX_PLAYERS = 4
EMPTY_CLOSINGS = 3  # House rule: the third closing that grips no target ends the attempt.
CLEAR_S = 0.5  # House rule: a target is removed once it has been clear this long.
CLEAR_MM = 15.0  # House rule: a clear target is this far above where it lay, and from everything else.
SET_DOWN_S = 4  # House rule: a load with a rider in it may hang this long, not counting while it is lowered.
IDLE_ROUNDS = 3  # House rule: after this many rounds in which nothing comes off, the game is scored.
TOWER_TURN_S = 300  # House rule: a turn on a tower ends this long after its first touch.
_IDLE_ROUNDS_WITH_FOULS = 10  # A foul takes nothing off, but it loosens the pile.

Count = Annotated[int, Field(ge=0, le=100_000)]
Score = Annotated[int, Field(ge=-(10**7), le=10**7)]


class RuleKeys(Frozen):
    """The `[rules]` table of a scene."""

    text: Annotated[str, Field(max_length=700)] = ""  # Blank lines divide it into paragraphs.
    fallen_below_mm: Annotated[float, Field(gt=0, le=1000)] | None = None
    foul_moved_mm: Annotated[float, Field(ge=0.5, le=100)] | None = None
    again_after_taking: bool = False
    then: Literal["keep", "stack"] = "keep"  # A taken piece is kept, or must be set on top.
    fall_loses: bool = False
    most_in_a_row: Annotated[int, Field(ge=2, le=200)] | None = None  # This limits going again.
    lowest_score: Annotated[int, Field(ge=-1000, le=0)] | None = None

    @property
    def paragraphs(self) -> list[str]:
        """The paragraphs of the text, each on one line."""
        return list(filter(None, (" ".join(each.split()) for each in self.text.split("\n\n"))))


class Noun(NamedTuple):
    """What one piece is called, and what several are."""

    one: str
    many: str


class Kind(NamedTuple):
    """Pieces that have one name and score alike."""

    key: str
    noun: Noun
    pieces: tuple[str, ...]
    take: int | None = None  # These are the points for taking one, or None if it may not be taken.
    fall: int = 0  # These are the points for the mover when one falls.


class Ending(StrEnum):
    """What ended an attempt."""

    REMOVAL = "removal"
    FALL = "fall"
    LET_GO = "let go"
    SLIPPED = "slipped"
    MISSED = "missed"
    FOUL = "foul"


class Attempt(Frozen):
    """What the referee saw in one turn: how it ended, and which pieces were removed or fell."""

    ending: Ending
    removed: tuple[str, ...] = ()
    fallen: tuple[str, ...] = ()
    touched: tuple[str, ...] = ()  # The jaws touched these targets.


@dataclass(frozen=True)
class Rulebook:
    """One game's kinds of piece and its rules. A target is a piece that may be taken."""

    kinds: tuple[Kind, ...]
    keys: RuleKeys
    is_tower: bool = False  # A tower is played from the side, with a level pincher.
    place: str = "the pile"  # The players' words for what the pieces are taken off.

    @cached_property
    def kind_of(self) -> dict[str, Kind]:
        """The kind of each loose piece."""
        return {name: kind for kind in self.kinds for name in kind.pieces}

    @cached_property
    def targets(self) -> tuple[str, ...]:
        """The pieces that may be taken."""
        return tuple(name for name, kind in self.kind_of.items() if kind.take is not None)

    @cached_property
    def others(self) -> tuple[str, ...]:
        """The loose pieces that may not be taken. One that comes up with a target is a rider."""
        return tuple(name for name, kind in self.kind_of.items() if kind.take is None)

    @cached_property
    def costly(self) -> tuple[str, ...]:
        """The pieces whose fall costs points, or the game."""
        return tuple(filter(self.fall_cost, self.kind_of))

    @property
    def idle_rounds(self) -> int:
        """The number of rounds in which nothing comes off, after which the game is scored."""
        return _IDLE_ROUNDS_WITH_FOULS if self.keys.foul_moved_mm else IDLE_ROUNDS

    def fall_cost(self, piece: str) -> int:
        """Return the points that a piece's fall loses. A fall that loses the game counts as at least 1."""
        return max(-self.kind_of[piece].fall, int(self.keys.fall_loses))

    def points(self, taken: Iterable[str] = (), fallen: Iterable[str] = ()) -> int:
        """Return the points for taking some pieces and letting others fall."""
        kinds = self.kind_of
        return sum(kinds[name].take or 0 for name in taken) + sum(kinds[name].fall for name in fallen)

    def score(self, taken: Iterable[str], fallen: Iterable[str]) -> int:
        """Return the score of a player who has taken some pieces and let others fall."""
        points, lowest = self.points(taken, fallen), self.keys.lowest_score
        return points if lowest is None else max(points, lowest)

    def scoring(self, fallen: Iterable[str]) -> list[str]:
        """Return those of some fallen pieces that change the score. The rest just go to the box."""
        return [name for name in fallen if self.kind_of[name].fall]

    def worth(self, attempt: Attempt) -> int:
        """Return what an attempt gained. Losing the game costs more than all the targets are worth."""
        loses = self.keys.fall_loses and bool(attempt.fallen)
        return self.points(attempt.removed, attempt.fallen) - loses * (1 + self.points(self.targets))


class Seat(Player):
    """A player, with the pieces that they have taken and dropped."""

    taken: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    score: Score = 0


class State(Frozen):
    """Everything about a game in progress except where the pieces lie."""

    seats: Annotated[tuple[Seat, ...], Field(min_length=1, max_length=MAX_PLAYERS)]
    mover: Count = 0  # This is the seat whose turn it is.
    targets_left: Count
    others_left: Count
    turns: Count = 0
    boxed: Count = 0  # This many pieces have left the game and scored nothing.
    hooked_attempts: Count = 0
    idle_turns: Count = 0
    streak: Count = 0  # The mover has gone again this many times.
    resisted: tuple[str, ...] = ()  # These targets have been tried in vain since anything last came off.
    last: Attempt | None = None
    stalled: bool = False  # A game stalls when nothing has come off for too many rounds.
    loser: Count | None = None  # This seat has lost the game by a fall.

    @property
    def over(self) -> bool:
        """Whether no target is left, or somebody has lost."""
        return self.targets_left == 0 or self.loser is not None

    @property
    def winners(self) -> tuple[Seat, ...]:
        """The seats that have the best score and have not lost, or none until the game is over."""
        standing = [seat for number, seat in enumerate(self.seats) if self.over and number != self.loser]
        return tuple(seat for seat in standing if seat.score == max(each.score for each in standing))


AnyState = TypeVar("AnyState", bound=State)


def start(book: Rulebook, players: Sequence[Player]) -> State:
    """Return the state before the first turn."""
    seats = tuple(Seat(name=player.name, bot=player.bot) for player in players)
    return State(seats=seats, targets_left=len(book.targets), others_left=len(book.others))


def apply(book: Rulebook, state: AnyState, attempt: Attempt) -> AnyState:
    """Return the state after the mover's attempt, or raise ValueError if the game is over."""
    if state.over:
        raise ValueError("the game is over")
    seats = list(state.seats)
    seat = seats[state.mover]
    taken, dropped = seat.taken + attempt.removed, seat.dropped + attempt.fallen
    seats[state.mover] = seat.replace(taken=taken, dropped=dropped, score=book.score(taken, dropped))
    fallen_others = sum(name in book.others for name in attempt.fallen)
    changed = bool(attempt.removed or attempt.fallen)
    kept = len(attempt.removed) * (book.keys.then == "keep")
    goes_again = book.keys.again_after_taking and attempt.removed and not attempt.fallen
    goes_again = goes_again and state.streak + 1 != book.keys.most_in_a_row
    after = state.replace(
        seats=tuple(seats),
        mover=state.mover if goes_again else (state.mover + 1) % len(seats),
        targets_left=state.targets_left - kept - len(attempt.fallen) + fallen_others,
        others_left=state.others_left - fallen_others,
        turns=state.turns + 1,
        boxed=state.boxed + len(attempt.fallen) - len(book.scoring(attempt.fallen)),
        hooked_attempts=state.hooked_attempts + (len(attempt.removed) > 1),
        idle_turns=0 if changed else state.idle_turns + 1,
        streak=state.streak + 1 if goes_again else 0,
        resisted=() if changed else state.resisted + attempt.touched,
        last=attempt,
        loser=state.mover if book.keys.fall_loses and attempt.fallen else None,
    )
    if after.idle_turns >= book.idle_rounds * len(seats):
        return after.replace(stalled=True, targets_left=0, boxed=after.boxed + after.targets_left)
    return after
