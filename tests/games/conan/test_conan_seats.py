"""A seat for each hero, and the questions that the referee answers for a person."""

import numpy as np
import pytest
from conan_helpers import HUNTER, HUNTERS, PARKED, WARRIOR, Play, conan_rules
from helpers import at, tabletop_json

import sim
from sim import open_recording
from sim.core.definition import lay_out, seating_of, start_game
from sim.core.game import people_asked
from sim.core.inputs import Choice
from sim.core.players import listed_players
from sim.engine.inputs import Hold
from sim.errors import InputError
from sim.games.conan import answers, seats
from sim.games.conan.position import Position, Standing
from sim.games.conan.rules import ConanAction, Kind, Step
from sim.games.conan.seats import END_TURN, Call, Option, Volley
from sim.games.conan.table.places import Places
from sim.games.conan.wording import hints
from sim.live.protocol import Hello
from sim.net.roster import Roster, places_again
from sim.replay.format import Cause
from sim.replay.verify import verify
from sim.session.headless import play_move
from sim.session.session import Session

RULES = conan_rules(*PARKED)
SEATING, LAYOUT = seating_of(RULES.scene), lay_out(RULES.scene)
GAME = start_game(RULES.scene, 1, LAYOUT)


def seated(play, players="Ann,Bo"):
    return Position(tuple(listed_players(players, SEATING)), play.state)


def checkpoint_of(position):
    return position.checkpoint(0, Places(RULES, LAYOUT).homes(position.state, {}))


def after(position, seat, does):
    assert Option(seat, does) in seats.options(RULES, position)
    position, action = seats.chosen(RULES, position, Option(seat, does))
    return position.after(RULES.apply(position.state, action)) if action else position


def test_the_game_takes_two_seats_or_four_and_one_name_may_hold_several():
    assert SEATING.roles_for(4) == ("Conan", "Bêlit", "Pelias", "Overlord")
    position = seated(Play(), "Ann,Bo,Ann,bot:random")
    assert [position.seat_of(model) for model in (*RULES.heroes, HUNTER)] == [0, 1, 0, 3]
    for players, why in (("Ann,Bo,Cy", "or 4"), ("Ann,Ann", "Two players"), ("Ann,ann,Bo,Cy", "Two players")):
        with pytest.raises(InputError, match=why):
            listed_players(players, SEATING)
    roster = Roster(places_again(position.seats, {0: "", 1: "", 2: ""}), SEATING)
    assert roster.admit(Hello(2, "Ann", False, "a" * 64), print).seats == (0, 2)


def test_heroes_act_in_any_order_each_for_their_own_model_until_all_are_done():
    play = Play()
    position = seated(play, "Ann,Bo,Cy,Di")
    start = checkpoint_of(position)
    assert people_asked(GAME, start) == (0, 1, 2)
    for number, (_, does) in list(enumerate(seats.options(RULES, position)))[::7]:
        if isinstance(does, ConanAction) and does.actor:
            allowed = [seat for seat in range(4) if GAME.allows(start, seat, Choice(option=number))]
            assert allowed == [RULES.heroes.index(does.actor)]
    hold = Hold(piece="model:belit", at=at(0, 0, 50))
    assert [GAME.allows(start, seat, hold) for seat in range(4)] == [False, True, False, False]
    position = after(position, 2, play.find(Kind.MOVE, "pelias", area=25))
    position = after(after(position, 0, END_TURN), 2, END_TURN)
    assert (position.state.side, seats.deciders(RULES, position)) == ("heroes", [1])
    GAME.validate(checkpoint_of(position))
    position = after(position, 1, END_TURN)
    assert (position.state.side, position.agreed.done) == ("overlord", ())
    with pytest.raises(ValueError, match="a seat or a hero"):
        GAME.validate(checkpoint_of(position.agreeing(done=(7,))))


def test_a_bot_plays_its_hero_after_the_people_or_when_it_is_called_and_nobody_waits_for_a_resting_one():
    position = seated(Play(cautious=["conan"]), "Ann,bot:tactician,Cy,Di")
    assert seats.deciders(RULES, position) == [2]
    assert seats.deciders(RULES, after(position, 2, END_TURN)) == [1]
    position, actors = after(position, 2, Call(1)), set()
    while seats.deciders(RULES, position) != [2]:
        choice = seats.bots_choice("tactician", RULES, position, np.random.default_rng(0))
        position, actors = after(position, *choice), actors | {choice.does.actor}
        while chance := RULES.chance(position.state):
            state = position.state
            is_draw = state.step == Step.DRAW
            state = RULES.drew(state, "elixir") if is_draw else RULES.rolled(state, [5] * len(chance.dice))
            position = position.after(state)
    assert actors & set(RULES.heroes) == {"belit"}
    assert (position.state.side, position.agreed.done) == ("heroes", (1,))


def test_a_game_of_four_is_recorded_undone_resumed_and_verified(tmp_path):
    players, path = listed_players("Ann,bot:tactician,Cy,bot:tactician", SEATING), tmp_path / "g.mcap"
    with Session.new(RULES.scene, 1, players, path, layout=LAYOUT) as session:
        while Position.of(session.checkpoint).agreed.done != (0,):
            move, options = session.move, seats.options(RULES, Position.of(session.checkpoint))
            first = options.index((0, END_TURN)) if (0, END_TURN) in options else 0
            while session.move is move:
                session.step(Choice(option=first))
    with Session.resumed(open_recording(path), path) as session:
        assert people_asked(session.game, session.checkpoint) == (2,)
        assert session.undo_to_a_person()
        assert people_asked(session.game, session.checkpoint) == (0, 2)
    assert verify(open_recording(path)).ok


