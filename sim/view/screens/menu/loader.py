"""Reads recordings and fetches pictures in the background, first those that the menu's page is showing."""

import hashlib
import io
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from panda3d.core import Texture
from PIL import Image

from sim.errors import InputError
from sim.files.locations import cache_folder
from sim.files.writing import written_atomically
from sim.processes import Channel, Child
from sim.replay.library.catalogue import Catalogue, Item
from sim.replay.library.summary import Summary, summarise
from sim.view.render.lighting import texture_of
from sim.view.screens.menu import thumbnails
from sim.view.screens.menu.offers import Offer

_SCENE = "scene"  # The names of scenes' pictures start with this.
_BATCH_S = 0.5
_LONGEST_BATCH = 50
_MOST_PICTURES_KEPT = 1000  # The disk keeps this many pictures, at about 30 kB each.
_MOST_TEXTURES_KEPT = 48
_LONGEST_JOB_S = 90.0

Result = TypeVar("Result")


def serve(menu: Channel) -> None:
    """Do each job that the menu sends, and answer with its result. This runs in the child process."""
    while True:
        job, result = menu.receive(), None
        with suppress(InputError):
            result = job()
        menu.send(result)


class Worker:
    """Runs jobs in a child process, which it starts for the first one and again after a failure."""

    def __init__(self) -> None:
        self._child: Child | None = None
        self._done: Callable[[Any], object] | None = None
        self._started = 0.0

    @property
    def busy(self) -> bool:
        """Whether a job is under way."""
        return self._done is not None

    def start(self, job: Callable[[], Result], done: Callable[[Result | None], object]) -> None:
        """Start a job that can be pickled. `poll` gives its result to `done`.

        That is None if the job raises InputError, ends the process or takes too long.
        """
        self._child = self._child or Child(__name__, "serve")
        self._done, self._started = done, time.monotonic()
        with suppress(OSError):  # If it has died, `poll` finds that.
            self._child.send(job)

    def poll(self) -> bool:
        """Pass on the job's result if it has ended, and say whether it has."""
        if not (self._child and (done := self._done)):
            return False
        result = None
        if self._child.poll():
            try:
                result = self._child.receive()
            except EOFError:
                self.close()
        elif time.monotonic() - self._started > _LONGEST_JOB_S:
            self.close()
        else:
            return False
        self._done = None
        done(result)
        return True

    def close(self) -> None:
        """End the process, and drop the job that is under way."""
        if self._child:
            self._child.close()
        self._child = self._done = None


def _summarise_some(paths: Sequence[Path]) -> list[Summary | str]:
    """Summarise the first of some files, and as many more as a moment allows."""
    until, found = time.monotonic() + _BATCH_S, list[Summary | str]()
    while len(found) < len(paths) and time.monotonic() < until:
        found.append(summarise(paths[len(found)]))
    return found


class Loader:
    """Answers a page at once with what is known, and works on the rest between frames."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._folder = cache_folder() / "pictures"
        self._worker = Worker()
        self._shown_items: list[Item] = []
        self._missing: dict[Path, Callable[[], bytes]] = {}  # the pictures that the page lacks
        self._drawing: Path | None = None
        # Pictures are kept here in case the disk refuses them. One that could not be drawn is empty.
        self._drawn: dict[Path, bytes] = {}
        self._batch = _LONGEST_BATCH
        self._texture = lru_cache(_MOST_TEXTURES_KEPT)(self._load)

    def close(self) -> None:
        """Stop working, and keep what has been learnt for the next time."""
        self._worker.close()
        self._catalogue.save()
        with suppress(OSError):
            by_age = sorted(self._folder.iterdir(), key=lambda path: path.stat().st_mtime, reverse=True)
            for path in by_age[_MOST_PICTURES_KEPT:]:
                path.unlink()

    def turn_page(self) -> None:
        """Forget what the last page was waiting for."""
        self._shown_items, self._missing = [], {}

    def picture_of_item(self, item: Item) -> Texture | None:
        """Return a recording's picture, or None if it has none yet."""
        self._shown_items.append(item)
        if not item.summary:
            return None
        return self._picture(f"recording-{item.summary.digest}", partial(thumbnails.of_recording, item.path))

    def picture_in(self, file: Path) -> Texture | None:
        """Return the picture that a file holds, or None if it cannot be read."""
        return self._texture(file)

    def picture_of_offer(self, offer: Offer) -> Texture | None:
        """Return a scene's picture, or None if it has none yet."""
        if offer.picture:
            return self.picture_in(offer.picture)
        if isinstance(scene := offer.loaded, str):
            return None
        digest = hashlib.sha256(ascii(scene).encode()).hexdigest()[:20]
        return self._picture(f"{_SCENE}-{digest}", partial(thumbnails.of_scene, scene))

    def update(self) -> bool:
        """Take in a finished job and start the next. Say whether there is anything new to show."""
        finished = self._worker.poll()
        if self._drawing and self._drawing.name.startswith(_SCENE) and self._drawing not in self._missing:
            # The scene is out of sight, and building its pile or splitting its models can be slow.
            self._worker.close()
            self._drawing = None
        if not (finished or self._worker.busy):
            self._start_next()
        return finished

    def _start_next(self) -> None:
        unread = [item for item in dict.fromkeys(self._shown_items) if item.unread]
        if self._missing and not unread:
            self._drawing, draw = next(iter(self._missing.items()))
            self._worker.start(draw, partial(self._keep_picture, self._drawing))
        elif items := (unread or [item for item in self._catalogue.items if item.unread])[: self._batch]:
            paths = [item.path for item in items]
            self._worker.start(partial(_summarise_some, paths), partial(self._learn, items, paths))

    def _learn(self, items: list[Item], paths: list[Path], found: list[Summary | str] | None) -> None:
        if found is None and len(items) > 1:
            self._batch = 1  # Reading one file at a time finds the one that is to blame.
            return
        for item, path, summary in zip(items, paths, found or ["It could not be read."], strict=False):
            if item.path == path:  # An item that was moved meanwhile is read again.
                item.learn(summary)
        if not any(item.unread for item in self._catalogue.items):
            self._catalogue.save()

    def _picture(self, name: str, draw: Callable[[], bytes]) -> Texture | None:
        path = self._folder / f"{name}.jpg"
        if not (texture := self._texture(path)) and path not in self._drawn:
            self._missing[path] = draw
        return texture

    def _keep_picture(self, path: Path, jpeg: bytes | None) -> None:
        self._drawing = None
        self._missing.pop(path, None)
        self._drawn[path] = jpeg or b""
        self._texture.cache_clear()
        if jpeg:
            with suppress(OSError, InputError), written_atomically(path, make_folder=True) as draft:
                draft.write_bytes(jpeg)

    def _load(self, path: Path) -> Texture | None:
        try:
            with Image.open(io.BytesIO(self._drawn[path]) if path in self._drawn else path) as picture:
                return texture_of(picture.convert("RGB"))
        except OSError:
            return None
