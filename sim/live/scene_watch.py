"""Watches the files of a match's scene, and tries each new version of them in another process."""

import time
from dataclasses import replace
from typing import NamedTuple

from sim.core.definition import lay_out_for_play, seating_of, start_game
from sim.core.players import BOT_PREFIX, listed_players, seat_players
from sim.core.records import Player
from sim.engine.layout import Layout
from sim.errors import InputError
from sim.processes import Channel, Child
from sim.scene.paths import Stamps, noting_files, stamp_of
from sim.scene.schema import Scene
from sim.scene.source import SceneSource
from sim.session.match import Match

# The files are looked at this often. They are read only once two looks agree, since a save can take a while.
_LOOK_S = 0.25


class Revision(NamedTuple):
    """A new match of the scene as it was saved, whose table is known to set up."""

    match: Match
    layout: Layout


class SceneWatch:
    """Finds out, without ever waiting, whether a match's scene has been saved and can still be played."""

    def __init__(self, match: Match, source: SceneSource) -> None:
        self.fault = ""  # This says why the files cannot be played as they are now.
        self._source, self._seed, self._players = source, match.seed, match.players
        self._contest = match.contest
        self._trial: Child | None = None
        self._next_look = 0.0
        try:  # The files may have been saved since the match's scene was loaded.
            self._is_stale = source.load().model_dump() != match.scene.model_dump()
        except InputError:
            self._is_stale = True
        self._seen = dict(source.stamps)

    @property
    def is_trying(self) -> bool:
        """Whether a new version is being set up."""
        return self._trial is not None

    def close(self) -> None:
        """Stop setting up any new version."""
        if self._trial:
            self._trial.close()
        self._trial = None

    def revision(self) -> Revision | None:
        """Return a new version of the match if one has just become ready. Call it every frame."""
        if time.monotonic() >= self._next_look:
            self._next_look = time.monotonic() + _LOOK_S
            self._look()
        if not (self._trial and self._trial.poll()):
            return None
        try:
            outcome, stamps = self._trial.receive()
        except EOFError:
            outcome, stamps = f"Setting up {self._source.path} stopped unexpectedly.", {}
        self.close()
        self._seen |= stamps
        self.fault = outcome if isinstance(outcome, str) else ""
        if not isinstance(outcome, Revision):
            return None
        # A series cannot go on in a scene that has lost its seats.
        contest = self._contest if outcome.match.players else self._contest.replace(series=None)
        return outcome._replace(match=outcome.match._replace(contest=contest))

    def _look(self) -> None:
        now = {path: stamp_of(path) for path in self._seen}
        if now != self._seen:
            self.close()
            self._seen, self._is_stale = now, True
        elif self._is_stale:
            self._trial, self._is_stale = Child(__name__, try_scene.__name__), False
            self._trial.send((replace(self._source, stamps=Stamps()), self._seed, self._players))


def try_scene(window: Channel) -> None:
    """Set a scene up, and send back a `Revision` or the fault, with the stamps of the files that it named."""
    source, seed, players = window.receive()
    outcome: Revision | str
    try:
        scene = source.load()
        match = Match(scene, seed, _seated(players, scene), source=source)
        with noting_files(source.stamps):
            layout = lay_out_for_play(scene)
        start_game(scene, seed, layout).set_up(match.players)
        outcome = Revision(match, layout)
    except InputError as error:
        outcome = str(error)
    window.send((outcome, source.stamps))


def _seated(players: tuple[Player, ...], scene: Scene) -> tuple[Player, ...]:
    """Return who plays a scene that may have gained or lost its seats. Raise InputError if they cannot."""
    if not (seats := seating_of(scene)):
        return ()
    if not players:
        return tuple(listed_players(seats.usual_players, seats))
    seat_players([BOT_PREFIX + player.bot if player.bot else player.name for player in players], seats)
    return players
