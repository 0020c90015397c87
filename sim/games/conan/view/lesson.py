"""The guided first round: what to say next, and the card in the side panel that says it."""

from sim.core.players import seat_players
from sim.games.conan.definition import SEATING
from sim.games.conan.rules import HEROES, Rules, State, Step
from sim.games.conan.table.pieces import CHEST, MODEL, named
from sim.games.conan.view.hud.side_panel import INNER_WIDTH, LIST_HEIGHT, placed_in_panel
from sim.games.conan.view.input.clicks import Chosen, Clicks
from sim.games.conan.view.input.things import AREA
from sim.scene.load import load_scene
from sim.session.match import LEARNER, Match
from sim.view.input.play_controls import LessonCard, LessonGuide, PlayContext, step_bar
from sim.view.ui.layout import Button, Column, Row, Text, heading, spring
from sim.view.ui.widgets import CARD, Layer

STEPS = 7
_GATE, _CHEST, _HUNTER = 25, named(CHEST, 25), named(MODEL, "blue-hunters-1")
# A chest and a lone hunter within a free move of the heroes, whatever the scene's own layout.
_LAYOUT = (
    "setup.heroes={conan=27, belit=27, pelias=27}",
    "setup.tiles={blue-hunters=[26,7,7], red-hunters=[23,23,17], archers=[9,9,3], warriors=[2,2,2],"
    " dragon=[13], zogar-sag=[6]}",
    f"setup.chests=[{_GATE},12,14,22]",
)


GOAL = LessonCard(
    1,
    "Kill the Dragon",
    "You play Conan, Bêlit and Pelias, who have seven rounds to kill the Dragon. The Overlord's Picts "
    "will try to stop them.\n\nThe Dragon has 15 life and thick armour. Two of the chests hold Javelins, "
    "which go straight through it.",
    named(MODEL, "dragon"),
)
_GEMS = LessonCard(
    2,
    "Gems are energy and life",
    "Each gem that you spend buys a die or a step, and is then tired. A wound takes one for good.\n\n"
    "Each turn a hero acts and gets 2 gems back, or only rests and gets 5. Choose Act for all three, "
    "on the card at the left.",
)
_MOVE = LessonCard(
    3,
    "Move",
    "Click Bêlit, the hero in the green ring, and then the ringed area inside the gate, where the chest "
    "is.\n\nGreen areas are free to reach. Amber ones cost the gems that they show.",
)
_OPEN = LessonCard(
    4,
    "Open the chest",
    "Click the chest. Each gem buys a die, and the chest takes 2 successes.\n\nThe card shows the chance "
    "for each number of gems. Click 3◆.",
    _CHEST,
)
_ATTACK = LessonCard(
    5,
    "Attack",
    "Follow the green ring: click Conan, and then the hunter, to whom he will walk.\n\nPoint at the gems to "
    "see the odds change, and click 2◆. Successes beyond the hunter's armour are wounds.",
)
_DICE = "Each pip is a success. Click a die on the card to throw it again, or keep the roll."
_FIND = "Keep the card, and it goes to the hero's sheet. Click it there to use it, or drag it to a friend."
_END = LessonCard(
    6,
    "End the turn",
    "Heroes move and act in any order for as long as they have gems, but keep a few to guard with.\n\n"
    "{hint} suggests a move at any time. When you are ready, click End turn.",
)
_WATCH = LessonCard(
    7,
    "The Overlord plays",
    "The Overlord activates up to two tiles from the River, at the far side. A red arrow shows who "
    "attacks whom.\n\nWhen a hero is hit, you may spend gems to guard. Hurry speeds the turn up.",
)
DONE = LessonCard(
    STEPS + 1,
    "That was a round",
    "Now find the Javelins, and reach the Dragon with gems to spend. It grows stronger in rounds 2, 4 "
    "and 6.\n\nPoint at anything to read it. {hint} gives a hint, and {undo} takes a move back.",
)


def lesson_match() -> Match:
    """Return the lesson's match: the heroes against the tactician."""
    players = seat_players([LEARNER, "bot:tactician"], SEATING)
    return Match(load_scene("conan-dragon", _LAYOUT), 1, tuple(players), guided=True)


def card_for(rules: Rules, state: State, clicks: Clicks, focus: Chosen) -> LessonCard:
    """Return the card for a state, after the goal. A step that can no longer be done is passed over."""
    if state.round > 1 or state.winner:
        return DONE
    if state.side != HEROES:
        return _WATCH
    if state.step == Step.STANCE:
        return _GEMS
    if state.deed:
        step = _ATTACK if state.deed.target else _OPEN
        found = state.step == Step.KEEP
        return LessonCard(step.step, "A find" if found else "The dice", _FIND if found else _DICE)

    def way(hero: str, thing: str) -> str | None:
        """Return the next click towards doing something to a thing, by this hero if it can be."""
        able = [actor for actor in clicks.actors if thing in clicks.plans(Chosen(actor))]
        if hero in able and focus.actor != hero:
            return named(MODEL, hero)
        return None if not able else thing if focus.actor in able else named(MODEL, able[0])

    moved = any(state.model(hero).area != rules.profiles[hero].start for hero in rules.heroes)
    if not moved and (thing := way("belit", named(AREA, _GATE))):
        return _MOVE._replace(thing=thing)
    used = {box for hero in state.heroes for box in hero.gems.exerted}
    if "manipulation" not in used and way("", _CHEST):
        return _OPEN
    if not used & {"melee", "ranged"} and (thing := way("conan", _HUNTER)):
        shut = "The chest is still shut, and anyone may try again. " * (_GATE in state.chests)
        return _ATTACK._replace(text=shut + _ATTACK.text, thing=thing)
    return _END


class ConanGuide(LessonGuide):
    """The lesson's card, in the side panel."""

    def __init__(self, context: PlayContext, rules: Rules) -> None:
        super().__init__(context)
        self.card = GOAL
        self._rules = rules
        self._knows_the_goal = False

    def update(self, state: State, clicks: Clicks, focus: Chosen) -> None:
        """Show the card for this state. It stays as it is while the heroes' own move plays out."""
        self._knows_the_goal |= any(hero.stance for hero in state.heroes)
        if self._knows_the_goal and self.card != DONE and (clicks.legal or state.side != "heroes"):
            self.card = card_for(self._rules, state, clicks, focus)
        self._show(self.card)

    def _draw(self, card: LessonCard) -> Layer:
        onward = None
        if card.step == 1:
            onward = Button("Next", self._next, 0.4, main=True)
        elif card.step > STEPS:
            onward = Button("Keep going", self._dismiss, 0.4, main=True)
        sheet = Column(
            step_bar(card.step, STEPS),
            heading(card.title, 0.052),
            Text(card.text, 0.04, wrap=True),
            spring(),
            Row(onward, spring(), Button("To the menu", self._context.leave, 0.38)),
            padding=(0.03, 0.024),
            width=INNER_WIDTH,
            height=LIST_HEIGHT - 0.01,
            colour=CARD,
        )
        return placed_in_panel(self._context, sheet)

    def _next(self) -> None:
        self._knows_the_goal = True
