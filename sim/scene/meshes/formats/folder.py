"""Opens the files that a model names, such as its buffers and images, and nothing outside its folder."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from PIL import Image

from sim.engine.visual_mesh import MAX_TEXTURES, Wrap
from sim.errors import SceneError
from sim.files.reading import describe_os_error, read_bounded
from sim.scene.meshes.formats.triangles import NO_IMAGE
from sim.scene.paths import is_file, is_remote, locate
from sim.spelling import shortened

MAX_FILES = 200
MAX_TOTAL_BYTES = 300_000_000
MAX_PIXELS = 2 * 8192**2  # This limits all of a model's images together, before they are scaled down.

_IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TGA")
_OUTSIDE = "it is not inside the model's folder"
_USUAL_FOLDERS = ("textures", "texture", "tex", "images", "maps", "materials", "{}", "{}_textures", "{}.fbm")
_LONGEST_TAIL = 4  # A search tries the last names of a path, up to this many.


class _OutOfBoundsError(OSError):
    """A path that is not followed."""


class SourceImage(NamedTuple):
    """An image that a model is painted with. Only its header has been read."""

    name: str
    image: Image.Image
    wrap: tuple[Wrap, Wrap]


class ModelFolder:
    """The folder of one model. It keeps what has been read from it, and notes what could not be."""

    def __init__(self, model: Path) -> None:
        self.files: dict[Path, bytes] = {}
        self.images: list[SourceImage] = []
        # This maps each image or material file that was left out to the reason.
        self.left_out: dict[str, str] = {}
        # If the file states its units, its reader sets this to their name and their length in mm.
        self.units: tuple[str, float] | None = None
        self._folder, self._stem = model.parent, model.stem
        self._requests = 0

    def read(self, name: str) -> bytes:
        """Return the contents of a file that the model names by its path from the folder.

        Raises:
            OSError: also if the path or a link leads out of the folder, or a limit is passed.
        """
        self._count_request()
        return self._contents(self._find(name))

    def search(self, name: str) -> bytes:
        """Return the contents of an image or a material file, whose path may be from another computer.

        If the path leads to no file within the folder, the file is looked for there by its name.

        Raises:
            OSError: as `read` does, if it is not found.
        """
        self._count_request()
        for guess in self._guesses(name):
            with suppress(_OutOfBoundsError):
                if is_file(path := self._find(guess)):
                    return self._contents(path)
        return self._contents(self._find(name))

    def add_image(self, name: str, read: Callable[[], bytes], wrap: tuple[Wrap, Wrap]) -> int:
        """Return the number of a new image, or NO_IMAGE if it cannot be used: a model does without it."""
        if len(self.images) >= MAX_TEXTURES:
            return self.leave_out(name, f"a model has at most {MAX_TEXTURES} images")
        try:
            data = read()
        except OSError as error:
            return self.leave_out(name, describe_os_error(error))
        try:
            image = Image.open(io.BytesIO(data), formats=_IMAGE_FORMATS)
        except Image.DecompressionBombError:
            return self.leave_out(name, "it has too many pixels")
        except Exception:  # Each of Pillow's readers fails in its own way.
            return self.leave_out(name, "it is not a PNG, JPEG, WebP, BMP or TGA image")
        images = [image, *(source.image for source in self.images)]
        if sum(each.width * each.height for each in images) > MAX_PIXELS:
            return self.leave_out(name, "it has too many pixels")
        self.images.append(SourceImage(name, image, wrap))
        return len(self.images) - 1

    def leave_out(self, name: str, reason: str) -> int:
        """Note why the model is drawn without a file, and return NO_IMAGE."""
        self.left_out.setdefault(shortened(name), reason)
        return NO_IMAGE

    def _count_request(self) -> None:
        self._requests += 1
        if self._requests > MAX_FILES:
            raise OSError(f"a model may name at most {MAX_FILES} files")

    def _guesses(self, name: str) -> Iterator[str]:
        """Yield paths from the folder at which a file may lie, the likeliest first."""
        yield name
        tail = name.strip().replace("\\", "/").rsplit("/", _LONGEST_TAIL)[-_LONGEST_TAIL:]
        yield from ("/".join(tail[start:]) for start in range(len(tail)))
        yield from (f"{folder.format(self._stem)}/{tail[-1]}" for folder in _USUAL_FOLDERS)

    def _contents(self, path: Path) -> bytes:
        if path not in self.files:
            data = read_bounded(path, MAX_TOTAL_BYTES)
            if len(data) + sum(map(len, self.files.values())) > MAX_TOTAL_BYTES:
                raise OSError(f"the model's files are over the limit of {MAX_TOTAL_BYTES // 10**6} MB in all")
            self.files[path] = data
        return self.files[path]

    def _find(self, name: str) -> Path:
        written = PureWindowsPath(name.strip())  # A Windows path takes either slash.
        if is_remote(name) or written.anchor or ".." in written.parts or ":" in name:
            raise _OutOfBoundsError(_OUTSIDE)
        try:
            path = Path(os.path.realpath(locate(name, self._folder)))
        except (SceneError, ValueError) as error:
            raise _OutOfBoundsError("no file can have that name") from error
        if not path.is_relative_to(os.path.realpath(self._folder)):
            raise _OutOfBoundsError(_OUTSIDE)
        return path
