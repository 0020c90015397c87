"""Models' colours and images, and the files beside a model."""

import base64
import hashlib
import shutil

import numpy as np
import pytest
import trimesh
from helpers import rewritten, sandbox
from model_helpers import (
    BLUE,
    GREEN,
    RED,
    YELLOW,
    block,
    encoded,
    layout_of,
    piece,
    quarters,
    stl,
    surface_of,
    tile_gltf,
    tile_obj,
)
from PIL import Image

import sim
from sim.engine.geometry import rotate
from sim.engine.visual_mesh import MAX_IMAGE_SIDE, pack
from sim.errors import RecordingError, SceneError
from sim.lab.subject import model_digests
from sim.replay.verify import verify
from sim.session.headless import simulate


def corner_paints(path):
    """Return the colour of the image near each corner of a tile, by the signs of its X and Y."""
    layout = layout_of(path)
    (surface,), shape = layout.surfaces.values(), layout.shape_of("piece 0")
    (texture,), (points, triangles) = surface.textures, surface.arrays()
    image, signs = texture.opened(), np.sign(rotate(shape.axes, points)[triangles.ravel(), :2])
    pixels = (surface.corner_uvs() * (0.5, -0.5) + (0.25, 0.75)) * image.size
    return {(*sign, image.getpixel(tuple(pixel))) for sign, pixel in zip(signs, pixels, strict=True)}


def embed(folder):
    def change(file):
        for entry, name in ((file["buffers"][0], "tile.bin"), (file["images"][0], "skins/my skin.png")):
            entry["uri"] = f"data:;base64,{base64.b64encode((folder / name).read_bytes()).decode()}"

    tile_gltf(folder)
    return shutil.copy(tile_gltf(folder, change), folder.parent / "alone.gltf")


def as_glb(folder):
    tile = block((0.2, 0.01, 0.2))
    tile.visual = trimesh.visual.TextureVisuals(tile.vertices[:, [0, 2]] / (0.2, -0.2) + 0.5)
    tile.visual.material = trimesh.visual.material.PBRMaterial(baseColorTexture=quarters())
    tile.export(folder.parent / "alone.glb")
    return folder.parent / "alone.glb"


@pytest.mark.parametrize("write", [tile_gltf, tile_obj, embed, as_glb])
def test_an_image_lies_on_a_model_as_it_was_drawn(tmp_path, write):
    path = write(tmp_path / "mine")
    assert corner_paints(path) == {(-1, 1, RED), (1, 1, GREEN), (-1, -1, BLUE), (1, -1, YELLOW)}
    assert (surface_of(path).corner_colours() == 1).all()


def test_a_textures_transform_applies(tmp_path):
    def rotated(file):
        shift = {"KHR_texture_transform": {"rotation": np.pi / 2, "offset": [0, 1]}}
        file["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = shift

    assert corner_paints(tile_gltf(tmp_path, rotated)) == {
        (-1, 1, BLUE),
        (1, 1, RED),
        (-1, -1, YELLOW),
        (1, -1, GREEN),
    }


@pytest.mark.parametrize(
    ("name", "by", "options"),
    [
        ("a.glb", "vertex", {}),
        ("a.obj", "vertex", {}),
        ("a.ply", "vertex", {}),
        ("a.ply", "face", {}),
        ("a.ply", "face", {"encoding": "ascii"}),
    ],
)
def test_vertex_and_face_colours_are_kept(tmp_path, name, by, options):
    mesh = block((60, 20, 10))
    places = mesh.vertices if by == "vertex" else mesh.triangles_center
    setattr(mesh.visual, f"{by}_colors", np.where(places[:, :1] > 0, RED, BLUE).astype("u1"))
    mesh.export(tmp_path / name, **options)
    surface = surface_of(tmp_path / name, units="mm", up="z")
    points, triangles = surface.arrays()
    x = points[triangles, 0] if by == "vertex" else points[triangles, 0].mean(axis=1).repeat(3)
    assert surface.corner_colours() * 255 == pytest.approx(np.where(x.reshape(-1, 1) > 0, RED, BLUE))


def test_a_materials_colour_is_kept_and_a_pieces_colour_still_applies(tmp_path):
    plain = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0.218, 0, 1]}}  # linear light
    for path in (
        tile_gltf(tmp_path, lambda file: file.update(materials=[plain])),
        tile_obj(tmp_path, "Kd 1 0.5 0"),
    ):
        assert surface_of(path).corner_colours() == pytest.approx(np.tile((1, 0.5, 0), (36, 1)), abs=0.01)
        own, given = (layout_of(path, **keys).by_name["piece 0"].look for keys in ({}, {"colour": "#0000ff"}))
        assert (own.own_colours, own.colour, given.own_colours, given.colour) == (
            True,
            "#ffffff",
            False,
            "#0000ff",
        )


