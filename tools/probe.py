"""Runs inside a window's process, and answers the questions of `tools.desktop.Window` between frames.

A question is a module-level function that takes the `App`. The probe only reads: all input is real X events.
It talks over a pipe that it inherits from the test, and the product knows nothing of it.
"""

import os
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from panda3d.core import NodePath, PGEntry, PGItem, TextNode

from sim.engine.geometry import Vector, vector
from sim.live.protocol import Frame
from sim.view.app import App
from sim.view.render.meshes import METRES
from sim.view.render.orbit import Orbit
from sim.view.render.table_view import TableView
from sim.view.screens.play.screen import PlayScreen
from sim.view.screens.viewer import ViewerScreen

PIPE_VARIABLE = "TABLETOP_PROBE_FD"

Pixel = tuple[float, float]  # counted from the window's top left


class Widget(NamedTuple):
    """A button, field or region that the mouse can reach, and its rectangle in pixels."""

    name: str
    text: str  # all that is written on it, a line for each label
    left: float
    top: float
    right: float
    bottom: float

    def at(self, across: float = 0.5, down: float = 0.5) -> Pixel:
        """Return the pixel at these fractions of its width and height."""
        return self.left + across * (self.right - self.left), self.top + down * (self.bottom - self.top)

    def covers(self, pixel: Pixel) -> bool:
        """Say whether a pixel is in its rectangle."""
        return self.left <= pixel[0] <= self.right and self.top <= pixel[1] <= self.bottom


def install() -> None:
    """Make the `App` that this process runs answer one question after each frame."""
    pipe, run = Connection(int(os.environ.pop(PIPE_VARIABLE))), App.run
    os.set_inheritable(pipe.fileno(), False)

    def answer(app: App) -> None:
        try:
            if pipe.poll():
                question, args = pipe.recv()
                pipe.send((question(app, *args), ""))
        except (EOFError, ConnectionError):  # The test has gone.
            app.quit()
        except Exception:
            pipe.send((None, traceback.format_exc()))

    def probed(app: App, each_frame: Callable[[float], object] = lambda seconds: None) -> None:
        def after_frame(seconds: float) -> None:
            each_frame(seconds)
            answer(app)

        run(app, after_frame)

    App.run = probed  # type: ignore[method-assign, assignment]


def run_module() -> None:
    """Install the probe, and run the module that the first argument names, as `python -m` would."""
    install()
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)


def frames_drawn(app: App) -> int:
    """Return how many frames have been drawn."""
    return app.canvas.frames_drawn


def texts(app: App) -> list[str]:
    """Return the text of each label that is shown, those behind a page included."""
    return _texts_under(app.window.aspect2d)


def widgets(app: App) -> list[Widget]:
    """Return the widgets that the mouse can reach, from back to front."""
    window, found = app.window, list[Widget]()
    width, height = window.size
    for path in _shown(window.aspect2d):
        if isinstance(item := path.node(), PGItem) and item.get_active() and item.has_frame():
            left, right, bottom, top = item.get_frame()
            low = window.render2d.get_relative_point(path, (left, 0, bottom))
            high = window.render2d.get_relative_point(path, (right, 0, top))
            text = "\n".join(_texts_under(path))
            across = (low.x + 1) / 2 * width, (high.x + 1) / 2 * width
            down = (1 - high.z) / 2 * height, (1 - low.z) / 2 * height
            front = Widget(path.get_tag("control") or text, text, across[0], down[0], across[1], down[1])
            found = [each for each in found if not all(map(front.covers, (each.at(0, 0), each.at(1, 1))))]
            found.append(front)
    return found


def fields(app: App) -> list[str]:
    """Return the text in each field that is shown."""
    nodes = (path.node() for path in _shown(app.window.aspect2d))
    return [node.get_plain_text() for node in nodes if isinstance(node, PGEntry)]


def frame(app: App) -> Frame | None:
    """Return the simulation's latest frame, or None unless a game is running in the window."""
    screen = app.screen
    return screen.frame if isinstance(screen, PlayScreen) and screen._running else None


def camera(app: App) -> Orbit:
    """Return the player's own view of a game or a replay. The camera leaves it to follow the action."""
    assert isinstance(app.screen, PlayScreen | ViewerScreen), "a table is shown"
    return app.screen._camera.orbit


def camera_is_still(app: App) -> bool:
    """Say whether the camera has arrived where it was sent."""
    assert isinstance(app.screen, PlayScreen | ViewerScreen), "a table is shown"
    return app.screen._camera.orbit == app.screen._camera._goal


def camera_has_glided(app: App) -> bool:
    """Say whether the camera has reached the shot that the game asks for, which is usually the player's."""
    table = _table_view(app)
    shot, shown = table.overlay.shot(camera(app), closely=False), table.renderer.orbit
    return shown is not None and not shot.would_show(shown.way_to(shot))


def pixel_of(app: App, what: str | Vector) -> Pixel | None:
    """Return the pixel of a point in mm, or of a piece's origin as it is drawn. A hidden piece has none."""
    if isinstance(what, str):
        if (node := _table_view(app).renderer.nodes[what]).is_hidden():
            return None
        what = vector(list(node.get_pos() / METRES))
    return (_table_view(app).renderer.orbit or camera(app)).pixel(what, app.window.size)


def _table_view(app: App) -> TableView:
    screen: Any = app.screen
    view: TableView = screen.table_view if isinstance(screen, PlayScreen) else screen._table_view
    return view


def _shown(path: NodePath) -> Iterator[NodePath]:
    """Yield a node and its descendants in the order of drawing, without the hidden ones."""
    if not path.node().is_overall_hidden():
        yield path
        for child in path.children:
            yield from _shown(child)


def _texts_under(root: NodePath) -> list[str]:
    nodes = (path.node() for path in _shown(root))
    return [node.text for node in nodes if isinstance(node, TextNode) and node.text]
