"""Exports an excerpt of a recording as an animated glTF file, in metres and with Y up."""

import math
from itertools import islice
from pathlib import Path

import numpy as np
from panda3d.core import NodePath

from sim.engine.geometry import Array, from_degrees
from sim.engine.layout import TABLE, TICKS_PER_SECOND
from sim.files.writing import written_slowly
from sim.replay.excerpt import Excerpt
from sim.view.export.glb import Glb, Json
from sim.view.export.gltf_meshes import MeshWriter, y_up
from sim.view.export.keyframes import Track, tracks_of
from sim.view.render.lighting import HighQuality
from sim.view.render.meshes import METRES
from sim.view.render.orbit import FIELD_OF_VIEW_DEG, Orbit
from sim.view.render.table_view import TableView
from sim.view.window import open_window

_PROP_STRIDE = 10  # frames between two looks at which props show


def export_gltf(excerpt: Excerpt, out: Path) -> int:
    """Write the table, the pieces and their motion as a .glb file, and return its number of keys.

    The animation runs by the recording's clock, from 0 at the excerpt's start. It opens the process's one
    window, off screen, to make the models; nothing is drawn.
    """
    setup, glb = excerpt.recording.setup, Glb()
    window = open_window((64, 64), on_screen=False)
    table = TableView(window, HighQuality(window), setup.scene, setup.layout)
    root, pieces = table.renderer.root, table.renderer.nodes
    meshes, animation = MeshWriter(glb), _Animation(glb, excerpt.first)
    tracks = dict(zip(setup.layout.rows, tracks_of(excerpt.frames(), excerpt.last), strict=True))
    nodes = [glb.add("nodes", _camera(glb, table.overlay.first_view(next(excerpt.frames())[1])))]
    for name, node in pieces.items():
        if name not in tracks:
            nodes.append(glb.add("nodes", {"name": name, "mesh": meshes.mesh(node, root)}))
        elif not np.isnan(tracks[name].poses).all():
            nodes.append(animation.add_piece({"name": name, "mesh": meshes.mesh(node, node)}, tracks[name]))
    # A viewer centres on all that there is, so with the room or the table's legs it would miss the game.
    not_props = {*pieces.values(), root.find("room")}
    props = [node for node in root.get_children() if node not in not_props]
    ticks, shown = _props_shown(table, excerpt, props)
    for number, (node, own) in enumerate(zip(props, shown.T, strict=True), start=1):
        if own.any() and (mesh := meshes.mesh(node, root)) is not None:
            nodes.append(animation.add_prop({"name": f"{TABLE} {number}", "mesh": mesh}, ticks, own))
    glb.add("scenes", {"name": setup.scene.name, "nodes": nodes})
    animation.finish(setup.scene.name)
    with written_slowly(out) as file:
        glb.write(file)
    return animation.keys


class _Animation:
    """The channels of the file's one animation. What is out of play has a scale of 0."""

    def __init__(self, glb: Glb, first_tick: int) -> None:
        self.keys = 0
        self._glb, self._first_tick = glb, first_tick
        self._samplers: list[Json] = []
        self._channels: list[Json] = []

    def add_piece(self, node: Json, track: Track) -> int:
        """Add a node that follows a track, and return its index."""
        present = ~np.isnan(track.poses[:, 0])
        places, rotations = y_up(track.poses[present, :3] * METRES), y_up(track.poses[present, 3:])
        at_first = {"translation": places[0].tolist(), "rotation": rotations[0].tolist()}
        index = self.add_prop(node | at_first, track.ticks, present)
        self._add_channel(index, "translation", track.ticks[present], places, "LINEAR")
        self._add_channel(index, "rotation", track.ticks[present], rotations, "LINEAR")
        return index

    def add_prop(self, node: Json, ticks: Array, shown: np.typing.NDArray[np.bool_]) -> int:
        """Add a node that shows or not from each of some ticks on, and return its index."""
        index = self._glb.add("nodes", node if shown[0] else node | {"scale": [0, 0, 0]})
        if not shown.all():
            kept = np.diff(shown, prepend=not shown[0])
            kept[-1] = True
            self._add_channel(index, "scale", ticks[kept], np.outer(shown[kept], np.ones(3)), "STEP")
        return index

    def finish(self, name: str) -> None:
        """Add the animation to the document, unless there is nothing in it."""
        if self._channels:
            self._glb.add(
                "animations", {"name": name, "samplers": self._samplers, "channels": self._channels}
            )

    def _add_channel(self, node: int, path: str, ticks: Array, values: Array, interpolation: str) -> None:
        # After three days of recording, single precision no longer tells two ticks apart.
        times, kept = np.unique(
            ((ticks - self._first_tick) / TICKS_PER_SECOND).astype("f4"), return_index=True
        )
        accessors = {
            "input": self._glb.accessor(times, "<f4"),
            "output": self._glb.accessor(values[kept], "<f4"),
        }
        self._channels.append({"sampler": len(self._samplers), "target": {"node": node, "path": path}})
        self._samplers.append(accessors | {"interpolation": interpolation})
        self.keys += len(times)


def _props_shown(
    table: TableView, excerpt: Excerpt, props: list[NodePath]
) -> tuple[Array, np.typing.NDArray[np.bool_]]:
    """Return some ticks, and which props show at each: a game may lift a roof from over its pieces."""
    ticks, shown = [], []
    for tick, poses in islice(excerpt.frames(), 0, None, _PROP_STRIDE):
        table.overlay.portrait(poses, excerpt.recording.take_at(tick).start.checkpoint)
        ticks.append(tick)
        shown.append([not node.node().is_overall_hidden() for node in props])
    return np.array(ticks, dtype=float), np.array(shown)


def _camera(glb: Glb, view: Orbit) -> Json:
    lens = {"yfov": math.radians(FIELD_OF_VIEW_DEG), "znear": view.distance_mm * METRES / 12}
    return {
        "name": "camera",
        "camera": glb.add("cameras", {"type": "perspective", "perspective": lens}),
        "translation": y_up(view.eye * METRES).tolist(),
        "rotation": from_degrees(-view.pitch_deg, view.heading_deg, 0),
    }
