"""Stores what lets a shared game survive a crash: the host's code and seats, and the guest's way back."""

import hashlib
import hmac
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from sim.errors import InputError
from sim.files.writing import written_atomically
from sim.frozen import Frozen
from sim.replay.format import Setup
from sim.replay.storage import recordings_folder


class HostedGame(Frozen):
    """The address, code and guests of a hosted game, as stored for resuming it."""

    format: Literal[1] = 1
    host: str
    port: Annotated[int, Field(ge=0, le=65535)]
    code: str
    guests: dict[int, str]  # Each guest's seat maps to the digest of their ticket.


class JoinedGame(Frozen):
    """What a guest gave to join a game, as stored for joining it again."""

    format: Literal[1] = 1
    invitation: str = ""
    name: str = ""


class _GuestKey(Frozen):
    format: Literal[1] = 1
    key: str


def digest_of(ticket: str) -> str:
    """Return a ticket's hash, which a host keeps in its place so that no file gives a seat away."""
    return hashlib.sha256(ticket.encode()).hexdigest()


def ticket_for(code: str, name: str) -> str:
    """Return this user's ticket to one game under one name. It is of no use in any other."""
    path = _folder() / "guest.json"
    try:
        kept = _GuestKey.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        kept = _GuestKey(key=secrets.token_hex(32))
        with suppress(InputError):  # A ticket that cannot be stored lasts for as long as this window.
            _write(path, kept)
    return hmac.digest(kept.key.encode(), f"{code} {name.casefold()}".encode(), "sha256").hex()


def keep_joined(joined: JoinedGame) -> None:
    """Save how the latest game was joined. If that fails, the guest only has to type it again."""
    with suppress(InputError):
        _write(_folder() / "joined.json", joined)


def last_joined() -> JoinedGame:
    """Return how the latest game was joined. It is blank if none was."""
    try:
        return JoinedGame.model_validate_json((_folder() / "joined.json").read_bytes())
    except (OSError, ValueError):
        return JoinedGame()


def new_hosting_key() -> str:
    """Return a key that no other hosted game is stored under."""
    return secrets.token_hex(16)


def keep_hosting(key: str, hosted: HostedGame) -> None:
    """Save how a game is hosted under the key that its recording holds, or raise InputError."""
    _write(_hosting_file(key), hosted)


def hosting_of(setup: Setup) -> HostedGame | None:
    """Return how a recorded game was hosted, or None if this user did not host it."""
    key = setup.hosting_key
    try:
        return HostedGame.model_validate_json(_hosting_file(key).read_bytes()) if key else None
    except (OSError, ValueError):
        return None


def forget_hosting(key: str) -> None:
    """Remove what was kept of a game that has ended."""
    with suppress(OSError):
        _hosting_file(key).unlink()


def _folder() -> Path:
    return recordings_folder().with_name("network")


def _hosting_file(key: str) -> Path:
    # By a key in the recording and not by its file, which may be renamed.
    return _folder() / f"hosted-{digest_of(key)[:32]}.json"


def _write(path: Path, data: Frozen) -> None:
    with suppress(OSError):  # Only its owner may enter the folder; the write reports any failure.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with written_atomically(path) as draft:
        draft.chmod(0o600)
        draft.write_text(data.model_dump_json(), encoding="utf-8")
