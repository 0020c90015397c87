"""Opens Panda3D, on the screen or off it, and keeps it quiet."""

import string
import sys
from collections.abc import Callable
from pathlib import Path
from typing import cast

from direct.showbase.DirectObject import DirectObject
from direct.showbase.MessengerGlobal import messenger
from direct.showbase.ShowBase import ShowBase
from panda3d.core import (
    AudioManager,
    ButtonThrower,
    Filename,
    GraphicsWindow,
    ModifierButtons,
    NodePath,
    WindowProperties,
    load_prc_file_data,
)
from PIL import Image

from sim.errors import InputError
from sim.stderr import silenced_stderr
from sim.view.display import NO_DISPLAY, opengl_advice, scaled_size
from sim.view.input.keys import WheelLimiter
from sim.view.settings import Settings

TITLE = "Dragon Tabletop"
DEFAULT_SIZE = (1280, 720)

_CENTRED = (-2, -2)  # Panda3D centres a window that is given this origin.
_SETTINGS = f"""
window-title {TITLE}
model-cache-dir
textures-power-2 none
vfs-case-sensitive 0
print-pipe-types 0
notify-level fatal
notify-level-glgsg fatal
default-directnotify-level error
aux-display p3tinydisplay
"""

_SIGNS = ",.[]=-"
_CHORD_KEYS = ("control", "meta")


class Keyboard:
    """Sends the events of keys that a layout lacks.

    Panda3D names a key by its unshifted symbol, and has no name for one such as й or ü. Such a key counts as
    the one in its place on a US keyboard, and a sign that needs Shift or AltGr counts when it is typed.
    """

    def __init__(self, window: GraphicsWindow, thrower: ButtonThrower) -> None:
        layout = window.get_keyboard_map()
        named = (
            (layout.get_raw_button(n), layout.get_mapped_button(n)) for n in range(layout.get_num_buttons())
        )
        # Maps each key's name on a US keyboard to its symbol in this layout.
        self.symbols = {place.name: symbol.name for place, symbol in named if symbol}
        self.held: set[str] = set()  # Only Ctrl, Cmd and the keys that Panda3D cannot name are tracked.
        self._thrower = thrower
        self._events = DirectObject()
        if self.symbols:  # If the system does not report its layout, no key is remapped.
            self._events.accept("keystroke", self._typed)
            for key in {*string.ascii_lowercase, *_SIGNS}.difference(self.symbols):
                self._events.accept(f"raw-{key}", self._pressed, [key])
                self._events.accept(f"raw-{key}-up", self.held.discard, [key])
            for key in _CHORD_KEYS:  # Polling these could miss a press within one slow frame.
                self._events.accept(key, self.held.add, [key])
                self._events.accept(f"{key}-up", self.held.discard, [key])

    def _typed(self, letter: str) -> None:
        if letter in _SIGNS and letter not in self.symbols.values():
            self._send(letter)

    def _pressed(self, key: str) -> None:
        self.held.add(key)
        self._send("".join(f"{each}-" for each in _CHORD_KEYS if each in self.held) + key)

    def _send(self, key: str) -> None:
        if listening := self._thrower.get_button_down_event():  # the settings are waiting for any key
            messenger.send(listening, [key])
        else:
            messenger.send(key)


