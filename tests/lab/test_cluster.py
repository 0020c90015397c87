"""A real Dask scheduler and two workers, started here on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from functools import partial

import pytest
from distributed import Client
from helpers import TABLETOP, assert_refused, tabletop
from lab_helpers import BLOCK, QUICK, autoplay, stability, stored, tune

from sim import open_recording
from sim.errors import InputError
from sim.scene.load import load_scene
from tools.desktop import wait_for

KEYS = ["lizards.count=2", "eggs.count=1"]
SCENE = [word for key in KEYS for word in ("--set", key)]


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the processes by name: the scheduler and the workers a and b."""
    with ExitStack() as stack:

        def start(role, *words):
            home = tmp_path / f"{role}-{words[-1]}".replace("/", "_")[-40:]
            home.mkdir()
            command = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0", *words]
            process = stack.enter_context(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        notice = tmp_path / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", str(notice))
        address = json.loads(wait_for(lambda: notice.exists() and notice.read_text(), "the scheduler"))[
            "address"
        ]
        yield (
            address,
            {name: start("worker", address, "--nthreads", "1", "--no-nanny", "--name", name) for name in "ab"}
            | {"scheduler": scheduler},
        )


def test_dask_gives_the_local_results_and_loses_none_to_a_killed_worker_or_scheduler(cluster, tmp_path):
    address, processes = cluster
    words = ["stability", *SCENE, *QUICK, "--piles", "6", "--json"]
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)
        with subprocess.Popen(
            [*TABLETOP, *words, "--scheduler", address], stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as run:
            wait_for(lambda: sum(map(bool, client.processing().values())) == 2, "both workers to be busy")
            processes["a"].kill()
            out, errors = run.communicate(timeout=200)
    assert (run.returncode, errors) == (0, b"")
    local = stability(load_scene(overrides=KEYS), piles=6, metrics=["tilt_deg"], bearings=1, workers=1)
    assert json.loads(out) == local.to_dict()

    # The worker is in another folder, so a recording can only come back over the wire.
    done = tabletop(
        "autoplay", *SCENE, "--json", "--scheduler", address, "--record", "game.mcap", cwd=tmp_path
    )
    assert json.loads(done.stdout) == autoplay(load_scene(overrides=KEYS)).to_dict()
    assert open_recording(tmp_path / "game.mcap").complete

    on_rapier = partial(autoplay, load_scene(overrides=KEYS), engine="rapier")
    assert on_rapier(scheduler=address).to_dict() == on_rapier().to_dict()

    search = partial(tune, load_scene(BLOCK), ["pieces.0.box_mm.2=4:9"], ["height_mm=8"], trials=13, piles=1)
    assert search(scheduler=address).to_dict() == search(workers=1).to_dict()

    study = tmp_path / "s.db"
    words = ["stability", BLOCK, *QUICK, "--piles", "300", "--study", study, "--json", "--scheduler", address]
    with subprocess.Popen(
        [*TABLETOP, *words], stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
    ) as run:
        wait_for(lambda: stored(study) >= 2, "some piles")
        processes["scheduler"].kill()
        out, errors = run.communicate(timeout=200)
    assert (run.returncode, errors.count("\n")) == (2, 1)
    assert "stopped answering" in errors
    assert json.loads(out)["interrupted"]
    assert len(json.loads(out)["piles"]) == stored(study) >= 2


def test_an_unreachable_scheduler_is_a_clear_error():
    with socket.socket() as ours:  # bound and not listening, so nothing else can have the port
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert_refused(tabletop("stability", "--scheduler", address), "Cannot reach", address)


@pytest.mark.parametrize("address", ["127.0.0.1", "ftp://127.0.0.1:1", "127.0.0.1:99999", ""])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(InputError, match="a host and a port"):
        autoplay(load_scene(), scheduler=address)
