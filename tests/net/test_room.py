"""Who may do and see what at a shared table, with no socket and no simulation."""

import asyncio
import json
from types import SimpleNamespace

import numpy as np
import pytest

from sim.core.contest import NO_AIDS, Contest
from sim.core.inputs import Choice
from sim.core.records import Checkpoint, Event
from sim.engine.inputs import Hold
from sim.errors import InputError
from sim.games.dreaming_dragon.definition import SEATING
from sim.live import protocol as p
from sim.net import limits
from sim.net.guest import Playout
from sim.net.room import Room
from sim.net.roster import Roster, places_for
from sim.net.server import Outbox
from sim.pincher.pointer import GripPhase, Pointer
from sim.replay.format import Cause

POSES = np.array([[0, 0, 0, 0, 0, 0, 1.0]])
POINTER = Pointer((0, 0, 400), (0, 0, -1))
LAYOUT = SimpleNamespace(rows={"a": 0})
HOLD = Hold(piece="a", at=(0, 0, 9, 0, 0, 0, 1))


class Table:
    def __init__(self, *entries, bot_after_s=None, aids=True):
        self.now, self.orders, self.heard, self.members = 0, [], {}, {}
        roster = Roster(places_for(entries, SEATING), SEATING) if entries else Roster([], None)
        welcome = p.Welcome(SimpleNamespace(layout=LAYOUT, contest=Contest(aids=aids)))
        self.room = Room(welcome, roster, lambda: self.orders.append, bot_after_s, lambda: self.now)
        self.members["host"] = roster.seat_host("Host", self.heard.setdefault("host", []).append)
        self.room.open()

    def join(self, name, watching=False, ticket=None):
        hello = p.Hello(p.VERSION, name, watching, ticket or name.encode().hex())
        self.members[name] = self.room.admit(hello, self.heard.setdefault(name, []).append)

    def say(self, name, message):
        """Returns what the simulation is told because of it."""
        self.orders.clear()
        self.room.hear(self.members[name], message)
        return list(self.orders)

    def begin(self, mover, moves=0, over=False):
        checkpoint = Checkpoint(moves=moves, pieces={})
        self.room.from_simulation(p.MoveStarted(checkpoint, Cause.PLAYED, POSES, [], over, mover, not over))

    def wait(self, seconds):
        """Returns what the simulation is told meanwhile."""
        self.orders.clear()
        for _ in range(int(seconds)):
            self.now += 1
            self.room.check_timeouts()
        return list(self.orders)

    def last(self, name, kind):
        return [message for message in self.heard[name] if type(message) is kind][-1]

    def statuses(self):
        return [person.status for person in self.room.company().people]


@pytest.fixture
def table():
    table = Table("Ann", "guest", "guest")
    for name in ("Bo", "Cy"):
        table.join(name)
    table.join("Di", watching=True)
    table.begin(mover=1, moves=1)
    return table


@pytest.mark.parametrize("asker", ["host", "Bo"])
def test_with_no_aids_nobody_can_even_ask_to_undo(asker):
    table = Table("Ann", "guest", aids=False)
    table.join("Bo")
    table.begin(mover=1, moves=1)
    assert (table.say(asker, p.Undo()), table.room.company().question) == ([], None)
    assert table.last(asker, p.Notice).text == NO_AIDS


def test_the_game_starts_when_its_seats_are_taken_and_not_before():
    table = Table("Ann", "guest", "guest")
    table.join("Bo")
    table.room.leave(table.members["Bo"])
    assert table.statuses() == ["playing", "awaited", "awaited"]
    table.join("Cy")
    assert (table.orders, table.say("Cy", p.GiveToBot(2))) == ([], [])
    assert table.say("host", p.GiveToBot(2)) == [p.SetRunning(True)]
    assert [(each.name, each.bot) for each in table.room.roster.players] == [
        ("Ann", None),
        ("Cy", None),
        ("Careful bot", "careful"),
    ]