def test_a_model_does_without_its_mtl_or_its_image(tmp_path):
    assert surface_of(tile_obj(tmp_path, library="gone.mtl")).model_dump(include={"colours", "notes"}) == {
        "colours": "",
        "notes": (),
    }
    path = tile_obj(tmp_path)
    noise = Image.fromarray(np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype="u1"))
    for data, cause in ((b"not an image", "not a PNG"), (encoded(noise)[:999], "damaged")):
        (tmp_path / "my skin.png").write_bytes(data)
        assert not surface_of(path).textures
        assert cause in surface_of(path).notes[0]


@pytest.mark.parametrize(
    "way", ["../{}", "skins/../../{}", "..\\{}", "{root}/{}", "file://{root}/{}", "link/{}"]
)
def test_nothing_outside_a_models_folder_is_opened(tmp_path, way):
    tile_gltf(tmp_path), tile_obj(tmp_path)
    (folder := tmp_path / "mine").mkdir()
    if way.startswith("link"):
        try:
            (folder / "link").symlink_to(tmp_path, target_is_directory=True)
        except OSError:
            pytest.skip("needs symbolic links")
    buffer, image, library = (
        way.format(name, root=tmp_path) for name in ("tile.bin", "my skin.png", "tile.mtl")
    )
    with pytest.raises(SceneError, match="not inside the model's folder"):
        layout_of(tile_gltf(folder, lambda file: file["buffers"][0].update(uri=buffer)))
    for write in (
        lambda: tile_gltf(folder, lambda file: file["images"][0].update(uri=image)),
        lambda: tile_obj(folder, f"map_Kd {image}"),
        lambda: tile_obj(folder, library=library),
    ):
        surface = surface_of(write())
        assert not surface.textures
        assert "not inside the model's folder" in surface.notes[0]


def test_a_large_image_is_scaled_down(tmp_path):
    path = tile_obj(tmp_path)
    (tmp_path / "my skin.png").write_bytes(encoded(quarters(16).resize((5000, 16)).convert("RGBA")))
    assert surface_of(path).textures[0].opened().size == (MAX_IMAGE_SIDE, 16)


@pytest.fixture
def recorded(tmp_path):
    simulate(sandbox(piece(tile_gltf(tmp_path / "mine"))), 0.1, record=tmp_path / "g.mcap")
    shutil.rmtree(tmp_path / "mine")
    return tmp_path / "g.mcap"


def test_a_recording_holds_its_models_images(recorded):
    recording = sim.open_recording(recorded)
    (surface,) = recording.setup.layout.surfaces.values()
    assert surface.textures[0].opened().tobytes() == quarters().tobytes()
    assert verify(recording).ok


def image_as(data):
    return lambda surface: surface["textures"][0].update(image=pack(data))


def too_many_pixels(surface):
    image = pack(encoded(Image.new("RGB", (MAX_IMAGE_SIDE,) * 2)))
    surface["textures"] = [{"image": image, "triangles": 2}] * 6


@pytest.mark.parametrize(
    "spoil",
    [
        image_as(b"not an image"),
        image_as(encoded(quarters())[:-40]),
        image_as(encoded(quarters(), "TIFF")),
        image_as(encoded(Image.new("RGB", (MAX_IMAGE_SIDE + 1, 1)))),
        too_many_pixels,
        lambda surface: surface["textures"][0].update(triangles=13),
        lambda surface: surface.update(uvs=pack(np.full(72, np.nan, dtype="<f4").tobytes())),
        lambda surface: surface.update(colours=pack(bytes(9))),
    ],
)
def test_a_recording_with_a_bad_image_is_refused(recorded, tmp_path, spoil):
    spoiled = rewritten(
        recorded, tmp_path / "bad.mcap", "/setup", lambda setup: spoil(setup["layout"]["surfaces"]["model 1"])
    )
    with pytest.raises(RecordingError, match="damaged"):
        sim.open_recording(spoiled)


def test_a_studys_digest_covers_the_files_beside_a_model(tmp_path):
    alone = stl(tmp_path, block((9, 9, 9)))
    scene = sandbox(piece(alone), piece(tile_gltf(tmp_path)), piece(tile_obj(tmp_path)))
    seen = [model_digests(scene)]
    assert seen[0][0] == hashlib.sha256(alone.read_bytes()).hexdigest()[:16]
    for name in ("tile.bin", "skins/my skin.png", "tile.mtl", "my skin.png"):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes() + b"\n")
        seen.append(model_digests(scene))
    assert len(set(seen)) == 5
