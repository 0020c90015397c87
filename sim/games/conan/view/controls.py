"""Conan's controls with the referee, and the pages that they open: the help, the log and the result."""

from collections.abc import Sequence

from sim.core.inputs import Choice
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array, Vector
from sim.games.conan import answers, seats, wording
from sim.games.conan.position import LOG_LINES, Position, Standing
from sim.games.conan.rules import HEROES, ConanAction, Rules, Step
from sim.games.conan.table.floor_plan import OVERLORD
from sim.games.conan.table.pieces import ITEM, MODEL, key_of
from sim.games.conan.view import lesson
from sim.games.conan.view.board.display import Attention, TableDisplay
from sim.games.conan.view.board.overlay import ConanOverlay
from sim.games.conan.view.gestures import Gesture, Gestures, RepeatedClicks
from sim.games.conan.view.hud import action_buttons, side_panel
from sim.games.conan.view.hud.action_buttons import Listing
from sim.games.conan.view.hud.pixel_layer import PANEL_WIDTH
from sim.games.conan.view.hud.side_panel import SidePanel
from sim.games.conan.view.hud.status import SIDE_COLOURS
from sim.games.conan.view.input.clicks import Choosing
from sim.games.conan.view.input.offers import CardButton, ClickPlan
from sim.games.conan.view.input.things import ZONE, Things, kind_of, owner_of
from sim.games.conan.view.lesson import ConanGuide
from sim.games.conan.view.prints import cards
from sim.live.protocol import Frame, Hurry, PlayInput
from sim.view.input.carrying import Carrier
from sim.view.input.play_controls import PlayContext, PlayControls
from sim.view.render.orbit import Orbit
from sim.view.ui.layout import Button, Callback, Column, Page, Row, Text, page_title, place
from sim.view.ui.pages import Buttons, Help, result_page
from sim.view.ui.widgets import BAD, GOLD, GOOD, INK, Layer
from sim.view.window import Window

HELP = Help(
    (
        "The heroes have seven rounds to kill the Dragon. The Overlord wins by stopping them.",
        "Gems are energy and life. Spend them to move farther and roll more dice; some return each turn.",
        "The Dragon's armour is thick. The chests hold two Javelins that ignore it.",
        "The Overlord activates two tiles a turn. Each costs its place in the River, then goes to the back.",
        "Guards and Rerolls say when you are asked before gems are spent on them. Auto decides for you.",
    ),
    (
        ("Click a model", "Choose it"),
        ("Then a lit area", "Move there"),
        ("Then an enemy", "Attack: pick the weapon and gems"),
        ("Click a chest or tile", "Open or activate it"),
        ("Click a card or spell", "Use it; drag a card to give it"),
        ("Click a portrait", "See that one's sheet"),
        ("Point at anything", "See what it does"),
        ("{hint}", "A hint, with its reason"),
        ("{log}", "The log"),
    ),
)
_FINAL_WIDTH = 1.6  # The final page then fits beside the side panel in a 4:3 window.
_LOG_ROOM = 1.32  # The sizes of the log's lines add up to this at most, so that a full log fits the window.


