"""Which recordings the library shows, and which one is chosen. Needs no Panda3D."""

from sim import registry
from sim.replay.library.catalogue import Catalogue, Item

ROWS = 6
ALL, DAMAGED, DELETED = "All", "Damaged", "Deleted"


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
        self.filters = [ALL]  # those that would show something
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
