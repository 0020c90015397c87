"""Playing Conan on its pieces: what clicks and drags mean, the words that go with them, and the lesson."""

from itertools import pairwise

import numpy as np
import pytest
from conan_helpers import HUNTER, HUNTERS, PARKED, WARRIOR, Play, conan_rules, with_room

from sim import registry
from sim.core.definition import lay_out
from sim.games.conan import answers, wording
from sim.games.conan.bots import playing
from sim.games.conan.position import Position
from sim.games.conan.rules import Kind, Rules, Step
from sim.games.conan.table import floor_plan
from sim.games.conan.table.places import Places
from sim.games.conan.view import lesson
from sim.games.conan.view.board.breaches import edge_of
from sim.games.conan.view.board.highlights import badge_place
from sim.games.conan.view.board.name_tags import spread
from sim.games.conan.view.board.overlay import board_camera, table_camera
from sim.games.conan.view.gestures import RepeatedClicks
from sim.games.conan.view.hud import choice_card
from sim.games.conan.view.hud.pixel_layer import BODY_HEIGHT
from sim.games.conan.view.input import offers
from sim.games.conan.view.input.clicks import Choosing, Chosen, Clicks
from sim.games.conan.view.input.offers import ClickPlan
from sim.games.conan.view.input.things import Things, enlargements
from sim.games.conan.wording import hints, options, reasons
from sim.view.ui.layout import Widget
from tools.conan_routes import route

RULES = conan_rules(*PARKED)
LAYOUT = lay_out(RULES.scene)
SIZE = (1280, 720)


class Player:
    """Someone at the mouse, with what their clicks have come to."""

    def __init__(self, play):
        self.done, self.refused = [], []
        legal = play.rules.legal(play.state)
        self.choosing = Choosing(play.rules, play.state, legal, None, self.done.append, self.refused.append)

    def click(self, *things):
        for thing in things:
            self.choosing.click(thing)
        return self

    @property
    def texts(self):
        return [option.text for option in self.choosing.offer.options]

    def press(self, gems):
        buttons = offers.buttons(self.choosing.offer)
        self.choosing.press(next(b for b in buttons if b.plan and b.plan.action.gems == gems))
        (plan,) = self.done
        return plan


def poses_of(state):
    homes = Places(RULES, LAYOUT).homes(state, {})
    return np.array([homes.get(name, (np.nan,) * 7) for name in LAYOUT.rows])


@pytest.fixture(scope="module")
def decisions():
    """States from whole games, each with what was chosen in it."""
    rules, found = conan_rules(), []
    for seed, kinds in enumerate((("tactician", "random"), ("random", "tactician"))):
        before = rules.start()
        for action, state in playing(rules, kinds, seed):
            found += [(before, action, kinds[rules.decider(before) != "heroes"])] if action else []
            before = state
    return rules, found


@pytest.mark.parametrize("hero", ["conan", "belit", "pelias"])
@pytest.mark.parametrize("area", [27, 25])
def test_an_attack_takes_three_clicks_with_any_walk_to_the_target(hero, area):
    play = Play(dict.fromkeys(HUNTERS, area))
    plan = Player(play).click(f"model:{hero}", f"model:{HUNTERS[1]}").press(gems=3)
    assert plan.action[:3] == (Kind.MELEE, hero, HUNTERS[1])
    assert (plan.move and plan.move.area) == (None if area == 27 else area)
    assert plan.action in RULES.legal(plan.start(RULES, play.state))


def test_the_card_gives_the_odds_of_each_number_of_gems_and_leads_with_a_javelin_at_the_dragon():
    play = Play({"dragon": 27}).give("conan", "javelin-1")
    player = Player(play).click("model:dragon")
    assert player.texts == ["Throw Javelin", "Attack with Battle Axe", "Throw Battle Axe"]
    plans = player.choosing.offer.options[0].plans
    # A red die averages 1.5 successes and each orange one 1, with no armour against them.
    assert [options.figure(RULES, play.state, plan.action)[0] for plan in plans] == [
        "2.5",
        "3.5",
        "4.5",
        "5.5",
    ]
    assert "ignores the Dragon's armour" in offers.describe(RULES, play.state, plans[0])[1]


def next_decision(player, play, deciding=True):
    legal = play.rules.legal(play.state) if deciding else ()
    earlier = player.choosing
    player.choosing = Choosing(play.rules, play.state, legal, None, player.done.append, player.refused.append)
    player.choosing.go_on_from(earlier)
    return player.choosing.offer


