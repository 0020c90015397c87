"""Conan's controls with the referee, and the pages that they open: the help, the log and the result."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from PIL import Image

from sim.core.inputs import Choice
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array
from sim.games.conan import seats, wording
from sim.games.conan.position import LOG_LINES, Position
from sim.games.conan.rules import HEROES, ConanAction, Rules
from sim.games.conan.table.pieces import ITEM, MODEL, key_of
from sim.games.conan.view import lesson
from sim.games.conan.view.board.display import Attention, TableDisplay
from sim.games.conan.view.board.overlay import ConanOverlay
from sim.games.conan.view.hud import action_buttons
from sim.games.conan.view.hud.action_buttons import Chips, Listing
from sim.games.conan.view.hud.pixel_layer import PixelLayer
from sim.games.conan.view.hud.side_panel import SIDE_COLOURS, SidePanel
from sim.games.conan.view.input.clicks import Choosing
from sim.games.conan.view.input.offers import CardButton, ClickPlan
from sim.games.conan.view.input.things import Things, kind_of
from sim.games.conan.view.lesson import ConanGuide
from sim.games.conan.view.prints import artwork
from sim.live.protocol import Frame, Hurry, PlayInput
from sim.view.input.carrying import Carrier
from sim.view.input.devices import MouseAndKeys
from sim.view.input.play_controls import PlayContext, PlayControls
from sim.view.render.orbit import Orbit
from sim.view.ui.layout import Button, Callback, Column, Page, Row, Text, heading, place
from sim.view.ui.pages import Buttons, Help, result_page
from sim.view.ui.widgets import BAD, GOLD, GOOD, INK, Layer
from sim.view.window import Window

HELP = Help(
    (
        "The heroes have seven rounds to kill the Dragon. The Overlord wins by stopping them.",
        "Gems are energy and life. Spend them to move farther and roll more dice; some return each turn.",
        "The Dragon's armour is thick. The chests hold two Javelins that ignore it.",
        "The Overlord activates two tiles a turn. Each costs its place in the River, then goes to the back.",
    ),
    (
        ("Click a model", "Choose it"),
        ("Then a lit area", "Move there"),
        ("Then an enemy", "Attack: pick the weapon and gems"),
        ("Click a chest or tile", "Open or activate it"),
        ("Click a card or spell", "Use it; drag a card to give it"),
        ("Point at anything", "See it large, and what it does"),
        ("{hint}", "A hint, with its reason"),
        ("{log}", "The log"),
    ),
)

_CARD_HEIGHT = 0.14


def log_page(window: Window, log: Sequence[str], close: Callback) -> Layer:
    """Draw the log's lines on a page of their own."""
    return Page(window, half_height=0.98).show(
        heading("The latest events", 0.06, "centre"),
        Column(*(Text(line, 0.033) for line in log), gap=0, grow=1),
        Button("Close", close, 0.5, main=True),
        width=2.3,
        height=1.94,
    )


def final_page(window: Window, rules: Rules, position: Position, choices: Buttons) -> Layer | None:
    """Draw which side has won and why, or return None if neither has."""
    state = position.state
    if not state.winner:
        return None
    life = state.model(rules.dragon).life
    if state.winner == HEROES:
        side, reason = "The heroes win!", f"The Dragon fell in round {state.round}."
    elif any(hero.gems.alive for hero in state.heroes):
        side, reason = "The Overlord wins!", f"Time ran out, and the Dragon still has {life} life."
    else:
        side, reason = "The Overlord wins!", "Every hero is dead."
    reason += f" Well played, {position.seats[0 if state.winner == HEROES else -1].name}."
    return result_page(window, side, reason, (), choices, x=-0.33)  # clear of the panel


class Gesture(NamedTuple):
    """A press and a release of the left button: where each was, and what was pressed on."""

    thing: str | None
    start: Array
    end: Array
    dragged: bool