@pytest.mark.parametrize(
    ("name", "watching", "cause"),
    [
        ("Ed", False, "table is full"),
        ("bo", True, "already called"),
        ("ANN", False, "already called"),
        ("bot:expert", True, "needs a name"),
        ("\u200b", True, "needs a name"),
        *((blank, True, "needs a name") for blank in ("\u3164", "\u2800\u115f", "\u200d\ufe0f", "\uffa0 ")),
        *(
            (twin, True, "already called Ann")
            for twin in ("A\u200bnn", "Ann\u3164", "An\u200dn\ufe0f", "\u202eAnn", "\u0410nn", "\uff21nn")
        ),
        *((twin, True, "already called Bo") for twin in ("\u0412\u043e", "\u0392\u03bf", "\ua4d0o")),
        ("\u200bbot:expert", True, "needs a name"),
        ("Ed\x1b[2J", True, "control character"),
        ("E" * 25, True, "too long"),
    ],
)
def test_a_guest_is_told_why_there_is_no_place(table, name, watching, cause):
    with pytest.raises(InputError, match=cause):
        table.join(name, watching, ticket="f" * 64)


def test_names_that_only_resemble_each_other_and_those_that_need_a_joiner_are_kept():
    table = Table()
    names = [
        "Ian",
        "Lan",
        "Zoe",
        "Zoë",
        "Оля",
        "Oda",
        "Guest 1",
        "Guest 2",
        "李",
        "林",
        "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627",
    ]
    for name in names:
        table.join(name, watching=True)
    assert [each.name for each in table.room.company().people] == ["Host", *names]


def test_a_guest_keeps_their_seats_name_and_is_reminded_of_it(table):
    table.room.leave(table.members["Bo"])
    with pytest.raises(InputError, match=r"^No seat is kept for Bob.* join as Bo"):
        table.join("Bob")
    table.join("Ann", ticket=b"Bo".hex())
    table.say("Ann", p.Pause(True))
    assert table.room.company().question.asker == "Bo"


def test_no_guests_name_keeps_a_bot_from_its_seat():
    table = Table("guest", "guest", "guest", "guest")
    for name in ("Careful bot", "Careful bot 4", "Guest 4"):
        table.join(name)
    table.say("host", p.GiveToBot(3))
    assert table.room.roster.players[3].name == "Careful bot 5"


def test_watchers_and_hands_are_limited():
    table = Table()
    for number in range(limits.MOST_WATCHERS + limits.MOST_HANDS - 1):
        table.join(f"Guest {number}", watching=number < limits.MOST_WATCHERS)
    for watching in (True, False):
        with pytest.raises(InputError, match="full"):
            table.join("Late", watching)


def test_a_member_speaks_only_for_their_own_seat(table):
    choice = p.PlayInput(0, Choice(option=0))
    assert table.say("Cy", choice) == [p.FromSeats((2,), choice)]
    for forged in (
        p.FromSeats((1,), choice),
        p.StandIn(1, "careless"),
        p.Vacate(1),
        p.SetRunning(False),
        p.GiveToBot(1),
    ):
        assert table.say("Cy", forged) == []
    for any_message in (choice, POINTER, p.Hurry(True), p.Pause(True), p.Undo()):
        assert table.say("Di", any_message) == []


def test_only_the_mover_is_given_control_and_only_the_host_hears_of_its_disk(table):
    table.room.from_simulation(p.Frame(1, POSES, accepts_input=True, phase=GripPhase.HOVERING))
    table.room.from_simulation(p.Failed("Cannot read /home/ann/game.mcap"))
    table.room.from_simulation(p.Notice("It is in /home/ann/game.mcap"))
    table.room.from_simulation(p.Notice("Cannot write /home/ann/game.mcap", is_warning=True))
    for name, heard in table.heard.items():
        frame = table.last(name, p.Frame)
        assert (
            table.last(name, p.MoveStarted).yours
            == frame.accepts_input
            == bool(frame.phase)
            == (name == "Bo")
        )
        assert ("/home/ann" in repr(heard)) == (name == "host")


@pytest.mark.parametrize(("request_", "order"), [(p.Undo(), p.Undo()), (p.Pause(True), p.SetRunning(False))])
def test_undo_and_pause_need_every_other_player(table, request_, order):
    assert table.say("Bo", request_) == []
    number = table.last("Cy", p.Company).question.number
    asked = {name for name in table.heard if table.last(name, p.Company).question.yours_to_answer}
    assert asked == {"host", "Cy"}
    for name in ("Bo", "Di", "Cy", "Cy"):
        assert table.say(name, p.Answer(number, True)) == []
    assert table.say("host", p.Answer(number + 1, True)) == []
    assert [(type(each), each) for each in table.say("host", p.Answer(number, True))] == [
        (type(order), order)
    ]


