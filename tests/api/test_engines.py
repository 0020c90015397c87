"""The choice of an engine, in every command and function, and on a computer that has no Rapier."""

import json
import shutil
import subprocess
import sys

import gymnasium
import pytest
from helpers import SAMPLES, TABLETOP
from threadpoolctl import threadpool_info, threadpool_limits

import sim
import sim.envs
from sim.cli import output
from sim.cli.app import app
from sim.lab import requests
from sim.lab.stability import stability
from sim.net.guest import OwnAim
from sim.replay.verify import verify
from sim.session.session import Session
from tools.scripted_guest import ScriptedGuest

BLOCK = str(SAMPLES / "scenes/scene-1-sandbox.toml")
TINY = {"lizards.count": 2, "eggs.count": 1}
TINY_FLAGS = ["--set", "lizards.count=2", "--eggs", "1"]
FRICTION = "materials.table.friction"
QUICK = ["--piles", "1", "--bearings", "1", "--workers", "1"]
COMMANDS = [
    ["check", BLOCK],
    ["simulate", BLOCK, "--seconds", "0.1"],
    ["topple", BLOCK, "--bearings", "1"],
    ["stability", BLOCK, *QUICK, "--metrics", "height_mm", "--against-set", f"{FRICTION}=0.9"],
    ["sweep", BLOCK, *QUICK, "--metrics", "height_mm", "--vary", f"{FRICTION}=0.4,0.5"],
    ["tune", BLOCK, *QUICK, "--target", "height_mm=max", "--vary", f"{FRICTION}=0.4:0.5", "--trials", "1"],
    ["autoplay", *TINY_FLAGS],
]


def run(*words):
    app(list(map(str, words)), standalone_mode=False)


