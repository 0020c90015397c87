"""The cache of summaries, which spares a list from opening every recording. It can be deleted at any time."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from sim.errors import InputError
from sim.files.reading import read_bounded
from sim.files.writing import written_atomically
from sim.frozen import Frozen
from sim.registry import GAMES
from sim.replay.library.summary import Summary
from sim.replay.storage import cache_folder

_LARGEST_FILE = 50_000_000


class _Index(Frozen):
    format: Literal[1]
    summaries: dict[str, Summary]


def index_path() -> Path:
    """Return the file that holds the index."""
    return cache_folder() / "library.json"


def load_index() -> dict[str, Summary]:
    """Return the cached summaries, or none if the file is missing, damaged or in another format."""
    try:
        index = _Index.model_validate_json(read_bounded(index_path(), _LARGEST_FILE))
    except (OSError, ValidationError):
        return {}
    return {key: summary for key, summary in index.summaries.items() if summary.game in GAMES}


def save_index(summaries: dict[str, Summary]) -> None:
    """Replace the cached summaries. If that fails, the next list is only slower."""
    with suppress(InputError), written_atomically(index_path(), make_folder=True) as draft:
        draft.write_text(_Index(format=1, summaries=summaries).model_dump_json(), encoding="utf-8")
