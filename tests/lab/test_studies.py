"""Nothing finished is lost: Ctrl+C, killed processes, and the study file."""

import _thread
import csv
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, contextmanager

import psutil
import pytest
from helpers import SAMPLES, TABLETOP, tabletop
from lab_helpers import BLOCK, QUICK, autoplay, make_up_piles, stability, stored, sweep, tune

from sim import open_recording
from sim.cli.lab import subject_from
from sim.errors import InputError, StudyError
from sim.files.locations import cache_folder
from sim.lab import autoplay as games
from sim.lab import subject as subjects
from sim.lab.run.study import FORMAT
from sim.lab.run.workers import local_workers
from sim.scene.load import load_scene
from tools.desktop import wait_for

FRICTION = "materials.wood.friction"
LONE = ["lizards.count=1", "eggs.count=0"]


@contextmanager
def running(*words, cwd):
    """A command in a process group of its own, as a terminal starts it."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*TABLETOP, *map(str, words), "--json"], cwd=cwd, process_group=0, **pipes) as run:
        try:
            yield run
        finally:
            run.kill()


def heights(scene, study, piles=2, **keys):
    return stability(scene, piles=piles, metrics=["height_mm"], study=study, workers=1, **keys).to_dict()


def resume_sample(path, overrides=LONE, **keys):
    """Go on with the command that made the sample studies."""
    warnings, subject = [], subject_from("dreaming-dragon", overrides, ())
    keys = {"trials": 5, "piles": 1, "workers": 1, "study": path, "warn": warnings.append} | keys
    return tune(subject, ["lizards.scale=0.6:1.4"], ["height_mm=max"], **keys), warnings


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl+C to a process group")
@pytest.mark.parametrize(
    ("command", "scene", "flags", "kind"),
    [
        ("stability", BLOCK, f"{' '.join(QUICK)} --piles 5000", "pile"),
        ("sweep", BLOCK, f"{' '.join(QUICK)} --vary {FRICTION}=0.2,0.4 --piles 2500", "pile"),
        ("autoplay", "conan-dragon", "--players bot:random,bot:random --games 5000", "game"),
        ("tune", BLOCK, f"--vary {FRICTION}=0.2:1 --target height_mm=9 --piles 1 --trials 5000", "trial"),
    ],
    ids=["stability", "sweep", "autoplay", "tune"],
)
def test_ctrl_c_gives_the_figures_so_far_and_writes_every_output_marked(
    command, scene, flags, kind, tmp_path
):
    flag, written = ("--out", "out.toml") if command == "tune" else ("--csv", "out.csv")
    words = [command, scene, *flags.split(), flag, written]
    workers = 2 if command == "stability" else 1
    with running(*words, "--study", "s.db", "--report", "r.html", "--workers", workers, cwd=tmp_path) as run:
        wait_for(lambda: stored(tmp_path / "s.db", kind) >= 2, "some results")
        os.killpg(run.pid, signal.SIGINT)
        out, errors = run.communicate(timeout=60)
    result = json.loads(out)
    assert (run.returncode, errors, result["interrupted"]) == (130, "", True)
    of_points = [pile for point in result.get("points", ()) for pile in point["piles"]]
    finished = result.get("piles") or result.get("games") or result.get("history") or of_points
    assert 2 <= stored(tmp_path / "s.db", kind) <= len(finished) < 5000
    assert f"Interrupted: these figures are from {len(finished)} of" in (tmp_path / "r.html").read_text(
        "utf-8"
    )
    text = (tmp_path / written).read_text(encoding="utf-8")
    if written.endswith(".csv"):
        assert [row["interrupted"] for row in csv.DictReader(text.splitlines())] == ["True"] * len(finished)
    else:
        assert "interrupted" in text
        assert load_scene(tmp_path / written).materials["wood"].friction == result["best"][FRICTION]
        assert not result["reached"]


def test_a_killed_worker_is_replaced_and_after_a_killed_parent_the_same_command_goes_on(tmp_path):
    study = tmp_path / "odd ?#%.db"
    words = ["stability", BLOCK, *QUICK, "--piles", 16, "--study", study]
    with running(*words, "--workers", 2, cwd=tmp_path) as run:
        wait_for(lambda: stored(study), "a pile")
        next(
            each for each in psutil.Process(run.pid).children() if "popen_loky" in " ".join(each.cmdline())
        ).kill()
        before = stored(study)
        wait_for(lambda: stored(study) >= before + 3, "more piles")
        children = psutil.Process(run.pid).children()
        run.kill()
    wait_for(lambda: not any(map(is_alive, children)), "the workers to stop")
    assert before + 3 <= stored(study) < 16
    done = tabletop(*words, "--workers", 1, "--json")
    unbroken = stability(load_scene(BLOCK), piles=16, metrics=["tilt_deg"], bearings=1, workers=1)
    assert (done.stderr, json.loads(done.stdout)) == ("", unbroken.to_dict())


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_ctrl_c_is_seen_where_it_cannot_interrupt_a_wait(tmp_path):
    def job(finished):
        time.sleep(30)
        finished.touch()

    with pytest.raises(KeyboardInterrupt), local_workers(2, 2) as workers:
        list(workers(abs, [1]))
        threading.Timer(0.3, _thread.interrupt_main).start()  # As on Windows, this only sets a flag.
        list(workers(job, [tmp_path / "finished"]))
    assert not (tmp_path / "finished").exists()


def test_a_job_that_always_kills_its_worker_is_given_up():
    with local_workers(2, 2) as workers, pytest.raises(InputError, match="keep being killed"):
        list(workers(os._exit, [1]))


@pytest.mark.parametrize("fault", [KeyboardInterrupt, InputError("The cluster is lost.")])
@pytest.mark.parametrize(
    ("command", "stop_at"),
    [
        (lambda scene, **keys: stability(scene, piles=4, against=scene, **keys), 5),
        (lambda scene, **keys: sweep(scene, {FRICTION: [0.1, 0.2]}, piles=4, **keys), 5),
        (lambda scene, **keys: tune(scene, [f"{FRICTION}=0:1"], ["tilt_deg=12"], trials=12, **keys), 38),
        (lambda scene, **keys: tune(scene, [f"{FRICTION}=0:1"], ["tilt_deg=12"], trials=2, **keys), 12),
    ],
    ids=["stability", "sweep", "search", "check"],
)
def test_a_stopped_command_goes_on_to_the_unbroken_result_and_repeats_no_pile(
    command, stop_at, fault, monkeypatch, tmp_path
):
    def world(job):
        if len(jobs) == stop_at:
            raise fault
        return {"tilt_deg": 40 * job.layout.materials["wood"].friction + job.seed % 3}

    jobs, scene = make_up_piles(monkeypatch, world), load_scene(BLOCK)
    stopped = command(scene, study=tmp_path / "s.db", workers=1)
    assert stopped.to_dict()["interrupted"]
    assert stopped.interruption.error == (None if fault is KeyboardInterrupt else str(fault))
    resumed, in_all = command(scene, study=tmp_path / "s.db", workers=1).to_dict(), len(jobs)
    shutil.rmtree(cache_folder(), ignore_errors=True)  # Otherwise a baseline would be recalled.
    assert resumed == command(scene, workers=1).to_dict()
    assert in_all == len(jobs) - in_all + 1


def test_recorded_games_go_on_past_the_files_that_they_have_written(monkeypatch, tmp_path):
    def stop_after_recording(*given, seed, plain=games.play_out, **keys):
        game = plain(*given, seed=seed, **keys)
        if seed == 1:
            raise KeyboardInterrupt
        return game

    keys = {"games": 2, "record": tmp_path / "g.mcap", "study": tmp_path / "s.db", "workers": 1}
    with monkeypatch.context() as patch:
        patch.setattr(games, "play_out", stop_after_recording)
        assert len(autoplay(load_scene(overrides=LONE), **keys).games) == 1
    assert len(autoplay(load_scene(overrides=LONE), warn=pytest.fail, **keys).games) == 2
    assert [open_recording(tmp_path / f"g-{number}.mcap").setup.seed for number in (1, 2)] == [0, 1]


def test_a_studys_finished_games_are_recorded_under_a_new_name_and_never_over_another_file(tmp_path):
    def play(name, **keys):
        keys |= {"record": tmp_path / name, "study": tmp_path / "s.db", "warn": pytest.fail}
        return autoplay(load_scene(overrides=LONE), **keys).to_dict()

    assert play("a.mcap") == play("b.mcap") == play("b.mcap")
    assert open_recording(tmp_path / "b.mcap").history == open_recording(tmp_path / "a.mcap").history
    play("other.mcap", seed=1)
    with pytest.raises(InputError, match="already exists"):
        play("other.mcap")


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_study_notices_that_its_scene_extends_another(upgraded, monkeypatch, tmp_path):
    def measure(base):
        (tmp_path / "mine.toml").write_text(f'extends = "{base}"\nname = "Mine"')
        return heights(subject_from(str(tmp_path / "mine.toml"), [], ()), tmp_path / "s.db")

    make_up_piles(monkeypatch, lambda job: {"height_mm": 1})
    measure("easy")
    if upgraded:
        monkeypatch.setattr("sim.lab.run.study.build_fingerprints", lambda _: "a later version")
    with pytest.raises(StudyError, match="extends from easy to hard"):
        measure("hard")


def test_a_study_notices_an_edit_of_a_built_in_scene(monkeypatch, tmp_path):
    make_up_piles(monkeypatch, lambda job: {"height_mm": 1})
    subject = subject_from("easy", [], ())
    heights(subject, tmp_path / "s.db")
    with pytest.raises(StudyError, match=r"eggs\.count from 15 to 3"):
        heights(subject._replace(scene=load_scene("easy", ["eggs.count=3"])), tmp_path / "s.db")


def test_release_2s_study_of_a_loaded_scene_resumes_on_the_scene_that_it_was_made_with(monkeypatch, tmp_path):
    jobs, warnings = make_up_piles(monkeypatch, lambda job: {"height_mm": 1}), []
    path = shutil.copy(SAMPLES / "studies/study-2-python.db", tmp_path / "s.db")
    found = heights(load_scene(overrides=LONE), path, warn=warnings.append)
    assert found["summary"]["built"] == 2 and found["piles"][0]["height_mm"] > 1
    assert [(job.seed, job.scene.materials["egg"].spin_damping_per_s) for job in jobs] == [(1, 0.7)]
    assert "materials.egg.spin_damping_per_s from 0.7 to 0" in warnings[0]


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["lizards.count=1"], "eggs.count from 0 to 15"),
        ([*LONE, "materials.egg.friction=0.11"], "materials.egg.friction from"),
        ([*LONE, "materials.egg.spin_damping_per_s=3"], "materials.egg.spin_damping_per_s from 0.7 to 3"),
    ],
)
def test_release_2s_study_of_a_loaded_scene_refuses_the_users_own_change(overrides, cause, tmp_path):
    path = shutil.copy(SAMPLES / "studies/study-2-python.db", tmp_path / "s.db")
    with pytest.raises(StudyError, match=rf"settings \({cause}[^,]*\)"):
        heights(load_scene(overrides=overrides), path)


def test_a_study_of_a_loaded_scene_outlives_a_later_change_of_the_built_in_scenes(monkeypatch, tmp_path):
    def later(name="dreaming-dragon", overrides=()):
        return load_scene(name, ["table.size_mm=[3000, 3000]", *overrides])

    jobs, warnings = make_up_piles(monkeypatch, lambda job: {"height_mm": 1}), []
    heights(load_scene(overrides=LONE), tmp_path / "s.db", piles=1)
    monkeypatch.setattr("sim.lab.run.study.build_fingerprints", lambda _: "a later version")
    monkeypatch.setattr(subjects, "load_scene", later)
    with pytest.raises(StudyError, match=r"\(eggs\.count from 0 to 15\)"):
        heights(later(overrides=["lizards.count=1"]), tmp_path / "s.db")
    heights(later(overrides=LONE), tmp_path / "s.db", warn=warnings.append)
    assert [job.scene for job in jobs] == [load_scene(overrides=LONE)] * 2
    assert "goes on with the scene that it was made with" in warnings[0]


def test_a_study_from_before_there_were_shares_resumes_and_gains_them(monkeypatch, tmp_path):
    def measure():
        return stability(load_scene(), piles=2, bot="hasty", study=tmp_path / "s.db", workers=1).to_dict()

    jobs = make_up_piles(monkeypatch, lambda job: {"eggs_lost": 3})
    with monkeypatch.context() as earlier:
        earlier.setattr("sim.lab.measure.procedure.shares_of", lambda scene: {})
        assert "eggs_lost_share" not in measure()["piles"][0]
    assert (measure()["summary"]["eggs_lost_share"]["mean"], len(jobs)) == (0.2, 2)


def test_a_second_command_is_kept_out_of_a_study_in_use(monkeypatch, tmp_path):
    def world(job):
        with pytest.raises(StudyError, match="in use"):
            heights(job.scene, tmp_path / "s.db")
        return {"height_mm": 1}

    make_up_piles(monkeypatch, world)
    assert heights(load_scene(BLOCK), tmp_path / "s.db")["summary"]["built"] == stored(tmp_path / "s.db") == 2


def test_a_study_takes_more_piles_and_refuses_other_settings_by_name(tmp_path):
    study, path = tmp_path / "s.db", shutil.copy(BLOCK, tmp_path / "b.toml")
    heights(subject_from(str(path), ["placement_error_mm=1"], ()), study)
    assert (
        heights(subject_from(str(path), ["placement_error_mm=1"], ()), study, piles=3)["summary"]["built"]
        == 3
    )
    with pytest.raises(StudyError, match=r"placement_error_mm from 1 to 0\.2"):
        heights(subject_from(str(path), [], ()), study)
    path.write_text(path.read_text().replace("0.7", "0.9"))
    with pytest.raises(StudyError, match=r"--bearings, materials\.wood\.density_g_cm3 from 0\.7 to 0\.9"):
        heights(subject_from(str(path), ["placement_error_mm=1"], ()), study, bearings=2)
    with pytest.raises(StudyError, match="made by stability"):
        sweep(load_scene(BLOCK), {FRICTION: [1]}, study=study)


@pytest.mark.parametrize("sample", ["study-1.db", "study-2.db"])
def test_a_sample_study_resumes_on_the_scene_that_it_was_made_with(sample, tmp_path):
    path = shutil.copy(SAMPLES / "studies" / sample, tmp_path / "s.db")
    result, warnings = resume_sample(path)
    assert (len(result.trials), result.reached, stored(path, "trial")) == (5, True, 2 if "1" in sample else 5)
    assert any("another version" in warning for warning in warnings)
    if sample == "study-1.db":
        assert [trial.settings["lizards.scale"] for trial in result.trials[:3]] == [1.039, 0.9336, 0.9488]
        assert result.scene.physics.steps_per_second == 180 != load_scene().physics.steps_per_second
        assert "physics.steps_per_second from 180 to" in warnings[0]
    assert resume_sample(path)[0].to_dict() == result.to_dict()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"seed": 1}, "--seed"),
        ({"overrides": ["lizards.count=1", "eggs.count=15"]}, "eggs.count from 0 to 15"),
    ],
)
def test_a_format_1_study_refuses_other_settings_by_name_and_is_not_touched(keys, cause, tmp_path):
    path = shutil.copy(SAMPLES / "studies/study-1.db", tmp_path / "s.db")
    with pytest.raises(StudyError, match=cause):
        resume_sample(path, **keys)
    assert path.read_bytes() == (SAMPLES / "studies/study-1.db").read_bytes()


@pytest.mark.parametrize(
    ("sample", "damage", "cause"),
    [
        ("study-1.db", "UPDATE alembic_version SET version_num = 'v9'", "another version of Optuna"),
        ("study-1.db", "UPDATE version_info SET schema_version = 99", "another version of Optuna"),
        ("study-1.db", "DROP TABLE trial_params", "damaged"),
        ("study-1.db", "DELETE FROM trial_user_attributes WHERE key = 'mean'", "damaged"),
        ("study-1.db", "UPDATE trial_user_attributes SET value_json = '[1]'", "damaged"),
        ("study-1.db", "UPDATE trial_params SET param_value = 'x'", "damaged"),
        ("study-2.db", "UPDATE results SET json = replace(json, '0', '1') WHERE key = 'trial 1'", "damaged"),
        ("study-2.db", "DELETE FROM results WHERE key = 'plan'", "damaged"),
        ("study-2.db", "ALTER TABLE results RENAME TO notes", "not a study"),
        ("study-1.db", lambda data: data[: len(data) // 2], "damaged"),
        ("study-2.db", lambda data: data[:4096] + bytes(len(data) - 4096), "damaged"),
        ("study-2.db", lambda data: b"notes " * 100, "not a study"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_and_not_touched(sample, damage, cause, tmp_path):
    path = shutil.copy(SAMPLES / "studies" / sample, tmp_path / "s.db")
    if callable(damage):
        path.write_bytes(damage(path.read_bytes()))
    else:
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(damage)
    before = path.read_bytes()
    with pytest.raises(StudyError, match=cause):
        resume_sample(path)
    assert path.read_bytes() == before


def test_a_newer_study_asks_for_an_upgrade(monkeypatch, tmp_path):
    monkeypatch.setattr("sim.lab.run.study.FORMAT", FORMAT - 1)
    with pytest.raises(StudyError, match="newer version"):
        resume_sample(shutil.copy(SAMPLES / "studies/study-2.db", tmp_path / "s.db"))