def log_page(window: Window, log: Sequence[str], close: Callback) -> Layer:
    """Draw the log's lines on a page that is as tall as they need. Those that begin a turn are gold."""
    size = min(0.042, _LOG_ROOM / max(len(log), 1))
    lines = (Text(line, size, GOLD if line.startswith("Round ") else INK) for line in log)
    return Page(window, half_height=0.98).show(
        page_title("The latest events", size=0.07),
        Column(*lines, gap=0),
        Button("Close", close, 0.5, main=True),
        width=2.1,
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
    winners = position.seats[:-1] if state.winner == HEROES else position.seats[-1:]
    reason += f" Well played, {' and '.join(dict.fromkeys(player.name for player in winners))}."
    return result_page(window, side, reason, (), choices, x=-PANEL_WIDTH / 2, width=_FINAL_WIDTH)


class ConanControls(PlayControls):
    """Offers the people at this window their seats' options, on the table and in the side panel."""

    help = HELP
    menu_corner = (-1, 1)

    def __init__(self, context: PlayContext) -> None:
        super().__init__(context)
        overlay, renderer = context.table_view.overlay, context.table_view.renderer
        assert isinstance(overlay, ConanOverlay) and overlay.status and overlay.tags, "it is this game's"
        rules = self._rules = overlay.rules
        self._status, self._tags = overlay.status, overlay.tags
        self._things = Things(rules, renderer.layout)
        self._carrier, self._gestures = Carrier(context), Gestures(context.window)
        self._carrier.upright = set(renderer.layout.names(MODEL))
        self._repeats = RepeatedClicks(context.keys.is_drag)
        self._clicked: ClickPlan | None = None  # The click that is being handled has come to this plan.
        self._panel = SidePanel(context, self._press_panel)
        self._display = TableDisplay(context, overlay, self._things, self._press_card)
        self._guide = ConanGuide(context, rules) if context.match.guided else None
        self._position: Position | None = None
        self._options: dict[seats.Option, int] = {}  # this window's, each with its number
        self._move = 0
        self._log: tuple[str, ...] = ()
        self._choosing = Choosing(rules, rules.start(), (), None, self._note, self._refuse)
        self._seat: int | None = None  # The panel shows the standing choices of this seat.
        self._wishes: dict[int, Standing] = {}  # These wait for their seats' next decisions.
        self._sheet, self._followed = rules.heroes[0], ""
        self._listing: Listing | None = None
        self._buttons: tuple[object, side_panel.Buttons] = None, side_panel.Buttons()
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
        """Show the next decision, with the actions that the people at this window may take."""
        position = self._position = Position.of(checkpoint)
        state, rules, own = position.state, self._rules, self.context.own_seats()
        undone = checkpoint.moves <= self._move
        self._move, self._log = checkpoint.moves, position.log
        if self.holding:
            self._carrier.forget()
            self._gestures.forget()
        self._gestures.next_decision()
        options = seats.options(rules, position) if own else ()
        self._options = {option: number for number, option in enumerate(options) if option.seat in own}
        self._offer([*dict.fromkeys(does for _, does in self._options if isinstance(does, ConanAction))])
        deciders = [position.seats[seat] for seat in seats.deciders(rules, position)]
        unasked = not own and (any(each.bot for each in deciders) or bool(answers.automatic(rules, position)))
        self._display.commentary.begin(state, checkpoint.pieces, unasked, undone)
        self._panel.tell(self._log)
        waiting = "" if unasked else f"Waiting for {' and '.join(each.name for each in deciders)}…"
        prompt = wording.prompt(rules, state) if own or state.winner else waiting
        if state.side == HEROES and len(actors := self._choosing.clicks.actors) == 1:
            prompt = f"You play {rules.names[actors[0]]}. Click an area, an enemy or a card."
        self._panel.prompt(prompt, SIDE_COLOURS[rules.decider(state) or state.side])
        then, self._then = self._then, None
        if then and then[0] == self._move:
            self._commit(ClickPlan(then[1]))
        else:
            self._send_a_wish()

    def hear(self, event: Event) -> None:
        """Add what the referee tells to the log, and show the text of any other event."""
        self._display.commentary.hear(event)
        if event.kind == "told":
            self._log = (*self._log, event.text)[-LOG_LINES:]
            self._panel.tell(self._log)
        elif event.kind == "refused":
            self.context.say(event.text, BAD)

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Act on the mouse, and mark and explain what can be done and what is happening."""
        if self._position is None:
            return ""
        if frame.under_way and self._options:
            self._options = {}
            self._offer(())
        keys = self.context.keys
        for gesture in self._gestures.finished(lambda pixel: self._thing_at(pixel, frame, orbit)):
            self._finish(gesture, self._thing_at(gesture.end, frame, orbit))
        self._repeats.follow(keys.pixel())
        self._drag(frame, orbit, seconds)
        self._teach()
        card = not (self.holding or (self._guide and self._guide.card == lesson.GOAL))
        self._fill_panel(self._position, has_a_card=card and self._choosing.offer is not None)
        attention = self._attention(self._thing_at(keys.pixel(), frame, orbit) if keys.on_the_table else None)
        self._display.show(self._choosing, attention, frame, orbit, seconds, card)
        if self._hint:
            self.context.say(self._hint, GOOD)
        return ""

    def rest(self) -> None:
        """Keep the model that is held until the game goes on, and hide what lies over the table."""
        self._carrier.pause()
        self._gestures.forget()
        self._display.hide(self._choosing)

    def escape(self) -> bool:
        """Close a choice card that a click opened, or else the list of actions."""
        if self._choosing.close():
            return True
        listing, self._listing = self._listing, None
        return listing is not None

    def focus(self, frame: Frame) -> Vector | None:
        """Return the middle of the fight, unless the player has turned motion off."""
        view = self._display.commentary.close_view() if self.context.window.settings.motion else None
        if view:
            self.focus_mm = view[1]
        return view[0] if view else None

    def final_page(self, score_lines: Sequence[str], choices: Buttons) -> Layer | None:
        """Draw which side has won, and why."""
        return self._position and final_page(self.context.window, self._rules, self._position, choices)

    def _offer(self, legal: Sequence[ConanAction]) -> None:
        """Start on a decision. With no actions, as once it is made, the question and its buttons go."""
        assert self._position, "a move has begun"
        position, earlier = self._position, self._choosing
        self._choosing = Choosing(
            self._rules,
            position.state,
            legal,
            earlier.focus.actor,
            self._note,
            self._refuse,
            position.seat_of,
        )
        self._choosing.go_on_from(earlier)
        self._hint, self._listing = "", None
        self._panel.prompt("", INK)

    def _thing_at(self, pixel: Array, frame: Frame, orbit: Orbit) -> str | None:
        """Return the thing at a pixel: in the River or the side panel, on a name tag, or on the table."""
        if self._status.covers(pixel.tolist()):
            return next(iter(self._status.things.at(pixel.tolist())), None)
        if tagged := self._tags.things.at(pixel.tolist()):
            # A tag of several models goes to the next that can act, so that its clicks reach them all.
            clicks, chosen = self._choosing.clicks, self._choosing.focus.actor
            able = [thing for thing in tagged if key_of(thing) in clicks.actors]
            later = [thing for thing in able if chosen and key_of(thing) > chosen]
            return (later or able or tagged)[0]
        return self._things.at(frame.poses, orbit, pixel, self.context.keys.size)

    def _fill_panel(self, position: Position, has_a_card: bool) -> None:
        """Show the sheet and the buttons of whoever is being played, unless another sheet was asked for."""
        clicks, actor = self._choosing.clicks, self._choosing.focus.actor
        if clicks.legal:
            played = actor if clicks.actors else clicks.legal[0].actor
            self._seat = position.seat_of(played) if played else self.context.own_seats()[0]
            owner = played if played and self._rules.is_hero(played) else OVERLORD
            if owner != self._followed:
                self._sheet = self._followed = owner
        if self._listing and self._listing.actor != actor:
            self._listing = Listing(actor)
        self._status.sheet_of = None if has_a_card or self._listing else self._sheet
        if (key := (clicks, actor, self._listing, self._seat, [*self._wishes.items()])) != self._buttons[0]:
            self._buttons = key, self._panel_buttons(position)
        self._panel.show(self._buttons[1], has_a_card, self._display.card.foot)

    def _panel_buttons(self, position: Position) -> side_panel.Buttons:
        rules, state, seat, legal = self._rules, position.state, self._seat, self._choosing.clicks.legal
        if seat is None or state.winner:
            return side_panel.Buttons()
        standing = self._wishes.get(seat) or position.standing(seat)
        if not legal or state.step != Step.ACT:
            return side_panel.Buttons(standing)
        others = state.side == HEROES and set(seats.still_to_play(rules, position)) - {seat}
        calls = (does for own, does in self._options if own == seat and isinstance(does, seats.Call))
        return side_panel.Buttons(
            standing,
            f"End {position.seats[seat].name}’s turn" if others else side_panel.END,
            [(rules.names[rules.heroes[call.seat]], call) for call in calls],
            Listing(self._choosing.focus.actor),
            action_buttons.chips(rules, state, legal, self._listing) if self._listing else None,
        )

    def _note(self, plan: ClickPlan) -> None:
        self._clicked = plan

    def _after_click(self) -> None:
        """Commit to the plan that a click has come to, if any, unless the click only repeats the last."""
        plan, self._clicked = self._clicked, None
        self._display.tooltip.hush()
        if not self._repeats.allows(self.context.keys.pixel(), plan):
            self._refuse("This choice has only just come under the pointer. Move the pointer to take it.")
        elif plan:
            self._commit(plan)

    def _commit(self, plan: ClickPlan) -> None:
        assert self._position, "a move has begun"
        action = plan.move or plan.action
        seat = self._position.seat_of(action.actor) if action.actor else self._seat
        if self._send(seat, seats.Volley(action) if plan.together else action):
            self._then = (self._move + 1, plan.action) if plan.move else None

    def _send(self, seat: int | None, does: ConanAction | seats.Call | seats.Volley | Standing) -> bool:
        """Choose one of a seat's options, and say whether it has that one now."""
        number = None if seat is None or self.holding else self._options.get(seats.Option(seat, does))
        if number is not None:
            self.context.send(PlayInput(self._move, Choice(option=number)))
        return number is not None

    def _send_a_wish(self) -> None:
        """Make one standing choice that is waiting, if its seat may decide now."""
        for seat, standing in list(self._wishes.items()):
            if self._position and self._position.standing(seat) == standing:
                del self._wishes[seat]
            elif self._send(seat, standing):
                return

    def _refuse(self, reason: str) -> None:
        self._hint = ""
        self.context.say(reason, BAD)

    def _press_panel(self, request: side_panel.Request) -> None:
        if isinstance(request, ConanAction):
            self._choosing.ask_for(request)
        elif isinstance(request, Standing) and self._seat is not None:
            self._wishes[self._seat] = request
            self._send_a_wish()
        elif isinstance(request, seats.Call):
            self._send(self._seat, request)
        elif not isinstance(request, Standing):
            self._choosing.choose(request.actor if request else self._choosing.focus.actor)
            self._listing = request
        self._after_click()

    def _press_card(self, button: CardButton) -> None:
        if self._choosing.clicks.legal and not self.holding:
            self._choosing.press(button)
        self._after_click()

    def _finish(self, gesture: Gesture, onto: str | None) -> None:
        choosing, thing = self._choosing, gesture.thing
        is_idle = thing is None and self._status.covers(gesture.start.tolist())
        if choosing.clicks.legal and not (self.holding or is_idle):
            if not gesture.dragged or onto == thing:
                choosing.click(thing)
            elif thing and kind_of(thing) == ITEM:
                choosing.drop(thing, onto)
        if thing and not (gesture.dragged or choosing.aim()):  # An attack leaves the attacker's sheet.
            owner = owner_of(thing) if kind_of(thing) == ZONE else key_of(thing)
            if self._rules.is_hero(owner) or owner == OVERLORD:
                self._sheet = owner
        self._after_click()

    def _drag(self, frame: Frame, orbit: Orbit, seconds: float) -> None:
        """Carry the model or the card that is being dragged."""
        carrier, choosing, pressed = self._carrier, self._choosing, self._gestures.pressed
        deciding = bool(choosing.clicks.legal) and frame.accepts_input
        # With click-to-grip a click would lift the model, and clicks alone can do everything here.
        lifts = kind_of(pressed) == MODEL and key_of(pressed or "") in choosing.clicks.actors
        lifts = lifts and deciding and not self.context.keys.click_to_grip
        carrier.pointable = carrier.liftable = [pressed] if pressed and lifts else ()
        carrier.update(frame, orbit, seconds)
        if carrier.held:
            choosing.choose(key_of(carrier.held))
        if pressed and deciding and self._gestures.dragging and kind_of(pressed) == ITEM:
            choosing.take(pressed)
            self._gestures.carry(lambda: cards.face_of(self._rules, key_of(pressed)).image)

    def _teach(self) -> None:
        if self._guide and self._guide.dismissed:
            self._guide.destroy()
            self._guide = None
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
        self._hurry_button.caption.say("Hurry", GOLD if self._hurried else INK)
        self.context.send(Hurry(self._hurried))

    def _open_log(self) -> None:
        self.context.open(log_page(self.context.window, self._log, lambda: self.context.open(None)))
