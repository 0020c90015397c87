"""A real host on loopback whose simulation's process dies."""

from contextlib import closing

import psutil

from sim import open_recording
from sim.live.protocol import Failed
from sim.net.hosting import Hosting, HostingPlan
from sim.net.invitation import Address
from sim.scene.load import load_scene
from tools.desktop import after_turns, wait_for
from tools.scripted_guest import ScriptedGuest


def test_guests_come_back_by_themselves_when_the_game_is_resumed(tmp_path):
    record, others = tmp_path / "g.mcap", set(psutil.Process().children())
    plan = HostingPlan.new(load_scene("conan-dragon"), ["guest", "bot:random"], record, Address())
    with closing(Hosting(plan, None)) as hosting:
        bo = ScriptedGuest(hosting.invitation, "Bo")
        first = bo.wait_for_my_move()
        after_turns(record, 0)
        (simulation,) = set(psutil.Process().children()) - others
        simulation.kill()
        wait_for(lambda: hosting.has_ended, "the host to stop")
        assert any(isinstance(each, Failed) for each in hosting.received())
    with (
        closing(bo.link),
        closing(Hosting(HostingPlan.resuming(open_recording(record), None, None, False), None)),
    ):
        bo.wait_until(lambda: bo.started is not first)
        assert bo.started.yours and not any(isinstance(each, Failed) for each in bo.heard)
