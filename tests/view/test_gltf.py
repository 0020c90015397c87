"""Animated glTF, read back and compared with the recording."""

import io
import json
import struct

import numpy as np
import pytest
import trimesh
from helpers import tabletop_json
from PIL import Image, ImageColor
from scipy.spatial.transform import Rotation, Slerp

from sim import open_recording
from sim.scene.load import load_scene
from sim.session.headless import simulate
from sim.view.export.gltf import TOLERANCE_MM, tracks_of

pytestmark = pytest.mark.usefixtures("needs_gl")

TO_Y_UP = Rotation.from_euler("x", -90, degrees=True)


class Gltf:
    def __init__(self, path):
        data = path.read_bytes()
        assert struct.unpack_from("<4sII", data) == (b"glTF", 2, len(data))
        (length,) = struct.unpack_from("<I", data, 12)
        self.json, self.buffer = json.loads(data[20 : 20 + length]), data[28 + length :]
        self.nodes = {node["name"]: node for node in self.json["nodes"]}
        (animation,) = self.json["animations"]
        self.samplers = {
            (self.json["nodes"][channel["target"]["node"]]["name"], channel["target"]["path"]): (
                animation["samplers"][channel["sampler"]]
            )
            for channel in animation["channels"]
        }

    def bytes_of(self, item):
        view = self.json["bufferViews"][item["bufferView"]]
        return self.buffer[view["byteOffset"] :][: view["byteLength"]]

    def floats(self, index):
        accessor = self.json["accessors"][index]
        return np.frombuffer(self.bytes_of(accessor), "<f4").reshape(accessor["count"], -1).astype(float)

    def keys(self, name, path, interpolation="LINEAR"):
        sampler = self.samplers[name, path]
        assert sampler["interpolation"] == interpolation
        return self.floats(sampler["input"])[:, 0], self.floats(sampler["output"])

    def shown(self, name, seconds):
        if (name, "scale") not in self.samplers:
            return np.full(len(seconds), name in self.nodes)
        times, scales = self.keys(name, "scale", "STEP")
        return scales[np.searchsorted(times, seconds + 1e-4) - 1, 0] == 1

    def paint(self, name):
        primitive = self.json["meshes"][self.nodes[name]["mesh"]]["primitives"][0]
        return self.json["materials"][primitive["material"]]["pbrMetallicRoughness"]


def exported(recording, out, *words):
    tabletop_json("replay", "export", recording, "--out", out, *words)
    return Gltf(out)


def assert_follows(gltf, poses, from_s, to_s):
    inside = (from_s <= poses.seconds) & (poses.seconds <= to_s)
    seconds = poses.seconds[inside] - from_s
    for row, name in enumerate(poses.names):
        positions, rotations = poses.positions_mm[inside, row], poses.rotations[inside, row]
        in_play = ~np.isnan(positions[:, 0])
        assert np.array_equal(gltf.shown(name, seconds), in_play), name
        if in_play.any():
            times, metres = gltf.keys(name, "translation")
            placed = np.column_stack([np.interp(seconds[in_play], times, axis) for axis in metres.T])
            assert np.abs(placed * 1000 - TO_Y_UP.apply(positions[in_play])).max() < 0.06
            times, quaternions = gltf.keys(name, "rotation")
            turned = Slerp(times, Rotation.from_quat(quaternions))(seconds[in_play].clip(times[0], times[-1]))
            wanted = TO_Y_UP * Rotation.from_quat(rotations[in_play]) * TO_Y_UP.inv()
            assert np.degrees((turned * wanted.inv()).magnitude()).max() < 0.12


def test_a_whole_game_has_the_recordings_poses_and_the_windows_models(small_game, tmp_path):
    recording, gltf = open_recording(small_game[0]), exported(small_game[0], tmp_path / "g.glb")
    poses, layout = recording.poses(), recording.setup.layout
    assert np.isnan(poses.positions_mm[-1, poses.names.index("lizard-01")]).all()
    assert_follows(gltf, poses, 0, recording.seconds)

    colour = np.array(ImageColor.getrgb(layout.by_name["lizard-01"].look.colour)) / 255
    assert gltf.paint("lizard-01")["baseColorFactor"][:3] == pytest.approx(colour**2.2, abs=0.01)
    assert gltf.paint("egg-01")["metallicFactor"] == 1
    assert Image.open(io.BytesIO(gltf.bytes_of(gltf.json["images"][0]))).width > 100  # the table's wood

    scene = trimesh.load(tmp_path / "g.glb", merge_primitives=True)  # another reader, at the first frame
    corner = layout.shape_of("table").corners().max(axis=0) / 1000
    assert scene.bounds[0] == pytest.approx([-corner[0], -2 * corner[2], -corner[1]], abs=0.001)
    for name in ("lizard-01", "dragon"):
        transform, geometry = scene.graph[name]
        model, shape = scene.geometry[geometry], layout.shape_of(name)
        assert len(model.faces) > 1000
        assert np.linalg.norm(model.vertices, axis=1).max() * 1000 == pytest.approx(shape.reach(), rel=0.2)
        if name == "dragon":  # it lies on the table
            assert trimesh.transform_points(model.vertices, transform)[:, 1].min() == pytest.approx(
                0, abs=0.01
            )


def test_a_part_starts_at_zero_and_lasts_as_long_as_was_asked(small_game, tmp_path):
    gltf = exported(small_game[0], tmp_path / "g.glb", "--from", 4, "--to", 6.5)
    assert_follows(gltf, open_recording(small_game[0]).poses(), 4, 6.5)
    assert max(gltf.floats(sampler["input"]).max() for sampler in gltf.samplers.values()) == 2.5


def test_what_a_game_prints_on_its_pieces_goes_with_them(tmp_path):
    simulate(load_scene("conan-dragon", ["referee=false"]), 0.1, record=tmp_path / "g.mcap")
    gltf = exported(tmp_path / "g.mcap", tmp_path / "g.glb")
    for name, fewest in (("die:R1", 6), ("sheet:conan", 1), ("item:battle-axe", 2)):
        parts = gltf.json["meshes"][gltf.nodes[name]["mesh"]]["primitives"]
        assert sum("TEXCOORD_0" in part["attributes"] for part in parts) >= fewest, name


def test_a_piece_that_trembles_costs_two_keys_and_one_that_waits_does_not_drift():
    def frame(tick, x_mm):
        return tick, np.array([[0.9 * TOLERANCE_MM * (tick % 2), 0, 0, 0, 0, 0, 1], [x_mm, 0, 0, 0, 0, 0, 1]])

    trembling, waiting = tracks_of([*(frame(tick, 0) for tick in range(99)), frame(500, 7)], 600)
    assert trembling.ticks.tolist() == [0, 600]
    assert (waiting.ticks.tolist(), waiting.poses[:, 0].tolist()) == ([0, 499, 500, 600], [0, 0, 7, 7])
