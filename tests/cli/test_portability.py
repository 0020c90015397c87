"""Other computers: what they lack, and where they differ."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path, PureWindowsPath

import pytest
from helpers import TABLETOP, move_home, tabletop
from platformdirs import macos, unix, windows

from sim.cli import doctor
from sim.errors import InputError
from sim.files import locations, writing

WHERE = """
from sim.files.locations import cache_folder
from sim.replay import storage
from sim.view.screens.saving import videos_folder
from sim.view.settings import SettingsFile
print(storage.data_folder(), cache_folder(), SettingsFile().path, videos_folder(), sep="\\n")
"""


@pytest.fixture(scope="session")
def folders_of_a_fixtures_child():
    return subprocess.check_output([sys.executable, "-X", "utf8", "-c", WHERE], encoding="utf-8").splitlines()


def test_a_program_started_by_a_sessions_fixture_has_only_temporary_folders(folders_of_a_fixtures_child):
    assert len(folders_of_a_fixtures_child) == 4
    for folder in folders_of_a_fixtures_child:
        assert Path(folder).is_relative_to(tempfile.gettempdir())


@pytest.mark.parametrize("system", [unix.Unix, macos.MacOS, windows.Windows])
def test_each_system_takes_its_folders_from_the_private_home(system, tmp_path, monkeypatch):
    if sys.platform == "win32" and system is not windows.Windows:
        pytest.skip("Windows has no POSIX paths")
    home = PureWindowsPath(r"C:\private") if system is windows.Windows else tmp_path
    move_home(monkeypatch, home)
    folders = system("dragon-tabletop", appauthor=False)
    for kind in ("data", "config", "cache", "videos"):
        assert getattr(folders, f"user_{kind}_dir").startswith(str(home))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_doctor_reports_what_is_missing_and_runs_nothing_from_the_folder(tmp_path, monkeypatch, capsys):
    (tmp_path / "panda3d.py").write_text("raise SystemExit(9)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ALSOFT_DRIVERS", "none")
    with pytest.raises(doctor.typer.Exit):
        doctor.doctor(as_json=True)
    found = json.loads(capsys.readouterr().out)
    assert (found["ok"], found["can_play"], found["display"]["ok"]) == (True, False, False)
    assert "no sound device" in found["sound"]["detail"]
    assert "silently" in found["sound"]["remedy"]
    assert found["versions"]["pybullet"]
    assert "Bullet" in found["physics"]["detail"]
    assert f"Rapier {found['versions']['rapier3d']}" in found["rapier"]["detail"]


def test_doctor_outlives_a_try_that_crashes_or_hangs(monkeypatch):
    assert doctor._probe("os", "_exit(3)", "Mend it.") == (False, "it crashed with status 3", "Mend it.")
    monkeypatch.setattr(doctor, "_TIMEOUT_S", 0.1)
    assert "no answer" in doctor._probe("time", "sleep(600)", "").detail


def test_a_pipe_gets_utf_8_whatever_the_locale(tmp_path):
    (tmp_path / "s.toml").write_text('extends = "toy-blocks"\nname = "Дракон"', encoding="utf-8")
    narrow = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Дракон" in tabletop("check", tmp_path / "s.toml", env=narrow).stdout


def test_a_file_that_is_open_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 5, Path.replace

    def as_on_windows(draft, path):
        if refusals:
            raise refusals.pop()
        replace(draft, path)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(writing, "_RETRY_PAUSES_S", (0, 0))
    with (
        pytest.raises(InputError, match="open in another program"),
        writing.written_atomically(tmp_path / "a"),
    ):
        pass
    with writing.written_atomically(tmp_path / "a") as draft:
        draft.write_text("new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


def test_bullet_is_given_an_ascii_folder_where_there_is_one(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", r"C:\Users\José\Temp")
    monkeypatch.setenv("PROGRAMDATA", r"C:\ProgramData")
    assert locations.plain_temporary_folder() == r"C:\ProgramData"


@pytest.mark.skipif(not os.path.lexists("/dev/full"), reason="only Linux has a device that is always full")
def test_any_command_says_so_when_its_output_does_not_fit_on_the_disk():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*TABLETOP, "check", "toy-blocks"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 2
    assert done.stderr.startswith("Error: Cannot print") and done.stderr.count("\n") == 1