@pytest.mark.parametrize(
    "clicks",
    [["model:dragon"], ["chest:21"], ["item:battle-axe"], ["spell:withering", "model:dragon"]],
    ids=" ".join,
)
def test_an_open_card_comes_back_after_another_heros_action(clicks):
    play = Play({"dragon": 27})
    player = Player(play).click(*clicks)
    focus, title = player.choosing.focus, player.choosing.offer.title
    assert next_decision(player, play, deciding=False) is None
    assert next_decision(player, play.do(Kind.DROP, "belit", card="pirate-saber")).title == title
    assert player.choosing.focus == focus


def test_a_card_comes_back_at_the_option_that_was_open():
    play = Play({"dragon": 27}).give("conan", "javelin-1")
    player = Player(play).click("model:dragon")
    player.choosing.press(offers.CardButton("option", 1))
    assert offers.opened(next_decision(player, play)) == 1


def test_a_card_stays_closed_once_it_is_used_or_closed_or_its_target_is_dead_or_the_turn_is_over():
    play = Play({HUNTER: 27})
    used, closed, late, too_late = (Player(play).click(f"model:{HUNTER}") for _ in range(4))
    used.press(gems=1)
    closed.choosing.close()
    assert next_decision(used, play) is next_decision(closed, play) is None
    assert next_decision(late, Play().kill(HUNTER)) is None
    assert next_decision(too_late, play.next_round()) is None


def test_a_chest_a_tile_a_spell_and_an_area_are_clicked():
    play = Play({"belit": 21, HUNTER: 27})
    assert Player(play).click("chest:21").press(gems=2).action[:2] == (Kind.OPEN, "conan")
    assert Player(play).click("model:belit", "chest:21").press(gems=2).move is None
    assert Player(play).click("spell:withering", f"model:{HUNTER}").press(gems=2).action.spell == "withering"
    assert Player(play).click("spell:teleportation", "area:25").done[0].action.kind == Kind.TELEPORT
    assert Player(play).click("model:pelias", "area:25").done[0].action.kind == Kind.MOVE
    assert not Player(play).click(f"model:{HUNTER}", "area:25").done  # that closes the card
    assert Player(play.do(Kind.END_TURN)).click("tile:archers").done == [
        ClickPlan(play.find(Kind.ACTIVATE, tile="archers"))
    ]


@pytest.mark.parametrize(
    ("card", "onto", "kind", "actor"),
    [
        ("battle-axe", "model:belit", Kind.GIVE, "conan"),
        ("battle-axe", "zone:belit items", Kind.GIVE, "conan"),
        ("black-staff", "model:conan", Kind.TAKE, "conan"),  # from a hero who is resting
        ("elixir", "item:battle-axe", Kind.POISON, "conan"),
        ("pirate-saber", "area:27", Kind.DROP, "belit"),
    ],
)
def test_a_dragged_card_does_what_its_target_suggests(card, onto, kind, actor):
    player = Player(Play(cautious=["pelias"]).give("conan", "elixir"))
    player.choosing.drop(f"item:{card}", onto)
    assert [plan.action[:2] for plan in player.done] == [(kind, actor)]
    assert card in player.done[0].action.cards


def test_a_click_on_a_pile_offers_all_that_is_in_it():
    play = Play({"belit": 21}).do(Kind.DROP, card="pirate-saber").do(Kind.DROP, card="parrying-dagger")
    texts = Player(play).click("model:belit", "item:parrying-dagger").texts
    assert texts == ["Pick up Parrying Dagger", "Open the chest", "Pick up Pirate Saber"]


def test_a_click_that_does_nothing_says_why():
    player = Player(Play({"belit": 1}, cautious=["pelias"]))
    player.click("model:zogar-sag", "model:pelias", "tile:dragon", "spell:withering")
    player.choosing.drop("item:battle-axe", "model:belit")
    for reason, words in zip(
        player.refused,
        ("out of reach", "resting", "Only the Overlord", "not acting", "must be in"),
        strict=True,
    ):
        assert words in reason
    assert not player.done


def test_ending_the_turn_warns_of_heroes_who_have_not_acted():
    play = Play(cautious=["pelias"]).do(Kind.MOVE, "conan", area=25)
    player, end = Player(play), play.find(Kind.END_TURN)
    player.choosing.ask_for(end)
    assert (player.done, player.choosing.offer.note) == ([], "Bêlit has not moved or acted.")
    player.choosing.ask_for(end)
    assert not player.done
    assert player.press(gems=0) == ClickPlan(end)
    player = Player(play.do(Kind.MOVE, "belit", area=25))
    player.choosing.ask_for(end)
    assert player.done == [ClickPlan(end)]


def test_a_blow_from_the_next_area_says_why_it_is_allowed_before_and_during_it():
    play = Play({"conan": 21, WARRIOR: 25}, with_room(21, 1)).activate("warriors")
    why = "may strike from the next area, for want of room"
    assert why in reasons.why_action(play.rules, play.state, play.find(Kind.MELEE, WARRIOR))
    play.do(Kind.MELEE, WARRIOR).roll(3)
    assert why in offers.question(play.rules, play.state, play.rules.legal(play.state)).note


