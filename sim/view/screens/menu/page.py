"""What the menu's pages share."""

from collections.abc import Callable
from typing import ClassVar, Protocol

from sim import registry
from sim.errors import InputError
from sim.view.screens.menu.loader import Loader
from sim.view.screens.menu.state import MenuState
from sim.view.screens.screen import AppContext
from sim.view.ui.layout import Page
from sim.view.ui.widgets import BAD, INK, Layer


class Menu(Protocol):
    """The menu as its pages see it."""

    app: AppContext
    state: MenuState
    loader: Loader
    seed: int  # The next game that is started uses this seed.

    def open(self, page: "MenuPage") -> None:
        """Show a page in place of the present one."""

    def cover(self, layer: Layer) -> None:
        """Show a page that draws itself, such as the help, until Esc or `redraw`."""

    def redraw(self) -> None:
        """Draw the present page again, with the focus where it was."""

    def home(self) -> None:
        """Go to the first page."""


class MenuPage:
    """One page of the menu, which is drawn afresh whenever it changes."""

    title = ""  # for the window's title bar
    # A page with a text field is not redrawn when files change, since that would disturb the typing.
    follows_files: ClassVar[bool] = True

    def __init__(self, menu: Menu) -> None:
        self.menu = menu
        self.notice = ("", INK)  # a line for the player, and its colour

    def draw(self, page: Page) -> None:
        """Fill an empty page, and have it listen to the keys."""
        raise NotImplementedError

    def update(self) -> None:
        """Do whatever the page does between clicks, such as following the mouse."""

    def back(self) -> None:
        """Leave the page, as Esc does."""
        self.menu.home()

    def change(self, act: Callable[..., str | None], *arguments: object) -> None:
        """Do something and draw the page again, with whatever it returns or raises as the notice."""
        try:
            self.notice = (act(*arguments) or "", INK)
        except InputError as error:
            self.notice = (str(error), BAD)
        self.menu.redraw()

    def learn(self, game: str) -> None:
        """Start a game's lesson, if it has one."""
        self.stop_offering_lesson()
        if lesson := registry.view(game).lesson:
            self.menu.app.play(lesson())

    def stop_offering_lesson(self) -> str:
        """Take the offer of a lesson off the first page for good. Return a notice, if there is one."""
        app = self.menu.app
        return app.change(app.settings.replace(offer_lesson=False)) if app.settings.offer_lesson else ""
