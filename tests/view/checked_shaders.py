"""Draws every kind of geometry with shaders that paint magenta wherever GLSL leaves a result undefined.

test_shaders.py runs this in a process of its own, since Panda3D opens one window in each. It writes its
pictures into the folder that it is given.
"""

import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from helpers import SMALL, sandbox
from model_helpers import block, piece, stl, tile_gltf
from panda3d.core import Shader, ShaderAttrib
from PIL import Image

from sim.scene.load import load_scene
from sim.session.headless import ONLOOKER
from sim.session.session import Session
from sim.view.render import marks
from sim.view.render.lighting import Finish, light_up
from sim.view.render.orbit import Orbit
from sim.view.render.pieces import show_colliders
from sim.view.render.table_view import TableView
from sim.view.window import open_window

# Each of these functions is undefined for the arguments on the right.
UNDEFINED = {
    "vec3 normalize(vec3 x)": "dot(x, x) == 0.0",
    "float inversesqrt(float x)": "x <= 0.0",
    "float sqrt(float x)": "x < 0.0",
    "vec3 sqrt(vec3 x)": "min(x.r, min(x.g, x.b)) < 0.0",
    "float pow(float x, float y)": "x < 0.0 || (x == 0.0 && y <= 0.0)",
    "vec3 pow(vec3 x, vec3 y)": "min(x.r, min(x.g, x.b)) < 0.0 || min(y.r, min(y.g, y.b)) <= 0.0",
    "float smoothstep(float x, float y, float z)": "x >= y",
}
CALLS = re.compile(r"\b(normalize|inversesqrt|sqrt|pow|smoothstep)\(")
LARGEST_HALF_FLOAT = 65504.0  # The lit picture is kept in 16-bit floats.


def checked_source(source, is_fragment):
    """Return a shader that notes each undefined call, and each colour that is NaN or infinite."""
    assert not re.search(r"\b(a(sin|cos|tan)|log2?|mod|refract)\(", source), "add it to UNDEFINED"
    checks = "bool wrong = false; varying float v_wrong;\n"
    for signature, condition in UNDEFINED.items():
        kind, call = signature.split(" ", 1)
        plain = re.sub(r"(float|vec3) ", "", call)
        checks += f"{kind} checked_{call} {{ wrong = wrong || {condition}; return {plain}; }}\n"
    source = CALLS.sub(r"checked_\1(", source).replace("void main(", "void unchecked(")
    if is_fragment:
        # A compiler may drop a plain test for NaN, but `max` turns a NaN into its other argument.
        sizes = "abs(max(gl_FragColor, unknown_zero - 1e6))"
        finite = f"all(lessThanEqual({sizes}, vec4({LARGEST_HALF_FLOAT})))"
        verdict = f"if (wrong || v_wrong != 0.0 || !{finite}) gl_FragColor = vec4(100, 0, 100, 1);"
    else:
        verdict = "v_wrong = float(wrong);"
    start = source.index(
        "uniform struct p3d_Material" if "#extension" in source else "\n", source.index("#v")
    )
    return (
        f"{source[:start]}\nuniform float unknown_zero; {checks}{source[start:]}\n"
        f"void main() {{ unchecked(); {verdict} }}"
    )


def check_shaders(root):
    """Replace each shader in a scene graph with its checked version."""
    for node in (root, *root.find_all_matches("**")):
        if (shader := node.get_shader()) and "unchecked" not in shader.get_text(Shader.ST_vertex):
            vertex = checked_source(shader.get_text(Shader.ST_vertex), False)
            fragment = checked_source(shader.get_text(Shader.ST_fragment), True)
            priority = node.get_attrib(ShaderAttrib).get_shader_priority()
            node.set_shader(Shader.make(Shader.SL_GLSL, vertex, fragment), priority)
            node.set_shader_input("unknown_zero", 0.0)


