"""Sets a table up before it is known who will play at it."""

from sim import registry
from sim.core.definition import lay_out_for_play, start_game
from sim.core.game import SetupObserver
from sim.core.records import Player
from sim.engine.world import prepare_colliders
from sim.replay.fingerprint import build_fingerprint
from sim.replay.storage import Claim
from sim.scene.schema import Scene
from sim.session.match import Match
from sim.session.session import Session, Warn


class PreparedTable:
    """A scene that has been set up with one seed. Creating it does all the slow work of starting a game."""

    def __init__(self, scene: Scene, seed: int, players: tuple[Player, ...], watch: SetupObserver) -> None:
        self._players = players
        self._layout = lay_out_for_play(scene)
        self._first = start_game(scene, seed, self._layout).set_up(players, watch)
        prepare_colliders(self._layout)
        build_fingerprint()  # which is cached, and which a recording needs

    def open_session(
        self, match: Match, warn: Warn, watch: SetupObserver, claim: Claim | None = None
    ) -> Session:
        """Start a match of this scene and seed. The table is set up again only if its players need that."""
        scene, seed, players, layout = match.scene, match.seed, match.players, self._layout
        reseat = registry.definition(scene.game).reseat
        first = self._first if players == self._players else reseat(scene, layout, self._first, players)
        return Session.new(
            scene, seed, players, claim or match.record, warn, watch, layout, first, match.hosted_as
        )
