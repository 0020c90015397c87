"""Models' colours and images, and the files beside a model."""

import base64
import hashlib
import shutil

import DracoPy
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
    three_mf,
    three_mf_mesh,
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


def as_draco(folder):
    tile = block((0.2, 0.01, 0.2))
    data = DracoPy.encode(
        tile.vertices, tile.faces, 16, tex_coord=np.array(tile.vertices[:, [0, 2]] / 0.2 + 0.5)
    )
    ids = {each["num_components"]: each["unique_id"] for each in DracoPy.decode(data).attributes}

    def compress(file):
        packed = {"bufferView": 0, "attributes": {"POSITION": ids[3], "TEXCOORD_0": ids[2]}}
        file["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": packed}
        file["extensionsRequired"] = ["KHR_draco_mesh_compression"]
        file["bufferViews"] = [{"buffer": 0, "byteLength": len(data)}]
        for accessor in file["accessors"]:
            del accessor["bufferView"]

    path = tile_gltf(folder, compress)
    (folder / "tile.bin").write_bytes(data)
    return path


def as_ply(folder):
    tile_obj(folder)
    tile = block((200, 200, 10))
    head = (
        "ply\nformat ascii 1.0\ncomment TextureFile my skin.png\n"
        "element vertex 8\nproperty float x\nproperty float y\nproperty float z\n"
        "element face 12\nproperty list uchar int vertex_indices\n"
        "property list uchar float texcoord\nend_header"
    )
    faces = ((3, *face, 6, *(tile.vertices[face, :2] / 200 + 0.5).ravel()) for face in tile.faces)
    (folder / "tile.ply").write_text(
        "\n".join([head, *(" ".join(map(str, row)) for row in (*tile.vertices, *faces))])
    )
    return folder / "tile.ply"


def as_3mf(folder):
    tile = block((200, 200, 10))
    places = "".join(f'<m:tex2coord u="{u}" v="{v}"/>' for u, v in tile.vertices[:, :2] / 200 + 0.5)
    mesh = three_mf_mesh(tile, lambda a, b, c: f'pid="2" p1="{a}" p2="{b}" p3="{c}"')
    resources = (
        '<m:texture2d id="1" path="/3D/skin.png"/>'
        f'<m:texture2dgroup id="2" texid="1">{places}</m:texture2dgroup>'
        f'<object id="9">{mesh}</object>'
    )
    (path := folder.parent / "tile.3mf").write_bytes(
        three_mf(resources, files={"3D/skin.png": encoded(quarters())})
    )
    return path


def test_a_3mfs_triangles_have_their_own_colours_or_else_their_objects(tmp_path):
    cube = block((20, 20, 20))
    mesh = three_mf_mesh(cube, lambda *face: 'pid="2" p1="1"' * bool(cube.vertices[face, 2].min() > 0))
    resources = (
        '<basematerials id="1"><base displaycolor="#00FF00"/><base displaycolor="#FF0000FF"/></basematerials>'
        '<m:colorgroup id="2"><m:color color="#FFFF00"/><m:color color="#0000ff"/></m:colorgroup>'
        f'<object id="9" pid="1" pindex="1">{mesh}</object>'
    )
    (tmp_path / "a.3mf").write_bytes(three_mf(resources))
    surface = surface_of(tmp_path / "a.3mf")
    points, triangles = surface.arrays()
    is_top = (points[triangles, 2] > 0).all(axis=1).repeat(3)
    assert surface.corner_colours() * 255 == pytest.approx(np.where(is_top[:, None], BLUE, RED))


@pytest.mark.parametrize("write", [tile_gltf, tile_obj, embed, as_glb, as_draco, as_ply, as_3mf])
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
    for name in ("my skin.png", "tile.mtl"):  # These names are not found within the folder.
        shutil.copy(tmp_path / name, tmp_path / f"not {name}")
    (folder := tmp_path / "mine").mkdir()
    if way.startswith("link"):
        try:
            (folder / "link").symlink_to(tmp_path, target_is_directory=True)
        except OSError:
            pytest.skip("needs symbolic links")
    buffer, image, library = (
        way.format(name, root=tmp_path) for name in ("tile.bin", "not my skin.png", "not tile.mtl")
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


@pytest.mark.parametrize(
    ("written", "found"),
    [
        (r"C:\Users\Ann\Bark.PNG", "bark.png"),
        ("/home/ann/work/wood/bark.png", "wood/bark.png"),
        (r"\\server.invalid\art\bark.png", "Textures/bark.png"),
        ("file:///D:/bark.png", "tile.fbm/bark.png"),
        ("../../art/bark.png", "images/bark.png"),
        ("moved/bark.png", "bark.png"),
    ],
)
def test_an_image_named_on_another_computer_is_found_by_its_name(tmp_path, written, found):
    (tmp_path / found).parent.mkdir(exist_ok=True)
    (tmp_path / found).write_bytes(encoded(Image.new("RGB", (4, 4), GREEN)))
    for path in (
        tile_gltf(tmp_path, lambda file: file["images"][0].update(uri=written)),
        tile_obj(tmp_path, f"map_Kd {written}", library=r"E:\old\TILE.mtl"),
    ):
        surface = surface_of(path)
        assert (surface.textures[0].opened().getpixel((0, 0)), surface.notes) == (GREEN, ())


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
