"""What the room round the table adds to a frame, in each quality and from several views."""

import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from statistics import median

from sim.scene.load import load_scene
from sim.session.headless import ONLOOKER
from sim.session.session import Session
from sim.view.render.lighting import light_up
from sim.view.render.table_view import TableView
from sim.view.window import open_window

_FRAMES = {"low": 60, "high": 8}
_LOW_PITCH_DEG = 12


def _frame_ms(quality: str) -> dict[str, object]:
    """Return the median CPU time of a whole frame without the room and with it, drawn by turns."""
    window = open_window(on_screen=False)
    lighting, figures = light_up(window, quality), dict[str, object]()
    for name in "dreaming-dragon", "conan-dragon", "toy-blocks":
        scene = load_scene(name)
        with Session.new(scene, 0, ONLOOKER) as session:
            table, poses = TableView(window, lighting, scene, session.game.layout), session.move.world.poses
            table.show(poses, session.checkpoint)
        first, room = table.overlay.first_view(poses), table.renderer.root.find("room")
        for where, view in ("first_view", first), ("from_low", replace(first, pitch_deg=_LOW_PITCH_DEG)):
            table.renderer.point_camera(view)
            spent: dict[str, list[float]] = {"without": [], "with": []}
            for _ in range(_FRAMES[quality]):
                for state, times in spent.items():
                    room.stash() if state == "without" else room.unstash()
                    began = time.process_time()
                    window.task_mgr.step()
                    window.win.get_screenshot()  # which waits for the drawing to finish
                    times.append(time.process_time() - began)
            figures[f"{name}_{where}"] = {key: round(1000 * median(times), 1) for key, times in spent.items()}
        table.destroy()
    return figures


def measure_room() -> dict[str, object]:
    """Return the ms of CPU for a frame. Each quality needs a process of its own."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return dict(zip(_FRAMES, pool.map(_frame_ms, _FRAMES), strict=True))
