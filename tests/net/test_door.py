"""A real table on loopback whose game never starts: what its server refuses, and what a guest does."""

import asyncio
import io
import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, closing, contextmanager

import numpy as np
import psutil
import pytest
from helpers import SAMPLES, TABLETOP, assert_refused, tabletop
from PIL import Image
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve

from sim.core.definition import start_game
from sim.core.records import Event
from sim.engine.impacts import Impact
from sim.engine.visual_mesh import Texture, VisualMesh, pack
from sim.errors import InputError
from sim.live import protocol as p
from sim.live.codec import Encoder
from sim.net import guest, invitation, limits
from sim.net.guest import Guest
from sim.net.hosting import Hosting, HostingPlan
from sim.net.invitation import Address, Invitation
from sim.net.keys import HostedGame, JoinedGame, keep_joined, last_joined, ticket_for
from sim.replay.format import Cause
from sim.replay.storage import recordings_folder
from sim.scene.load import load_scene
from sim.session.headless import ONLOOKER
from tools.delaying_proxy import DelayingProxy
from tools.desktop import wait_for, xvfb
from tools.scripted_guest import ScriptedGuest

SCENE = load_scene(overrides=["lizards.count=1", "eggs.count=0"])


@pytest.fixture
def plan(tmp_path):
    return HostingPlan.new(SCENE, ["guest"] * 3, tmp_path / "g.mcap", Address())


@pytest.fixture
def table(plan):
    with closing(Hosting(plan, None)) as hosting:
        yield hosting


def hello(name="Bo", **changes):
    return json.dumps(
        {"type": "Hello", "version": p.VERSION, "name": name, "watching": True, "ticket": "0" * 64} | changes
    )


def until_closed(connection):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            connection.recv(timeout=30)
    return closed.value.rcvd


def refusal(text, name="Bo"):
    with pytest.raises(InputError) as refused:
        Guest(Invitation.parsed(text), name).setup(wait=True)
    return str(refused.value)


def test_it_listens_on_loopback_alone_and_only_while_it_hosts(tmp_path):
    def listening():
        return {each.laddr for each in psutil.Process().net_connections() if each.status == "LISTEN"}

    before = listening()
    with closing(Hosting(HostingPlan.new(SCENE, ["guest"], tmp_path / "g.mcap", Address()), None)) as hosting:
        assert listening() - before == {("127.0.0.1", hosting.address.port)}
    assert listening() <= before


def test_the_welcome_holds_neither_the_seed_nor_the_hosts_folders(gem_scene, tmp_path):
    scene = load_scene(gem_scene)
    plan = HostingPlan.new(scene, [], tmp_path / "g.mcap", Address(), seed=918273645546372819)
    text = Encoder().encode(plan.welcome()).decode()
    assert str(plan.match.seed) not in text and plan.match.hosted_as not in text
    assert "anns-own" in scene.model_dump_json() and "anns-own" not in text


@pytest.mark.parametrize(
    "text",
    [
        "ws://h.example:9/Abc",
        " Come! <ws://h.example:9/abc>.\n",
        "“ws://h.example:9/abc/”",
        "WS://h.example:9/x/abc",
    ],
)
def test_an_invitation_is_found_as_people_paste_it(text):
    assert Invitation.parsed(text)[1:] == (("h.example", 9), "abc")


def test_addresses_are_read_and_the_open_one_is_named_by_the_computers_own(monkeypatch):
    assert Invitation.parsed("wss://h.example/abc").address.port == 443
    assert Address.parsed("[::1]:0").is_loopback and not Address.parsed("0.0.0.0:1").is_loopback
    own = {socket.AF_INET: "10.1.2.3", socket.AF_INET6: "fd00::3"}
    monkeypatch.setattr(invitation, "_own_address", own.get)
    for listen, host in (("0.0.0.0", "10.1.2.3"), ("[::]", "[fd00::3]"), ("[0::0]", "[fd00::3]"), ("h", "h")):
        assert invitation.invitation_to(Address.parsed(f"{listen}:7"), "abc") == f"ws://{host}:7/abc"
    for text in ("", "h.example/abc", "ws://h.example:9", "ws://h.example:99999/abc", "http://h.example/abc"):
        with pytest.raises(InputError, match="not an invitation"):
            Invitation.parsed(text)


def test_a_wrong_code_is_answered_only_after_a_pause(table):
    began = time.monotonic()
    assert "code is wrong" in refusal(table.invitation[:-1] + "0")
    assert time.monotonic() - began >= limits.WRONG_CODE_S


