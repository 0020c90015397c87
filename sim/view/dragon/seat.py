"""Playing Dreaming Dragon: the pincher, where it will land, and the hints."""

from sim.games.dreaming_dragon.game import state_of
from sim.games.dreaming_dragon.hand import Pointer, Stage
from sim.games.dreaming_dragon.rules import State
from sim.games.game import Checkpoint, Event
from sim.live.messages import Frame, Question
from sim.scene.resolve import LIZARD
from sim.view.dragon import pages
from sim.view.dragon.advice import advice
from sim.view.dragon.hints import Hints
from sim.view.dragon.marker import Marker
from sim.view.dragon.pincher import PincherControls
from sim.view.orbit import Orbit
from sim.view.pages import Choices
from sim.view.seat import Desk, Seat
from sim.view.widgets import BAD, GOLD, GOOD, INK, Layer

_TONES = {"removed": GOOD, "fell": BAD, "missed": GOLD}


class DragonSeat(Seat):
    help = pages.HELP
    waiting = "Building the pile…"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._stage = desk.tableau.stage
        self._marker = Marker(self._stage.root)
        self._pincher = PincherControls(desk.base)
        self._checkpoint: Checkpoint | None = None
        self._state: State | None = None
        self._hints: Hints | None = None
        self._sent: Pointer | None = None
        self._gripping = self._in_control = False
        desk.hud.button(desk.hud.anchor(1, -1), "Hint", (-0.14, 0.175), 0.22, self._toggle_hints)
        desk.keys.on("h", self._toggle_hints)

    @property
    def holding(self) -> bool:
        return self._pincher.pressed

    def destroy(self) -> None:
        self._pincher.destroy()
        self._drop_hints()

    def begin(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, self._state, self._gripping = checkpoint, state_of(checkpoint), False
        self._pincher.new_turn()
        self._drop_hints()

    def hear(self, event: Event) -> None:
        if event.kind == "gripped":
            self._gripping = True
        elif event.kind != "over":
            self.desk.say(event.text, _TONES.get(event.kind, INK))

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        pointer = self._pincher.pointer(orbit, seconds)
        if pointer and pointer != self._sent:
            self._sent = pointer
            self.desk.send(pointer)
        self._in_control = frame.stage is not None
        self._gripping &= frame.stage is not Stage.HOVERING
        self._point_out(frame)
        if self._hints and frame.stage is Stage.HOVERING:
            return self._hints.legend
        return advice(self._stage.layout, self._state, frame, self._gripping) if self._state else ""

    def rest(self) -> None:
        self._in_control = self._pincher.pressed = False
        self._stage.recolour(None, {})
        self._marker.show(None)

    def final_page(self, choices: Choices) -> Layer | None:
        state = self._state
        return pages.final_page(self.desk.base, state, choices) if state and state.over else None

    def _point_out(self, frame: Frame) -> None:
        layout = self._stage.layout
        aim = frame.aim if frame.stage in (Stage.HOVERING, Stage.DESCENDING) else None
        lizard = aim.piece if aim and aim.piece in layout.names(LIZARD) else None
        if self._hints:
            self._hints.update()
        self._stage.recolour(lizard, self._hints.tints if self._hints else {})
        tips = frame.poses[-1, 2] - layout.shapes["jaw"].below() if aim else 0
        self._marker.show(aim if aim and aim.piece else None, tips)

    def _toggle_hints(self) -> None:
        if self._hints:
            self._drop_hints()
        elif self._checkpoint and self._in_control:
            self._hints = Hints(Question(self._stage.layout, self.desk.match.seed, self._checkpoint))

    def _drop_hints(self) -> None:
        if self._hints:
            self._hints.destroy()
            self._hints = None