def missing_attributes():
    """Return each geometry, hidden or not, that lacks a column which its shader reads."""
    columns = {"Vertex": "vertex", "Normal": "normal", "Tangent": "tangent", "MultiTexCoord0": "texcoord"}
    missing = set()
    for node in window.render.find_all_matches("**/+GeomNode"):
        if shader := node.get_net_state().get_attrib(ShaderAttrib).get_shader():
            assert not shader.get_error_flag()
            source = shader.get_text(Shader.ST_vertex)
            read = [column for name, column in columns.items() if source.count(f"p3d_{name}") > 1]
            for geom in node.node().get_geoms():
                missing |= {(node.name, each) for each in read if not geom.get_vertex_data().has_column(each)}
    return missing


def photograph(name):
    for region in window.win.active_display_regions:  # One of them does the tone mapping.
        if region.camera:
            check_shaders(region.camera.get_top())
    check_shaders(window.render)
    window.photograph(2).save(folder / f"{name}.png")
    for node, column in sorted(missing_attributes()):
        print(f"{name}: {node} has no {column}")


def shown(scene):
    """Draw a scene as its game begins, and return its view, its camera and its poses."""
    with Session.new(scene, 0, ONLOOKER) as session:
        table, poses = TableView(window, lighting, scene, session.game.layout), session.move.world.poses
        camera = table.overlay.first_view(poses)
        table.renderer.point_camera(camera)
        table.show(poses, session.checkpoint)
    return table, camera, poses


folder = Path(sys.argv[1])
window = open_window(tuple(map(int, sys.argv[2:])), on_screen=False)
lighting = light_up(window, "high")
assert lighting.quality == "high"

table, camera, poses = shown(load_scene(overrides=SMALL))
table.renderer.prop("jaw").set_pos(0.12, 0, 0.1)
marks.Ring(table.renderer).show(np.array([0, 0, 100.0]), 30)
marks.Rod(table.renderer, "#ffffff", 2).show(np.array([0, 0, 70.0]), np.array([0, 0, 140.0]))
photograph("dragon")
table.renderer.point_camera(replace(camera, pitch_deg=8, distance_mm=2500))
photograph("room")
table.destroy()

table, camera, poses = shown(load_scene("conan-dragon"))
photograph("conan")
table.destroy()

# A block darkens the table round its foot, even on the side that the sun shines on.
table, camera, poses = shown(sandbox({"box_mm": [40, 40, 40], "position_mm": [0, 0, 20]}))
table.renderer.point_camera(camera := Orbit((0, 0, 0), 300, heading_deg=0, pitch_deg=60))
grey = window.photograph(2).convert("L")
near, far = (
    np.mean([grey.getpixel(camera.pixel((x, y, 0), window.size)) for y in range(-18, 0)]) for x in (-25, -60)
)
assert near < 0.9 * far, (near, far)
table.destroy()

sliver = block((1e-5, 1e-5, 20))  # Its faces are too small to be given normals.
table, camera, poses = shown(
    sandbox(
        {"sphere_mm": 40, "position_mm": [-60, -60, 20]},
        {"box_mm": [40, 40, 40], "position_mm": [0, -60, 20]},
        {"cylinder_mm": [30, 40], "position_mm": [60, -60, 20]},
        piece(tile_gltf(folder, size=(0.06, 0.01, 0.06)), (-40, 20, 5)),
        piece(stl(folder, block((40, 40, 20)), sliver), (40, 20, 10), hulls=1),
    )
)
table.renderer.paint(table.renderer.nodes["piece 0"], Finish(roughness=0, metallic=True), "#ffffff")
photograph("sandbox")
show_colliders(table.renderer, poses)
photograph("colliders")
table.renderer.card(30, 30, lighting.texture("wood.jpg")).set_z(0.06)
blank = lighting.model("egg")
lighting.node(blank._replace(normals=0 * blank.normals)).copy_to(table.renderer.root).set_z(0.08)
photograph("no-normals")

# The sun is reflected straight back from a mirror, where the highlight is sharpest.
window.camera.set_transform(window.render.find("sun").get_transform())
window.camLens.set_fov(1)
mirror = table.renderer.card(50, 50, lighting.texture(Image.new("RGB", (1, 1), "white")))
mirror.set_pos_hpr(window.camera, (0, 0.2, 0), (0, 0, 0))
lighting.paint(mirror, Finish(roughness=0, metallic=True), "#ffffff")
photograph("mirror")