def test_a_find_is_explained_and_a_reroll_counts_the_dice_that_were_kept():
    play = Play({"conan": 21}).do(Kind.OPEN, "conan", gems=2).show(1, 0).do(Kind.REROLL, die=1).show(1)
    assert (
        play.state.told[0] == "The new roll is orange 1. With the dice that were kept, Conan has 2 successes."
    )
    play.draw("elixir")
    assert "Elixir, a poison that weakens the Dragon" in wording.prompt(RULES, play.state)
    offer = offers.question(RULES, play.state, RULES.legal(play.state))
    assert offer.item == "elixir"
    assert "Smear it on a weapon" in offer.note


def test_every_choice_of_the_tactician_can_be_made_on_the_table_and_has_a_reason(decisions):
    rules, found = decisions
    chosen = [(state, action) for state, action, bot in found if bot == "tactician"]
    assert len(chosen) > 60
    for state, action in chosen:
        assert route(rules, state, ClickPlan(action), rules.legal(state)), action
        line = hints.hint(rules, state, action)
        assert ", since " in line and "None" not in line and len(line) < 150, line


def test_any_click_at_any_decision_is_answered_and_any_card_fits_the_panel(decisions):
    rules, found = decisions
    things = [
        *lay_out(rules.scene).rows,
        *(f"area:{n}" for n in rules.areas),
        *(f"spell:{s}" for s in rules.spells),
    ]
    cards = 0
    for state, _, _ in found[::9]:
        legal = rules.legal(state)
        clicks = Clicks(rules, state, legal)
        focus = Chosen(next(iter(clicks.actors), None))
        for thing in (thing for thing in things if not thing.startswith(("gem", "die"))):
            if thing.startswith("model") and not state.model(thing[6:]).area:
                continue
            if thing.startswith("item") and state.card(thing[5:]).place in ("deck", "gone"):
                continue
            outcome = clicks.click(focus, thing)
            assert "None" not in outcome.refusal
            assert not outcome.plan or outcome.plan.action in legal
            if offer := outcome.offer:
                cards += 1
                face = choice_card.CardFace(rules, state, offer, lambda _, side: Widget(side, side), print)
                height = face.column.height_at(choice_card.WIDTH)
                assert height < BODY_HEIGHT
    assert cards > 50


def test_each_thing_is_found_where_it_is_seen_and_cards_on_a_sheet_are_drawn_large_and_apart():
    play = Play().give("pelias", "elixir", "javelin-1")
    poses, things, camera = poses_of(play.state), Things(RULES, LAYOUT), table_camera(SIZE)
    for thing in ("model:belit", "chest:21", "item:elixir", "tile:event", "spell:eel-skin", "area:16"):
        assert things.at(poses, camera, np.array(things.pixel(thing, poses, camera, SIZE)), SIZE) == thing
    axe = things.outline("item:battle-axe", poses)
    assert np.ptp([camera.pixel((x, axe.near, 2), SIZE)[0] for x in (axe.left, axe.right)]) > 40
    row = sorted(things.outline(f"item:{card}", poses) for card in play.state.held_by("pelias"))
    assert all(one.right < other.left for one, other in pairwise(row))
    assert row[-1].right < floor_plan.sheet(RULES.scene, "pelias").right
    assert enlargements(LAYOUT, poses_of(play.do(Kind.DROP, card="elixir").state))["item:elixir"] == 1


def test_a_cost_lies_clear_of_the_models_in_its_area():
    for area in (area for area in RULES.areas.values() if area.capacity > 3):
        standing = np.array([area.dot_mm, *area.spots_mm[:2]])
        place = badge_place(area, standing, np.array([0, 1, 0]))
        assert area.holds(*place)
        assert np.linalg.norm(standing - place, axis=1).min() > 20, area.name


def test_a_card_offers_like_attacks_together_and_closes():
    player = Player(Play(dict.fromkeys(HUNTERS, 27)).activate("blue-hunters")).click("model:conan")
    assert player.texts == ["Attack with all 3 together", "Attack"]
    assert [player.choosing.close(), player.choosing.close(), player.choosing.offer] == [True, False, None]


def test_a_card_lists_one_of_several_like_targets():
    play = Play(dict.fromkeys((*HUNTERS, WARRIOR), 27))
    play.do(Kind.MELEE, "conan", target=HUNTER, gems=4).unguarded(5)
    assert Player(play).texts == ["Strike Blue hunter 2", "Strike Pict warrior 1"]


