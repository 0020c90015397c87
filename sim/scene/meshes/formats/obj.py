"""Reads OBJ files, with the colours and images of their MTL files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import PureWindowsPath

import numpy as np

from sim.engine.geometry import Array
from sim.engine.visual_mesh import Wrap
from sim.errors import SceneError
from sim.files.reading import decode_text, describe_os_error
from sim.scene.meshes.formats.folder import MAX_FILES, ModelFolder
from sim.scene.meshes.formats.triangles import (
    FAR_TOO_MUCH,
    MAX_TRIANGLES,
    NO_IMAGE,
    Indices,
    ModelError,
    Triangles,
    check_last_line,
    corners_at,
    cut_off,
    split_polygons,
)
from sim.spelling import shortened

_FEWEST_CORNERS = 4  # No solid has fewer corners.
_NO_COLOUR = [np.nan] * 3
# An option before an image's name, such as "-s 2 2 1" or "-clamp on".
_MAP_OPTION = re.compile(r"-(\w+)((?:\s+(?:[-+.\d]+|on|off|[rgbmlz])(?=\s)){1,3})\s+")

Material = dict[str, str]  # the lines of a material, by their first words, and the "folder" of its file


def read_obj(data: bytes, folder: ModelFolder) -> Triangles:
    """Return the triangles of all the file's faces. Groups, normals and lines have no bearing on them."""
    points: list[list[float]] = []  # Each point is kept with its colour.
    uvs: list[str] = []
    # Each corner of a face has an index into `points`, and one into `uvs` or -1.
    corners: list[tuple[int, int]] = []
    sizes: list[int] = []
    used: list[str] = []  # the material of each face
    libraries: list[str] = []
    text, material, count, has_lines = decode_text(data), "", 0, False
    for key, rest in _statements(text, "vt|v|f|l|p|curv|surf|usemtl|mtllib"):
        words = rest.partition("#")[0].split(maxsplit=2 * MAX_TRIANGLES)
        count += max(len(words) - 2, 1) * (key == "f")
        if count > MAX_TRIANGLES or max(len(points), len(uvs)) > 3 * MAX_TRIANGLES:
            raise ModelError(FAR_TOO_MUCH)
        if key == "v":
            points.append(_point(words))
        elif key == "vt":
            uvs.append(rest)
        elif key == "f":
            for word in words:
                point, uv, *_ = f"{word}/".split("/")
                corners.append((_place(point, len(points)), _place(uv or "0", len(uvs))))
            sizes.append(len(words))
            used.append(material)
        elif key == "usemtl":
            material = rest
        elif key == "surf":
            raise ModelError("has free-form surfaces, which are not read. Export it as polygons.")
        elif key in ("l", "p", "curv"):
            has_lines = True
        elif len(libraries) < MAX_FILES:
            libraries.append(rest)
    table, places = np.reshape(points, (-1, 6)), np.array(corners, dtype=np.intp).reshape(-1, 2)
    positions = corners_at(table[:, :3], places[:, 0])
    triangles, faces = split_polygons(positions, np.array(sizes, dtype=np.intp))
    check_last_line(text, positions[triangles])
    # OBJ has no counts and no end mark. The sign of lost faces is the vertices that they would have used.
    if len(places) and not has_lines and (spare := len(points) - 1 - places[:, 0].max()) >= _FEWEST_CORNERS:
        raise cut_off(f"no face uses its last {spare:,} vertices (if they are strays, delete them)")
    colours = table[places[triangles, 0], 3:]
    plain = Triangles.plain(positions[triangles])._replace(
        colours=colours / 255 if (colours > 2).any() else colours,
        uvs=_uvs_at(uvs, places[triangles, 1]),
    )
    return _painted(plain, [used[face] for face in faces], _materials(libraries, folder), folder)


def _point(words: list[str]) -> list[float]:
    """Return a vertex's position and colour."""
    try:
        x, y, z, *colour = map(float, words[:6])
    except ValueError:
        line = shortened(" ".join(["v", *words[:6]]))
        if re.search(r"\d,\d", line):
            raise ModelError(f"has decimal commas, as in {line!r}. Export it with decimal points.") from None
        raise ModelError(f"is cut off or damaged at the line {line!r}. Export it again.") from None
    return [x, y, z, *(colour if len(colour) == 3 else _NO_COLOUR)]


