"""What counts as a change to a program's own bot."""

import os
import subprocess
import sys

import pytest

from sim.api.bot_digest import bot_digest

HELPER = "LIMIT = 11\n\ndef cap(speed):\n    return min(speed, LIMIT)\n"
SCRIPT = """
import dataclasses, functools, threading
import numpy as np
import sim
import own_helper

LIMBS = {"tail", "head", "leg"}
WEIGHTS = np.array([1.0, 21.0])
UNUSED = 99

@functools.cache
def cached(depth):
    return cached(depth - 1) if depth else 31

@dataclasses.dataclass
class Bot:
    speed: int
    rng: np.random.Generator
    lock = threading.Lock()

    @property
    def haste(self):
        return 41

    def __call__(self, table, extra=51):
        grips = [grip for grip in table.grips() if grip.limb in LIMBS and WEIGHTS.any()]
        return sim.Pull(grips[cached(1)], own_helper.cap(self.speed + self.haste + extra))

def wrapped(inner, bonus):
    return lambda table, **keys: inner(table, bonus, **keys)

bot = functools.partial(wrapped(Bot(61, np.random.default_rng(71)), 81), care=91)
"""


def digest_of(monkeypatch, old="", new=""):
    helper = type(sys)("own_helper")
    exec(HELPER.replace(old, new), vars(helper))
    monkeypatch.setitem(sys.modules, "own_helper", helper)
    script = {"__name__": "own_helper"}
    exec(SCRIPT.replace(old, new), script)
    return bot_digest(script["bot"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((str(number), "7") for number in range(11, 92, 10)),
        ("min(", "max("),
        ('"leg"', '"arm"'),
        (" and ", " or "),
    ],
)
def test_a_change_to_anything_that_a_bot_uses_changes_its_digest(old, new, monkeypatch):
    assert digest_of(monkeypatch, old, new) != digest_of(monkeypatch)


@pytest.mark.parametrize(("old", "new"), [("99", "7"), ("\n\n", "\n\n# A comment\n\n")])
def test_comments_and_unused_values_do_not_count(old, new, monkeypatch):
    assert digest_of(monkeypatch, old, new) == digest_of(monkeypatch)


def test_the_digest_is_the_same_in_every_process(tmp_path):
    (tmp_path / "own_helper.py").write_text(HELPER)
    (tmp_path / "main.py").write_text(f"{SCRIPT}from sim.api.bot_digest import *\nprint(bot_digest(bot))")
    first, second = (
        subprocess.check_output(
            [sys.executable, tmp_path / "main.py"], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
