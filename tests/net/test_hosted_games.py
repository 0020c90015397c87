"""Real hosts and guests, in processes of their own, on loopback."""

import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import psutil
import pytest
from helpers import TABLETOP, move_home

from sim import open_recording
from sim.core.inputs import Delete
from sim.engine.inputs import Hold, PincherCommand
from sim.live import protocol as p
from sim.net.invitation import Invitation
from sim.net.recording_copy import copy_for_guests
from sim.pincher.pointer import Pointer
from sim.replay.format import Cause
from sim.replay.verify import verify
from tools.delaying_proxy import DelayingProxy
from tools.desktop import Window, after_turns, safest_in_sight, wait_for, xvfb
from tools.scripted_guest import ScriptedGuest

ROOT = Path(__file__).parents[2]
THIN = ["--set", "lizards.count=3", "--eggs", "0", "--seed", "1"]


@contextmanager
def running(*command):
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", cwd=ROOT
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def hosting(*words):
    with running(*TABLETOP, "host", "--no-window", "--listen", "127.0.0.1:0", *words) as host:
        yield host, host.stdout.readline().strip()


def test_a_dragon_game_outlives_a_dropped_guest_and_a_killed_host(tmp_path):
    record = tmp_path / "g.mcap"
    with hosting(*THIN, "--record", record) as (host, invitation):
        address, code = Invitation.parsed(invitation)[1:]
        proxy = DelayingProxy(address.port, round_trip_s=0.1, jitter_s=0.03)
        ann = ScriptedGuest(f"ws://127.0.0.1:{proxy.port}/{code}", "Ann")
        bo = ScriptedGuest(invitation, "Bo")
        first = ann.wait_for_my_move()

        bo.link.send(p.PlayInput(0, PincherCommand(0, 0, 0, 0, 0)))  # out of turn
        bo.link.send(Pointer((0, 0, 400), (0, 0, -1), pressed=True))
        ann.wait_until(lambda: ann.frame)
        ann.link.send(Pointer((30, 0, 400), (0, 0, -1)))
        ann.wait_until(lambda: ann.frame.aim)
        ann.link.send(Pointer((-30, 0, 400), (0, 0, -1)))
        ann.listen()
        assert ann.frame.aim.landing.x < 0  # before the host can have heard

        proxy.cut()
        ann.wait_until(lambda: ann.started is not first)
        assert ann.started.checkpoint == first.checkpoint
        while not ann.started.checkpoint.turns:
            ann.make_a_move()
        assert ann.started.score_lines[0] != "Ann 0"
        assert all(
            max(map(abs, command[:3]))
            for take in after_turns(record, 1).takes
            for command in take.commands.values()
            if command
        )
        host.kill()
    ann.link.close()
    proxy.close()

    with running(*TABLETOP, "host", "--no-window", "--resume", record, "--bot-after", "4") as host:
        assert host.stdout.readline().strip() == invitation
        bo.wait_until(lambda: [each.status for each in bo.company.people] == ["replaced", "playing"])
        bo.play_to_the_end()
        out, errors = host.communicate(timeout=120)
        assert (host.returncode, "Traceback" in errors) == (0, False)
        assert "Bo (playing)" in out
    assert bo.link.record.read_bytes() == copy_for_guests(open_recording(record))
    recording = open_recording(record)
    assert recording.players == ("Ann", "Bo") and verify(recording).ok


def test_a_guest_process_plays_conan_to_the_end_past_a_watcher_who_reads_nothing(tmp_path, monkeypatch):
    short = ["--set", "scenario.last_turn=1", "--players", "guest,guest"]
    with hosting("conan-dragon", *short, "--record", tmp_path / "c.mcap") as (host, invitation):
        address, code = Invitation.parsed(invitation)[1:]
        with closing(DelayingProxy(address.port)) as proxy:
            watcher = ScriptedGuest(f"ws://127.0.0.1:{proxy.port}/{code}", "Di", watching=True)
            proxy.is_silent = True
            ann = ScriptedGuest(invitation, "Ann")
            move_home(monkeypatch, tmp_path / "bo")
            with running(sys.executable, "-m", "tools.scripted_guest", invitation, "Bo") as bo:
                move_home(monkeypatch, tmp_path / "ann")
                ann.play_to_the_end()
                copy = Path(bo.communicate(timeout=120)[0].strip())
            assert host.wait(120) == 0
        watcher.link.close()
    recording = open_recording(tmp_path / "c.mcap")
    assert copy != ann.link.record and copy.read_bytes() == copy_for_guests(recording)
    assert verify(recording).ok and recording.game.is_over(recording.history[-1])
    assert not any(str(recording.takes[0].start.secret_seed) in repr(message) for message in ann.heard)