def _statements(text: str, keys: str) -> Iterator[tuple[str, str]]:
    for line in re.finditer(rf"(?mi)^[ \t]*+({keys})[ \t](.*+)", text.replace("\\\n", " ")):
        yield line[1].lower(), line[2].strip()


def _place(word: str, so_far: int) -> int:
    """Count from 0. A negative number counts back from the latest entry, not from the file's last."""
    number = int(word)
    return number - 1 if number >= 0 else so_far + number


def _uvs_at(lines: list[str], places: Indices) -> Array:
    """Return NaN for a corner that has none."""
    table = np.array([*(_numbers(line, [np.nan, 0]) for line in lines), [np.nan] * 2])
    uvs: Array = table[np.where((places >= 0) & (places < len(lines)), places, -1)]
    return uvs


def _numbers(text: str, defaults: list[float]) -> list[float]:
    """Return as many numbers as there are defaults. A fault in a colour or an image spoils no solid."""
    with suppress(ValueError):
        given = [float(word) for word in text.split(maxsplit=len(defaults))[: len(defaults)]]
        return [*given, *defaults[len(given) :]]
    return defaults


def _materials(libraries: list[str], folder: ModelFolder) -> dict[str, Material]:
    materials: dict[str, Material] = {}
    # One line may name several files, and a file's name may have spaces.
    names = (name for line in libraries for name in re.split(r"(?i)(?<=\.mtl)\s+", line, maxsplit=MAX_FILES))
    for name in dict.fromkeys(names):
        try:
            current: Material = {}
            for key, rest in _statements(decode_text(folder.read(name)), "newmtl|kd|map_kd"):
                if key == "newmtl":
                    current = materials[rest] = {"folder": str(PureWindowsPath(name).parent)}
                current[key] = rest
        except FileNotFoundError:
            pass  # Exporters name one whether or not it was wanted.
        except OSError as error:
            folder.leave_out(name, describe_os_error(error))
        except SceneError:
            folder.leave_out(name, "it is not text")
    return materials


def _painted(
    plain: Triangles, used: list[str], materials: dict[str, Material], folder: ModelFolder
) -> Triangles:
    """Give each triangle its material's image, or else its own colours, or else its material's colour."""

    @cache
    def image(name: str, wrap: Wrap) -> int:
        return folder.add_image(name, lambda: folder.read(name), (wrap, wrap))

    rows_of: dict[str, list[int]] = {}
    for row, name in enumerate(used):
        rows_of.setdefault(name, []).append(row)
    colours, uvs, images = plain.colours.copy(), plain.uvs.copy(), plain.images.copy()
    for name, listed in rows_of.items():
        rows, material = np.array(listed), materials.get(name, {})
        mapped = rows[np.isfinite(uvs[rows]).all(axis=(1, 2))]
        if len(mapped) and "map_kd" in material:
            file, options = _file_and_options(material["map_kd"])
            path = PureWindowsPath(material["folder"], file).as_posix()
            images[mapped] = image(path, "clamp" if options.get("clamp") == "on" else "repeat")
            scale, offset = _numbers(options.get("s", ""), [1, 1]), _numbers(options.get("o", ""), [0, 0])
            uvs[mapped] = uvs[mapped] * scale + offset
        bare = rows[(images[rows] == NO_IMAGE) & np.isnan(colours[rows]).all(axis=(1, 2))]
        grey = _numbers(material.get("kd", ""), [np.nan])
        colours[bare] = _numbers(material.get("kd", ""), grey * 3)
    return Triangles(plain.corners, colours, uvs, images)


def _file_and_options(line: str) -> tuple[str, dict[str, str]]:
    options, start = {}, 0
    while option := _MAP_OPTION.match(line, start):
        options[option[1]], start = option[2].strip(), option.end()
    return line[start:].strip('"'), options
