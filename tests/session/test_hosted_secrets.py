"""A guest learns nothing that foretells the dice, and nothing about the host's computer."""

import platform
import shutil
from contextlib import closing
from pathlib import Path

import pytest

import sim
from sim.core.inputs import Throw
from sim.core.records import Player
from sim.net import keys
from sim.net.hosting import Hosting, HostingPlan
from sim.net.invitation import Address
from sim.net.recording_copy import copy_for_guests
from sim.replay.library.summary import Summary
from sim.replay.verify import verify
from sim.session.session import Session
from tools.scripted_guest import ScriptedGuest

SAMPLES = Path(__file__).parents[1] / "samples"
CONAN = sim.load_scene("conan-dragon")
FREE = sim.load_scene("conan-dragon", {"referee": False})
PEOPLE = (Player(name="Ann"), Player(name="Bo"))


def throw(session):
    """Throw a die, and return exactly where it is in the air."""
    die = next(name for name in session.checkpoint.pieces if name in session.game.layout.names("die"))
    for _ in range(10):
        session.step(Throw(dice=(die,)))
    return session.move.world.pose_of(die)


def test_a_hosted_throw_follows_neither_the_seed_nor_an_undone_throw_and_still_verifies(tmp_path):
    path = tmp_path / "g.mcap"
    with Session.new(FREE, 1, (), path) as local:
        throws = [throw(local)]
        local.undo()
        assert throw(local) == throws[0]
    for _ in range(2):
        with Session.resumed(sim.open_recording(path), path, hosted_as="key") as hosted:
            throws.append(throw(hosted))
            hosted.undo()
            throws.append(throw(hosted))
    with Session.new(FREE, 1, (), hosted_as="key") as hosted:
        throws.append(throw(hosted))
    assert len(set(throws)) == 6
    assert verify(sim.open_recording(path)).ok


def host_until_it_starts(plan):
    """Host a plan until Ann has joined it, and return its recording."""
    with closing(Hosting(plan, "Host")) as table:
        ann = ScriptedGuest(table.invitation, plan.places[1].name or "Ann")
        ann.wait_until(lambda: ann.started)
        ann.link.close()
    return sim.open_recording(table.plan.match.record)


def test_games_of_one_seed_have_their_own_secrets_and_invitations():
    plans = [HostingPlan.new(CONAN, ["Host", "guest"], None, Address(), seed=1) for _ in range(2)]
    recordings = list(map(host_until_it_starts, plans))
    assert len({each.takes[0].start.secret_seed for each in recordings} - {None, 1}) == 2
    assert [HostingPlan.resuming(each, None, None, True).code for each in recordings] == [
        each.code for each in plans
    ]


def test_a_game_begun_alone_gets_a_secret_when_it_is_hosted(tmp_path):
    Session.new(CONAN, 1, PEOPLE, tmp_path / "g.mcap").close()
    plan = HostingPlan.resuming(sim.open_recording(tmp_path / "g.mcap"), None, None, True)
    recording = host_until_it_starts(plan)
    assert recording.takes[-1].start.secret_seed not in (None, 1)
    assert HostingPlan.resuming(recording, None, None, True).code == plan.code


def test_a_game_hosted_in_format_2_keeps_its_invitation_when_it_is_brought_up_to_date(tmp_path):
    recording = sim.open_recording(
        path := shutil.copy(SAMPLES / "recordings/recording-2-free.mcap", tmp_path / "g.mcap")
    )
    (folder := sim.replay.storage.data_folder() / "network").mkdir(parents=True)
    name = keys.digest_of(f"{recording.scene.game} {recording.seed}")[:32]
    shutil.copy(SAMPLES / "hosted-1.json", folder / f"hosted-{name}.json")
    Session.resumed(recording, path).close()
    assert keys.hosting_of(sim.open_recording(path).setup).code == "abcdefghijkmnpqrstuv"


@pytest.mark.parametrize("sent", ["copy", "welcome"])
def test_what_a_guest_is_sent_names_no_folder_system_or_time_zone(sent, tmp_path, monkeypatch):
    (folder := tmp_path / "anns-own").mkdir()
    shutil.copy(SAMPLES.parents[1] / "scenes/examples/gem.glb", folder)
    (folder / "gem.toml").write_text(
        'format = 1\nname = "Gem"\ngame = "sandbox"\n[[pieces]]\nname = "gem"\nmodel = "gem.glb"\n'
        'units = "m"\nup = "y"\nmaterial = "table"\nposition_mm = [0, 0, 12]\n'
    )
    plan = HostingPlan.new(scene := sim.load_scene(folder / "gem.toml"), [], None, Address())
    noted = {key: each.replace(notes=("C:/anns-own/a.png",)) for key, each in plan.layout.surfaces.items()}
    plan = plan._replace(layout=plan.layout.replace(surfaces=noted))
    monkeypatch.setattr("sim.session.session.timestamp", lambda: "2026-05-03T14:05:00+05:45")
    with Session.new(scene, 1, (), tmp_path / "g.mcap", layout=plan.layout, hosted_as="the-key") as session:
        session.step()
    original = sim.open_recording(tmp_path / "g.mcap")
    if sent == "copy":
        (tmp_path / "copy.mcap").write_bytes(copy_for_guests(original))
        copy = sim.open_recording(tmp_path / "copy.mcap")
        assert copy.complete and verify(copy).ok and copy.setup.started == "2026-05-03T08:20:00+00:00"
        assert Summary.of(copy) == Summary.of(original).replace(started=copy.setup.started)
        data = b"".join(entry.data for entry in copy.entries)
    else:
        data = plan.welcome().setup.model_dump_json().encode()
    for private in ("anns-own", "+05:45", "the-key", "numpy", f"{platform.system()} {platform.machine()}"):
        assert any(private.encode() in entry.data for entry in original.entries)
        assert private.encode() not in data
