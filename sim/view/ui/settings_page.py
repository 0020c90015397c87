"""The pages on which settings and keys are changed. Each change is applied and saved at once."""

from collections.abc import Callable, Sequence
from functools import partial

from sim.errors import InputError
from sim.view.input import keys
from sim.view.screens.screen import AppContext
from sim.view.settings import RANGES, Settings
from sim.view.sound import Voice
from sim.view.ui.focus import Focus
from sim.view.ui.layout import (
    Button,
    Column,
    Icon,
    Page,
    Row,
    Selector,
    Text,
    Widget,
    page_title,
    spring,
    stepper,
)
from sim.view.ui.outlines import Point
from sim.view.ui.widgets import BRASS, CARD, CHOSEN, FAINT, GOLD, Layer
from sim.view.window import Window

_QUALITIES = ("auto", "low", "high")
_STEPS = {"volume": 0.1, "mouse_sensitivity": 0.25, "interface_scale": 0.1}
# Each row has its setting's key, its icon, its caption and a note.
_ROWS = (
    ("quality", "wand-magic-sparkles", "Quality", "High has shadows. Takes effect at the next start"),
    ("full_screen", "expand", "Full screen", "{full_screen} does this too"),
    ("volume", "volume-high", "Volume", ""),
    ("mouse_sensitivity", "computer-mouse", "Mouse sensitivity", "For the pincher and the camera"),
    ("interface_scale", "text-height", "Interface scale", "Grows only as far as the window has room"),
    ("colour_blind", "palette", "Colour-blind palette", "Avoids pairing red with green"),
    ("click_to_grip", "hand-pointer", "Click to grip", "One click grips, and the next lets go"),
    ("motion", "video", "Motion", "Camera moves, replays of falls, animation"),
)
_KEYS_IN_A_COLUMN = 10
_HALF_OF_A_CHORD = {side + key for side in ("", "l", "r") for key in ("control", "meta")}
_ONE_SIDE = {side + key for side in "lr" for key in ("shift", "alt")}  # Panda3D also sends the plain name.


class _Listening(Page):
    """A page that hears the next key, which meanwhile does nothing else."""

    def __init__(self, window: Window, pressed: Callable[[str], object], focus_near: Point | None) -> None:
        super().__init__(window, focus_near=focus_near)
        self._thrower = window.button_thrower
        self._thrower.set_specific_flag(False)
        self._thrower.set_button_down_event("any-key")
        self._events.accept("any-key", pressed)

    def destroy(self) -> None:
        self._thrower.set_specific_flag(True)
        self._thrower.set_button_down_event("")
        super().destroy()