class Gestures:
    """Follows the left button. `pressed` is the thing on which it is being held down."""

    def __init__(self, window: Window) -> None:
        self.pressed: str | None = None
        self.dragging = False
        self._input = MouseAndKeys(window)
        self._events: deque[tuple[bool, Array, int]] = deque()
        self._decision = self._pressed_in = 0
        self._start: Array | None = None
        self._input.on("mouse1", self._button, True)
        self._input.on("mouse1-up", self._button, False)
        self._layer = PixelLayer(window, "dragged card")
        self._layer.root.set_bin("gui-popup", 1)

    def destroy(self) -> None:
        """Stop listening to the mouse."""
        self._input.destroy()
        self._layer.destroy()

    def forget(self) -> None:
        """Forget any press, so that its release does nothing."""
        self._events.clear()
        self._release()

    def next_decision(self) -> None:
        """Let no press so far count as a click, since it was meant for the last decision. A drag goes on."""
        self._decision += 1

    def finished(self, thing_at: Callable[[Array], str | None]) -> Iterator[Gesture]:
        """Yield the gestures that have ended since the last call."""
        while self._events:
            down, pixel, decision = self._events.popleft()
            if down:
                self._release()
                self._start, self.pressed, self._pressed_in = pixel, thing_at(pixel), decision
            elif self._start is not None:
                gesture = Gesture(self.pressed, self._start, pixel, self._has_moved(pixel))
                self._release()
                if gesture.dragged or self._pressed_in == self._decision:
                    yield gesture
        self.dragging = self._has_moved(self._input.pixel())

    def carry(self, picture: Callable[[], Image.Image]) -> None:
        """Keep the picture of a card at the pointer, until the button is released."""
        if not self._layer.root.get_num_children():
            self._layer.draw(Row(self._layer.picture(picture(), _CARD_HEIGHT), padding=0.02))
        self._layer.move(self._layer.root, *self._layer.place_of(self._input.pixel().tolist()))

    def _button(self, down: bool) -> None:
        self._events.append((down, self._input.pixel(), self._decision))

    def _has_moved(self, pixel: Array) -> bool:
        return self.dragging or (self._start is not None and self._input.is_drag(self._start, pixel))

    def _release(self) -> None:
        self.pressed, self._start, self.dragging = None, None, False
        self._layer.root.get_children().detach()


