"""The controls of a table with no referee, where any piece can be carried, rotated and stacked."""

from sim.core.records import Checkpoint, Event
from sim.engine.geometry import from_degrees
from sim.live.protocol import Frame
from sim.view.input.carrying import Carrier
from sim.view.input.play_controls import PlayContext, PlayControls
from sim.view.render.orbit import Orbit
from sim.view.ui.pages import Help
from sim.view.ui.widgets import INK

_ROTATIONS_DEG = {"flip": (0, 180, 0), "tip": (0, 90, 0)}


class FreeTableControls(PlayControls):
    """Lets the player carry any moving piece."""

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
        self.carrier = Carrier(context)
        self.carrier.pointable = self.carrier.liftable = {piece.name for piece in layout.moving}
        # The box round a shape of many parts, such as a village, says nothing of its surface.
        plain = {piece.name for piece in layout.pieces if len(layout.shapes[piece.shape].parts) == 1}
        self.carrier.supports = {*self.carrier.liftable, *plain}
        self.frame: Frame | None = None
        self._moves = 0
        for key, degrees in _ROTATIONS_DEG.items():
            context.keys.on(key, self._rotate, degrees)

    @property
    def holding(self) -> bool:
        """Whether a piece is being carried."""
        return self.carrier.held is not None

    def destroy(self) -> None:
        """Stop listening to the mouse."""
        self.carrier.destroy()

    def begin(self, checkpoint: Checkpoint) -> None:
        """Forget the piece that is held if a move was undone."""
        if checkpoint.moves <= self._moves:  # undone; otherwise the next piece may be in hand already
            self.carrier.forget()
        self._moves = checkpoint.moves

    def hear(self, event: Event) -> None:
        """Show the event's text."""
        self.context.say(event.text, INK)

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Carry pieces, light the one that is pointed at, and return a line of advice."""
        self.frame = frame
        self.carrier.update(frame, orbit, seconds)
        self.context.table_view.renderer.recolour(self.carrier.pointed, {})
        if self.holding:
            return "{turn_left} and {turn_right} turn it, {flip} flips it, {tip} tips it."
        return "" if self._moves else "{Drag any piece with the left button|Click any piece to pick it up}."

    def rest(self) -> None:
        """Keep the piece that is held until the game goes on."""
        self.carrier.pause()
        self.frame = None

    def _rotate(self, degrees: tuple[float, float, float]) -> None:
        if self.holding:
            self.carrier.rotate(from_degrees(*degrees))
        elif self.frame:
            self.carrier.rotate_in_place(self.frame, from_degrees(*degrees))
