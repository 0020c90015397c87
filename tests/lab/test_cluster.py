"""A real Dask scheduler and two workers, started here on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client
from helpers import TABLETOP, assert_refused, tabletop, tabletop_json

from sim import open_recording
from tools.desktop import wait_for

SCENE = ["--set", "lizards.count=2", "--eggs", "1"]


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the workers' processes by name."""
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
        start("scheduler", "--port", "0", "--scheduler-file", str(notice))
        address = json.loads(wait_for(lambda: notice.exists() and notice.read_text(), "the scheduler"))[
            "address"
        ]
        yield (
            address,
            {
                name: start("worker", address, "--nthreads", "1", "--no-nanny", "--name", name)
                for name in "ab"
            },
        )


def test_dask_gives_the_local_results_though_a_worker_is_killed_midway(cluster, tmp_path):
    address, workers = cluster
    words = ["stability", *SCENE, "--piles", "6", "--json"]
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)
        with subprocess.Popen(
            [*TABLETOP, *words, "--scheduler", address], stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as run:
            wait_for(lambda: sum(map(bool, client.processing().values())) == 2, "both workers to be busy")
            workers["a"].kill()
            out, errors = run.communicate(timeout=200)
    assert (run.returncode, errors) == (0, b"")
    assert json.loads(out) == tabletop_json(*words[:-1], "--workers", 1)

    # The worker is in another folder, so a recording can only come back over the wire.
    done = tabletop(
        "autoplay", *SCENE, "--json", "--scheduler", address, "--record", "game.mcap", cwd=tmp_path
    )
    assert json.loads(done.stdout) == tabletop_json("autoplay", *SCENE)
    assert open_recording(tmp_path / "game.mcap").complete


def test_an_unreachable_scheduler_is_a_clear_error():
    with socket.socket() as ours:  # bound and not listening, so nothing else can have the port
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert_refused(tabletop("stability", "--scheduler", address), "Cannot reach", address)


@pytest.mark.parametrize("address", ["127.0.0.1", "ftp://127.0.0.1:1", "127.0.0.1:99999", ""])
def test_a_malformed_address_is_refused(address):
    assert_refused(tabletop("autoplay", "--scheduler", address), "a host and a port")