def test_guests_come_back_after_the_simulation_alone_was_killed(tmp_path):
    with hosting("conan-dragon", "--players", "guest,bot:tactician", "--record", tmp_path / "c.mcap") as (
        host,
        invitation,
    ):
        ann = ScriptedGuest(invitation, "Ann")
        first = ann.wait_for_my_move()
        for child in psutil.Process(host.pid).children(recursive=True):
            if "sim.live.worker" in child.cmdline():
                child.kill()
        assert host.wait(60) == 2
    with running(*TABLETOP, "host", "--no-window", "--resume", tmp_path / "c.mcap") as host:
        assert host.stdout.readline().strip() == invitation
        ann.wait_until(lambda: ann.started is not first)
        assert ann.started.checkpoint == first.checkpoint
        ann.link.close()


def test_a_host_that_cannot_record_says_so_and_fails(tmp_path):
    (tmp_path / "file").touch()
    bots = ["--players", "bot:careful", "--set", "lizards.count=1", "--eggs", "0"]
    with hosting(*bots, "--record", tmp_path / "file" / "g.mcap") as (host, _):
        out, errors = host.communicate(timeout=120)
    assert host.returncode == 2 and "It is recorded" not in out and "could not be recorded" in errors


def test_two_guests_share_a_free_table_whose_models_only_the_host_has(gem_scene, tmp_path):
    with hosting(gem_scene, "--record", tmp_path / "f.mcap") as (_, invitation):
        ann, bo = (ScriptedGuest(invitation, name) for name in ("Ann", "Bo"))
        assert ann.game.layout.surfaces
        piece, at = next(iter(ann.wait_for_my_move().checkpoint.pieces.items()))
        ann.link.send(p.PlayInput(0, Hold(piece=piece, at=(*at[:2], 200, *at[3:]))))
        row = ann.game.layout.rows[piece]
        bo.wait_until(lambda: bo.frame and bo.frame.held == piece and bo.frame.poses[row, 2] > 190)
        ann.link.close()
        bo.wait_until(lambda: bo.started.checkpoint.moves == 1)
        assert bo.started.cause is Cause.PLAYED and bo.started.poses[row, 2] < 50  # it was set down
        spare = Hold(piece=f"{piece} (2)", at=(at[0] + 100, at[1], 60, *at[3:]), copy_of=(row,))
        for given in (spare, Delete(delete=(row,)), spare.replace(letting_go=True)):
            bo.link.send(p.PlayInput(1, given))
        bo.wait_until(lambda: bo.started.checkpoint.moves == 2)
        assert {piece, spare.piece} & bo.started.checkpoint.pieces.keys() == {spare.piece}
        bo.link.close()


@pytest.mark.usefixtures("needs_xvfb")
def test_two_real_windows_each_take_a_lizard_by_mouse(tmp_path):
    record, low = tmp_path / "g.mcap", ["--quality", "low"]
    command = [*TABLETOP, "host", "--players", "Ann,guest", *THIN, "--record", record, *low]
    with xvfb() as here, xvfb() as there, Window(command, here) as ann:
        invitation = ann.process.stdout.readline().strip()
        with Window([*TABLETOP, "join", invitation, "--name", "Bo", *low], there) as bo:
            for turn, window in enumerate((ann, bo)):
                window.wait_for_title("Bo")
                recording = after_turns(record, turn)
                window.lift(*safest_in_sight(recording, window.size)[1])
                wait_for(lambda turn=turn: open_recording(record).turns > turn, "the turn")
                window.do("mouseup", 1)
            assert all(open_recording(record).scores_by_turn[-1])
