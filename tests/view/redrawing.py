"""Run by test_window.py in a process of its own, since Panda3D opens one window in each."""

import subprocess
import time
from types import SimpleNamespace

from helpers import at, sandbox, started
from panda3d.core import WindowProperties
from PIL import ImageChops, ImageGrab

from sim.view.render.canvas import Canvas
from sim.view.render.lighting import light_up
from sim.view.render.table_view import TableView
from sim.view.ui.layout import Button, place
from sim.view.ui.widgets import BAD, Label, Layer
from sim.view.window import open_window
from tools import probe
from tools.desktop import wait_for

scene = sandbox(*({"sphere_mm": 20, "position_mm": [x, 0, 10]} for x in (-60, 60)))
world = started(scene)
window = open_window((640, 480), on_screen=True)
window.win.request_properties(WindowProperties(origin=(0, 0)))
table_view = TableView(window, light_up(window, "low"), scene, world.layout)
canvas, label = Canvas(window, has_shadows=False), Label(window.aspect2d, "Over the ball", (-0.7, 0))
view, poses = table_view.overlay.first_view(world.poses), world.poses.copy()


def changed():
    canvas.listen()
    window.task_mgr.step()
    table_view.renderer.point_camera(view)
    table_view.show(poses)
    return canvas.draw()


def is_shown_once():
    """And looks as it does when the whole window is drawn."""
    if not changed() or changed():
        return False
    shown = ImageGrab.grab()
    label.node.hide()
    changed()
    label.node.show()
    changed()
    return ImageChops.difference(shown, ImageGrab.grab()).getbbox() is None


for _ in range(5):  # The canvas redraws for the first half second after a window opens.
    changed()
    time.sleep(0.2)
assert not changed()
poses[0] = at(-30, 20, 10)
assert is_shown_once()
table_view.renderer.recolour("piece 1", {})
assert is_shown_once()
poses[0] = float("nan")
assert is_shown_once()
label.say("Over the ball", BAD)
assert is_shown_once()
view = view.rotated(5, 0)
assert is_shown_once()

# A button far from what was last drawn still hears a click.
clicks = []
place(Layer(window), Button("Undo", lambda: clicks.append("undo")), (1, -1))
changed()
poses[0] = at(-30, 20, 10)
changed()
(undo,) = probe.widgets(SimpleNamespace(window=window))
subprocess.run(["xdotool", "mousemove", *(str(round(each)) for each in undo.at()), "click", "1"], check=True)
wait_for(lambda: (changed(), clicks)[1], "the click")
assert clicks == ["undo"]