class SettingsPages:
    """The page of settings and the page of keys. Each is handed to `show` whenever it is drawn."""

    def __init__(self, app: AppContext, show: Callable[[Layer], object], close: Callable[[], object]) -> None:
        self._app, self._show, self._close = app, show, close
        self._focus: Focus | None = None  # of the page that was drawn last
        self._title = ""

    def general(self, notice: str = "") -> None:
        """Draw the page of settings."""
        settings = self._app.settings
        rows = (
            Row(
                Row(
                    Icon(icon, 0.046, BRASS),
                    Text(caption, 0.046, grow=1),
                    gap=0.03,
                    width=0.66,
                ),
                self._control(name, caption),
                Text(settings.spell(note), 0.038, FAINT, grow=1),
                gap=0.06,
            )
            for name, icon, caption, note in _ROWS
        )
        buttons = (
            Button("Keys…", self.bindings, 0.5),
            Button("Done", self._close, 0.5, main=True),
            Button("Defaults", self._reset, 0.5),
        )
        page = Page(self._app.window, focus_near=self._last_focus("Settings"))
        self._present(page, "Settings", Column(*rows, gap=0.024, padding=(0.05, 0)), notice, buttons)

    def bindings(self, notice: str = "", asking: str | None = None) -> None:
        """Draw the page of keys, waiting for a new key if `asking` names an action."""
        window, near, rows = self._app.window, self._last_focus("Keys"), []
        for name, action in keys.ACTIONS.items():
            caption = "…" if name == asking else keys.spelt(self._app.settings.key(name))
            key = Button(
                caption, partial(self._ask, name), 0.26, main=name == asking, name=f"Key: {name}", icon=""
            )
            rows.append(Row(key, Text(action.does, 0.04, grow=1), gap=0.026))
        columns = (
            Column(*rows[first : first + _KEYS_IN_A_COLUMN], gap=0.003, width=0.745)
            for first in range(0, len(rows), _KEYS_IN_A_COLUMN)
        )
        back = Button("Back", self.general, 0.5, main=True)
        defaults = Button("Defaults", self._reset_keys, 0.5)
        page = (
            _Listening(window, partial(self._bind, asking), near) if asking else Page(window, focus_near=near)
        )
        notice = notice or "Click a key, and then press the one that you want instead."
        self._present(page, "Keys", Row(*columns, gap=0.07), notice, (Widget(0.5), back, defaults))

    def _control(self, name: str, caption: str) -> Widget:
        value = getattr(self._app.settings, name)
        if name in _STEPS:
            shown = Text(f"{value:.0%}", 0.046, align="centre", bold=True)
            return stepper(caption, shown, partial(self._step, name), 0.5)
        if name == "quality":
            captions = [quality.capitalize() for quality in _QUALITIES]
            return Selector(caption, captions, _QUALITIES.index(value), self._set_quality, 0.5)
        text, icon, colour = ("On", "toggle-on", CHOSEN) if value else ("Off", "toggle-off", CARD)
        return Button(text, partial(self._set, name, not value), 0.5, name=caption, colour=colour, icon=icon)

    def _last_focus(self, title: str) -> Point | None:
        """Return where the focus was, if the page with this title is only being drawn again."""
        return self._focus.place if self._focus and title == self._title else None

    def _present(self, page: Page, title: str, body: Widget, notice: str, buttons: Sequence[Widget]) -> None:
        page.show(
            page_title(title),
            Column(spring(), body, spring(), gap=0, grow=1),
            Text(notice, 0.04, GOLD, align="centre"),
            Row(spring(), *buttons, spring(), gap=0.08),
            gap=0.018,
            width=2.54,
            height=1.44,
        )
        self._focus, self._title = page.focus, title
        self._show(page)

    def _set(self, name: str, value: object) -> None:
        self.general(self._app.change(self._app.settings.replace(**{name: value})))

    def _set_quality(self, number: int) -> None:
        self._set("quality", _QUALITIES[number])

    def _step(self, name: str, way: int) -> None:
        low, high = RANGES[name]
        self._set(name, round(min(max(getattr(self._app.settings, name) + way * _STEPS[name], low), high), 2))
        if name == "volume":
            self._app.speaker.play(Voice().sound)

    def _reset(self) -> None:
        now = self._app.settings
        self.general(self._app.change(Settings(keys=now.keys, offer_lesson=now.offer_lesson)))

    def _reset_keys(self) -> None:
        self.bindings(self._app.change(self._app.settings.replace(keys={})))

    def _ask(self, action: str) -> None:
        # The page that is listening must stop before the next one starts.
        self.bindings()
        self.bindings(f"Press a key for “{keys.ACTIONS[action].does}”, or Esc to leave it.", action)

    def _bind(self, action: str, key: str) -> None:
        if key.rpartition("-")[2] in _HALF_OF_A_CHORD | _ONE_SIDE:
            return
        if key == "escape" or key.startswith("mouse"):
            self.bindings()
            return
        try:
            self.bindings(
                self._app.change(self._app.settings.bound(action, key.replace("meta-", "control-")))
            )
        except InputError as error:
            self.bindings(str(error))
