"""What is to be hosted: a new game or a recorded one, with its seats, address and code."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from sim.core.definition import lay_out_for_play, seating_of
from sim.engine.layout import Layout
from sim.errors import InputError
from sim.live.protocol import Welcome
from sim.net.invitation import Address, new_code
from sim.net.keys import hosting_of, new_hosting_key
from sim.net.recording_copy import without_folders
from sim.net.roster import GUEST, Place, places_again, places_for
from sim.replay.format import Setup
from sim.replay.recording import Recording
from sim.replay.storage import fresh_seed
from sim.scene.schema import Scene
from sim.session.match import Match


class Plan(NamedTuple):
    """A match whose players are not all known yet, and how guests will reach it."""

    match: Match
    layout: Layout
    places: Sequence[Place]
    address: Address
    code: str

    @classmethod
    def new(
        cls,
        scene: Scene,
        entries: Sequence[str],
        record: Path | None,
        address: Address,
        seed: int | None = None,
    ) -> Self:
        """Plan a new game for a list of names, bots and `guest`, or raise InputError if it refuses them."""
        seating = seating_of(scene)
        places = places_for(entries, seating) if seating else []
        match = Match(scene, fresh_seed() if seed is None else seed, (), record, hosted_as=new_hosting_key())
        return cls(match, lay_out_for_play(scene), places, address, new_code())

    @classmethod
    def resuming(
        cls, recording: Recording, record: Path | None, address: Address | None, has_a_window: bool
    ) -> Self:
        """Plan to go on with a recorded game, under the invitation that it had if this user hosted it.

        A seat that was not a guest's stays at the host's window. If there is none, or the game was never
        hosted and the seat is not its first person's, it goes to whoever joins under its name.
        """
        match, hosted = Match.resuming(recording, record), hosting_of(recording.setup)
        if recording.game.is_over(recording.history[-1]):
            raise InputError(f"The game in {recording.path} is over. Watch it with replay view.")
        people = [seat for seat, player in enumerate(match.players) if not player.bot]
        by_name = people if not has_a_window else [] if hosted else people[1:]
        places = places_again(match.players, dict.fromkeys(by_name, "") | (hosted.guests if hosted else {}))
        address = address or (Address(hosted.host, hosted.port) if hosted else Address())
        # A copy gets a key of its own, so that finishing it does not forget the original's guests.
        in_place = not record or record.resolve() == recording.path.resolve()
        match = match._replace(
            hosted_as=recording.setup.hosting_key if hosted and in_place else new_hosting_key()
        )
        return cls(match, recording.setup.layout, places, address, hosted.code if hosted else new_code())

    def require_no_window(self) -> None:
        """Raise InputError if a seat is for someone at the host's own mouse."""
        for place in self.places:
            if not (place.is_guests or place.bot):
                raise InputError(f"With --no-window, {place.name} has no mouse. Write {GUEST} in that seat.")

    def welcome(self) -> Welcome:
        """Return what a guest is told of the table: neither its seed, nor where the host keeps its models."""
        return Welcome(without_folders(Setup(started="", seed=0, scene=self.match.scene, layout=self.layout)))