def test_a_request_is_refused_by_a_no_by_silence_and_by_the_game_moving_on(table):
    def wait():
        table.now += limits.QUESTION_S
        table.room.check_timeouts()

    def refuse():
        table.say("Cy", p.Answer(table.last("Cy", p.Company).question.number, False))

    for end, words in ((refuse, "Cy says no"), (wait, "in time"), (lambda: table.begin(2, 2), "moved on")):
        table.now += limits.QUESTION_S
        table.say("Bo", p.Undo())
        end()
        assert words in table.last("Bo", p.Notice).text
        assert (table.room.company().question, table.orders) == (None, [])


def test_nobody_is_asked_to_undo_until_there_is_something_to_undo(table):
    table.begin(mover=0, moves=0)
    assert table.say("Bo", p.Undo()) == [] and not table.room.company().question
    assert table.last("Bo", p.Notice).text == "There is nothing to undo."
    table.room.from_simulation(p.Frame(1, POSES, under_way=True))
    table.say("Bo", p.Undo())
    assert table.room.company().question.request == "undo"


def test_a_paused_game_takes_no_input_and_any_player_may_go_on():
    table = Table("Ann", "bot:careful")
    assert table.say("host", p.Pause(True)) == [p.SetRunning(False)]
    assert table.say("host", p.PlayInput(0, Choice(option=0))) == []
    assert table.say("host", p.Pause(False)) == [p.SetRunning(True)]


def test_a_guest_who_is_refused_cannot_keep_the_others_from_asking(table):
    table.say("Bo", p.Pause(True))
    table.wait(limits.QUESTION_S)
    for name in ("Bo", "Cy"):
        table.say(name, p.Pause(True))
    assert table.room.company().question.asker == "Cy"


def guests_only(*entries, **keys):
    table = Table(*entries, **keys)
    for name in ("Bo", "Cy")[: entries.count("guest")]:
        table.join(name)
    table.begin(mover=0)
    return table


def test_a_pause_ends_when_the_last_player_leaves():
    table = guests_only("guest", "bot:careful")
    table.say("Bo", p.Pause(True))
    assert table.wait(2 * limits.LONGEST_WAIT_S) == [] and table.room.company().paused
    table.room.leave(table.members["Bo"])
    assert table.orders[-1] == p.SetRunning(True) and not table.room.company().paused


@pytest.mark.parametrize("pauses", [False, True])
def test_a_host_who_will_not_wait_is_not_held_by_a_lone_guest_who_stays(pauses):
    table = guests_only("guest", "bot:careful", bot_after_s=5)
    table.say("Bo", p.Pause(pauses))
    assert table.wait(limits.LONGEST_WAIT_S)[-1] == p.StandIn(0, "careful")
    assert not table.room.company().paused


def test_a_bot_plays_for_a_guest_who_keeps_another_waiting_until_they_play_on(table):
    assert table.wait(limits.LONGEST_WAIT_S - 1) == []
    table.room.leave(table.members["Bo"])  # which buys no time
    table.begin(mover=1, moves=1)
    table.join("Bo")
    assert table.wait(1) == [p.StandIn(1, "careful")] and table.statuses()[1] == "replaced"
    assert table.say("Bo", p.Pause(False)) == [p.StandIn(1, None)] and table.statuses()[1] == "playing"


def test_bots_never_finish_a_game_that_everyone_has_paused_or_walked_away_from():
    table = guests_only("guest", "guest")
    table.say("Bo", p.Pause(True))
    table.say("Cy", p.Answer(1, True))
    assert table.wait(2 * limits.LONGEST_WAIT_S) == []
    table.say("Cy", p.Pause(False))
    assert table.wait(limits.LONGEST_WAIT_S) == [p.StandIn(0, "careful")]
    table.begin(mover=1, moves=1)
    assert table.wait(2 * limits.LONGEST_WAIT_S) == []


def test_nothing_is_undone_once_the_recording_and_its_seed_have_gone_out(table):
    table.begin(None, over=True)
    assert table.say("Bo", p.Undo()) == [] and not table.room.company().question


def test_a_dropped_guests_seat_waits_for_their_ticket_alone(table):
    table.orders.clear()
    table.room.leave(table.members["Bo"])
    assert table.orders == [p.Vacate(1)] and table.statuses()[1] == "away"
    assert table.say("Cy", p.Undo()) == [] and "Bo is away" in table.last("Cy", p.Notice).text
    for name in ("Bo", "Ed"):
        with pytest.raises(InputError):
            table.join(name, ticket="f" * 64)
    assert table.say("host", p.GiveToBot(1)) == [p.StandIn(1, "careful")]
    table.join("Bo")
    assert table.orders[-1] == p.StandIn(1, None) and table.last("Bo", p.MoveStarted).yours


