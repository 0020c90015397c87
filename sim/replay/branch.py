"""Starts a new recording from the first part of another, so that its game can go another way."""

from pathlib import Path

from sim.core.game import ChangesPlayers
from sim.core.records import Player
from sim.errors import InputError
from sim.files.writing import written_atomically
from sim.replay.container import Entry, packed
from sim.replay.format import FORMAT, Start, Topic, timestamp
from sim.replay.recording import Recording, Take
from sim.replay.storage import Claim

# The name is nobody's own, so that no person's record gains a bot's turns.
STAND_IN = Player(name="Stand-in")
_ENTRIES_OF_A_START = 3  # A take starts with its checkpoint, its first poses and their hash.


def entries_until(recording: Recording, take: Take) -> list[Entry]:
    """Return the entries of a new game that is the same as a recorded one until a take starts.

    It has no guests, and belongs to no match or challenge.
    """
    setup, *entries = recording.entries[: take.first_entry + _ENTRIES_OF_A_START]
    return [setup.with_keys(format=FORMAT, started=timestamp(), hosted_as=None, contest={}), *entries]


def store_branch(recording: Recording, take: Take) -> Path:
    """Add a game to the library that a person can play on from the start of a take, and return its file.

    If only bots played, the person gets the mover's seat where the game allows that.

    Raises:
        InputError: if the game is over there, cannot be resumed on this computer, or cannot be written.
    """
    recording.require_a_game_to_resume()
    game, checkpoint = recording.game, take.start.checkpoint
    if game.is_over(checkpoint):
        raise InputError("The game is over here. Go back to an earlier turn.")
    entries, seat = entries_until(recording, take), game.mover(checkpoint)
    only_bots = all(player.bot for player in game.players(checkpoint))
    if only_bots and seat is not None and isinstance(game, ChangesPlayers):
        entries = [_with_the_stand_in(entry, game, seat) for entry in entries]
    with (
        Claim.default(recording.scene.game) as claim,
        written_atomically(claim.path, make_folder=True) as draft,
    ):
        draft.write_bytes(packed(entries))
    return claim.path


def _with_the_stand_in(entry: Entry, game: ChangesPlayers, seat: int) -> Entry:
    if entry.topic != Topic.TURNS:
        return entry
    checkpoint = game.with_player(Start.model_validate_json(entry.data).checkpoint, seat, STAND_IN)
    return entry.with_keys(checkpoint=checkpoint.model_dump(mode="json"))
