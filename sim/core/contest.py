"""What a game is played for, and with what help. Imports no physics."""

import secrets
from collections.abc import Sequence
from typing import Annotated, NamedTuple, Self

from pydantic import Field

from sim.core.players import Seating
from sim.core.records import Player
from sim.errors import InputError
from sim.frozen import Frozen

SERIES_GAMES = 3
NO_AIDS = "Hints and undo are off at this table."

_Key = Annotated[str, Field(max_length=100)]


class GameScore(Frozen):
    """What one finished game adds to a series."""

    points: Annotated[dict[_Key, int], Field(min_length=1, max_length=16)]  # The keys are the players' names.
    winners: tuple[str, ...]

    @classmethod
    def of(cls, players: Sequence[Player], scores: Sequence[int], loser: int | None) -> Self:
        """Return the score of a game. A seat that has lost it whatever its score gains no points."""
        seats = list(enumerate(zip(players, scores, strict=True)))
        best = max((score for seat, (_, score) in seats if seat != loser), default=0)
        return cls(
            points={
                player.name: min(score, 0) if seat == loser else score for seat, (player, score) in seats
            },
            winners=tuple(player.name for seat, (player, score) in seats if seat != loser and score == best),
        )


class Standing(NamedTuple):
    """One player's place in a series."""

    name: str
    points: int
    wins: int


class Series(Frozen):
    """The games so far of what the players call a match: three games, whose points are added up."""

    key: _Key  # All the recordings of one series have the same key.
    games: Annotated[tuple[GameScore, ...], Field(max_length=SERIES_GAMES)] = ()

    @classmethod
    def new(cls, seats: Seating | None) -> Self:
        """Return a series with no game played yet, or raise InputError unless the seats are alike."""
        if not (seats and seats.are_alike):
            raise InputError("A match needs a game whose players take turns for points. Leave out --match.")
        return cls(key=secrets.token_hex(8))

    @property
    def is_over(self) -> bool:
        """Whether all its games have been played."""
        return len(self.games) >= SERIES_GAMES

    @property
    def standings(self) -> list[Standing]:
        """Each player's totals, the most points first. Of equal totals, the one with more wins is first."""
        standings = (
            Standing(
                name,
                sum(game.points.get(name, 0) for game in self.games),
                sum(name in game.winners for game in self.games),
            )
            for name in dict.fromkeys(name for game in self.games for name in game.points)
        )
        return sorted(standings, key=lambda each: (-each.points, -each.wins))

    @property
    def leaders(self) -> list[str]:
        """Those who are ahead, and so have won once the series is over."""
        standings = self.standings
        return [each.name for each in standings if each[1:] == standings[0][1:]]

    def after(self, game: GameScore) -> Self:
        """Return the series with one more game, unless it is over."""
        return self.replace(games=(*self.games, game)[:SERIES_GAMES])


class Contest(Frozen):
    """What has been agreed for one game besides its scene. Its recording keeps this."""

    aids: bool = True  # Whether the players may have hints and undo.
    series: Series | None = None  # This holds the games before this one.
    challenge: _Key | None = None  # This is the key of a challenge on the ladder.


FRIENDLY = Contest()
