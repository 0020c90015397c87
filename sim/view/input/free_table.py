"""Playing with no referee: any piece can be carried, turned, flipped and stacked."""

from sim.core.records import Checkpoint, Event
from sim.engine.geometry import from_degrees
from sim.live.protocol import Frame
from sim.view.input.carrying import Carrying
from sim.view.input.play_controls import PlayContext, PlayControls
from sim.view.render.orbit import Orbit
from sim.view.ui.pages import Help
from sim.view.ui.widgets import INK

_TURNS = {"flip": (0, 180, 0), "tip": (0, 90, 0)}


class FreeTableControls(PlayControls):
    help = Help(
        (
            "There is no referee here, so put any piece wherever you like.",
            "A piece is lifted over what lies in its way, and lowered onto whatever is under it.",
            "One that leaves the table is put back.",
        ),
        (
            ("{Left drag|Click, and click again}", "Carry a piece"),
            ("… and {turn_left}  {turn_right}, wheel", "Turn it"),
            ("{flip}", "Flip it, or the one pointed at"),
            ("{tip}", "Tip it by a quarter turn"),
        ),
    )

    def __init__(self, context: PlayContext) -> None:
        super().__init__(context)
        layout = context.table_view.renderer.layout
        self.hand = Carrying(context)
        self.hand.pointable = self.hand.liftable = {piece.name for piece in layout.moving}
        # The box round a shape of many parts, such as a village, says nothing of its surface.
        plain = {piece.name for piece in layout.pieces if len(layout.shapes[piece.shape].parts) == 1}
        self.hand.supports = {*self.hand.liftable, *plain}
        self.frame: Frame | None = None
        self._moves = 0
        for key, degrees in _TURNS.items():
            context.keys.on(key, self._turn, degrees)

    @property
    def holding(self) -> bool:
        return self.hand.held is not None

    def destroy(self) -> None:
        self.hand.destroy()

    def begin(self, checkpoint: Checkpoint) -> None:
        if checkpoint.moves <= self._moves:  # undone; otherwise the next piece may be in hand already
            self.hand.forget()
        self._moves = checkpoint.moves

    def hear(self, event: Event) -> None:
        self.context.say(event.text, INK)

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        self.frame = frame
        self.hand.update(frame, orbit, seconds)
        self.context.table_view.renderer.recolour(self.hand.pointed, {})
        if self.holding:
            return "{turn_left} and {turn_right} turn it, {flip} flips it, {tip} tips it."
        return "" if self._moves else "{Drag any piece with the left button|Click any piece to pick it up}."

    def rest(self) -> None:
        self.hand.let_go()
        self.frame = None

    def _turn(self, degrees: tuple[float, float, float]) -> None:
        if self.holding:
            self.hand.turn(from_degrees(*degrees))
        elif self.frame:
            self.hand.turn_in_place(self.frame, from_degrees(*degrees))
