"""Shows the lesson on a card, and rings a lizard that came away safely in a copy of the world."""

from panda3d.core import NodePath

from sim.core.definition import Hint
from sim.core.pointer import GripPhase
from sim.core.records import Checkpoint
from sim.games.dreaming_dragon.moves import state_of
from sim.games.dreaming_dragon.schema import DREAMING_DRAGON
from sim.games.dreaming_dragon.view.lesson import STEPS, Lesson, LessonCard
from sim.games.dreaming_dragon.view.pull import JERK_MM_S
from sim.live.protocol import Frame, HintRequest
from sim.live.transport import Transport
from sim.view.input.play_controls import PlayContext
from sim.view.render.marks import Halo
from sim.view.render.orbit import Orbit
from sim.view.ui.parts import step_bar
from sim.view.ui.widgets import BAD, BUTTON, DARK, FAINT, GOLD, GOOD, INK, Label, Layer, panel, rgba

_WIDTH, _MARGIN = 0.86, 0.045
_CAPTION_WIDTH = 0.78  # which clears the card in a window of 4:3
_HALO_MM = 15.0
_GAUGE_WIDTH = 0.6
_GAUGE_MARK = 0.65  # of its width, where a pull becomes a jerk


class Guide:
    """The lesson's card and its ring round a safe lizard. It is `dismissed` when the player closes it."""

    def __init__(self, context: PlayContext) -> None:
        self.dismissed = False
        self._context = context
        self._lesson = Lesson(context.table_view.renderer.layout)
        self._layer = Layer(context.window)
        self._halo = Halo(context.table_view.renderer, "#ffffff")
        self._shown: LessonCard | None = None
        self._hint_worker: Transport | None = None
        self._lizard: str | None = None
        self._gauge: NodePath | None = None
        self._turns = 0
        context.table_view.narrow_caption(_CAPTION_WIDTH)

    def destroy(self) -> None:
        """Remove the card and the ring, and stop the hint worker."""
        self._layer.destroy()
        self._halo.show(None)
        self._context.table_view.narrow_caption(None)
        self._stop_hint_worker()

    def begin(self, checkpoint: Checkpoint) -> None:
        """Tell the lesson how the last attempt went, and start looking for a safe lizard."""
        played, self._turns = checkpoint.turns > self._turns, checkpoint.turns  # and not undone
        self._lesson.judge(state_of(checkpoint).last if played else None)
        self._stop_hint_worker()
        self._lizard = None
        if not self._lesson.done:
            self._hint_worker = Transport(
                HintRequest(
                    DREAMING_DRAGON,
                    self._context.table_view.renderer.layout,
                    self._context.match.seed,
                    checkpoint,
                )
            )

    def update(self, frame: Frame, gripping: bool, orbit: Orbit, seconds: float) -> None:
        """Show the card for what the player is doing, and the ring once a safe lizard is known."""
        self._take_hints()
        card = self._lesson.card(frame, gripping, orbit, seconds)
        ringed = self._lizard if card.step > 1 and frame.phase is GripPhase.HOVERING else None
        rows = self._context.table_view.renderer.layout.rows
        self._halo.show(frame.poses[rows[ringed], :3] if ringed else None, _HALO_MM)
        card = card._replace(text=self._context.window.settings.spell(card.text))
        if card != self._shown:
            self._shown = card
            self._draw(card)
        if self._gauge:
            pull = self._lesson.pull
            self._gauge.set_sx(min(max(_GAUGE_MARK * pull.speed_mm_s / JERK_MM_S, 0.01), 1))
            self._gauge.set_color(rgba(BAD if pull.jerked else GOOD))

    def _take_hints(self) -> None:
        """Keep the first safe lizard. If the worker finishes or crashes first, none is ringed."""
        for message in self._hint_worker.received() if self._hint_worker else ():
            if isinstance(message, Hint):
                if message.lost or not message.gained:
                    continue
                self._lizard = message.piece
            self._stop_hint_worker()
            return

    def _stop_hint_worker(self) -> None:
        if self._hint_worker:
            self._hint_worker.close()
            self._hint_worker = None

    def _draw(self, card: LessonCard) -> None:
        self._layer.destroy()
        layer = self._layer = Layer(self._context.window)
        layer.root.set_bin("background", 0)  # under any page that is open
        page = layer.anchor(1, 1).attach_new_node("card")
        page.set_pos(-_WIDTH - 0.03, 0, -0.03)
        back, inner = page.attach_new_node("back"), _WIDTH - 2 * _MARGIN
        step_bar(page, (_MARGIN, _WIDTH - _MARGIN, -0.055, -0.04), card.step, STEPS)
        Label(page, card.title, (_MARGIN, -0.14), 0.058, GOLD, bold=True, fit=inner)
        y = -0.25 - 0.051 * Label(page, card.text, (_MARGIN, -0.22), 0.044, wrap=inner).rows
        self._gauge = _draw_gauge(page, y + 0.02) if card.gauge else None
        y -= 0.08 * card.gauge
        if card.step > STEPS:
            layer.button(page, "To the menu", (0.235, y), 0.38, self._context.leave, main=True)
            layer.button(page, "Keep going", (0.635, y), 0.36, self._dismiss)
        else:
            Label(page, f"Step {card.step} of {STEPS}", (_MARGIN, y - 0.013), 0.036, FAINT)
            layer.button(page, "Skip", (0.705, y), 0.22, self._context.leave)
        panel(back, (0, _WIDTH, y - 0.08, 0), DARK, 0.03)

    def _dismiss(self) -> None:
        self.dismissed = True


def _draw_gauge(page: NodePath, y: float) -> NodePath:
    """Draw a gauge of the pull's speed, and return its bar, to be scaled along X."""
    Label(page, "Speed", (_MARGIN, y - 0.013), 0.036, FAINT)
    gauge = page.attach_new_node("gauge")
    gauge.set_pos(_WIDTH - _MARGIN - _GAUGE_WIDTH, 0, y)
    panel(gauge, (0, _GAUGE_WIDTH, -0.016, 0.016), BUTTON, 0.004)
    bar = panel(gauge, (0, _GAUGE_WIDTH, -0.016, 0.016), GOOD, 0.004)
    mark = _GAUGE_MARK * _GAUGE_WIDTH
    panel(gauge, (mark - 0.003, mark + 0.003, -0.028, 0.028), INK)
    return bar
