"""What has been chosen in the menu. Needs no Panda3D."""

from collections.abc import Sequence

from sim.core.definition import seating_of
from sim.core.players import BOT_PREFIX, Seating, seat_players
from sim.core.records import Player
from sim.errors import InputError
from sim.registry import DEFAULT_SCENE
from sim.replay import storage
from sim.scene.load import built_in_scenes, load_scene, vary
from sim.session.match import Match

PERSON, NOBODY = "person", "nobody"


class MenuState:
    """The scene, its options and its players. It is kept for the next time that the menu opens."""

    def __init__(self) -> None:
        self.kinds: list[str] = []  # for each seat: PERSON, NOBODY or a kind of bot
        self._names: dict[int, str] = {}
        self._first = 0  # among those who play
        self._kinds_are_for: Seating | None = None
        self._scene_name, self.scene = DEFAULT_SCENE, load_scene(DEFAULT_SCENE)
        self._fit_seats()

    @property
    def seating(self) -> Seating | None:
        """The seats of the scene as it is set, if it has any."""
        return seating_of(self.scene)

    def next_scene(self) -> None:
        """Go on to the next built-in scene, with its own options."""
        self._scene_name = _after(built_in_scenes(), self._scene_name)
        self.scene = load_scene(self._scene_name)
        self._fit_seats()

    def set_option(self, key: str, value: object) -> None:
        """Change one of the scene's keys."""
        self.scene = vary(self.scene, {key: value})
        self._fit_seats()

    def next_kind(self, seat: int) -> None:
        """Give a seat to the next kind of player."""
        assert self.seating, "only seats that are shown can be changed"
        kinds = (PERSON, *self.seating.bots, *[NOBODY] * (not self.seating.roles))
        self.kinds[seat], self._first = _after(kinds, self.kinds[seat]), 0

    def next_starter(self) -> None:
        """Let the next player start."""
        self._first += 1

    def name(self, seat: int) -> str:
        """Return the name of the person in a seat."""
        return self._names.get(seat, f"Player {seat + 1}")

    def rename(self, seat: int, name: str) -> None:
        """Name the person in a seat."""
        self._names[seat] = name

    def players(self) -> tuple[Player, ...]:
        """Return the players, the one who starts first.

        Raises:
            InputError: if nobody plays, or a name will not do.
        """
        if not (seats := self.seating):
            return ()
        entries = [
            self.name(seat) if kind == PERSON else BOT_PREFIX + kind
            for seat, kind in enumerate(self.kinds)
            if kind != NOBODY
        ]
        if not entries:
            raise InputError("Choose at least one player.")
        players, first = seat_players(entries, seats), self._first % len(entries)
        return (*players[first:], *players[:first])

    def match(self) -> Match:
        """Return a new recorded game as chosen, raising as `players` does."""
        return Match(self.scene, storage.fresh_seed(), self.players(), storage.default_path(self.scene.game))

    def _fit_seats(self) -> None:
        if (seats := self.seating) and seats != self._kinds_are_for:
            self.kinds = [PERSON, seats.opponent, *[NOBODY] * seats.counts[-1]][: seats.counts[-1]]
            self._kinds_are_for, self._first = seats, 0


def _after(options: Sequence[str], current: str) -> str:
    return options[(options.index(current) + 1) % len(options)]
