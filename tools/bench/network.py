"""Hosted games on loopback: a guest's lifts through a slow link, and the host's pace with a full table."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import cycle, islice, pairwise
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from threading import Thread

import psutil
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from sim.engine.layout import TICKS_PER_SECOND
from sim.live.codec import Encoder
from sim.live.protocol import VERSION, Hello
from sim.net.invitation import Invitation
from sim.net.server import QUIET
from tools.delaying_proxy import DelayingProxy
from tools.scripted_guest import ScriptedGuest

_ROUND_TRIP_S, _JITTER_S = 0.1, 0.03
_TURNS = 12
_WATCHERS = 20


@contextmanager
def _hosted(players: str) -> Iterator[tuple[str, psutil.Process]]:
    with TemporaryDirectory() as folder:
        command = [
            sys.executable,
            "-m",
            "sim.cli",
            "host",
            "--no-window",
            "--seed",
            "1000",
            "--players",
            players,
        ]
        command += ["--record", str(Path(folder, "game.mcap"))]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as host:
            try:
                assert host.stdout, "it was asked for"
                yield host.stdout.readline().strip(), psutil.Process(host.pid)
            finally:
                host.kill()


def _through_a_slow_link() -> dict[str, object]:
    with _hosted("guest") as (invitation, _):
        address, code = Invitation.parsed(invitation)[1:]
        with closing(DelayingProxy(address.port, _ROUND_TRIP_S, _JITTER_S)) as proxy:
            guest = ScriptedGuest(f"ws://127.0.0.1:{proxy.port}/{code}", "Bo")
            guest.wait_for_my_move()
            counts, playing = [], True

            def count() -> None:
                while playing:
                    counts.append(proxy.bytes_to_guests)
                    time.sleep(1)

            Thread(target=count, daemon=True).start()
            while guest.wait_for_my_move().checkpoint.turns < _TURNS:
                guest.make_a_move()
            playing = False
            guest.link.close()
    rates = [(after - before) / 1000 for before, after in pairwise(counts)]
    return {
        "turns": _TURNS,
        "turns_that_took_a_lizard": sum(event.kind == "removed" for event in guest.events),
        "kb_a_second_mean_most": [round(sum(rates) / len(rates), 1), round(max(rates), 1)],
    }


def _read_on(connection: ClientConnection) -> None:
    with suppress(ConnectionClosed):
        for _ in connection:
            pass


def _with_a_full_table() -> dict[str, object]:
    with _hosted("guest,guest,guest,guest") as (invitation, host), ExitStack() as stack:
        for number in range(_WATCHERS):
            watcher = stack.enter_context(connect(invitation, proxy=None, max_size=None, logger=QUIET))
            watcher.send(Encoder().encode(Hello(VERSION, f"Watcher {number}", True, token_hex(32))))
            if number:  # the first reads nothing
                Thread(target=_read_on, args=(watcher,), daemon=True).start()
        players = [ScriptedGuest(invitation, f"Player {seat + 1}") for seat in range(4)]
        for player in players:
            stack.callback(player.link.close)
        ticks = lifting_s = 0.0
        players[0].wait_for_my_move()
        began, spent = time.monotonic(), sum(host.cpu_times()[:2])
        for player in islice(cycle(players), _TURNS):
            player.listen()
            turn = player.wait_for_my_move()
            while player.started is turn:
                pointer, earlier = player.grip(), len(player.in_control)
                player.lift(pointer)
                if frames := player.in_control[earlier:]:
                    ticks, lifting_s = (
                        ticks + frames[-1][0] - frames[0][0],
                        lifting_s + frames[-1][1] - frames[0][1],
                    )
        share = (sum(host.cpu_times()[:2]) - spent) / (time.monotonic() - began)
    return {
        "speed_while_lifting": round(ticks / TICKS_PER_SECOND / lifting_s, 2),
        "relay_share_of_a_core": round(share, 2),
    }


def measure_network() -> dict[str, object]:
    """Return how a guest fares at 100 ms and 30 ms of jitter, and the host with 4 players and 20 watchers."""
    return {
        "slow_link": _through_a_slow_link(),
        "full_table": _with_a_full_table(),
    }
