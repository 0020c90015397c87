"""Writing files that a crash, or another program, gets in the way of."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import sandbox

from sim import open_recording
from sim.errors import InputError
from sim.files import writing
from sim.replay import container
from sim.replay.verify import verify
from sim.session.session import Session

WEIGHTLESS = {"gravity_mm_s2": 0, "sleeping": False, "steps_per_second": 60}
KILLED = """
import pathlib, sys, time
from sim.files.writing import written_slowly
with written_slowly(pathlib.Path(sys.argv[1])) as file:
    file.write(bytes(100_000))
    print(flush=True)
    time.sleep(60)
"""


def test_a_killed_export_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a.mp4").write_text("old")
    with subprocess.Popen(
        [sys.executable, "-c", KILLED, tmp_path / "a.mp4"], stdout=subprocess.PIPE
    ) as child:
        assert child.stdout.readline()
        child.kill()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "name", ["missing/a.gif", "folder.gif", "a" * 300 + ".gif"], ids=lambda name: name[:7]
)
def test_a_slow_write_is_refused_before_its_work_if_the_place_will_not_do(name, tmp_path):
    (tmp_path / "folder.gif").mkdir()
    with pytest.raises(InputError, match="Cannot write"), writing.written_slowly(tmp_path / name):
        pytest.fail("the work began")


def test_a_missing_folder_is_made_only_if_that_is_asked_for(tmp_path):
    path = tmp_path / "new" / "newer" / "a"
    with pytest.raises(InputError, match="Cannot write"), writing.written_atomically(path):
        pytest.fail("the work began")
    with writing.written_atomically(path, make_folder=True) as draft:
        draft.write_text("a")
    assert path.read_text() == "a"
    with (
        pytest.raises(InputError, match="Cannot write"),
        writing.written_atomically(path / "b", make_folder=True),
    ):
        pytest.fail("the work began")


def test_a_write_removes_abandoned_drafts_and_nothing_else(tmp_path):
    yesterday = time.time() - 86_400
    for name in (".0123456789ab.part.mp4", ".mine.part.mp4", "0123456789ab.part.mp4"):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (yesterday, yesterday))
    (tmp_path / ".ba9876543210.part.csv").touch()  # another process is writing this one
    with writing.written_atomically(tmp_path / "a") as draft:
        draft.touch()
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {"a", ".mine.part.mp4", "0123456789ab.part.mp4", ".ba9876543210.part.csv"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_permissions_and_its_draft_is_private(mode, tmp_path):
    (path := tmp_path / "a").write_text("old")
    path.chmod(mode)
    with writing.written_atomically(path) as draft:
        assert draft.stat().st_mode & 0o077 == 0
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_claimed_names_differ_replace_nothing_and_leave_no_empty_file(tmp_path):
    (path := tmp_path / "a.toml").write_text("mine")
    with writing.claimed_name(path) as first, writing.claimed_name(path) as second:
        assert (first.name, second.name) == ("a-2.toml", "a-3.toml")
        second.write_text("new")
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {
        "a.toml": "mine",
        "a-3.toml": "new",
    }


def test_a_finished_file_moves_past_a_name_that_was_taken_meanwhile(tmp_path):
    (draft := writing.draft_beside(path := tmp_path / "a.gif")).write_text("new")
    path.write_text("mine")
    assert writing.move_to_free_name(draft, path).read_text() == "new"
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"a.gif": "mine", "a-2.gif": "new"}


class Refusals:
    """Refuses the next so many appends. With `midway`, each writes a little first, as a full disk does."""

    def __init__(self, monkeypatch, path):
        self.left, self.midway, plain_open = 0, False, Path.open

        def refusing(opened, mode="r", *args, **options):
            if opened == path and mode != "rb" and self.left:
                self.left -= 1
                if self.midway:
                    os.truncate(path, path.stat().st_size + 1)
                raise PermissionError(13, "Permission denied")
            return plain_open(opened, mode, *args, **options)

        monkeypatch.setattr(Path, "open", refusing)
        monkeypatch.setattr(writing, "_RETRY_PAUSES_S", (0, 0))


def recorded_with(refused, tmp_path, monkeypatch, midway=False):
    """Record 41 s of a drifting ball, which is five appends, and return the recording and the warnings."""
    path, warnings = tmp_path / "g.mcap", []
    refusals = Refusals(monkeypatch, path)
    scene = sandbox(
        {"sphere_mm": 9, "position_mm": [0, 0, 50], "velocity_mm_s": [2, 0, 0]}, physics=WEIGHTLESS
    )
    with Session.new(scene, 0, (), path, warnings.append) as session:
        refusals.left, refusals.midway = refused, midway
        for _ in range(41 * 60):
            session.step()
    return open_recording(path), warnings


@pytest.mark.parametrize("midway", [False, True])
@pytest.mark.parametrize(("refused", "warned"), [(2, 0), (5, 1)])
def test_a_recording_catches_up_after_refused_appends(refused, warned, midway, tmp_path, monkeypatch):
    recording, warnings = recorded_with(refused, tmp_path, monkeypatch, midway)
    assert (len(warnings), recording.complete, recording.seconds) == (warned, True, 41)
    assert verify(recording).ok


def test_what_is_kept_for_a_refusing_disk_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(container, "_MAX_BACKLOG_BYTES", 100)
    recording, (warning,) = recorded_with(5, tmp_path, monkeypatch)
    assert not recording.complete
    assert warning.endswith("The game goes on unrecorded.")
