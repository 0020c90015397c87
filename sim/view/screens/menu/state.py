"""What the menu remembers: the library's selection, and the choices for a new game. Needs no Panda3D."""

from collections.abc import Sequence
from pathlib import Path

from sim import registry
from sim.core.contest import Contest, Series
from sim.core.definition import seating_of
from sim.core.players import BOT_PREFIX, Seating, seat_players, usual_name
from sim.core.records import Player
from sim.errors import InputError
from sim.net.hosting import HostingPlan
from sim.net.invitation import EVERYWHERE, LOOPBACK, Address
from sim.net.keys import last_joined
from sim.net.roster import GUEST
from sim.replay.library.catalogue import Catalogue, Item
from sim.scene.load import load_scene, vary
from sim.scene.source import SceneSource
from sim.session.match import LEARNER, Match
from sim.view.screens.menu.offers import Offer, built_in_offers, users_files

ROWS = 6
ALL, DAMAGED, DELETED = "All", "Damaged", "Deleted"

PERSON, NOBODY = "person", "nobody"

_MOST_SEATS = 8


def _filter_of(item: Item) -> str:
    """Return the caption of the filter that shows an item, besides All."""
    if item.deleted:
        return DELETED
    return registry.title(item.summary.game) if item.summary else DAMAGED if item.problem else ALL


class LibraryState:
    """The filter, the selection and the scrolling of the list of recordings."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.filter = ALL
        self.filters = [ALL]  # Only filters that match a recording are offered.
        self.items: list[Item] = []  # those that pass the filter
        self.top = 0  # the first row that is shown
        self.row = 0  # the one that is selected
        self.last_deleted: Item | None = None

    @property
    def selected(self) -> Item | None:
        """The chosen recording, unless the list is empty."""
        return self.items[self.row] if self.items else None

    def update(self, selected: Item | None = None) -> None:
        """Follow changes to the catalogue. The selection stays on its recording, or else on its row."""
        selected, filters = selected or self.selected, [_filter_of(item) for item in self._catalogue.items]
        games = dict.fromkeys(
            map(registry.title, (*(each.game for each in registry.FEATURED), *registry.GAMES))
        )
        self.filters = [ALL, *(each for each in (*games, DAMAGED, DELETED) if each in filters)]
        self.filter = self.filter if self.filter in self.filters else ALL
        self.items = [
            item
            for item, own in zip(self._catalogue.items, filters, strict=True)
            if self.filter == own or (self.filter == ALL and own != DELETED)
        ]
        row = self.items.index(selected) if selected in self.items else min(self.row, len(self.items) - 1)
        if row != self.row:
            self.select(row)
        self.scroll_to(self.top)

    def set_filter(self, number: int) -> None:
        """Show the recordings that one of the filters passes, from the top."""
        self.filter, self.items, self.row, self.top = self.filters[number], [], 0, 0
        self.update()

    def select(self, row: int) -> None:
        """Select a row, or the nearest that there is, and scroll to it."""
        self.row = max(min(row, len(self.items) - 1), 0)
        self.scroll_to(min(max(self.top, self.row - ROWS + 1), self.row))

    def scroll_to(self, top: int) -> None:
        """Show the list from a row on, as far as it goes."""
        self.top = max(min(top, len(self.items) - ROWS), 0)

    def delete(self, item: Item) -> None:
        """Delete a recording, or raise InputError."""
        self._catalogue.delete(item)
        self.last_deleted = item
        self.update()

    def restore(self, item: Item) -> None:
        """Bring a deleted recording back and select it if the filter passes it, or raise InputError."""
        self._catalogue.restore(item)
        self.last_deleted = None
        self.update(item)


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
        self.first = 0  # The starter, as an index among those who play.
        self.aids = True  # Whether the players may have hints and undo.
        self.is_series = False
        self.hosting = hosting
        self.on_the_network = False  # If false, only this computer can reach the game.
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

    @property
    def is_split(self) -> bool:
        """Whether each member of the game's team has a seat."""
        return bool(self.seating and self.seating.team) and len(self.kinds) > 2

    def set_split(self, split: int) -> None:
        """Give each member of the team a seat, or all of them one. The other side keeps its player."""
        assert self.seating, "only a scene with seats has a team"
        if bool(split) != self.is_split:
            friends = [GUEST if self.hosting else PERSON] * (len(self.seating.team) - 1) * split
            self.kinds = [self.kinds[0], *friends, self.kinds[-1]]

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
        """Return the names of those who play, in the order of their seats, even if a name is invalid."""
        return [
            self.name(seat) if kind == PERSON else caption_of(kind)
            for seat, kind in enumerate(self.kinds)
            if kind != NOBODY
        ]

    def players(self) -> tuple[Player, ...]:
        """Return the players, the one who starts first.

        Raises:
            InputError: if nobody plays, or a name is invalid.
        """
        if not (seats := self.seating):
            return ()
        players = seat_players(self._entries(), seats)
        return (*players[self.first :], *players[: self.first])

    def match(self, seed: int) -> Match:
        """Return a new game as chosen, raising as `players` does."""
        source = SceneSource.named(self.offer.source, values=self._options)
        seats = self.seating  # A scene with no seats is not offered either choice.
        series = Series.new(seats) if seats and self.is_series else None
        contest = Contest(aids=self.aids or not seats, series=series)
        return Match(self.scene, seed, self.players(), source=source, contest=contest)

    def plan(self) -> HostingPlan:
        """Return a new hosted game as chosen, raising as `players` does."""
        entries = self._entries()
        address = Address(EVERYWHERE if self.on_the_network else LOOPBACK)
        in_order = [*entries[self.first :], *entries[: self.first]]
        return HostingPlan.new(self.scene, in_order, None, address, aids=self.aids or not self.seating)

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
                : len(seats.roles) or seats.counts[-1]
            ]
            self._kinds_are_for, self.first = seats, 0


