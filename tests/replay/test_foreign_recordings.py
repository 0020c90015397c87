"""Recordings that are sound as files, but whose contents do not belong together."""

import pytest
from helpers import rewritten

import sim
from sim.core.players import seat_players
from sim.errors import RecordingError
from sim.games.dreaming_dragon.definition import SEATING
from sim.scene.load import load_scene
from sim.session.session import Session

SCENES = {
    "sandbox": ("toy-blocks", []),
    "dragon": ("dreaming-dragon", ["lizards.count=1", "eggs.count=1"]),
    "conan": ("conan-dragon", []),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    for game, source in SCENES.items():
        scene = load_scene(*source)
        Session.new(scene, 0, seat_players(["Ann", "Bo"], SEATING), folder / game).close()
    return folder


def last_piece(setup):
    return setup["layout"]["pieces"][-1]


def first_pose(start):
    return next(iter(start["checkpoint"]["pieces"].values()))


@pytest.mark.parametrize("game", SCENES)
@pytest.mark.parametrize(
    ("topic", "change", "cause"),
    [
        ("/setup", lambda setup: last_piece(setup).update(name="other"), "not its scene's"),
        ("/setup", lambda setup: setup["layout"]["pieces"][0].update(kind="egg"), "not its scene's"),
        ("/setup", lambda setup: last_piece(setup)["look"].update(model="unicorn"), "built-in model"),
        ("/setup", lambda setup: setup["layout"]["shapes"]["table"].update(axes=[0] * 4), "impossible"),
        ("/turns", lambda start: first_pose(start).__setitem__(0, 1e300), "where none can"),
        ("/turns", lambda start: start["checkpoint"]["pieces"].update(x=first_pose(start)), "pieces"),
    ],
)
def test_what_does_not_fit_the_scene_is_refused(recorded, tmp_path, game, topic, change, cause):
    with pytest.raises(RecordingError, match=f"damaged: .*{cause}"):
        sim.open_recording(rewritten(recorded / game, tmp_path / "x.mcap", topic, change))


def test_playing_a_recordings_scene_again_would_fetch_no_model(recorded, tmp_path):
    def afar(setup):
        setup["scene"]["eggs"]["model"] = r"\\server.invalid\share\egg.stl"

    recording = sim.open_recording(rewritten(recorded / "dragon", tmp_path / "x.mcap", "/setup", afar))
    assert recording.setup.scene.eggs.model == "egg.stl"
