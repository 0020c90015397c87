"""Saving a scene while it is being played."""

import pytest
from helpers import SAMPLES, TABLETOP
from model_helpers import tile_gltf

from sim.core.definition import lay_out_for_play
from sim.errors import InputError
from sim.live.scene_watch import SceneWatch
from sim.replay.recording import open_recording
from sim.scene.load import load_scene
from sim.scene.source import SceneSource
from sim.session.match import Match
from tools import probe
from tools.desktop import Window, after_turns, wait_for, xvfb

ARCH = (SAMPLES.parents[1] / "scenes/examples/arch.toml").read_text(encoding="utf-8")


def test_only_a_users_file_is_a_source():
    assert SceneSource.named("toy-blocks") is SceneSource.named("Toy Blocks") is None


def test_every_file_that_a_scene_names_is_noted_even_if_it_is_missing(tmp_path):
    tile_gltf(tmp_path)
    piece = 'pieces = [{name="a", model="tile.gltf", material="table", on="table", position_mm=[0,0]}]'
    (tmp_path / "base.toml").write_text(f'format = 1\nname = "Tile"\ngame = "sandbox"\n{piece}')
    (tmp_path / "mine.toml").write_text('extends = "base.toml"')
    source = SceneSource.named(tmp_path / "mine.toml")
    match = Match(source.load(), 0, (), source=source)
    with match.noting_files():
        lay_out_for_play(match.scene)
    names = {"mine.toml", "base.toml", "tile.gltf", "tile.bin", "my skin.png"}
    assert {path.name for path in source.stamps} == names
    watch = SceneWatch(match, source)
    assert (watch.revision(), watch.is_trying) == (None, False)

    (tmp_path / "mine.toml").write_text('extends = "later.toml"')
    wait_for(lambda: watch.revision() or watch.fault, "the fault")
    assert "later.toml is not a file" in watch.fault
    (tmp_path / "later.toml").write_text(ARCH)
    assert wait_for(watch.revision, "the new table").match.scene.name == "Arch"
    assert not watch.fault


@pytest.mark.usefixtures("needs_xvfb")
@pytest.mark.xdist_group("window")
def test_the_window_follows_a_saved_scene_and_keeps_its_table_through_a_fault(tmp_path):
    base, mine, first = tmp_path / "base.toml", tmp_path / "mine.toml", tmp_path / "g.mcap"
    base.write_text(ARCH)
    mine.write_text('extends = "base.toml"')
    command = [*TABLETOP, "play", mine, "--record", first, "--set", "pieces.statue.scale=0.5"]
    with xvfb() as display, Window(command, display) as window:
        window.wait_for_frame(lambda frame: frame.accepts_input, "the table to run")
        home = window.ask(probe.camera)
        window.drag((200, 300), (320, 330), button=3)
        wait_for(lambda: window.ask(probe.camera_is_still), "the camera to stop")
        view = window.ask(probe.camera)
        assert view != home

        base.write_text(ARCH.replace('on = "lintel"', 'on = "lintle"'))
        with pytest.raises(InputError) as fault:
            load_scene(mine)
        window.wait_for_text(str(fault.value))
        window.point(*window.pixel_of("statue"))
        window.keys("Delete")
        after_turns(first, 1)

        (draft := tmp_path / "draft").write_text(ARCH.replace("Arch", "Taller").replace("45, 50]", "45, 70]"))
        draft.replace(base)
        window.wait_for_title("Taller")
        frame = window.wait_for_frame(lambda frame: frame.accepts_input, "the new table to run")
        assert frame.poses[3, 2] == pytest.approx(70 + 12 + 10, abs=0.5)
        assert window.ask(probe.camera) == view
        assert not window.shows("lintle")
    recording = open_recording(first)
    assert (recording.complete, recording.turns) == (True, 1)
