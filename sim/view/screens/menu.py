"""The first screen: choose a scene, its options and its players, or an earlier game."""

from collections.abc import Callable
from functools import partial

from panda3d.core import NodePath

from sim import registry
from sim.core.definition import Counter, lay_out
from sim.core.players import Seating
from sim.errors import InputError
from sim.live.protocol import SetupFrame
from sim.live.transport import Transport
from sim.replay import storage
from sim.scene.load import load_scene, look_up, value_of
from sim.session.headless import ONLOOKER
from sim.session.match import Match
from sim.view.render.table_view import TableView
from sim.view.screens.menu_state import PERSON, MenuState
from sim.view.screens.recent_games import recent_games, recent_games_page
from sim.view.screens.screen import AppContext
from sim.view.screens.time_lapse import TimeLapse
from sim.view.ui import pages
from sim.view.ui.settings_page import SettingsPages
from sim.view.ui.widgets import BAD, DARK, FAINT, GOLD, Label, Layer, panel

_LEFT, _RIGHT = 0.1, 1.22
_OPTIONS_LEFT = 0.48


class MenuScreen:
    """Draws the menu, while the default scene sets itself up behind it."""

    def __init__(self, app: AppContext, state: MenuState, problem: str = "") -> None:
        self._app, self._state = app, state
        self._recent = recent_games()
        backdrop = load_scene()
        self._transport = Transport(Match(backdrop, storage.fresh_seed(), ONLOOKER))
        self._table_view = TableView(app.window, app.lighting, backdrop, lay_out(backdrop))
        self._orbit = self._table_view.overlay.backdrop_view()
        self._lesson = registry.view(backdrop.game).lesson
        self._lapse = TimeLapse()
        self._layer = Layer(app.window)
        self._starter: Label | None = None
        self._draw(problem)
        app.title("")

    def destroy(self) -> None:
        """Remove the menu, and stop the simulation behind it."""
        self._layer.destroy()
        self._table_view.destroy()
        self._transport.close()

    def update(self, seconds: float) -> None:
        """Show more of the table being set up behind the menu."""
        self._lapse.frames.extend(
            message.poses for message in self._transport.received() if isinstance(message, SetupFrame)
        )
        if (poses := self._lapse.advance(seconds)) is not None:
            self._table_view.show(poses)
        self._table_view.renderer.point_camera(self._orbit.panned(-0.19 * self._orbit.distance_mm, 0))

    def _replace_layer(self, layer: Layer) -> None:
        self._layer.destroy()
        self._layer, self._starter = layer, None

    def _draw(self, problem: str = "") -> None:
        self._replace_layer(layer := Layer(self._app.window, half_height=0.97))
        page = layer.anchor(-1, 0)
        panel(page, (0.04, 1.28, -0.95, 0.95), DARK + "ee", 0.04)
        Label(page, "Dragon Tabletop", (0.66, 0.79), 0.105, GOLD, align="centre", bold=True)
        self._heading(page, "Scene", 0.65)
        layer.button(
            page, f"{self._state.scene.name}  ›", (0.85, 0.65), 0.74, self._edit(self._state.next_scene)
        )
        if seats := self._state.seating:
            self._draw_players(page, seats)
        self._draw_options(page)
        Label(page, problem, (_LEFT, -0.315), 0.036, BAD, wrap=_RIGHT - _LEFT)
        layer.button(page, "Start", (0.66, -0.52), 1.12, self._start, main=True)
        if last := next((game for game in self._recent if game.unfinished), None):
            layer.button(
                page, f"Continue: {last.what}", (0.66, -0.63), 1.12, partial(self._app.resume, last.path)
            )
        layer.button(page, "Learn to play", (0.375, -0.74), 0.55, self._learn)
        layer.button(page, "Settings", (0.945, -0.74), 0.55, self._settings)
        if self._app.settings.offer_lesson:
            self._offer_lesson()
        others: pages.Buttons = (
            ("Recent games", self._draw_recent),
            ("Help", self._help),
            ("Quit", self._app.quit),
        )
        for column, (text, act) in enumerate(others):
            layer.button(page, text, (0.28 + 0.38 * column, -0.84), 0.36, act)

    def _draw_players(self, page: NodePath, seats: Seating) -> None:
        state, layer = self._state, self._layer
        for row, heading in enumerate(seats.roles or ["Players"]):
            self._heading(page, heading, 0.54 - 0.22 * row)
        for seat, kind in enumerate(state.kinds):
            y = 0.44 - (0.22 if seats.roles else 0.1) * seat
            caption = f"{kind.capitalize()} bot" if kind in seats.bots else kind.capitalize()
            layer.button(page, f"{caption}  ›", (0.32, y), 0.44, self._edit(state.next_kind, seat))
            if kind == PERSON:
                layer.entry(page, state.name(seat), (0.57, y), 0.65, partial(self._rename, seat))
        if seats.who_starts:
            self._heading(page, seats.who_starts, -0.11)
            self._starter = layer.button(
                page, self._starter_name(), (0.66, -0.21), 1.12, self._edit(state.next_starter)
            )

    def _draw_options(self, page: NodePath) -> None:
        """Draw the game's options in one row, of which a switch takes all that is left."""
        scene, layer, x = self._state.scene, self._layer, _OPTIONS_LEFT
        options = registry.definition(scene.game).menu_options
        self._heading(page, ", ".join(option.label for option in options if option.label), 0)
        for option in options:
            value, set_to = (
                value_of(scene, option.key),
                partial(self._edit, self._state.set_option, option.key),
            )
            if isinstance(option, Counter):
                limits = look_up(scene, option.key)[1].rules
                layer.button(page, "−", (x + 0.06, 0), 0.12, set_to(max(value - 1, limits["minimum"])))
                Label(page, str(value), (x + 0.21, -0.018), 0.052, align="centre", bold=True)
                layer.button(page, "+", (x + 0.36, 0), 0.12, set_to(min(value + 1, limits["maximum"])))
                x += 0.44
            else:
                caption = option.on if value else option.off
                layer.button(page, f"{caption}  ›", ((x + _RIGHT) / 2, 0), _RIGHT - x, set_to(not value))

    def _offer_lesson(self) -> None:
        card = self._layer.anchor(1, 1)
        panel(card, (-1.0, -0.05, -0.42, -0.05), DARK + "ee", 0.04)
        Label(card, "New here?", (-0.95, -0.15), 0.058, GOLD, bold=True)
        Label(card, "A guided lesson takes two minutes.", (-0.95, -0.23), 0.044, fit=0.86)
        self._layer.button(card, "Show me", (-0.745, -0.335), 0.41, self._learn, main=True)
        self._layer.button(
            card, "No, thanks", (-0.305, -0.335), 0.41, lambda: self._draw(self._stop_offering())
        )

    def _stop_offering(self) -> str:
        settings = self._app.settings
        return self._app.change(settings.replace(offer_lesson=False)) if settings.offer_lesson else ""

    def _learn(self) -> None:
        self._stop_offering()
        if lesson := registry.view(self._state.scene.game).lesson or self._lesson:
            self._app.play(lesson())

    def _settings(self) -> None:
        SettingsPages(self._app, self._replace_layer, self._draw).general()

    def _heading(self, page: NodePath, text: str, y: float) -> None:
        Label(page, text, (_LEFT, y - 0.015), 0.042, FAINT)

    def _draw_recent(self) -> None:
        self._replace_layer(recent_games_page(self._app, self._recent, self._draw))

    def _help(self) -> None:
        scene = self._state.scene
        controls = registry.view(scene.game).controls(scene)
        self._replace_layer(pages.help_page(self._app.window, controls.help, self._draw))

    def _edit(self, change: Callable[..., None], *arguments: object) -> pages.Callback:
        """Return a button's callback, which makes a change to the state and draws the menu again."""

        def callback() -> None:
            change(*arguments)
            self._draw()

        return callback

    def _rename(self, seat: int, name: str) -> None:
        self._state.rename(seat, name)
        if self._starter:
            self._starter.say(self._starter_name())

    def _starter_name(self) -> str:
        try:
            return f"{self._state.players()[0].name}  ›"
        except InputError:
            return "…"

    def _start(self) -> None:
        try:
            self._app.play(self._state.match())
        except InputError as error:
            self._draw(str(error))
