"""What has been chosen for a new game. Needs no Panda3D."""

from collections.abc import Sequence

from sim.core.definition import seating_of
from sim.core.players import BOT_PREFIX, Seating, seat_players
from sim.core.records import Player
from sim.errors import InputError
from sim.net.invitation import EVERYWHERE, LOOPBACK, Address
from sim.net.plan import Plan
from sim.net.roster import GUEST
from sim.scene.load import load_scene, vary
from sim.session.match import Match
from sim.view.screens.menu.offers import Offer

PERSON, NOBODY = "person", "nobody"


def usual_name(seat: int) -> str:
    """Return the name of a person who has given none."""
    return f"Player {seat + 1}"


def caption_of(kind: str) -> str:
    """Return what stands for the name of a player who is not at this mouse."""
    return {NOBODY: "", GUEST: "Whoever joins"}.get(kind, f"{kind.capitalize()} bot")


class SetUpState:
    """One scene's difficulty, options and players."""

    def __init__(self, offer: Offer, names: dict[int, str], hosting: bool = False) -> None:
        """Start from the scene as it is written. `names` are by seat, and are shared with other scenes.

        Raises:
            InputError: if the scene cannot be loaded.
        """
        if isinstance(offer.loaded, str):
            raise InputError(offer.loaded)
        self.offer, self.scene = offer, offer.loaded
        self.difficulty = len(offer.difficulties) // 2  # the middle one is the scene itself
        self.kinds: list[str] = []  # for each seat: PERSON, GUEST, NOBODY or a kind of bot
        self.first = 0  # among those who play
        self.hosting = hosting
        self.on_the_network = False  # and not on this computer alone
        self._names = names
        self._options: dict[str, object] = {}
        self._kinds_are_for: Seating | None = None
        self._fit_seats()

    @property
    def seating(self) -> Seating | None:
        """The seats of the scene as it is set, if it has any."""
        return seating_of(self.scene)

    @property
    def possible_kinds(self) -> Sequence[str]:
        """Who may take a seat."""
        assert self.seating, "only a scene with seats has players"
        return (PERSON, *[GUEST] * self.hosting, *self.seating.bots, *[NOBODY] * (not self.seating.roles))

    def set_difficulty(self, number: int) -> None:
        """Change to one of the offer's difficulties, keeping the options that were chosen."""
        self.scene = vary(load_scene(self.offer.difficulties[number].scene), self._options)
        self.difficulty = number

    def set_option(self, key: str, value: object) -> None:
        """Change one of the scene's keys, or raise InputError if the scene cannot have that value."""
        self.scene = vary(self.scene, {key: value})
        self._options[key] = value
        self._fit_seats()

    def set_kind(self, seat: int, number: int) -> None:
        """Give a seat to one of the possible kinds of player."""
        self.kinds[seat], self.first = self.possible_kinds[number], 0

    def set_first(self, number: int) -> None:
        """Let one of those who play start."""
        self.first = number

    def name(self, seat: int) -> str:
        """Return the name of the person in a seat."""
        return self._names.get(seat, usual_name(seat))

    def rename(self, seat: int, name: str) -> None:
        """Name the person in a seat."""
        self._names[seat] = name

    def captions(self) -> list[str]:
        """Return the names of those who play, in the order of their seats, whether or not they will do."""
        return [
            self.name(seat) if kind == PERSON else caption_of(kind)
            for seat, kind in enumerate(self.kinds)
            if kind != NOBODY
        ]

    def players(self) -> tuple[Player, ...]:
        """Return the players, the one who starts first.

        Raises:
            InputError: if nobody plays, or a name will not do.
        """
        if not (seats := self.seating):
            return ()
        players = seat_players(self._entries(), seats)
        return (*players[self.first :], *players[: self.first])

    def match(self, seed: int) -> Match:
        """Return a new game as chosen, raising as `players` does."""
        return Match(self.scene, seed, self.players())

    def plan(self) -> Plan:
        """Return a new hosted game as chosen, raising as `players` does."""
        entries = self._entries()
        address = Address(EVERYWHERE if self.on_the_network else LOOPBACK)
        return Plan.new(self.scene, [*entries[self.first :], *entries[: self.first]], None, address)

    def _entries(self) -> list[str]:
        entries = [
            self.name(seat) if kind == PERSON else kind if kind == GUEST else BOT_PREFIX + kind
            for seat, kind in enumerate(self.kinds)
            if kind != NOBODY
        ]
        if self.seating and not entries:
            raise InputError("Choose at least one player.")
        return entries

    def _fit_seats(self) -> None:
        if (seats := self.seating) and seats != self._kinds_are_for:
            self.kinds = [PERSON, GUEST if self.hosting else seats.opponent, *[NOBODY] * seats.counts[-1]][
                : seats.counts[-1]
            ]
            self._kinds_are_for, self.first = seats, 0
