"""Keeps games set up in the background, so that the one that is chosen starts at once."""

from threading import Thread

from sim.live.orders import Prepare
from sim.live.transport import Transport
from sim.scene.schema import Scene
from sim.session.match import Match


class Standby:
    """At most two prepared games: the first, which the menu shows being set up, and the latest."""

    def __init__(self) -> None:
        self._games: list[tuple[Prepare, Transport]] = []

    def prepare(self, order: Prepare) -> Transport:
        """Start setting a game up, unless its scene and seed are prepared already. Return its transport."""
        if not (transport := self._find(order.scene, order.seed)):
            self._drop(keep=1)
            self._games.append((order, transport := Transport(order)))
        return transport

    def start(self, match: Match) -> Transport:
        """Start a match, on a prepared table if one fits. The caller closes the transport."""
        if not (transport := self._find(match.scene, match.seed)):
            return Transport(match)
        self._games = [game for game in self._games if game[1] is not transport]
        transport.play(match)
        return transport

    def close(self) -> None:
        """End the games that were not started, without waiting for their processes."""
        self._drop(keep=0)

    def _find(self, scene: Scene, seed: int) -> Transport | None:
        fitting = (each for order, each in self._games if (order.seed, order.scene) == (seed, scene))
        return next((transport for transport in fitting if transport.is_alive), None)

    def _drop(self, keep: int) -> None:
        for _, transport in self._games[keep:]:
            Thread(target=transport.close).start()  # not a daemon, so that Python waits for it before exiting
        del self._games[keep:]
