"""What the menu keeps from one opening to the next. Needs no Panda3D."""

from pathlib import Path

from sim.replay.library.catalogue import Catalogue
from sim.session.match import LEARNER
from sim.view.screens.menu.library_state import LibraryState
from sim.view.screens.menu.offers import Offer, built_in_offers, users_files
from sim.view.screens.menu.set_up_state import SetUpState, usual_name

_MOST_SEATS = 8


class MenuState:
    """The scenes and recordings on offer, and all that has been chosen among them."""

    def __init__(self) -> None:
        self.catalogue = Catalogue()
        self.library = LibraryState(self.catalogue)
        self.in_library = False  # the menu opens there after a replay that was chosen there
        self.first_card = 0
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
