"""What is to be hosted: a new game or a recorded one, with its seats, address and code."""

import secrets
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple, Self

from sim.core.definition import lay_out_for_play, seating_of
from sim.engine.layout import Layout
from sim.errors import InputError
from sim.live.protocol import Welcome
from sim.net.invitation import Address, new_code
from sim.net.keys import hosting_of
from sim.net.roster import GUEST, Place, places_again, places_for
from sim.replay.format import MAX_SEED, Setup
from sim.replay.recording import Recording
from sim.scene.parsing.paths import sections_with_models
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
        cls, scene: Scene, entries: Sequence[str], record: Path, address: Address, seed: int | None = None
    ) -> Self:
        """Plan a new game for a list of names, bots and `guest`, or raise InputError if it refuses them."""
        seating = seating_of(scene)
        places = places_for(entries, seating) if seating else []
        # A seed that is short enough to type could be found by trying each against the first dice.
        seed = secrets.randbelow(MAX_SEED) if seed is None else seed
        return cls(Match(scene, seed, (), record), lay_out_for_play(scene), places, address, new_code())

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
        return cls(match, recording.setup.layout, places, address, hosted.code if hosted else new_code())

    def require_no_window(self) -> None:
        """Raise InputError if a seat is for someone at the host's own mouse."""
        for place in self.places:
            if not (place.is_guests or place.bot):
                raise InputError(f"With --no-window, {place.name} has no mouse. Write {GUEST} in that seat.")

    def welcome(self) -> Welcome:
        """Return what a guest is told of the table: neither its seed, nor where the host keeps its models."""
        scene = self.match.scene
        table = scene.model_dump(mode="json")
        for section in sections_with_models(table):
            section["model"] = PureWindowsPath(section["model"]).name
        return Welcome(Setup(started="", seed=0, scene=type(scene).model_validate(table), layout=self.layout))
