"""The scenes that the menu offers: the featured ones, other built-in ones, and the user's files."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from sim import registry
from sim.errors import InputError
from sim.files.locations import ASSETS
from sim.registry import Difficulty, Featured
from sim.scene.load import built_in_scenes, load_scene
from sim.scene.schema import Scene
from sim.spelling import shortened
from sim.view.folders import scenes_folder

_LONGEST_LINE = 68


class Offer:
    """One card of the menu. Its scene is loaded only once something needs it."""

    def __init__(self, source: str | Path, featured: Featured | None = None) -> None:
        self.source = source
        self._featured = featured

    @cached_property
    def loaded(self) -> Scene | str:
        """The scene, or the reason why it cannot be loaded."""
        try:
            return load_scene(self.source)
        except InputError as error:
            return str(error).replace(str(self.source), Path(self.source).name)

    @property
    def title(self) -> str:
        """The card's heading."""
        if self._featured:
            return self._featured.title
        return Path(self.source).name if isinstance(self.loaded, str) else self.loaded.name

    @property
    def about(self) -> str:
        """A line about the scene."""
        if self._featured:
            return self._featured.about
        if isinstance(self.loaded, str):
            return "This file has a fault. Choose it to see what."
        if self.loaded.blurb:
            return shortened(self.loaded.blurb, _LONGEST_LINE)
        game = registry.title(self.loaded.game)
        return f"{game}, from your file {self.source.name}" if isinstance(self.source, Path) else game

    @property
    def difficulties(self) -> tuple[Difficulty, ...]:
        """The forms in which the scene can be played, if it has several."""
        return self._featured.difficulties if self._featured else ()

    @property
    def picture(self) -> Path | None:
        """The built-in picture, which only a featured scene has."""
        return built_in_picture(str(self.source)) if self._featured else None


def built_in_picture(name: str) -> Path:
    """Return the file of the picture that comes with a card."""
    return ASSETS / "textures" / "menu" / f"{name}.jpg"


def built_in_offers() -> list[Offer]:
    """Return the featured scenes, and then any other that is built in."""
    others = [name for name in built_in_scenes() if name not in registry.featured_scenes()]
    return [*(Offer(each.scene, each) for each in registry.FEATURED), *map(Offer, others)]


def users_files() -> dict[Path, int]:
    """Return the user's scene files in the order of their names, each with the time of its last change."""
    files = {}
    with suppress(OSError):
        for path in sorted(scenes_folder().iterdir(), key=lambda path: path.name.casefold()):
            if path.suffix.lower() == ".toml" and not path.name.startswith("."):
                with suppress(OSError):  # it has just gone, or is a link to nothing
                    files[path] = path.stat().st_mtime_ns
    return files
