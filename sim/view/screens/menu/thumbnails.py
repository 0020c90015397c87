"""Draws small pictures of recordings and scenes, in a process that has no other window."""

import io
from functools import cache
from pathlib import Path

from PIL import Image

from sim.core.records import Checkpoint
from sim.engine.geometry import Array
from sim.engine.layout import Layout
from sim.replay.recording import open_recording
from sim.scene.schema import Scene
from sim.session.headless import ONLOOKER
from sim.session.session import Session
from sim.view.render.lighting import Lighting, light_up
from sim.view.render.table_view import TableView
from sim.view.window import Window, open_window

SIZE = (480, 300)
_FINER = 2  # A picture is drawn this much larger and reduced, since the low quality has jagged edges.


def of_recording(path: Path) -> bytes:
    """Return a JPEG of a game as it stands, or as it stood halfway if it is over, or raise InputError."""
    recording = open_recording(path)
    takes = [take for take in recording.takes if take.clips and not take.undone] or recording.takes[:1]
    take = takes[len(takes) // 2] if recording.game.is_over(recording.history[-1]) else takes[-1]
    poses = recording.unpack(take.clips[0]).poses[0]
    return _drawn(recording.setup.scene, recording.setup.layout, poses, take.start.checkpoint)


def of_scene(scene: Scene) -> bytes:
    """Return a JPEG of a scene that has been set up, or raise InputError."""
    with Session.new(scene, 0, ONLOOKER) as session:
        return _drawn(scene, session.game.layout, session.move.world.poses, session.checkpoint)


@cache
def _offscreen_window() -> tuple[Window, Lighting]:
    window = open_window((SIZE[0] * _FINER, SIZE[1] * _FINER), on_screen=False)
    window.aspect2d.hide()
    return window, light_up(window, "low")


def _drawn(scene: Scene, layout: Layout, poses: Array, checkpoint: Checkpoint) -> bytes:
    window, lighting = _offscreen_window()
    table_view = TableView(window, lighting, scene, layout)
    view, poses = table_view.overlay.portrait(poses, checkpoint)
    table_view.renderer.point_camera(view)
    table_view.renderer.show(poses)
    picture, file = window.photograph(), io.BytesIO()
    table_view.destroy()
    picture.resize(SIZE, Image.Resampling.LANCZOS).save(file, "JPEG", quality=85)
    return file.getvalue()