def test_a_program_is_offered_only_the_movers_own_actions():
    with sim.Table("conan-dragon", players=["Ann", "Bo", "Cy", "Di"]) as table:
        for hero in RULES.heroes:
            assert {action.actor for action in table.actions()} == {hero}
            table.play(table.actions()[0])
        table.play(next(action for action in table.actions() if action.kind == "end turn"))
        assert (table.mover, {action.actor for action in table.actions()}) == (1, {"belit", None})


def test_four_bots_play_a_game_and_the_heroes_win_together():
    bots = "bot:tactician,bot:tactician,bot:tactician,bot:random"
    result = tabletop_json("autoplay", "conan-dragon", "--players", bots, "--games", 2, "--workers", 1)
    wins = sum(game["winner"] == "heroes" for game in result["games"])
    assert [seat["count"] for seat in result["summary"]["by_seat"]] == [wins, wins, wins, 2 - wins]
    assert wins > 0 == result["summary"]["ties"]["count"]


def automatic(play, **standing):
    position = seated(play).agreeing(standing=dict.fromkeys((0, 1), Standing(**standing)))
    return answers.automatic(RULES, position)


def test_a_blank_is_rerolled_free_and_a_roll_that_kills_is_kept_without_a_question():
    play = Play({HUNTER: 27}).do(Kind.MELEE, "conan", gems=2).show(0, 0, 1)
    assert automatic(play) == hints.suggestion(RULES, play.state) == play.find(Kind.REROLL, die=0, gems=0)
    play.do(Kind.REROLL, die=0)
    before = play.state
    assert automatic(play.show(2)).kind == Kind.ACCEPT
    play.state = before
    assert automatic(play.show(0)) is None
    assert automatic(play, rerolls="never").kind == Kind.ACCEPT
    assert automatic(play, rerolls="auto") == hints.suggestion(RULES, play.state)


def test_no_target_is_asked_for_where_all_are_alike_or_none_can_be_wounded():
    def sweep(others, power):
        play = Play(dict.fromkeys((HUNTER, *others), 27))
        play.do(Kind.MELEE, "conan", target=HUNTER, gems=4).unguarded(2 + power)
        assert play.state.step == Step.STRIKE
        return automatic(play)

    assert sweep(HUNTERS[1:], 3).target == HUNTERS[1]
    assert sweep([HUNTERS[1], WARRIOR], 1)
    assert sweep([HUNTERS[1], WARRIOR], 2).target == HUNTERS[1]
    assert sweep([HUNTERS[1], WARRIOR], 3) is None


def test_a_stance_a_find_a_guard_and_a_turn_with_one_sensible_answer_are_not_asked():
    play = Play().next_round()
    play.do(Kind.END_TURN).do(Kind.END_TURN)
    assert automatic(play).kind == Kind.AGGRESSIVE
    assert automatic(play.gems("conan", reserve=8, fatigue=3)) is None
    assert automatic(Play(cautious=RULES.heroes)) == END_TURN
    assert automatic(Play({"belit": 21}).do(Kind.OPEN, gems=2).roll(2).draw("javelin-1")).kind == Kind.KEEP
    laden = Play({"pelias": 21}).give("pelias", "leather-armor")
    assert automatic(laden.do(Kind.OPEN, gems=2).roll(2).draw("javelin-1")) is None
    play = Play({HUNTER: 27}).gems("overlord", reserve=1, fatigue=10).do(Kind.MELEE, "conan", gems=3)
    assert automatic(play.roll(6)).kind == Kind.DECLINE


def test_like_attacks_are_ordered_once_and_guarded_against_once_unless_one_is_far_harder_or_could_kill():
    play = Play(dict.fromkeys(HUNTERS, 27)).activate("blue-hunters")
    position = after(seated(play), 1, Volley(play.find(Kind.MELEE, HUNTER, target="belit")))

    def rolls(total):
        play.state = position.state
        return position.after(play.roll(total).state)

    position = rolls(2)
    assert answers.automatic(RULES, position) is None
    assert answers.automatic(RULES, position.agreeing(standing={0: Standing(guards="never")})).gems == 0
    guard = play.find(Kind.GUARD, card="pirate-saber", gems=2)
    position = after(position, 0, guard)
    position = rolls(2)
    second = answers.automatic(RULES, position)
    assert second[:3] == (Kind.MELEE, HUNTERS[1], "belit")
    position = after(position, 1, second)
    assert answers.automatic(RULES, rolls(2)) == guard
    assert answers.automatic(RULES, rolls(1)) == guard._replace(gems=1)
    assert answers.automatic(RULES, rolls(4)) is None
    assert answers.automatic(RULES, rolls(2).agreeing(standing={0: Standing(guards="each")})) is None
    frail = rolls(2)
    assert answers.automatic(RULES, frail.after(play.gems("belit", reserve=2, boxes={}).state)) is None


def test_an_undo_goes_back_past_what_the_referee_answered():
    play = Play({"belit": 21})
    start = checkpoint_of(seated(play.do(Kind.OPEN, gems=2).show(0, 0)))
    found = checkpoint_of(seated(play.do(Kind.REROLL, die=0).show(2).draw("elixir"))).replace(moves=1)
    with Session(RULES.scene, 1, GAME, [start, found], None, 0, Cause.RESUME) as session:
        play_move(session)
        assert Position.of(session.checkpoint).state.card("elixir").holder == "belit"
        assert session.undo_to_a_person()
        assert session.checkpoint == start
