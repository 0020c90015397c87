"""The pages on which settings and keys are changed. Each change is applied and saved at once."""

from collections.abc import Callable
from functools import partial

from panda3d.core import NodePath

from sim.errors import InputError
from sim.view.input import keys
from sim.view.screens.screen import AppContext
from sim.view.settings import RANGES, Settings
from sim.view.sound import Voice
from sim.view.ui.focus import Focus
from sim.view.ui.parts import choice
from sim.view.ui.widgets import DARK, FAINT, GOLD, Label, Layer, panel
from sim.view.window import Window

_QUALITIES = ("auto", "low", "high")
_STEPS = {"volume": 0.1, "mouse_sensitivity": 0.25, "interface_scale": 0.1}
_ROWS = (
    ("quality", "Quality", "From the next start. High has shadows"),
    ("full_screen", "Full screen", "Also {full_screen}"),
    ("volume", "Volume", ""),
    ("mouse_sensitivity", "Mouse sensitivity", "Of the pincher and the camera"),
    ("interface_scale", "Interface scale", "As far as the window has room"),
    ("colour_blind", "Colour-blind palette", "Sets no red against green"),
    ("click_to_grip", "Click to grip", "One click grips, and the next lets go"),
)
_KEYS_IN_A_COLUMN = 10
_HALF_OF_A_CHORD = {side + key for side in ("", "l", "r") for key in ("control", "meta")}
_ONE_SIDE = {side + key for side in "lr" for key in ("shift", "alt")}  # the plain name follows


class _Listening(Layer):
    """A layer that hears the next key, which meanwhile does nothing else."""

    def __init__(self, window: Window, pressed: Callable[[str], object]) -> None:
        super().__init__(window)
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
        layer, settings = Layer(self._app.window), self._app.settings
        page = self._sheet(layer, "Settings", notice)
        for row, (name, caption, note) in enumerate(_ROWS):
            y, value = 0.42 - 0.12 * row, getattr(settings, name)
            Label(page, caption, (-1.15, y - 0.015), 0.046)
            Label(page, settings.spell(note), (0.12, y - 0.013), 0.038, FAINT, fit=1.05)
            if name in _STEPS:
                layer.button(page, "−", (-0.4, y), 0.12, partial(self._step, name, -1))
                Label(page, f"{value:.0%}", (-0.21, y - 0.016), 0.046, align="centre", bold=True)
                layer.button(page, "+", (-0.02, y), 0.12, partial(self._step, name, 1))
            elif name == "quality":
                captions = [quality.capitalize() for quality in _QUALITIES]
                choice(layer, page, captions, _QUALITIES.index(value), (-0.46, 0.04), y, self._set_quality)
            else:
                flip = partial(self._set, name, not value)
                layer.button(page, "On" if value else "Off", (-0.21, y), 0.5, flip, main=value)
        layer.button(page, "Keys…", (-0.58, -0.6), 0.5, self.bindings)
        layer.button(page, "Done", (0, -0.6), 0.5, self._close, main=True)
        layer.button(page, "Defaults", (0.58, -0.6), 0.5, self._reset)
        self._present(layer, "Settings")

    def bindings(self, notice: str = "", asking: str | None = None) -> None:
        """Draw the page of keys, waiting for a new key if `asking` names an action."""
        window, settings = self._app.window, self._app.settings
        layer = _Listening(window, partial(self._bind, asking)) if asking else Layer(window)
        page = self._sheet(layer, "Keys", notice or "Choose an action’s key, and press another.")
        for number, (name, action) in enumerate(keys.ACTIONS.items()):
            column, row = divmod(number, _KEYS_IN_A_COLUMN)
            x, y = -1.19 + 0.81 * column, 0.45 - 0.09 * row
            Label(page, action.does, (x, y - 0.014), 0.04, fit=0.46)
            caption = "…" if name == asking else keys.spelt(settings.key(name))
            layer.button(page, caption, (x + 0.61, y), 0.26, partial(self._ask, name), main=name == asking)
        layer.button(page, "Back", (0, -0.6), 0.5, self.general, main=True)
        layer.button(page, "Defaults", (0.58, -0.6), 0.5, self._reset_keys)
        self._present(layer, "Keys")

    def _present(self, layer: Layer, title: str) -> None:
        """Show a page. One that is only drawn again keeps its focus."""
        layer.focus.start(self._focus.place if self._focus and title == self._title else None)
        self._focus, self._title = layer.focus, title
        self._show(layer)

    def _sheet(self, layer: Layer, title: str, notice: str) -> NodePath:
        layer.shade()
        page = layer.anchor()
        panel(page, (-1.27, 1.27, -0.72, 0.72), DARK, 0.04)
        Label(page, title, (0, 0.57), 0.07, GOLD, align="centre", bold=True)
        Label(page, notice, (0, -0.46), 0.04, GOLD, align="centre", fit=2.4)
        return page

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
