"""Reads the build of a 3MF file, with its units, colours and images.

trimesh's reader drops colours, and unpacks and copies whatever a file claims to hold.
"""

import io
import re
from array import array
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np

from sim.engine.geometry import Array
from sim.engine.visual_mesh import Wrap
from sim.scene.meshes.formats.folder import ModelFolder
from sim.scene.meshes.formats.triangles import (
    FAR_TOO_MUCH,
    MAX_DEPTH,
    MAX_FILE_BYTES,
    MAX_PARTS,
    MAX_TRIANGLES,
    TOO_DEEP,
    TOO_MANY_PARTS,
    ModelError,
    Triangles,
    check_count,
    corners_at,
    rows_by_label,
)
from sim.spelling import shortened

# Each unit has its name in messages, and its length in mm.
_UNITS = {
    "micron": ("microns", 0.001),
    "millimeter": ("mm", 1),
    "centimeter": ("cm", 10),
    "inch": ("in", 25.4),
    "foot": ("ft", 304.8),
    "meter": ("m", 1000),
}
_SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing/"
_CORE, _MATERIAL = f"{_SCHEMAS}core/2015/02", f"{_SCHEMAS}material/2015/02"
_PRODUCTION = f"{_SCHEMAS}production/2015/06"
_VERTEX, _TRIANGLE = f"{_CORE} vertex", f"{_CORE} triangle"
_COLOUR, _UV = f"{_MATERIAL} color", f"{_MATERIAL} tex2coord"
_WRAPS: dict[str | None, Wrap] = {"clamp": "clamp", "none": "clamp", "mirror": "mirror"}
# Slicers note in files of their own which meshes are not to be printed, or are to be cut out of the others.
_SLICERS_FILES = ("Metadata/Slic3r_PE_model.config", "Metadata/model_settings.config")
_NOT_MATERIAL = re.compile(
    rb'"(NegativeVolume|ParameterModifier|Support(Blocker|Enforcer)|(negative|modifier)_part'
    rb'|support_(blocker|enforcer))"'
)

# A mesh unpacks to about ten times its size. A part that is not small and grows far more is a zip bomb.
_SMALL_BYTES, _MOST_GROWTH = 4_000_000, 100
_MOST_ROWS = 7 * MAX_TRIANGLES  # vertices, triangles, colours and places in images together
_MOST_OTHER_ELEMENTS = 200_000
_CHUNK_BYTES = 4_000_000
_PER_TRIANGLE = 7  # A triangle is three vertices, a group of paints or -1, and three paints in that group.


class _Use(NamedTuple):
    """A build item or a component: an object, and where it goes."""

    part: str
    number: int
    matrix: Array


class _Object(NamedTuple):
    points: "array[float]"
    triangles: "array[int]"  # Each takes _PER_TRIANGLE numbers.
    components: list[_Use]
    paint: tuple[str, str]  # the group and the paint of triangles that have none of their own
    is_solid: bool


class _Paints(NamedTuple):
    """A group of colours, or of places in one image."""

    values: "array[float]"
    texture: int | None


