"""Tries the graphics and the sound, for `tabletop doctor`, which gives each try a process of its own."""

from panda3d.core import AudioManager, load_prc_file_data

from sim.view.window import open_window


def renderer(on_screen: bool) -> str:
    """Open a small window, and return the names of its OpenGL renderer and version."""
    gsg = open_window((64, 64), on_screen=on_screen).win.gsg
    return f"{gsg.driver_renderer}, OpenGL {gsg.driver_version}"


def sound() -> str:
    """Open the sound device and say so, or raise RuntimeError."""
    load_prc_file_data("", "audio-library-name p3openal_audio")
    if not AudioManager.create_AudioManager().is_valid():
        raise RuntimeError("no sound device could be opened")
    return "a device is open"
