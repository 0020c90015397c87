"""The viewer's help page."""

from collections.abc import Callable

from sim.view.ui.widgets import DARK, FAINT, GOLD, Label, Layer, panel
from sim.view.window import Window

_ADVICE = (
    "Click or drag on the timeline to seek. Each block is a turn, each red dot a fall, and each green tick a "
    "catch.\n\n"
    "To share a moment, mark its start and its end, choose the view and the speed, and save it. With no "
    "marks, the present turn is saved.\n\n"
    "An MP4 has sound. A GIF has fewer colours and a smaller picture, and loops."
)
_KEYS = {
    "Space": "Pause or play",
    ",  .": "Step back or on",
    "[  ]": "Slower or faster",
    "Page Up, Page Down": "Go by turns",
    "Home, End": "Go to either end",
    "P  N": "Previous or next fall or catch",
    "I  O": "Mark the start or the end",
    "Backspace": "Clear the marks",
    "Right drag": "Circle the table",
    "Middle drag": "Pan",
    "Wheel": "Zoom to the pointer",
    "C": "Reset the view",
    "Esc": "Menu",
}


def viewer_help(window: Window, close: Callable[[], object]) -> Layer:
    """Draw how to watch and share a replay, beside the viewer's keys."""
    layer = Layer(window)
    layer.shade()
    page = layer.anchor()
    panel(page, (-1.27, 1.27, -0.64, 0.7), DARK, 0.04)
    for heading, x in (("Watching and sharing", -1.19), ("Controls", -0.02)):
        Label(page, heading, (x, 0.55), 0.07, GOLD, bold=True)
    Label(page, _ADVICE, (-1.19, 0.44), 0.046, wrap=1.02)
    for row, (keys, does) in enumerate(_KEYS.items()):
        Label(page, keys, (-0.02, 0.45 - 0.068 * row), 0.038, bold=True, fit=0.47)
        Label(page, does, (0.49, 0.45 - 0.068 * row), 0.038, FAINT)
    layer.button(page, "Got it", (0, -0.52), 0.5, close, main=True)
    return layer
