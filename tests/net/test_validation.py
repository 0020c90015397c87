"""What a guest makes of a host's messages that are well typed, but that no game could send."""

import numpy as np
import pytest

from sim.core.definition import Hint, lay_out_for_play, start_game
from sim.core.records import Event, Player
from sim.engine.impacts import Impact
from sim.engine.inputs import PincherCommand
from sim.live import protocol as p
from sim.live.drop_lines import DropLine
from sim.net.validation import HostValidator
from sim.pincher.pointer import Aim
from sim.replay.format import Cause, Setup
from sim.scene.load import load_scene

SCENE = load_scene(overrides=["lizards.count=1", "eggs.count=0"])
LAYOUT = lay_out_for_play(SCENE)
LIZARD = LAYOUT.moving[0].name
POSES = np.tile([0, 0, 90, 0, 0, 0, 1.0], (len(LAYOUT.rows), 1))
FRAME = p.Frame(1, POSES)


def started(*names):
    players = [Player(name=name) for name in names]
    checkpoint = start_game(SCENE, 0, LAYOUT).first_checkpoint(players, {LIZARD: (0, 0, 90, 0, 0, 0, 1)})
    return p.MoveStarted(checkpoint, Cause.SET_UP, POSES, [], False, 0, True)


@pytest.fixture
def validator():
    validator = HostValidator(p.Welcome(Setup(started="", seed=0, scene=SCENE, layout=LAYOUT)))
    validator.checked(started("Ann", "Bo"))
    return validator


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (p.Impacts([Impact("jaw-1", 1, False)]), "table lacks"),
        (p.Impacts([Impact(LIZARD, -1, False)]), "impacts are impossible"),
        (p.Impacts([Impact(LIZARD, 1, False)] * 1000), "impacts are impossible"),
        (started("Ann", "Bo")._replace(over=True), "game is over"),
        (started("Ann", "Bo")._replace(mover=7), "whose move"),
        (started("Ann", "Bo", "Cy"), "seats have changed"),
        (started("A" * 10**5, "Bo"), "too long"),
        (FRAME._replace(tick=-1), "clock"),
        (FRAME._replace(aim=Aim(PincherCommand(0, 0, 0, 0, 0), "jaw-2")), "table lacks"),
        (FRAME._replace(held="unicorn"), "table lacks"),
        (FRAME._replace(aim=Aim(PincherCommand(1e300, 0, 0, 0, 0), LIZARD)), "marks"),
        (FRAME._replace(aim=Aim(PincherCommand(0, 0, 0, 0, 0), moved_from=(1e300, 0, 0))), "marks"),
        (FRAME._replace(aim=Aim(PincherCommand(0, 0, 0, 0, 0), pushed=("unicorn",))), "table lacks"),
        (FRAME._replace(aim=Aim(PincherCommand(0, 0, 0, 0, 0), pushed=(LIZARD,) * 1000)), "pushes more"),
        (FRAME._replace(drop_lines=(DropLine((0, 0, 9), 0, 1e300),)), "marks"),
        (FRAME._replace(drop_lines=(DropLine((0, 0, 9), 0, 1),) * 1000), "marks"),
        (Event(kind="fell", text="x" * 10**5), "too long"),
        (p.Company((p.Person("", 10**5000, "awaited"),), True), "people"),
        (p.Company((p.Person("Ann", None, "watching"),) * 1000, True), "people"),
        (p.Company((), True, hand="x" * 10**5), "people"),
        (Hint(LIZARD, 1, 0), "own hints"),
    ],
    ids=lambda each: each if isinstance(each, str) else type(each).__name__,
)
def test_a_senseless_message_is_refused(validator, message, cause):
    with pytest.raises(ValueError, match=cause):
        validator.checked(message)


def test_a_notice_is_one_plain_line_that_is_never_printed(validator):
    notice = validator.checked(p.Notice("Hi\x1b[2J\nthere", is_warning=True))
    assert notice == p.Notice("Hi [2J there", is_warning=False)


def test_the_score_in_the_title_is_worked_out_and_not_taken_on_trust(validator):
    told = started("Ann", "Bo")._replace(score_lines=["x" * 10**6])
    assert validator.checked(told).score_lines == ["Ann 0", "Bo 0"]