class ConanControls(PlayControls):
    """Offers a person the legal actions, on the table and in the side panel."""

    help = HELP

    def __init__(self, context: PlayContext) -> None:
        super().__init__(context)
        overlay, renderer = context.table_view.overlay, context.table_view.renderer
        assert isinstance(overlay, ConanOverlay), "the overlay is this game's"
        rules = self._rules = overlay.rules
        self._things = Things(rules, renderer.layout)
        self._carrier, self._gestures = Carrier(context), Gestures(context.window)
        self._carrier.upright = set(renderer.layout.names(MODEL))
        self._panel = SidePanel(context, rules, lambda chip: self._press_chip(chip.does))
        self._display = TableDisplay(context, overlay, self._things, self._press_card)
        self._guide = ConanGuide(context, rules) if context.match.guided else None
        self._position: Position | None = None
        self._options: list[seats.Option] = []
        self._move = 0
        self._log: tuple[str, ...] = ()
        self._choosing = Choosing(rules, rules.start(), (), None, self._commit, self._refuse)
        self._listing = Listing()
        self._then: tuple[int, ConanAction] | None = None  # the rest of a plan, and the move that it is for
        self._hint = ""
        self._hurried = False
        self._hurry_button = Button("Hurry", self._hurry, 0.22)
        foot = Row(self._hurry_button, Button("Log", self._open_log, 0.22), gap=0.02)
        place(context.hud, foot, (1, -1), (0.51, 0.032))
        context.keys.on("log", self._open_log)
        context.keys.on("hint", self._advise)

    @property
    def holding(self) -> bool:
        """Whether a model is being carried."""
        return self._carrier.held is not None

    def destroy(self) -> None:
        """Stop listening to the mouse, and remove all that was drawn over the table."""
        for part in (self._carrier, self._gestures, self._panel, self._display, self._guide):
            if part:
                part.destroy()

    def begin(self, checkpoint: Checkpoint) -> None:
        """Show the next decision, with its actions if a person is to make it."""
        position = self._position = Position.of(checkpoint)
        state, rules = position.state, self._rules
        side = rules.decider(state)
        decider = position.seats[seats.deciders(rules, position)[0]] if side else None
        self._options = seats.options(rules, position)
        own = (does for seat, does in self._options if seat in self.context.own_seats())
        undone = checkpoint.moves <= self._move
        self._move, self._log = checkpoint.moves, position.log
        if self.holding:
            self._carrier.forget()
            self._gestures.forget()
        self._gestures.next_decision()
        self._display.commentary.begin(state, bool(decider) and not self.context.is_yours(), undone)
        self._panel.tell(self._log)
        self._offer(list(dict.fromkeys(does for does in own if isinstance(does, ConanAction))))
        waiting = decider and not self.context.is_yours() and f"{decider.name} is deciding…"
        self._panel.ask(waiting or wording.prompt(rules, state), SIDE_COLOURS[side] if side else GOLD)
        then, self._then = self._then, None
        if then and then[0] == self._move:
            self._commit(ClickPlan(then[1]))

    def hear(self, event: Event) -> None:
        """Show the event's text, and add what the referee tells to the log."""
        self._display.commentary.hear(event)
        if event.kind == "told":
            self._log = (*self._log, event.text)[-LOG_LINES:]
            self._panel.tell(self._log)
        if event.text:
            self.context.say(event.text, BAD if event.kind == "refused" else INK)

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Act on the mouse, and mark and explain what can be done and what is happening."""
        if self._position is None:
            return ""
        if frame.under_way and self._choosing.clicks.legal:
            self._offer(())
        keys = self.context.keys

        def thing_at(pixel: Array) -> str | None:
            covered = self._display.card.covers(pixel.tolist()) and not self._gestures.dragging
            return None if covered else self._things.at(frame.poses, orbit, pixel, keys.size)

        for gesture in self._gestures.finished(thing_at):
            self._finish(gesture, self._things.at(frame.poses, orbit, gesture.end, keys.size))
        self._drag(frame, orbit, seconds)
        self._follow_focus()
        self._teach()
        attention = self._attention(thing_at(keys.pixel()) if keys.on_the_table else None)
        card = not (self.holding or (self._guide and self._guide.card == lesson.GOAL))
        self._display.show(self._choosing, attention, frame, orbit, seconds, card)
        if self._hint:
            self.context.say(self._hint, GOOD)
        return ""

    def rest(self) -> None:
        """Keep the model that is held until the game goes on, and hide what lies over the table."""
        self._carrier.pause()
        self._gestures.forget()
        self._display.hide(self._choosing)

    def final_page(self, score_lines: Sequence[str], choices: Buttons) -> Layer | None:
        """Draw which side has won, and why."""
        return self._position and final_page(self.context.window, self._rules, self._position, choices)

    def _offer(self, legal: Sequence[ConanAction]) -> None:
        """Start on a decision. With no actions, as once it is made, the question and its buttons go."""
        assert self._position, "a move has begun"
        state, actor = self._position.state, self._choosing.focus.actor
        self._choosing = Choosing(self._rules, state, legal, actor, self._commit, self._refuse)
        self._hint = ""
        self._list(Listing(self._choosing.focus.actor))
        self._panel.ask("", INK)

    def _list(self, listing: Listing) -> None:
        """Show the panel's buttons. The lesson leaves room for the main one alone."""
        clicks, self._listing = self._choosing.clicks, listing
        chips = (
            action_buttons.chips(self._rules, clicks.state, clicks.legal, listing)
            if clicks.legal
            else Chips()
        )
        self._panel.offer(clicks.state, Chips(main=chips.main) if self._guide else chips)

    def _follow_focus(self) -> None:
        if self._listing.actor != self._choosing.focus.actor:
            self._list(Listing(self._choosing.focus.actor))

    def _commit(self, plan: ClickPlan) -> None:
        legal, action = self._choosing.clicks.legal, plan.move or plan.action
        if action in legal and not self.holding:
            self._then = (self._move + 1, plan.action) if plan.move else None
            own = [(seat, action) for seat in self.context.own_seats()]
            number = next(n for n, option in enumerate(self._options) if option in own)
            self.context.send(PlayInput(self._move, Choice(option=number)))

    def _refuse(self, reason: str) -> None:
        self._hint = ""
        self.context.say(reason, BAD)

    def _press_chip(self, does: ConanAction | Listing | None) -> None:
        if isinstance(does, Listing):
            self._choosing.choose(does.actor)
            self._list(does)
        elif does in self._choosing.clicks.legal and does:
            self._choosing.ask_for(does)

    def _press_card(self, button: CardButton) -> None:
        self._display.tooltip.hush()
        if self._choosing.clicks.legal and not self.holding:
            self._choosing.press(button)

    def _finish(self, gesture: Gesture, onto: str | None) -> None:
        choosing = self._choosing
        self._display.tooltip.hush()
        if not choosing.clicks.legal or self.holding:
            return
        if gesture.thing is None and self._display.card.covers(gesture.start.tolist()):
            return
        if not gesture.dragged or onto == gesture.thing:
            choosing.click(gesture.thing)
        elif gesture.thing and kind_of(gesture.thing) == ITEM:
            choosing.drop(gesture.thing, onto)

    def _drag(self, frame: Frame, orbit: Orbit, seconds: float) -> None:
        """Carry the model or the card that is being dragged."""
        carrier, choosing, pressed = self._carrier, self._choosing, self._gestures.pressed
        deciding = bool(choosing.clicks.legal) and frame.accepts_input
        # With click-to-grip a click would lift the model, and clicks alone can do everything here.
        lifts = deciding and kind_of(pressed) == MODEL and not self.context.keys.click_to_grip
        carrier.pointable = carrier.liftable = [pressed] if pressed and lifts else ()
        carrier.update(frame, orbit, seconds)
        if carrier.held and key_of(carrier.held) in choosing.clicks.actors:
            choosing.choose(key_of(carrier.held))
        if pressed and deciding and self._gestures.dragging and kind_of(pressed) == ITEM:
            choosing.take(pressed)
            self._gestures.carry(lambda: artwork.item(self._rules.cards[key_of(pressed)]).image)

    def _teach(self) -> None:
        if self._guide and self._guide.dismissed:
            self._guide.destroy()
            self._guide = None
            self._list(self._listing)
        if self._guide:
            self._guide.update(self._choosing.clicks.state, self._choosing.clicks, self._choosing.focus)

    def _attention(self, thing: str | None) -> Attention:
        chip, spot = None if self.holding else self._panel.pointed(), self._carrier.spot
        return Attention(
            thing,
            chip.does if chip and isinstance(chip.does, ConanAction) else None,
            self._gestures.dragging,
            self._rules.scene.board.area_at(*spot[:2]) if self.holding and spot is not None else None,
            self._guide.card.thing if self._guide else None,
        )

    def _advise(self) -> None:
        if self._choosing.clicks.legal and not self.holding:
            self._hint = self._choosing.advise()

    def _hurry(self) -> None:
        self._hurried = not self._hurried
        self._hurry_button.caption.say(
            "Hurry ✓" if self._hurried else "Hurry", GOLD if self._hurried else INK
        )
        self.context.send(Hurry(self._hurried))

    def _open_log(self) -> None:
        self.context.open(log_page(self.context.window, self._log, lambda: self.context.open(None)))