class MenuState:
    """The scenes and recordings on offer, and all that has been chosen among them."""

    def __init__(self) -> None:
        self.catalogue = Catalogue()
        self.library = LibraryState(self.catalogue)
        self.in_library = False  # True if the menu should reopen on the library, after a replay.
        self.on_the_ladder = False  # True if it should reopen on the challenges, after one of them.
        self.page_of_cards = 0
        self.joining = last_joined()  # The Join page's fields hold this.
        self._built_in = built_in_offers()
        self._users: dict[tuple[Path, int], Offer] = {}
        self._set_ups: dict[tuple[Offer, bool], SetUpState] = {}
        self._names: dict[int, str] = {}

    @property
    def offers(self) -> list[Offer]:
        """The built-in scenes, and then the user's."""
        return [*self._built_in, *self._users.values()]

    def refresh(self) -> bool:
        """Look for changes to the user's scenes and recordings, and say whether there were any."""
        before = self._users
        self._users = {file: before.get(file) or Offer(file[0]) for file in users_files().items()}
        return self.catalogue.refresh() or self._users != before

    def set_up(self, offer: Offer, hosting: bool = False) -> SetUpState:
        """Return the choices for an offer's scene, or raise InputError if that cannot be loaded."""
        if (offer, hosting) not in self._set_ups:
            self._set_ups[offer, hosting] = SetUpState(offer, self._known_names(), hosting)
        return self._set_ups[offer, hosting]

    def own_name(self) -> str:
        """Return the name of the person in the first seat, or nothing if they have given none."""
        return self._known_names().get(0, "")

    def _known_names(self) -> dict[int, str]:
        self._names |= {} if self._names else dict(enumerate(self._last_people()))
        return self._names

    def _last_people(self) -> list[str]:
        """Return the names from the latest game in which anyone gave one, so that their records go on."""
        unnamed = {LEARNER, *map(usual_name, range(_MOST_SEATS))}
        for item in self.catalogue.kept:
            seats = item.summary.seats if item.summary else ()
            if names := [seat.name for seat in seats if not seat.bot and seat.name not in unnamed]:
                return names
        return []
