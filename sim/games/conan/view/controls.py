"""Conan's controls with the referee: drag a model, click a die, or choose from the panel."""

from collections.abc import Sequence

from sim.core.inputs import Choice
from sim.core.records import Checkpoint, Event
from sim.games.conan import wording
from sim.games.conan.position import LOG_LINES, Position
from sim.games.conan.rules import Action, Kind, Step
from sim.games.conan.table.decision import ways
from sim.games.conan.table.pieces import MODEL, TILE, key_of, named
from sim.games.conan.table.places import dice_of
from sim.games.conan.view import action_buttons, pages
from sim.games.conan.view.action_buttons import Chip, Selection
from sim.games.conan.view.area_highlights import AreaHighlights
from sim.games.conan.view.camera import PANEL_WIDTH
from sim.games.conan.view.overlay import ConanOverlay
from sim.games.conan.view.pointing import explanation
from sim.games.conan.view.side_panel import SidePanel
from sim.games.conan.view.status import SIDE_COLOURS
from sim.games.conan.view.tooltip import Tooltip
from sim.live.protocol import Frame, PlayInput
from sim.view.input.carrying import Carrier
from sim.view.input.play_controls import PlayContext, PlayControls
from sim.view.render.marks import Ring
from sim.view.render.orbit import Orbit
from sim.view.ui.pages import Buttons
from sim.view.ui.widgets import BAD, GOLD, INK, Layer

_AREA_DELAY_S = 0.7  # areas are everywhere, so only a pointer that lingers asks about one