class Window(ShowBase):
    """Panda3D's window and scene graphs, with the player's settings. A process can have only one."""

    def __init__(self, on_screen: bool) -> None:
        self.settings = Settings()  # They are kept here because all that draws or listens has the window.
        self.led_by_keys = False  # True if a page was last worked by the keyboard, and not the mouse.
        self.keyboard: Keyboard | None = None  # A window that is off screen has none.
        self.page_wheel = WheelLimiter()  # It must outlive a page, which is rebuilt at each notch.
        self.on_close: Callable[[], object] = super().userExit
        super().__init__(windowType="onscreen" if on_screen else "offscreen")

    @property
    def size(self) -> tuple[int, int]:
        """The width and height in pixels."""
        return self.win.get_x_size(), self.win.get_y_size()

    @property
    def display_scale(self) -> float:
        """How many pixels make one of an unscaled display. Only Windows leaves its scaling to the program."""
        return max(self.pipe.get_display_zoom(), 1) if sys.platform == "win32" else 1

    @property
    def desktop_window(self) -> GraphicsWindow:
        """The window on the desktop, which has a title and a pointer. One that is off screen has none."""
        assert isinstance(self.win, GraphicsWindow), "the window is on screen"
        return self.win

    @property
    def button_thrower(self) -> ButtonThrower:
        """The node that turns presses of keys and buttons into events."""
        return cast("NodePath[ButtonThrower]", self.buttonThrowers[0]).node()  # The type stubs are wrong.

    def userExit(self) -> None:
        """Call `on_close`. Panda3D calls this for the window's close button."""
        self.on_close()

    def set_title(self, title: str) -> None:
        """Set the text of the title bar."""
        self.desktop_window.request_properties(WindowProperties(title=title))

    def fill_screen(self, full: bool) -> None:
        """Fill the whole screen, or go back to the default size."""
        display = self.pipe.get_display_width(), self.pipe.get_display_height()
        size = display if full else scaled_size(DEFAULT_SIZE, self.display_scale, display)
        self.desktop_window.request_properties(WindowProperties(fullscreen=full, size=size))

    def scale_to_the_display(self) -> None:
        """Enlarge the window by the display's scaling, if it has any, and centre it."""
        if self.display_scale > 1:
            display = self.pipe.get_display_width(), self.pipe.get_display_height()
            size = scaled_size(self.size, self.display_scale, display)
            self.desktop_window.request_properties(WindowProperties(size=size, origin=_CENTRED))

    def photograph(self, frames: int = 1) -> Image.Image:
        """Draw so many frames, and return the last as a picture."""
        for _ in range(frames):
            self.task_mgr.step()
        shot = self.win.get_screenshot()
        image = Image.frombytes("RGB", (shot.x_size, shot.y_size), bytes(shot.get_ram_image_as("RGB")))
        return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def open_window(size: tuple[int, int] = DEFAULT_SIZE, *, on_screen: bool) -> Window:
    """Open the process's one window, on the desktop or off screen.

    Raises:
        InputError: if there is no display, or no OpenGL.
    """
    load_prc_file_data("", f"{_SETTINGS}\nwin-size {size[0]} {size[1]}")
    load_prc_file_data("", f"audio-library-name {'p3openal_audio' if on_screen else 'null'}")
    if not on_screen and sys.platform == "linux":
        # Without this Panda tries the X display :0 by itself, whoever's it is.
        load_prc_file_data("", "load-display p3headlessgl")
    try:
        with silenced_stderr():  # Xlib, Mesa and ALSA list the extensions and devices that they lack
            window = Window(on_screen)
    except Exception as error:  # Panda raises the bare class
        if on_screen and sys.platform == "linux":  # The other systems always have a display.
            raise InputError(NO_DISPLAY) from error
        raise InputError(f"Cannot draw without OpenGL. {opengl_advice()}") from error
    window.disable_mouse()
    if on_screen:
        window.scale_to_the_display()
        # With Shift as a modifier, a fine drag would send shift-mouse1 in place of mouse1.
        only_control = ModifierButtons()
        only_control.add_button("control")
        only_control.add_button("meta")
        window.button_thrower.set_modifier_buttons(only_control)
        window.button_thrower.set_keystroke_event("keystroke")
        window.keyboard = Keyboard(window.desktop_window, window.button_thrower)
    return window


def panda_path(path: Path) -> Filename:
    """Return a path in the form that Panda3D's loaders take."""
    return Filename.from_os_specific(str(path))


def probe_renderer(on_screen: bool) -> str:
    """Open a small window, and return its OpenGL renderer and version, for `tabletop doctor`."""
    gsg = open_window((64, 64), on_screen=on_screen).win.gsg
    return f"{gsg.driver_renderer}, OpenGL {gsg.driver_version}"


def probe_sound() -> str:
    """Open the sound device and say so, or raise RuntimeError. It serves `tabletop doctor`."""
    load_prc_file_data("", "audio-library-name p3openal_audio")
    if not AudioManager.create_AudioManager().is_valid():
        raise RuntimeError("no sound device could be opened")
    return "a device is open"