def test_a_card_offers_no_more_gems_for_a_guard_than_can_help():
    play = Play({HUNTER: 27}).activate("blue-hunters").do(Kind.MELEE, HUNTER, target="belit").roll(1)
    plans = Player(play).choosing.offer.options[0].plans
    wounds = [options.figure(RULES, play.state, plan.action)[0] for plan in plans]
    assert wounds.index("0.0") == len(plans) - 1 < play.offered(Kind.GUARD)[-1].gems - 1
    deadly = Play({HUNTER: 27}).gems("belit", reserve=4, fatigue=0, wounds=6)
    deadly.activate("blue-hunters").do(Kind.MELEE, HUNTER, target="belit").roll(4)
    assert Player(deadly).press(gems=4).action.kind == Kind.GUARD


def test_a_click_cannot_take_what_has_only_just_come_under_the_pointer():
    play = Play()
    clicks, here, there = RepeatedClicks(lambda one, other: abs(one - other).max() > 6), *np.eye(2) * 99
    end, move = (ClickPlan(a) for a in (play.find(Kind.END_TURN), play.find(Kind.MOVE, "conan", area=25)))
    assert [clicks.allows(here, plan) for plan in (None, move, end)] == [True, False, False]
    assert [clicks.allows(there, plan) for plan in (move, move, end)] == [True, True, False]
    clicks.follow(here)
    assert [clicks.allows(there, plan) for plan in (end, end)] == [True, False]


@pytest.mark.parametrize("size", [SIZE, (1024, 768), (2560, 1080)])
def test_the_board_fills_what_the_panel_and_the_river_leave(size):
    spots = np.array([spot for area in RULES.areas.values() for spot in area.spots_mm])
    pixels = np.array([board_camera(size).pixel((x, y, 0), size) for x, y in spots])
    low, high = np.array([0, 0.136 * size[1]]), np.array([size[0] - size[1] / 2, size[1]])
    assert (pixels > low).all() and (pixels < high).all()
    assert (np.ptp(pixels, axis=0) / (high - low)).max() > 0.88


def test_name_tags_cover_neither_a_crowd_nor_each_other():
    crowd = np.array([(x, y, x + 0.07, y + 0.1) for x in (1, 1.08, 1.16) for y in (1, 1.08)])
    half = np.array([0.1, 0.04])
    tags = [(*(at - half), *(at + half)) for at in spread(crowd, [half] * 6, crowd, np.array([0, 0, 2.5, 2]))]
    for number, tag in enumerate(np.array(tags)):
        others = np.vstack([crowd, *tags[:number]])
        assert (np.maximum(tag[:2], others[:, :2]) >= np.minimum(tag[2:], others[:, 2:])).any(axis=1).all()


def test_each_wall_that_can_be_wrecked_is_a_side_of_its_hut_that_faces_the_area_beyond():
    for number, hut in RULES.areas.items():
        for other in hut.walls * hut.is_hut:
            edge, outline = edge_of(RULES, (number, other)), np.array(RULES.areas[other].outline_mm)
            assert set(map(tuple, edge)) <= set(hut.outline_mm)
            along = np.linspace(outline, np.roll(outline, -1, axis=0), 40).reshape(-1, 2)
            assert np.linalg.norm(np.linspace(*edge, 9)[:, None] - along, axis=2).min() < 6, (number, other)


def test_the_lesson_leads_by_what_it_points_at_and_leaves_the_heroes_together_armed_and_strong():
    match = registry.view("conan").lesson()
    play = Play(rules=Rules(match.scene))
    play.state, steps = play.rules.start(), []
    while play.state.side == "heroes":
        player = Player(play)
        if answer := answers.automatic(play.rules, Position(match.players, play.state)):
            player.done.append(ClickPlan(answer))
        while not player.done:
            card = lesson.card_for(play.rules, play.state, player.choosing.clicks, player.choosing.focus)
            steps.append(card.title)
            if (offer := player.choosing.offer) and offer.options:
                player.done.append(offer.options[0].plans[2 * (card.title == "Open the chest")])
            elif card.thing:
                player.click(card.thing)
            else:
                player.done.append(ClickPlan(play.find(Kind.END_TURN)))
        play.state = play.rules.apply(player.done[0].start(play.rules, play.state), player.done[0].action)
        if play.state.step == Step.THROW:
            play.unguarded(2)
        if play.state.step == Step.DRAW:
            play.draw("javelin-1")
    assert list(dict.fromkeys(steps)) == [
        "Gems are energy and life",
        "Move",
        "Open the chest",
        "Attack",
        "Cast a spell",
        "Keep together",
        "End the turn",
    ]
    assert play.life(HUNTERS[0]) == play.life(HUNTERS[1]) == 0
    assert "javelin-1" in play.state.held_by("belit")
    assert [play.state.model(hero).area for hero in play.rules.heroes] == [26, 25, 26]
    assert min(hero.gems.reserve for hero in play.state.heroes) >= 4