class ConanControls(PlayControls):
    """Offers a person the legal actions, on the table and in the side panel."""

    help = pages.HELP

    def __init__(self, context: PlayContext) -> None:
        super().__init__(context)
        overlay, renderer = context.table_view.overlay, context.table_view.renderer
        assert isinstance(overlay, ConanOverlay), "the overlay is this game's"
        self._overlay, self._rules, self._layout = overlay, overlay.rules, renderer.layout
        self._carrier = Carrier(context, self._click)
        self._carrier.pointable = set(self._layout.rows)
        self._carrier.upright = set(self._layout.names(MODEL))
        self._panel = SidePanel(context, self._rules, lambda chip: self._choose(chip.does))
        self._highlights = AreaHighlights(renderer, self._rules)
        self._tooltip = Tooltip(context)
        self._actor_ring, self._target_ring = Ring(renderer, GOLD), Ring(renderer, "#ffffff")
        self._position: Position | None = None
        self._move = 0
        self._log: tuple[str, ...] = ()
        self._legal: tuple[Action, ...] = ()  # empty unless a person is to decide
        self._ways: dict[int, Action] = {}
        self._selection = Selection()
        self._asked: tuple[object, str] = (None, "")
        self._lingering = (0.0, 0.0, 0.0)  # at this pixel, for so long
        context.hud.button(context.hud.anchor(1, -1), "Log", (-0.62, 0.075), 0.22, self._open_log)
        context.keys.on("log", self._open_log)

    @property
    def holding(self) -> bool:
        """Whether a model is being carried."""
        return self._carrier.held is not None

    def destroy(self) -> None:
        """Stop listening to the mouse, and remove the tooltip."""
        self._carrier.destroy()
        self._tooltip.destroy()

    def begin(self, checkpoint: Checkpoint) -> None:
        """Show the next decision, with its actions if a person is to make it."""
        position = self._position = Position.of(checkpoint)
        state, rules = position.state, self._rules
        side = rules.decider(state)
        decider = position.seat(side) if side else None
        self._move, self._log, self._asked = checkpoint.moves, position.log, (None, "")
        self._legal = rules.legal(state) if decider and not decider.bot else ()
        self._carrier.forget()
        self._panel.tell(self._log)
        waiting = decider and decider.bot and f"{decider.name} is deciding…"
        self._panel.ask(waiting or wording.prompt(rules, state), SIDE_COLOURS[side] if side else GOLD)
        self._select(Selection(self._selection.actor))

    def hear(self, event: Event) -> None:
        """Show the event's text, and add what the referee tells to the log."""
        if event.kind == "told":
            self._log = (*self._log, event.text)[-LOG_LINES:]
            self._panel.tell(self._log)
        if event.text:
            self.context.say(event.text, BAD if event.kind == "refused" else INK)

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Carry models, mark and explain what is pointed at, and return advice in the first round."""
        if self._position is None:
            return ""
        carrier, state = self._carrier, self._position.state
        if frame.under_way and self._legal:
            self._withdraw()
        carrier.liftable = carrier.upright if self._legal and frame.accepts_input else ()
        carrier.update(frame, orbit, seconds)
        if carrier.held and key_of(carrier.held) != self._selection.actor:
            self._select(Selection(key_of(carrier.held)))
        elif not carrier.held:
            actors = action_buttons.actors(state, self._legal)
            if actors and self._selection.actor not in actors:
                self._select(Selection(actors[0]))
        chip = None if carrier.held else self._panel.pointed()
        action = chip.does if chip and isinstance(chip.does, Action) else self._reroll_of(carrier.pointed)
        on_table = carrier.spot is not None and (carrier.held or self.context.keys.on_the_table)
        area = (
            self._rules.scene.board.area_at(*carrier.spot[:2])
            if carrier.spot is not None and on_table
            else None
        )
        if action and action.area:
            area = action.area
        self._highlights.show(self._ways, area if carrier.held or action else None)
        self._overlay.opened = {*self._ways, *filter(None, [area])}
        self._ring(self._actor_ring, frame, self._actor())
        self._ring(self._target_ring, frame, self._target(action))
        self._explain(chip, action, seconds)
        first = self._ways and state.round == 1 and not (carrier.held or chip)
        return f"Drag {wording.name(self._rules, self._selection.actor)} to a lit area." if first else ""

    def rest(self) -> None:
        """Keep the model that is held until the game goes on, and hide the tooltip."""
        self._carrier.pause()
        self._tooltip.show("")

    def final_page(self, score_lines: Sequence[str], choices: Buttons) -> Layer | None:
        """Draw which side has won, and why."""
        return self._position and pages.final_page(self.context.window, self._rules, self._position, choices)

    def _select(self, selection: Selection) -> None:
        assert self._position, "a move has begun"
        state, self._selection = self._position.state, selection
        self._ways = ways(self._rules, state, selection.actor) if selection.actor and self._legal else {}
        self._panel.offer(
            state, action_buttons.chips(self._rules, state, self._legal, selection) if self._legal else ()
        )

    def _choose(self, does: Action | Selection | None) -> None:
        if isinstance(does, Selection):
            self._select(does)
        elif does in self._legal and not self.holding:
            self.context.send(PlayInput(self._move, Choice(option=self._legal.index(does))))

    def _withdraw(self) -> None:
        """Take the question and its buttons away, once it has been answered."""
        self._legal = ()
        self._select(self._selection)
        self._panel.ask("", INK)

    def _click(self, piece: str | None) -> None:
        if (
            self._position
            and piece
            and key_of(piece) in action_buttons.actors(self._position.state, self._legal)
        ):
            self._select(Selection(key_of(piece)))
        else:
            self._choose(self._reroll_of(piece))

    def _reroll_of(self, piece: str | None) -> Action | None:
        dice = dice_of(self._position.state.roll) if self._position else []
        rerolls = [a for a in self._legal if a.kind is Kind.REROLL and dice[a.die or 0] == piece]
        return min(rerolls, key=lambda action: action.gems, default=None)

    def _actor(self) -> str | None:
        """Return the model that the question is about."""
        if not self._legal or not self._position or self.holding:
            return None
        in_main_phase = self._position.state.step == Step.ACT
        actor = self._selection.actor if in_main_phase else self._legal[0].actor
        return named(MODEL, actor) if any(action.actor == actor for action in self._legal) and actor else None

    def _target(self, action: Action | None) -> str | None:
        if action and action.target:
            return named(MODEL, action.target)
        if action and action.die is not None and self._position:
            return dice_of(self._position.state.roll)[action.die]
        return named(TILE, action.tile) if action and action.tile else None

    def _ring(self, ring: Ring, frame: Frame, piece: str | None) -> None:
        at = frame.poses[self._layout.rows[piece], :3] if piece else None
        if piece is None or at is None or at[0] != at[0]:
            ring.show(None)
            return
        shape = self._layout.shape_of(piece)
        ring.show(
            at - (0, 0, shape.below() - 3 * piece.startswith(TILE)),
            min(abs(shape.corners()[:, :2]).max(), 36) + 9,
        )

    def _explain(self, chip: Chip | None, action: Action | None, seconds: float) -> None:
        assert self._position, "a move has begun"
        rules, state, carrier = self._rules, self._position.state, self._carrier
        x, y = self.context.keys.pixel()
        self._lingering = (x, y, self._lingering[2] + seconds if (x, y) == self._lingering[:2] else 0)
        lingers = self._lingering[2] > _AREA_DELAY_S and self.context.keys.on_the_table
        about = None if carrier.held else action or carrier.pointed or ((x, y) if lingers else None)
        if about != self._asked[0]:
            if action:
                cost = f" ({action.gems}◆)" * bool(action.gems)
                text = f"{wording.label(rules, state, action)}{cost}\n{wording.detail(rules, state, action)}"
            else:
                text = explanation(rules, state, carrier.pointed, carrier.spot) if about else ""
            self._asked = (about, text)
        self._tooltip.show(self._asked[1], PANEL_WIDTH if chip else None)

    def _open_log(self) -> None:
        self.context.open(pages.log_page(self.context.window, self._log, lambda: self.context.open(None)))