def hide_rapier(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("sim.engine.rapier.")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "rapier3d", None)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A game on Rapier, in which the first turn was played, undone and played again."""
    path = tmp_path_factory.mktemp("rapier") / "game.mcap"
    with sim.Table(players=["bot:careful"] * 2, record=path, overrides=TINY, engine="rapier") as table:
        table.play()
        first = table.poses
        table.undo()
        table.play()
        assert table.poses == first
    return path


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: words[0])
def test_a_command_runs_on_the_chosen_engine_alone_and_names_it(words, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    if words[0] != "tune":  # It confirms its winner on PyBullet.
        monkeypatch.setattr("sim.engine.bullet.backend.BulletBackend.__init__", None)
    run(*words, "--engine", "rapier", "--json")
    found = json.loads(capsys.readouterr().out)
    assert found["engine"] == found.get("against", found)["engine"] == "rapier"


def test_the_keyword_overrides_the_scene_and_text_and_reports_name_the_engine(capsys, tmp_path):
    scene = sim.load_scene(BLOCK, {"physics.engine": "rapier"})
    keys = {"piles": 1, "metrics": "height_mm"}
    assert sim.stability(scene, **keys).to_dict()["engine"] == "rapier"
    found = sim.stability(scene, against=scene, engine="pybullet", **keys).to_dict()
    assert found["engine"] == found["against"]["engine"] == "pybullet"
    run(*COMMANDS[3], "--engine", "rapier", "--report", tmp_path / "r.html")
    text, page = capsys.readouterr().out, (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Engine: Rapier." in text
    assert "--engine rapier --seed SEED" in text
    assert "Engine: Rapier." in page
    assert "Bullet" not in page


def test_a_study_goes_on_only_on_its_own_engine(tmp_path):
    keys = {"metrics": "height_mm", "study": tmp_path / "s.db", "workers": 1}
    sim.stability(BLOCK, piles=1, engine="rapier", **keys)
    assert len(sim.stability(BLOCK, piles=2, engine="rapier", **keys).rows) == 2
    with pytest.raises(sim.StudyError, match=r"physics\.engine from rapier to pybullet"):
        sim.stability(BLOCK, piles=2, **keys)


def test_a_recording_on_rapier_resumes_and_verifies(recorded, tmp_path):
    path = shutil.copy(recorded, tmp_path / "game.mcap")
    with Session.resumed(sim.open_recording(path), path) as session:
        while not session.over:
            session.step()
    recording = sim.open_recording(path)
    assert verify(recording).ok
    assert recording.turns > 1
    assert all("Rapier" in take.start.engine for take in recording.takes)


def test_a_game_is_hosted_on_rapier(tmp_path):
    words = ["host", "--no-window", "--listen", "127.0.0.1:0", "--players", "guest,bot:careful"]
    words += ["--set", "lizards.count=1", "--eggs", "0", "--engine", "rapier"]
    with subprocess.Popen([*TABLETOP, *words], stdout=subprocess.PIPE, encoding="utf-8") as host:
        try:
            guest = ScriptedGuest(host.stdout.readline().strip(), "Ann")
            guest.wait_for_my_move()
            while not guest.started.checkpoint.turns:
                guest.make_a_move()
            assert guest.link.setup().layout.physics.engine == "rapier"
            guest.link.close()
        finally:
            host.kill()


def test_the_environments_take_an_engine(monkeypatch):
    monkeypatch.setattr("sim.engine.bullet.backend.BulletBackend.__init__", None)
    with gymnasium.make("DreamingDragon-v0", overrides=TINY, engine="rapier") as env:
        _, info = env.reset(seed=0)
        assert "eggs" in env.step(info["action_mask"].argmax())[-1]
    with gymnasium.make("Pincher-v0", overrides=TINY, engine="rapier") as env:
        env.reset(seed=0)
        assert not env.step([0, 0, -1, 0, 0, 1])[2]
    for env in (
        sim.envs.dreaming_dragon_env(overrides=TINY, engine="rapier"),
        sim.envs.conan_env(engine="rapier"),
    ):
        env.reset(seed=0)
        env.step(env.last()[0]["action_mask"].argmax())
        env.close()


@pytest.mark.parametrize("words", [*COMMANDS, ["screenshot"], ["play"], ["host"]], ids=lambda words: words[0])
def test_without_rapier_the_flag_is_refused_before_any_work(words, monkeypatch, tmp_path):
    hide_rapier(monkeypatch)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(sim.InputError, match=r"Rapier is not installed.*builds only for.*pybullet"):
        run(*words, "--engine", "rapier")
    assert list(tmp_path.iterdir()) == []


def test_without_rapier_its_recordings_play_back_and_its_scenes_run_on_pybullet(
    recorded, monkeypatch, tmp_path
):
    hide_rapier(monkeypatch)
    recording = sim.open_recording(recorded)
    assert len(recording.poses().positions_mm) > 60
    run("replay", "info", recorded)
    run("replay", "export", recorded, "--out", tmp_path / "poses.csv")
    OwnAim(recording.setup, recording.history[0])  # A guest can join a host that has Rapier.
    for words, verb in ((["replay", "verify"], "verified"), (["play", "--resume"], "resumed")):
        with pytest.raises(sim.InputError, match=f"watched but not {verb}. Rapier is not installed"):
            run(*words, recorded)
    run("simulate", BLOCK, "--seconds", 0, "--set", "physics.engine=rapier", "--engine", "pybullet")


def test_a_call_uses_one_blas_thread_and_restores_the_programs_setting():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    def bot(table):
        grip = table.grips()[0]
        seen.append(threads())
        return grip

    seen = []
    with threadpool_limits(2, "blas"), sim.Table(players=[bot, "Bo"], overrides=TINY) as table:
        table.play()
        assert (seen, threads()) == ([{1}], {2})


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({}, "It would go faster with --engine rapier and --workers 3."),
        ({"engine": "rapier"}, "It would go faster with --workers 3."),
        ({"metrics": "mass_g", "piles": 1}, ""),
    ],
)
def test_a_long_command_shows_the_time_left_and_says_once_what_would_help(keys, advice, monkeypatch, capsys):
    clock = iter(range(0, 10_000, 100))
    monkeypatch.setattr("sim.lab.run.runner.cores", lambda: 8)
    monkeypatch.setattr(output, "monotonic", lambda: next(clock))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    request = requests.StabilityRequest(BLOCK, **{"piles": 3, "metrics": "height_mm", "workers": 1} | keys)
    stability(request, requests.Feedback(progress=lambda *steps: output.progress("Measuring", *steps)))
    shown = capsys.readouterr().err
    assert shown.count("It would go faster") == bool(advice)
    assert advice in shown
    assert ("about 3 min left" in shown) == bool(advice)