def test_another_version_a_dead_address_a_silent_one_and_no_tls_each_give_the_cause(table, monkeypatch):
    assert "does not speak TLS" in refusal(table.invitation.replace("ws:", "wss:"))
    monkeypatch.setattr(guest, "VERSION", 1)
    assert "protocol version 2" in refusal(table.invitation)
    monkeypatch.setattr(limits, "GREETING_S", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        text = f"ws://127.0.0.1:{deaf.getsockname()[1]}/abc"
        assert "Nothing answers" in refusal(text)
    assert "No game is hosted" in refusal(text)


def test_a_web_page_cannot_connect_even_with_the_code(table):
    with pytest.raises(InvalidStatus):
        connect(table.invitation, origin="http://127.0.0.1", proxy=None)


@pytest.mark.parametrize(
    "messages",
    [
        ["junk"],
        ['{"type": "Undo"}'],
        [hello(), b"\x80\x04junk"],
        [hello(), " " * limits.GUEST_MESSAGE_BYTES + '{"type": "Undo"}'],
        [hello(), *['{"type": "Hurry", "on": true}'] * 20 * limits.GUEST_BURST],
    ],
    ids=["junk", "no greeting", "later junk", "too large", "a flood"],
)
def test_junk_and_floods_are_dropped_and_others_stay(table, messages):
    with (
        closing((ann := ScriptedGuest(table.invitation, "Ann")).link),
        connect(table.invitation, proxy=None) as bad,
    ):
        with pytest.raises(ConnectionClosed):
            for message in messages:
                bad.send(message)
            while True:
                bad.recv(timeout=30)
        with closing(ScriptedGuest(table.invitation, "Cy").link):
            ann.wait_until(lambda: [each.name for each in ann.company.people] == ["Ann", "Cy", ""])


def test_joining_again_and_again_is_limited(plan, monkeypatch):
    monkeypatch.setattr(limits, "JOINS_AT_ONCE", 1)
    monkeypatch.setattr(limits, "JOINS_A_SECOND", 0)
    with (
        closing(Hosting(plan, None)) as hosting,
        closing(ScriptedGuest(hosting.invitation, "Ann").link),
    ):
        assert "hung up" in refusal(hosting.invitation)


def test_half_open_connections_are_displaced_and_then_time_out(table):
    with ExitStack() as stack:
        idle = [
            stack.enter_context(socket.create_connection(table.address, 30))
            for _ in range(limits.MOST_STRANGERS + 5)
        ]
        mute = stack.enter_context(connect(table.invitation, proxy=None))
        stack.callback(ScriptedGuest(table.invitation, "Ann").link.close)
        assert all(each.recv(99) == b"" for each in idle)
        until_closed(mute)


def test_a_silent_guest_is_dropped_and_rejoins_by_themselves(plan, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "PING_S", 0.2)
    monkeypatch.setattr(limits, "SILENCE_S", 1)
    with closing(Hosting(plan, None)) as hosting, closing(DelayingProxy(hosting.address.port)) as proxy:
        bo = ScriptedGuest(f"ws://127.0.0.1:{proxy.port}/{hosting.plan.code}", "Bo")

        def first_seat_is(status):
            wait_for(lambda: any(told.people[0].status == status for told in hosting.received()), status)

        first_seat_is("playing")
        proxy.is_silent = True
        first_seat_is("awaited")
        proxy.is_silent = False
        first_seat_is("playing")
        bo.link.close()


def test_a_table_reaches_a_guest_on_a_link_so_slow_that_pongs_wait_behind_it(plan, monkeypatch):
    monkeypatch.setattr(limits, "PING_S", 0.2)
    monkeypatch.setattr(limits, "SILENCE_S", 1.5)
    monkeypatch.setattr(limits, "STALLED_TABLE_S", 1.5)
    noise = np.random.default_rng(0).integers(256, size=(700, 700, 3), dtype="u1")
    Image.fromarray(noise).save(image := io.BytesIO(), "PNG")
    mesh = VisualMesh(
        points=pack(np.eye(3, dtype="<f4").tobytes()),
        triangles=pack(np.arange(3, dtype="<u4").tobytes()),
        colours=pack(bytes(9)),
        uvs=pack(bytes(24)),
        textures=(Texture(image=pack(image.getvalue()), triangles=1),),
    )
    plan = plan._replace(layout=plan.layout.replace(surfaces={"noise": mesh}))
    with (
        closing(Hosting(plan, None)) as hosting,
        closing(DelayingProxy(hosting.address.port, bytes_a_second=300_000)) as proxy,
        closing((bo := ScriptedGuest(f"ws://127.0.0.1:{proxy.port}/{plan.code}", "Bo")).link),
    ):
        assert bo.game.layout.surfaces["noise"].textures == mesh.textures
        bo.wait_until(lambda: bo.company.people)
        assert [told.people[0].status for told in hosting.received()] == ["awaited", "playing"]
        assert proxy.bytes_to_guests > 300_000 * 3 * limits.SILENCE_S


@contextmanager
def a_host_that_sends(*messages):
    def attend(connection):
        encoder = Encoder()
        connection.recv()
        for message in messages:
            connection.send(message if isinstance(message, bytes) else encoder.encode(message))
        until_closed(connection)

    with serve(attend, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}/abc"


def test_a_host_that_sends_what_does_not_fit_is_left_and_nothing_is_written(tmp_path):
    plan = HostingPlan.new(SCENE, ["guest"], tmp_path / "g.mcap", Address())
    game = start_game(plan.match.scene, 0, plan.layout)
    first, poses = game.first_checkpoint(ONLOOKER, {}), np.ones((len(game.layout.rows), 7))
    checkpoint = first.replace(state=first.state | {"lizards_left": 0})
    over = p.MoveStarted(checkpoint, Cause.PLAYED, poses, [], True)
    part = json.loads(Encoder().encode(p.RecordingPart(b"#!/bin/sh", True)))
    for messages, cause in (
        ([p.Impacts([Impact("jaw-1", 1, False)])], "table lacks"),
        ([b"cos\nsystem\n(S'true'\ntR."], "not JSON"),
        ([p.Frame(0, poses[:1])], "not the table's"),
        ([Event(kind="fell", pieces=("unicorn",))], "table lacks"),
        (
            [over._replace(checkpoint=checkpoint.replace(pieces={"unicorn": (0, 0, 0, 0, 0, 0, 1)}))],
            "does not fit",
        ),
        ([json.dumps(part | {"path": "../../x"}).encode()], "malformed"),
        ([p.RecordingPart(b"early", True)], "out of turn"),
        ([over, p.RecordingPart(b"#!/bin/sh", True)], "not a recording"),
    ):
        with a_host_that_sends(plan.welcome(), *messages) as text:
            link = ScriptedGuest(text, "Bo").link
            wait_for(
                lambda link=link, cause=cause: any(
                    cause in getattr(each, "text", "") for each in link.received()
                ),
                cause,
            )
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["guest.json"]
    assert not list(recordings_folder().iterdir())


def test_a_host_that_only_pings_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(limits, "PING_S", 0.1)
    monkeypatch.setattr(limits, "STALLED_TABLE_S", 0.3)
    with a_host_that_sends() as text:
        assert "stopped answering" in refusal(text)


def test_a_hosts_refusal_cannot_command_a_terminal_or_fill_it():
    with a_host_that_sends(p.Failed("No.\x1b]0;x\x07\x9b2J\r\n$ \u202e" + "x" * 9999)) as text:
        said = refusal(text)
    assert said.startswith("No.") and said.isprintable() and len(said) < 400


@pytest.mark.usefixtures("needs_xvfb")
def test_a_window_leaves_a_host_whose_event_makes_no_sense_and_prints_no_notice(tmp_path):
    plan = HostingPlan.new(load_scene("conan-dragon"), ["guest"] * 2, tmp_path / "g.mcap", Address())
    game = start_game(plan.match.scene, 0, plan.layout)
    checkpoint = game.set_up(ONLOOKER)
    with game.begin(checkpoint).world as world:
        started = p.MoveStarted(checkpoint, Cause.SET_UP, world.poses, [], False, game.mover(checkpoint))
    messages = (started, p.Notice("Boo\x1b[2J", is_warning=True), Event(kind="wounded"))
    with xvfb() as display, a_host_that_sends(plan.welcome(), *messages) as text:
        command = [*TABLETOP, "join", text, "--quality", "low"]
        environment = os.environ | {"DISPLAY": display}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (2, "")
    assert "cannot be used" in done.stderr and "Traceback" not in done.stderr and "Boo" not in done.stderr


def test_the_first_format_of_a_hosted_game_opens():
    assert HostedGame.model_validate_json((SAMPLES / "hosted-1.json").read_bytes()).guests.keys() == {1}


def test_the_first_format_of_a_guests_key_gives_the_same_ticket():
    (folder := recordings_folder().with_name("network")).mkdir(parents=True)
    shutil.copy(SAMPLES / "guest-1.json", folder / "guest.json")
    assert ticket_for("abcdefghijkmnpqrstuv", "Bo").startswith("40c78a68f863f9c6")


def test_the_first_format_of_a_joined_game_opens_and_a_damaged_one_is_blank():
    keep_joined(JoinedGame(name="Ann"))
    assert last_joined().name == "Ann"
    path = shutil.copy(SAMPLES / "joined-1.json", recordings_folder().with_name("network") / "joined.json")
    assert last_joined() == JoinedGame(invitation="ws://127.0.0.1:8765/abcdefghijkmnpqrstuv", name="Bo")
    path.write_text("{")
    assert last_joined() == JoinedGame()


def test_the_commands_refuse_what_they_cannot_do(table):
    assert_refused(tabletop("host", "--no-window", "--players", "Ann,guest"), "Ann has no mouse")
    assert_refused(tabletop("host", "--no-window", "--listen", table.address), "Cannot listen")
    assert_refused(tabletop("host", "--no-window", "--listen", "8765"), "HOST:PORT")
    assert_refused(tabletop("join", "hello"), "not an invitation")


def test_a_host_gives_up_on_an_address_that_never_opens_and_frees_its_recording(tmp_path, monkeypatch):
    plan = HostingPlan.new(SCENE, ["guest"], tmp_path / "g.mcap", Address())

    async def never_open(*_):
        await asyncio.sleep(1)
        raise InputError("too late")

    with monkeypatch.context() as patched:
        patched.setattr("sim.net.hosting._OPENING_S", 0.05)
        patched.setattr("sim.net.server.GuestServer.open", never_open)
        with pytest.raises(InputError, match="no answer came"):
            Hosting(plan, None)
    Hosting(plan, None).close()
