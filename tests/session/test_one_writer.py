"""A recording has one writer, from the choice of its name until it is closed."""

import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from helpers import assert_refused, tabletop

import sim
from sim.core.records import Player
from sim.errors import InputError
from sim.live.protocol import Failed, MoveStarted, Notice, RecordingPart
from sim.live.transport import Transport
from sim.net.hosting import Hosting, HostingPlan
from sim.net.invitation import Address
from sim.net.recording_copy import RecordingCopy
from sim.replay import storage
from sim.replay.library.catalogue import Catalogue
from sim.replay.storage import Claim
from sim.session.headless import simulate
from sim.session.match import Match
from sim.session.session import Session
from tools.desktop import wait_for
from tools.scripted_guest import ScriptedGuest

CONAN = sim.load_scene("conan-dragon", {"scenario.last_turn": 1})
PEOPLE = (Player(name="Ann"), Player(name="Bo"))
HOLDER = """
import pathlib, sys, time
from sim.replay.storage import Claim
claim = Claim(pathlib.Path(sys.argv[1]))
print(flush=True)
time.sleep(60)
"""


def hosting(record=None):
    return closing(Hosting(HostingPlan.new(CONAN, ["guest", "bot:tactician"], record, Address()), None))


def test_tables_that_wait_for_guests_have_names_that_nothing_else_can_take():
    with hosting() as first, hosting() as second:
        path = first.plan.match.record
        assert path != second.plan.match.record and not path.exists()
        for take in (
            lambda: hosting(path),
            lambda: sim.Table("toy-blocks", record=path),
            lambda: simulate(CONAN, 0.1, record=path),
            lambda: storage.store(path, b"another game"),
        ):
            with pytest.raises(InputError, match="is in use"):
                take()
    assert not any(storage.recordings_folder().iterdir())


def test_an_open_game_cannot_be_resumed_renamed_or_deleted_until_it_is_closed(tmp_path):
    path = storage.recordings_folder() / "g.mcap"
    with Session.new(CONAN, 1, PEOPLE, path):
        catalogue, recording = Catalogue(), sim.open_recording(path)
        (item,) = catalogue.items
        assert item.in_use and catalogue.to_continue() is None
        for act in (
            lambda: catalogue.rename(item, "other"),
            lambda: catalogue.delete(item),
            lambda: Session.resumed(recording, path),
            lambda: Session.resumed(recording, tmp_path / "copy.mcap"),
            Match.resuming(recording).claimed,
        ):
            with pytest.raises(InputError, match="is in use"):
                act()
        assert_refused(tabletop("host", "--no-window", "--resume", path), "is in use")
    assert catalogue.refresh() and catalogue.to_continue().path == path
    assert sim.open_recording(path).complete and list(path.parent.iterdir()) == [path]


def test_no_recording_is_renamed_or_restored_to_a_name_that_is_claimed(small_game):
    (folder := storage.recordings_folder()).mkdir(parents=True)
    shutil.copy(small_game[0], folder / "old.mcap")
    catalogue = Catalogue()
    with Claim.new(folder / "new.mcap"), pytest.raises(InputError, match="is in use"):
        catalogue.rename(catalogue.items[0], "new")
    catalogue.delete(catalogue.items[0])
    with Claim.new(folder / "old.mcap"):
        catalogue.restore(catalogue.items[0])
    assert [path.name for path in folder.iterdir()] == ["old-2.mcap"]


def test_a_claim_ends_with_its_process(tmp_path):
    path = tmp_path / "g.mcap"
    with subprocess.Popen([sys.executable, "-c", HOLDER, path], stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() and storage.is_in_use(path)
        child.kill()
    Claim.new(path).close()
    assert not any(tmp_path.iterdir())


def test_a_match_with_no_file_is_recorded_and_stays_claimed_if_its_window_dies():
    match, claim = sim.registry.view("conan").lesson().claimed()
    with closing(Transport(match)) as transport:
        wait_for(lambda: any(isinstance(each, MoveStarted) for each in transport.received()), "the game")
        claim.close()
        assert storage.is_in_use(match.record)
    assert Catalogue().to_continue().path == match.record


def test_a_game_that_fails_to_start_gives_its_name_up(tmp_path):
    def fail(poses):
        raise InputError("It cannot be laid.")

    with pytest.raises(InputError, match="cannot be laid"):
        Session.new(sim.load_scene(), 1, PEOPLE, tmp_path / "g.mcap", watch=fail)
    assert not any(tmp_path.iterdir())


def test_a_recording_stays_where_it_began_when_the_working_folder_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with sim.Table("toy-blocks", record="g.mcap"):
        monkeypatch.chdir(tmp_path.parent)
    assert sim.open_recording(tmp_path / "g.mcap").complete


def test_a_host_whose_file_was_replaced_neither_claims_a_recording_nor_sends_one(small_game, tmp_path):
    with hosting(tmp_path / "g.mcap") as table:
        ann = ScriptedGuest(table.invitation, "Ann")
        ann.wait_for_my_move()
        shutil.copy(small_game[0], tmp_path / "g.mcap")
        while ann.wait_for_my_move().over is False:
            ann.make_a_move()
        wait_for(lambda: table.has_ended, "the table to close")
        ann.wait_until(lambda: any(isinstance(each, Notice) and "no copy" in each.text for each in ann.heard))
        ann.link.close()
    assert not table.is_recorded and not ann.link.record
    assert not any(isinstance(each, Failed) for each in table.received())


def test_a_guest_keeps_no_copy_that_stops_before_the_end(tmp_path):
    Session.new(CONAN, 1, PEOPLE, tmp_path / "g.mcap").close()
    with pytest.raises(InputError, match="before the end"):
        RecordingCopy().add(RecordingPart((tmp_path / "g.mcap").read_bytes(), True), "conan")
    assert not any(storage.recordings_folder().iterdir())
