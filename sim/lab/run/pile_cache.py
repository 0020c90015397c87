"""Keeps the piles that `stability` has measured, so that a later comparison need not repeat its baseline."""

import gzip
import hashlib
import json
import shutil
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from sim.errors import InputError
from sim.files.locations import cache_folder
from sim.files.writing import written_atomically
from sim.lab.measure.piles import PileJob
from sim.replay.fingerprint import build_fingerprint

_MOST_SCENES = 30  # The piles of this many scenes are kept, and the longest unused go first.
_MOST_PILES = 1000  # No more than this many piles of one scene are added.


class PileCache:
    """The piles of one scene, by seed. Another key, model, test, bot or build has other piles."""

    def __init__(self, job: PileJob) -> None:
        """Take the job of any one seed."""
        build = build_fingerprint(job.scene.physics.engine)
        decisive = [build, job.scene.model_dump_json(), job.layout.model_dump_json(), job.procedure]
        self._folder = (
            cache_folder() / "piles" / hashlib.sha256(json.dumps(decisive).encode()).hexdigest()[:32]
        )
        self._room = 0  # Without a cache, a comparison is only slower.
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._folder.touch()
            self._room = _MOST_PILES - len(list(self._folder.iterdir()))
            newest_last = sorted(self._folder.parent.iterdir(), key=lambda each: each.stat().st_mtime)
            for unused in newest_last[:-_MOST_SCENES]:
                shutil.rmtree(unused)

    def get(self, seed: int) -> Any:
        """Return a seed's pile, or None if it is missing or fails gzip's checksum."""
        with suppress(OSError, EOFError, ValueError, zlib.error):
            return json.loads(gzip.decompress(self._path(seed).read_bytes()))
        return None

    def add(self, pile: Any) -> None:
        """Keep a pile, if there is room."""
        if self._room > 0:
            self._room -= 1
            with suppress(InputError), written_atomically(self._path(pile["seed"])) as draft:
                draft.write_bytes(gzip.compress(json.dumps(pile).encode()))

    def _path(self, seed: int) -> Path:
        return self._folder / f"{seed}.json.gz"
