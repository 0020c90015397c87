"""Reads OBJ files, with the colours and images of their MTL files."""

import math
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import PureWindowsPath

import numpy as np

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
    bad_line,
    check_count,
    check_last_line,
    cut_off,
    rows_by_label,
    split_polygons,
)

_FEWEST_CORNERS = 4  # No solid has fewer corners.
_MOST_CORNERS = _MOST_MATERIALS = 100_000
_MOST_LINES = 8 * MAX_TRIANGLES  # Each corner of a triangle may have a vertex and a place in an image.
_NO_COLOUR = [np.nan] * 3
# An option before an image's name, such as "-s 2 2 1" or "-clamp on".
_MAP_OPTION = re.compile(r"-(\w+)((?:\s+(?:[-+.\d]+|on|off|[rgbmlz])(?=\s)){1,3})\s+")

Material = dict[str, str]  # the lines of a material, by their first words, and the "folder" of its file


def read_obj(data: bytes, folder: ModelFolder) -> Triangles:
    """Return the triangles of all the file's faces. Groups, normals and lines have no bearing on them."""
    text = decode_text(data).replace("\\\n", " \r")
    check_count(text.count("\nf "))  # This refuses most models that are too large, before the slow work.
    file = _Contents(text)
    table, places = np.reshape(file.points, (-1, 6)), np.array(file.point_places, dtype=np.intp)
    sizes = np.array(file.sizes, dtype=np.intp)
    if len(lost := np.flatnonzero((places < 0) | (places >= len(table)))):
        face = int(np.searchsorted(np.cumsum(sizes), lost[0], side="right"))
        raise bad_line(text, file.offsets[face], "names a vertex that it does not have")
    positions = table[places, :3]
    triangles, faces = split_polygons(positions, sizes)
    plain = Triangles.plain(positions[triangles])
    check_last_line(text, plain.corners)
    # OBJ has no counts and no end mark. The sign of lost faces is the vertices that they would have used.
    if len(places) and not file.has_lines and (spare := len(table) - 1 - places.max()) >= _FEWEST_CORNERS:
        raise cut_off(f"no face uses its last {spare:,} vertices (if they are strays, delete them)")
    colours = table[:, 3:] / 255 if (table[:, 3:] > 2).any() else table[:, 3:]
    # A corner with no place in an image gets the last row, which is NaN.
    uvs, uv_places = np.append(file.uvs, [np.nan] * 2).reshape(-1, 2), np.array(file.uv_places, dtype=np.intp)
    uv_places[(uv_places < 0) | (uv_places >= len(uvs))] = -1
    drawn = plain._replace(colours=colours[places[triangles]], uvs=uvs[uv_places[triangles]])
    used, materials = np.array(file.used, dtype=np.intp)[faces], _materials(file.libraries, folder)
    _paint(drawn, used, [materials.get(name, {}) for name in file.materials], folder)
    return drawn


class _Contents:
    """What the lines of an OBJ file list. The numbers are packed, since a scan has millions of lines."""

    def __init__(self, text: str) -> None:
        self.points, self.uvs = array("d"), array("d")  # A point is x, y and z, and then its colour.
        self.point_places, self.uv_places = array("q"), array("q")  # These have an entry for each corner.
        # Each face has a count of corners, the number of a material, and an offset in the text.
        self.sizes, self.used, self.offsets = array("q"), array("q"), array("q")
        self.materials = {"": 0}
        self.libraries: list[str] = []
        self.has_lines = False
        material = count = 0
        for key, rest, offset in _statements(text, "vt|v|f|l|p|curv|surf|usemtl|mtllib", _MOST_LINES):
            try:
                if key == "f":
                    words = rest.partition("#")[0].split(maxsplit=_MOST_CORNERS)
                    if len(words) > _MOST_CORNERS:
                        raise bad_line(
                            text, offset, f"has a face past the limit of {_MOST_CORNERS:,} corners"
                        )
                    self._add_face(words, material, offset)
                    count += max(len(words) - 2, 1)
                elif key == "v":
                    self._add_point(rest.partition("#")[0].split(maxsplit=6))
                elif key == "vt":
                    self.uvs.extend(_numbers(rest, [np.nan, 0]))
                elif key == "usemtl":
                    material = self.materials.setdefault(rest, len(self.materials))
                elif key == "surf":
                    raise ModelError("has free-form surfaces, which are not read. Export it as polygons.")
                elif key in ("l", "p", "curv"):
                    self.has_lines = True
                elif len(self.libraries) < MAX_FILES:
                    self.libraries.append(rest)
            except (ValueError, OverflowError):
                raise bad_line(text, offset) from None
            if count > MAX_TRIANGLES or len(self.materials) > _MOST_MATERIALS:
                raise ModelError(FAR_TOO_MUCH)

    def _add_point(self, words: list[str]) -> None:
        x, y, z, *colour = map(float, words[:6])
        if not math.isfinite(x + y + z):
            raise ValueError("not a number")
        self.points.extend((x, y, z, *(colour if len(colour) == 3 else _NO_COLOUR)))

    def _add_face(self, words: list[str], material: int, offset: int) -> None:
        for word in words:
            first, _, others = word.partition("/")
            point, uv = int(first), int(others.partition("/")[0] or 0)
            # A negative number counts back from the latest entry, not from the file's last.
            self.point_places.append(point - 1 if point >= 0 else len(self.points) // 6 + point)
            self.uv_places.append(uv - 1 if uv >= 0 else len(self.uvs) // 2 + uv)
        self.sizes.append(len(words))
        self.used.append(material)
        self.offsets.append(offset)


def _statements(text: str, keys: str, most: int) -> Iterator[tuple[str, str, int]]:
    """Yield the first word, the rest and the offset of each line that starts with one of some keys."""
    for count, line in enumerate(re.finditer(rf"(?mi)^[ \t]*+({keys})[ \t](.*+)", text)):
        if count == most:
            raise ModelError(f"is past the limit of {most:,} lines in one of its files. Simplify it.")
        yield line[1].lower(), line[2].strip(), line.start()


def _numbers(text: str, defaults: list[float]) -> list[float]:
    """Return a number for each default. Bad text gives the defaults, since it affects only the colours."""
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
            text = decode_text(folder.search(name))
            for key, rest, _ in _statements(text, "newmtl|kd|map_kd", 3 * _MOST_MATERIALS):
                if key == "newmtl":
                    current = materials[rest] = {"folder": str(PureWindowsPath(name).parent)}
                current[key] = rest
        except FileNotFoundError:
            pass  # Exporters often name an MTL file that they do not write.
        except OSError as error:
            folder.leave_out(name, describe_os_error(error))
        except SceneError:
            folder.leave_out(name, "it is not text")
    return materials


def _paint(drawn: Triangles, used: Indices, materials: list[Material], folder: ModelFolder) -> None:
    """Give each triangle its material's image, or else its own colours, or else its material's colour."""

    @cache
    def image(name: str, wrap: Wrap) -> int:
        return folder.add_image(name, lambda: folder.search(name), (wrap, wrap))

    _, colours, uvs, images = drawn
    for rows, material in zip(rows_by_label(used), materials, strict=False):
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


def _file_and_options(line: str) -> tuple[str, dict[str, str]]:
    options, start = {}, 0
    while option := _MAP_OPTION.match(line, start):
        options[option[1]], start = option[2].strip(), option.end()
    return line[start:].strip('"'), options