def read_3mf(data: bytes, folder: ModelFolder) -> Triangles:
    """Return the triangles of all that the file builds, each where it stands, in the units of its root."""
    package = _Package(data)
    for name in filter(package.has, _SLICERS_FILES):
        if _NOT_MATERIAL.search(package.read(name)):
            raise ModelError(
                "has a slicer's modifiers or negative parts, which are not read. Export it as an STL."
            )
    root = package.part(package.root())
    folder.units = root.units
    placed = list(_placed(package, root))
    check_count(sum(len(mesh.triangles) // _PER_TRIANGLE for _, mesh, _ in placed))
    return Triangles.joined([part.drawn(mesh, folder).moved(matrix) for part, mesh, matrix in placed])


def _placed(package: "_Package", root: "_Part") -> Iterator[tuple["_Part", _Object, Array]]:
    """Yield each mesh of the build, with its part and the matrix that takes it to its place."""
    level, count = root.items, len(root.items)
    for _ in range(MAX_DEPTH):
        below: list[_Use] = []
        for name, number, matrix in level:
            part = package.part(name)
            if not (found := part.objects.get(number)):
                raise ModelError(f"uses an object, number {number}, that it does not have. Export it again.")
            if (count := count + len(found.components)) > MAX_PARTS:
                raise ModelError(TOO_MANY_PARTS)
            if found.is_solid:
                below += [use._replace(matrix=matrix @ use.matrix) for use in found.components]
                if found.triangles:
                    yield part, found, matrix @ np.diag([part.units[1] / root.units[1]] * 3 + [1])
        level = below
    if level:
        raise ModelError(TOO_DEEP)


class _Package:
    """The zip archive, which unpacks and parses no more than a model could need."""

    def __init__(self, data: bytes) -> None:
        self._archive = ZipFile(io.BytesIO(data))
        self._entries = {_key(entry.filename): entry for entry in self._archive.infolist()}
        self._parts: dict[str, _Part] = {}
        self._packed_bytes = len(data)
        self._bytes = self.rows = self.other_elements = 0

    def has(self, name: str) -> bool:
        return _key(name) in self._entries

    def root(self) -> str:
        """Return the name of the part that holds the build."""
        return _Part(self, "_rels/.rels").target or "3D/3dmodel.model"

    def part(self, name: str) -> "_Part":
        if _key(name) not in self._parts:
            self._parts[_key(name)] = _Part(self, name)
        return self._parts[_key(name)]

    def read(self, name: str) -> bytes:
        if not self.has(name):
            raise OSError("it is not in the 3MF file")
        return b"".join(self.chunks(name))

    def chunks(self, name: str) -> Iterator[bytes]:
        with self._archive.open(self._checked(name)) as file:
            yield from iter(partial(file.read, _CHUNK_BYTES), b"")

    def _checked(self, name: str) -> ZipInfo:
        if not (entry := self._entries.get(_key(name))):
            raise ModelError(f"lacks its part {shortened(name)!r}. Export it again.")
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise ModelError("is packed in a way that 3MF does not allow. Export it again.")
        self._bytes += entry.file_size  # zipfile stops at this size, whatever the data holds.
        if self._bytes > min(MAX_FILE_BYTES, _SMALL_BYTES + _MOST_GROWTH * self._packed_bytes):
            raise ModelError(f"would unpack to {self._bytes // 10**6:,} MB, past the limit for its size.")
        return entry


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


class _Part:
    """One XML file of the package, which is parsed as it is unpacked."""

    def __init__(self, package: _Package, name: str) -> None:
        self.units: tuple[str, float] = _UNITS["millimeter"]
        self.objects: dict[int, _Object] = {}
        self.items: list[_Use] = []
        self.target = ""  # In a file of relationships, this names the part that holds the build.
        self._package, self._name = package, name
        self._groups: dict[int, _Paints] = {}
        self._textures: dict[int, dict[str, str]] = {}
        self._images: dict[int, int] = {}
        self._namespaces: dict[str | None, str] = {}
        # Rows go to the latest object and the latest group.
        self._object, self._group = _Object(array("d"), array("q"), [], ("", ""), False), array("d")
        self._parse()

    def drawn(self, mesh: _Object, folder: ModelFolder) -> Triangles:
        """Return the triangles of one of this part's objects, with their colours and images."""
        rows = np.reshape(mesh.triangles, (-1, _PER_TRIANGLE))
        drawn = Triangles.plain(corners_at(np.reshape(mesh.points, (-1, 3)), rows[:, :3]))
        if rows[:, 3].max() < 0:
            return drawn
        colours, uvs = drawn.colours.copy(), drawn.uvs.copy()
        numbers, labels = np.unique(rows[:, 3], return_inverse=True)
        for number, chosen in zip(numbers.tolist(), rows_by_label(labels), strict=True):
            if (group := self._groups.get(number)) and group.values:
                table = np.reshape(group.values, (-1, 3 if group.texture is None else 2))
                values = table[rows[chosen, 4:].clip(0, len(table) - 1)]
                if group.texture is None:
                    colours[chosen] = values
                else:
                    uvs[chosen], drawn.images[chosen] = values, self._image(group.texture, folder)
        return drawn._replace(colours=colours, uvs=uvs)

    def _image(self, number: int, folder: ModelFolder) -> int:
        if number not in self._images:
            keys = self._textures[number]
            u, v = (_WRAPS.get(keys.get(key), "repeat") for key in ("tilestyleu", "tilestylev"))
            read = partial(self._package.read, keys["path"])
            self._images[number] = folder.add_image(keys["path"], read, (u, v))
        return self._images[number]

    def _parse(self) -> None:
        package, parser = self._package, expat.ParserCreate(namespace_separator=" ")
        parser.StartElementHandler = self._start
        parser.StartNamespaceDeclHandler = self._namespaces.__setitem__
        parser.StartDoctypeDeclHandler = _refuse_entities
        try:
            for chunk in package.chunks(self._name):
                before = package.rows + package.other_elements
                parser.Parse(chunk)
                # The time that expat takes over one long tag grows with the square of its length.
                is_stuck = len(chunk) == _CHUNK_BYTES and package.rows + package.other_elements == before
                if is_stuck or package.rows > _MOST_ROWS:
                    raise ModelError(FAR_TOO_MUCH)
            parser.Parse(b"", True)
        except (expat.ExpatError, LookupError, ValueError, OverflowError):
            place = f"line {parser.CurrentLineNumber:,} of {shortened(self._name)!r}"
            raise ModelError(f"is cut off or damaged at {place}. Export it again.") from None

    def _start(self, tag: str, keys: dict[str, str]) -> None:
        if tag == _TRIANGLE:
            group, first = self._object.paint
            group, first = keys.get("pid", group), keys.get("p1", first)
            words = (
                keys["v1"],
                keys["v2"],
                keys["v3"],
                group,
                first,
                keys.get("p2", first),
                keys.get("p3", first),
            )
            self._object.triangles.extend(map(int, words))
            if len(self._object.triangles) > _PER_TRIANGLE * MAX_TRIANGLES:
                raise ModelError(FAR_TOO_MUCH)
        elif tag == _VERTEX:
            self._object.points.extend((float(keys["x"]), float(keys["y"]), float(keys["z"])))
        elif tag == _COLOUR:
            self._group.extend(_colour(keys["color"]))
        elif tag == _UV:
            self._group.extend((float(keys["u"]), float(keys["v"])))
        else:
            self._package.other_elements += 1
            if self._package.other_elements > _MOST_OTHER_ELEMENTS:
                raise ModelError(f"is past the limit of {_MOST_OTHER_ELEMENTS:,} elements beside its meshes.")
            namespace, _, name = tag.rpartition(" ")
            if name == "Relationship" and keys.get("Type") == f"{_SCHEMAS}2013/01/3dmodel":
                self.target = keys["Target"]
            elif namespace in (_CORE, _MATERIAL):
                self._start_other(name, keys)
            return
        self._package.rows += 1

    def _start_other(self, name: str, keys: dict[str, str]) -> None:
        match name:
            case "model":
                self.units = _UNITS[keys.get("unit", "millimeter")]
                required = {self._namespaces[prefix] for prefix in keys.get("requiredextensions", "").split()}
                if unknown := required - {_CORE, _MATERIAL, _PRODUCTION}:
                    extension = shortened(min(unknown).removeprefix(_SCHEMAS))
                    raise ModelError(
                        f"requires the extension {extension!r}, which is not read. Export an STL."
                    )
            case "object":
                paint = keys.get("pid", "-1"), keys.get("pindex", "0")
                is_solid = keys.get("type") not in ("support", "other")
                self._object = _Object(array("d"), array("q"), [], paint, is_solid)
                self.objects[int(keys["id"])] = self._object
            case "component":
                self._object.components.append(self._use(keys))
            case "item":
                self.items.append(self._use(keys))
            case "basematerials" | "colorgroup" | "texture2dgroup":
                self._group = array("d")
                texture = int(keys["texid"]) if name == "texture2dgroup" else None
                self._groups[int(keys["id"])] = _Paints(self._group, texture)
            case "base":
                self._group.extend(_colour(keys.get("displaycolor", "")))
            case "texture2d":
                self._textures[int(keys["id"])] = keys

    def _use(self, keys: dict[str, str]) -> _Use:
        matrix = np.eye(4)
        if "transform" in keys:
            matrix[:3] = np.array(keys["transform"].split(maxsplit=12), dtype=float).reshape(4, 3).T
        return _Use(keys.get(f"{_PRODUCTION} path", self._name), int(keys["objectid"]), matrix)


def _colour(text: str) -> list[float]:
    """Return red, green and blue from "#RRGGBB", or NaN for bad text, which need not spoil the model."""
    if not re.match("#[0-9a-fA-F]{6}", text):
        return [np.nan] * 3
    return [value / 255 for value in bytes.fromhex(text[1:7])]


def _refuse_entities(*_: object) -> None:
    raise ModelError("has an XML document type, which 3MF does not allow. Export it again.")
