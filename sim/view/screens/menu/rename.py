"""The page that asks for a recording's new name."""

from sim.errors import InputError
from sim.replay import storage
from sim.replay.library.catalogue import Item
from sim.view.screens.menu.page import SHEET, Menu, Page
from sim.view.ui.parts import picture
from sim.view.ui.widgets import BAD, FAINT, GOLD, Label, Layer, panel


class RenamePage(Page):
    """A field for the name, which becomes that of the file."""

    title = "Rename"
    follows_files = False

    def __init__(self, menu: Menu, item: Item, library: Page) -> None:
        super().__init__(menu)
        self._item, self._library = item, library
        self._name = "" if storage.has_default_name(item.path) else item.path.stem
        self.notice = ("The file takes the same name.", FAINT)

    def draw(self, layer: Layer) -> None:
        """Draw the recording, the field and two buttons."""
        page, (notice, colour) = layer.anchor(), self.notice
        panel(page, (-0.9, 0.9, -0.4, 0.42), SHEET, 0.04)
        picture(page, (-0.83, -0.43, 0.1, 0.35), self.menu.loader.picture_of_item(self._item))
        Label(page, "Name this recording", (-0.38, 0.25), 0.07, GOLD, bold=True)
        Label(page, self._item.path.name, (-0.38, 0.15), 0.04, FAINT, fit=1.2)
        layer.entry(page, self._name, (-0.83, -0.01), 1.66, self._type, self._rename)
        Label(page, notice, (-0.83, -0.13), 0.04, colour, fit=1.66)
        layer.button(page, "Cancel", (-0.61, -0.29), 0.44, self.back)
        layer.button(page, "Rename", (0.53, -0.29), 0.6, self._rename, main=True)

    def back(self) -> None:
        """Return to the library."""
        self.menu.open(self._library)

    def _type(self, name: str) -> None:
        self._name = name

    def _rename(self) -> None:
        try:
            self.menu.state.catalogue.rename(self._item, self._name)
        except InputError as error:
            self.notice = (str(error), BAD)
            self.menu.open(self)
        else:
            self.back()
