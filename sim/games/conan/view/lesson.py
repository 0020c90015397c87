"""The guided first round: what to say next, and the card that says it."""

from sim.core.players import seat_players
from sim.games.conan.definition import SEATING
from sim.games.conan.rules import HEROES, Rules, State, Step
from sim.games.conan.table.pieces import CHEST, MODEL, named
from sim.games.conan.view.hud.pixel_layer import MARGIN, PANEL_WIDTH
from sim.games.conan.view.input.clicks import Chosen, Clicks
from sim.games.conan.view.input.things import AREA, SPELL
from sim.scene.load import load_scene
from sim.session.match import LEARNER, Match
from sim.view.input.play_controls import LessonCard, LessonGuide, PlayContext, step_bar
from sim.view.ui.layout import Button, Column, Row, Text, heading, place, spring
from sim.view.ui.widgets import DARK, Layer

STEPS = 8
_GATE, _YARD = 25, 26
_CHEST, _WITHERING = named(CHEST, _GATE), named(SPELL, "withering")
_HUNTER, _LOOKOUT = named(MODEL, "blue-hunters-1"), named(MODEL, "blue-hunters-2")
# A Javelin and two lone hunters lie on the heroes' way to the Dragon, whatever the scene's own layout.
_LAYOUT = (
    "setup.heroes={conan=27, belit=27, pelias=27}",
    f"setup.tiles={{blue-hunters=[{_YARD},15,7], red-hunters=[23,23,23], archers=[9,3,3], warriors=[2,2,2],"
    " dragon=[13], zogar-sag=[6]}",
    f"setup.chests=[{_GATE},16]",
    'scenario.deck=["javelin", "javelin"]',
)


GOAL = LessonCard(
    1,
    "Kill the Dragon",
    "You play Conan, Bêlit and Pelias, who have seven rounds to kill the Dragon. The Overlord's Picts "
    "will try to stop them.\n\nThe Dragon has thick armour, but the Javelins in the chests go through it.",
    named(MODEL, "dragon"),
)
_GEMS = LessonCard(
    2,
    "Gems are energy and life",
    "Each gem that you spend buys a die or a step, and is then tired. A wound takes one for good.\n\n"
    "Each turn a hero acts and gets 2 gems back, or only rests and gets 5. Choose Act for all three.",
)
_MOVE = LessonCard(
    3,
    "Move",
    "Click Bêlit, who is marked in green, and then the ringed area inside the gate, where the chest is."
    "\n\nGreen areas are free to reach. Amber ones cost the gems that they show.",
)
_OPEN = LessonCard(
    4,
    "Open the chest",
    "With Bêlit chosen, click the chest. Each gem buys a die, and the chest takes 2 successes.\n\nThe side "
    "panel shows the chance for each number of gems. Choose 3.",
)
_ATTACK = LessonCard(
    5,
    "Attack",
    "Follow the green mark: click Conan, and then the hunter, to whom he will walk.\n\nSuccesses beyond the "
    "hunter's armour are wounds. One gem is enough for a Pict; save the rest for the Dragon.",
)
_CAST = LessonCard(
    6,
    "Cast a spell",
    "Click Pelias, then Withering on his sheet, and then the other hunter.\n\nThe spell reaches any enemy "
    "in sight, and neither armour nor a guard stops it.",
)
_DICE = "Each pip is a success. Free rerolls are taken for you. For a gem, click a die to throw it again."
_FOLLOW = LessonCard(
    7,
    "Keep together",
    "A hero who has not moved yet still has free steps. Click Pelias, and then the ringed area, to bring him "
    "up beside Conan.",
)
_END = LessonCard(
    7,
    "End the turn",
    "Heroes move and act in any order for as long as they have gems, but keep a few to guard with.\n\n"
    "{hint} suggests a move at any time. When you are ready, click End turn.",
)
_WATCH = LessonCard(
    8,
    "The Overlord plays",
    "The Overlord activates up to two tiles from the River, along the top.\n\nWhen a hero is hit, you may "
    "spend gems to guard. Set Guards to Auto to have that decided for you.",
)
DONE = LessonCard(
    STEPS + 1,
    "That was a round",
    "The other Javelin is in the chest ahead. Reach the Dragon with gems to spend, before it grows stronger "
    "in rounds 2, 4 and 6.\n\n{hint} gives a hint, and {undo} takes a move back.",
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
        step = {"chest": _OPEN, "withering": _CAST}.get(state.deed.kind, _ATTACK)
        return LessonCard(step.step, "The dice", _DICE)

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
    if "manipulation" not in used and (thing := way("belit", _CHEST)):
        return _OPEN._replace(thing=thing)
    if not used & {"melee", "ranged"} and (thing := way("conan", _HUNTER)):
        shut = "The chest is still shut, and anyone may try again. " * (_GATE in state.chests)
        return _ATTACK._replace(text=shut + _ATTACK.text, thing=thing)
    if "withering" not in used and _LOOKOUT in clicks.plans(Chosen("pelias", _WITHERING)):
        spell = _LOOKOUT if focus.using == _WITHERING else _WITHERING
        return _CAST._replace(thing=spell if focus.actor == "pelias" else named(MODEL, "pelias"))
    if not state.model("pelias").walked and _YARD in clicks.areas(Chosen("pelias")):
        return _FOLLOW._replace(thing=way("pelias", named(AREA, _YARD)))
    return _END


class ConanGuide(LessonGuide):
    """The lesson's card, over the corner of the board in which nothing happens in the first round."""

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
            onward = Button("Next", self._next, 0.36, main=True)
        elif card.step > STEPS:
            onward = Button("Keep going", self._dismiss, 0.36, main=True)
        sheet = Column(
            step_bar(card.step, STEPS),
            heading(card.title, 0.052),
            Text(card.text, 0.036, wrap=True),
            Row(onward, spring(), Button("To the menu", self._context.leave, 0.38)),
            padding=(0.03, 0.024),
            width=0.86,
            colour=DARK,
            pressed=lambda down: None,
        )
        layer = Layer(self._context.window, half_height=1)
        layer.root.reparent_to(self._context.hud.root)  # This keeps it under any page that is open.
        place(layer, sheet, (1, -1), (PANEL_WIDTH + MARGIN, MARGIN))
        return layer

    def _next(self) -> None:
        self._knows_the_goal = True
