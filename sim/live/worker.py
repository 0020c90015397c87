"""Carries out a window's orders in its child process: sets a table up, hosts a match, or works out hints."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from sim import registry
from sim.core.definition import lay_out_for_play, start_game
from sim.core.game import SetupObserver
from sim.core.records import Player
from sim.engine.geometry import Array
from sim.engine.world import prepare_colliders
from sim.errors import InputError
from sim.live.codec import ClientPipe
from sim.live.host import Host
from sim.live.orders import Play, Prepare, from_a_parent
from sim.live.played_moves import played_moves
from sim.live.protocol import EarlierMoves, Failed, HintRequest, HintsFinished, Notice, SetupFrame
from sim.processes import Channel, lower_priority
from sim.replay.fingerprint import build_fingerprint
from sim.replay.format import Cause
from sim.replay.recording import open_recording
from sim.replay.storage import Claim
from sim.scene.schema import Scene
from sim.session.match import Match
from sim.session.session import Session, Warn

# A set-up is shown at least this much faster than life, so the ticks between would not be seen.
_TICKS_A_FRAME = 3


class PreparedTable:
    """A scene that has been set up with one seed. Creating it does all the slow work of starting a game."""

    def __init__(self, scene: Scene, seed: int, players: tuple[Player, ...], watch: SetupObserver) -> None:
        self._players = players
        self._layout = lay_out_for_play(scene)
        self._first = start_game(scene, seed, self._layout).set_up(players, watch)
        prepare_colliders(self._layout)
        build_fingerprint(scene.physics.engine)  # A recording needs this, and it is slow until it is cached.

    def open_session(
        self, match: Match, warn: Warn, watch: SetupObserver, claim: Claim | None = None
    ) -> Session:
        """Start a match of this scene and seed. The table is set up again only if its players need that."""
        scene, seed, players, layout = match.scene, match.seed, match.players, self._layout
        reseat = registry.definition(scene.game).reseat
        first = self._first if players == self._players else reseat(scene, layout, self._first, players)
        record = claim or match.record
        return Session.new(
            scene, seed, players, record, warn, watch, layout, first, match.hosted_as, match.contest
        )


def serve(window: Channel) -> None:
    """Carry out orders until the window hangs up or dies; either way a recording is closed properly."""
    client, decoder = ClientPipe(window), from_a_parent()
    order, table = decoder.decode(window.receive()), None
    if isinstance(order, Prepare):
        # A table that cannot be laid is tried again, and reported, only if it is to be played.
        with suppress(InputError), sending_frames(client.send) as watch:
            table = PreparedTable(*order, watch)
        order = decoder.decode(window.receive())
    if isinstance(order, Play):
        _play(client, Match(**order._asdict()), None if order.first else table)
    elif isinstance(order, HintRequest):
        _send_hints(client, order)


def _play(client: ClientPipe, match: Match, table: PreparedTable | None) -> None:
    def warn(text: str) -> None:
        client.send(Notice(text, is_warning=True))

    with ExitStack() as held:
        try:
            if claim := match.claim(handed_over=True):
                held.enter_context(claim)
            if match.resume:
                client.send(EarlierMoves(played_moves(open_recording(match.resume))))
            with sending_frames(client.send) as watch:
                open_session = partial(table.open_session, match) if table else match.open_session
                session = held.enter_context(open_session(warn, watch, claim))
        except InputError as error:
            client.send(Failed(str(error)))
            return
        if not table:
            prepare_colliders(session.game.layout)
        Host(session, client, match.contest.aids).run(Cause.RESUME if match.resume else Cause.SET_UP)


def _send_hints(client: ClientPipe, request: HintRequest) -> None:
    """Send each hint as it is found, and then `HintsFinished`."""
    lower_priority(2)  # The game itself comes first.
    hints = registry.definition(request.scene.game).hints
    for hint in hints(*request) if hints else ():
        client.send(hint)
    client.send(HintsFinished())


@contextmanager
def sending_frames(send: Callable[[SetupFrame], None]) -> Iterator[SetupObserver]:
    """Yield an observer that sends every third tick's poses, and the last, from another thread.

    The observer raises whatever `send` has raised, so that a set-up stops once its window has gone.
    """
    ticks, unsent, sent = 0, None, list[Future[None]]()

    def watch(poses: Array) -> None:
        nonlocal ticks, unsent
        while sent and sent[0].done():
            sent.pop(0).result()
        ticks, unsent = ticks + 1, poses.copy()
        if ticks % _TICKS_A_FRAME == 1:
            sent.append(sender.submit(send, SetupFrame(unsent)))
            unsent = None

    with ThreadPoolExecutor(max_workers=1) as sender:
        yield watch
        if unsent is not None:
            sender.submit(send, SetupFrame(unsent))
