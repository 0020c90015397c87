"""Real child processes. The functions that they run are in this module."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from sim.processes import Child

ROOT = Path(__file__).parents[1]


def echo(parent):
    while True:
        message = parent.receive()
        os.write(1, b"a driver's chatter\n")
        parent.send((os.getpid(), message))


def crash(parent):
    parent.receive()
    os._exit(3)


def hang(parent):
    parent.send(os.getpid())
    time.sleep(60)


def finish_alone(parent):
    out = parent.receive()
    with pytest.raises(EOFError):
        parent.receive()
    time.sleep(0.2)
    out.touch()


def ends(pid):
    for _ in range(400):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_messages_arrive_whole_whatever_the_child_prints_and_a_forgotten_child_ends():
    child = Child(__name__, "echo")
    for message in (None, b"", os.urandom(3_000_000)):
        pid, answer = child.ask(message, 60)
        assert answer == message
    del child
    assert ends(pid)


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
def test_a_child_ignores_ctrl_c_even_while_it_loads():
    child = Child(__name__, "echo")
    os.kill(child._process.pid, signal.SIGINT)
    os.kill(child.ask(1, 60)[0], signal.SIGINT)
    assert child.ask(2, 60)[1] == 2


def test_a_crash_is_told_from_a_hang():
    crashing, hanging = Child(__name__, "crash"), Child(__name__, "hang")
    with pytest.raises(EOFError):
        crashing.ask(1, 60)
    assert crashing.close(30) == 3
    hanging.ask(1, 60)
    with pytest.raises(TimeoutError):
        hanging.ask(2, 0.1)
    hanging.close()
    assert not hanging.is_alive
    with pytest.raises(BrokenPipeError):
        hanging.send(3)


def test_children_die_with_a_script_that_has_no_main_guard_unless_they_are_to_outlive_it(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import os, pathlib, sys\n"
        f"sys.path.insert(0, {str(ROOT)!r})\n"
        "from sim.processes import Child\n"
        "busy = Child('tests.test_processes', 'hang')\n"
        "print(busy.ask(1, 60), flush=True)\n"
        "Child('tests.test_processes', 'finish_alone', None).send(pathlib.Path('done'))\n"
        "os._exit(0)\n"
    )
    # This waits for the children too, since they hold stderr open.
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=50)
    assert ends(int(done.stdout)) and not done.stderr
    assert (tmp_path / "done").exists()