def test_a_guest_who_is_back_before_their_loss_is_noticed_takes_their_own_place(table):
    earlier = table.members["Bo"]
    table.join("Bo")
    assert "another window" in table.last("Bo", p.Failed).text
    table.room.leave(earlier)
    assert table.statuses() == ["playing"] * 3 + ["watching"]


def test_a_player_who_is_refused_a_second_window_to_watch_keeps_the_first(table):
    with pytest.raises(InputError, match="already called"):
        table.join("Bo", watching=True)
    assert table.statuses()[1] == "playing"


def test_a_bot_takes_over_after_the_time_that_was_set():
    table = Table("Ann", "guest", bot_after_s=30)
    table.now = 100
    table.join("Bo")
    table.room.leave(table.members["Bo"])
    for table.now, status in (129, "away"), (130, "replaced"):
        table.room.check_timeouts()
        assert table.statuses()[1] == status


def test_a_free_table_has_one_hand_at_a_time_which_the_others_see():
    table, hold = Table(), p.PlayInput(0, HOLD)
    table.join("Bo")
    table.begin(None)
    assert table.say("Bo", hold) == [hold]
    assert table.say("host", hold) == []
    table.room.from_simulation(p.Frame(1, POSES, accepts_input=True))
    assert (table.last("host", p.Frame).held, table.last("host", p.Company).hand) == ("a", "Bo")
    table.say("Bo", p.PlayInput(0, HOLD.replace(letting_go=True)))
    assert table.say("host", hold) == [hold]
    table.now += limits.IDLE_HAND_S
    assert table.say("Bo", hold) == [p.Vacate(None), hold]
    table.room.leave(table.members["Bo"])
    assert table.orders[-1] == p.Vacate(None)


def test_a_piece_that_is_waved_about_can_be_taken_over_in_the_end():
    table, hold = Table(), p.PlayInput(0, HOLD)
    table.join("Bo")
    table.begin(None)
    for table.now in range(int(limits.LONGEST_HOLD_S)):
        assert (table.say("Bo", hold), table.say("host", hold)) == ([hold], [])
    table.now += 1
    assert table.say("host", hold) == [p.Vacate(None), hold]
    assert table.say("Bo", hold) == []


def test_a_guest_whose_table_is_slow_to_come_is_spared_the_moves_meanwhile():
    outbox = Outbox(lambda: pytest.fail("the guest was dropped"))
    for moves in range(limits.MOST_UNSENT // 2):
        outbox.put(p.MoveStarted(Checkpoint(moves=moves, pieces={}), Cause.PLAYED, POSES, [], False))
        for tick in range(3):
            outbox.put(p.Frame(tick, POSES))
            outbox.put(Event(kind="told"))


def test_a_guest_who_reads_nothing_costs_one_frame_until_they_are_dropped():
    dropped, sent = [], []
    outbox = Outbox(lambda: dropped.append(True))
    for tick in range(10 * limits.MOST_UNSENT):
        outbox.put(p.Frame(tick, POSES))
    outbox.put(p.Failed("Bye."))

    async def send(data):
        sent.append(json.loads(data))

    asyncio.run(outbox.drain(send))
    assert [each.get("tick") for each in sent] == [tick, None] and not dropped
    for _ in range(limits.MOST_UNSENT + 1):
        outbox.put(p.Notice("Hm."))
    assert dropped


def test_frames_that_come_unevenly_are_played_a_tick_at_a_time():
    playout, shown, rng = Playout(), [], np.random.default_rng(0)
    arrivals = [(tick / 60 + rng.uniform(0, 0.03), tick) for tick in range(0, 120, 2)]
    for now in np.arange(0, 2.2, 1 / 240):
        while arrivals and arrivals[0][0] <= now:
            tick = arrivals.pop(0)[1]
            playout.add(p.Frame(tick, POSES + np.eye(7)[0] * tick), now)
        shown += [(now, frame.poses[0, 0]) for frame in playout.due(now)]
    times, places = np.transpose(shown)
    assert places == pytest.approx(range(119))
    assert np.diff(times[30:]).max() < 0.03 and (times - places / 60).max() < 0.1
