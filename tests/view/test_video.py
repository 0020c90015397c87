"""The MP4 file's colours, order and sound, and what is said when it cannot be saved."""

import errno
import io
import sys
import tempfile
from itertools import islice

import av
import numpy as np
import pytest
from helpers import sandbox
from PIL import Image

from sim import open_recording
from sim.errors import InputError
from sim.replay.timeline import Timeline
from sim.session.headless import simulate
from sim.view.export.background import BackgroundFilm, VideoJob
from sim.view.export.video import write_mp4
from sim.view.render.orbit import Orbit
from sim.view.sound import SAMPLE_RATE, Soundtrack
from tools.desktop import wait_for


def test_an_mp4_is_bt_709_in_name_and_in_fact_and_has_its_index_first(tmp_path):
    out = tmp_path / "a: vidéo.mp4"
    write_mp4(iter([Image.new("RGB", (65, 65), (0, 255, 0))] * 3), out, 30, None)
    with av.open(str(out)) as file:
        (stream,) = file.streams
        frames, codec = list(file.decode(stream)), stream.codec_context
        assert (codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range) == (1, 1, 1, 1)
    assert (len(frames), frames[0].width) == (3, 64)
    assert frames[0].to_ndarray()[9, 9] == pytest.approx(16 + 219 * 0.7152, abs=2)  # 145 in BT.601
    assert out.read_bytes().index(b"moov") < out.read_bytes().index(b"mdat")


@pytest.mark.parametrize("speed", [1, 0.25])
def test_an_mp4_sounds_when_a_piece_lands(speed, tmp_path):
    cube = {"box_mm": [20, 20, 20], "position_mm": [0, 0, 510]}
    simulate(sandbox(cube, restitution=0), 1, record=tmp_path / "g.mcap")
    timeline = Timeline(open_recording(tmp_path / "g.mcap"))
    sound = Soundtrack(timeline).mixed(np.arange(60) * 2.0 * speed, 30)
    write_mp4(iter([Image.new("RGB", (64, 64))] * 60), tmp_path / "a.mp4", 30, islice(sound, 2))
    with av.open(str(tmp_path / "a.mp4")) as file:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    assert len(samples) / SAMPLE_RATE == pytest.approx(2, abs=0.05)
    landing_s = (2 * 500 / 9810) ** 0.5
    assert (np.abs(samples) > 0.05).argmax() / SAMPLE_RATE * speed == pytest.approx(landing_s, abs=0.03)


def test_a_full_disk_is_named_as_the_cause_and_leaves_nothing(tmp_path, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda dir: Full())
    noise = np.random.default_rng(0).integers(0, 255, (60, 96, 96, 3), dtype="u1")
    with pytest.raises(InputError, match=r"Cannot write .*space"):
        write_mp4(map(Image.fromarray, noise), tmp_path / "a.mp4", 30, None)
    assert not list(tmp_path.iterdir())


def test_a_background_save_that_fails_says_why(small_game, tmp_path):
    (tmp_path / "videos").touch()
    out, view = tmp_path / "videos" / "a.mp4", Orbit((0, 0, 0), 500)
    film = BackgroundFilm(VideoJob(small_game[0], (0, 30), out, view, (64, 64)))
    wait_for(lambda: film.finished, "the process to end")
    assert film.error.startswith(f"Cannot make {out.parent}")


def test_a_background_save_that_falls_silent_is_ended(small_game, tmp_path, monkeypatch):
    monkeypatch.setattr("sim.processes._COMMAND", [sys.executable, "-c", "import time; time.sleep(99)"])
    monkeypatch.setattr("sim.view.export.background._LONGEST_SILENCE_S", 0.1)
    monkeypatch.setattr("sim.view.export.background._EXITING_S", 0)
    film = BackgroundFilm(
        VideoJob(small_game[0], (0, 30), tmp_path / "a.mp4", Orbit((0, 0, 0), 500), (64, 64))
    )
    wait_for(lambda: film.finished, "the process to end")
    assert "stopped unexpectedly" in film.error
