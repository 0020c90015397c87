"""Opens Panda3D, on the screen or off it, and keeps it quiet."""

import sys
from pathlib import Path
from typing import Any

from direct.showbase.ShowBase import ShowBase
from panda3d.core import Filename, ModifierButtons, WindowProperties, load_prc_file_data
from PIL import Image

from sim.errors import InputError
from sim.stderr import silenced_stderr
from sim.view.display import NO_DISPLAY
from sim.view.settings import Settings

TITLE = "Dragon Tabletop"
DEFAULT_SIZE = (1280, 720)

_SETTINGS = f"""
window-title {TITLE}
model-cache-dir
textures-power-2 none
print-pipe-types 0
notify-level fatal
notify-level-glgsg fatal
default-directnotify-level error
aux-display p3tinydisplay
"""


def open_window(size: tuple[int, int] = DEFAULT_SIZE, *, on_screen: bool) -> Any:
    load_prc_file_data("", f"{_SETTINGS}\nwin-size {size[0]} {size[1]}")
    load_prc_file_data("", f"audio-library-name {'p3openal_audio' if on_screen else 'null'}")
    if not on_screen and sys.platform == "linux":
        # Without this Panda tries the X display :0 by itself, whoever's it is.
        load_prc_file_data("", "load-display p3headlessgl")
    try:
        with silenced_stderr():  # Xlib, Mesa and ALSA list the extensions and devices that they lack
            base = ShowBase(windowType="onscreen" if on_screen else "offscreen")
    except Exception as error:  # Panda raises the bare class
        no_gl = "Cannot draw without OpenGL. On Debian or Ubuntu: apt install libegl1 libgl1-mesa-dri"
        raise InputError(NO_DISPLAY if on_screen else no_gl) from error
    base.disable_mouse()
    base.settings = Settings()  # here, since whatever draws or listens has the base
    if on_screen:
        # With Shift as a modifier, a fine drag would send shift-mouse1 in place of mouse1.
        only_control = ModifierButtons()
        only_control.add_button("control")
        only_control.add_button("meta")
        thrower = base.buttonThrowers[0].node()
        thrower.set_modifier_buttons(only_control)
        thrower.set_keystroke_event("keystroke")
    return base


def fill_screen(base: Any, full: bool) -> None:
    size = (base.pipe.get_display_width(), base.pipe.get_display_height()) if full else DEFAULT_SIZE
    base.win.request_properties(WindowProperties(fullscreen=full, size=size))


def panda_path(path: Path) -> Any:
    return Filename.from_os_specific(str(path))


def photograph(base: Any, frames: int = 1) -> Image.Image:
    for _ in range(frames):
        base.task_mgr.step()
    shot = base.win.get_screenshot()
    image = Image.frombytes("RGB", (shot.x_size, shot.y_size), bytes(shot.get_ram_image_as("RGB")))
    return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
