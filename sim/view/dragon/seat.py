"""Playing Dreaming Dragon: the pincher, where it will land, the hints and the dragon's noises."""

from sim.games.dreaming_dragon.game import state_of
from sim.games.dreaming_dragon.hand import Pointer, Stage
from sim.games.dreaming_dragon.placing import THE_REST
from sim.games.dreaming_dragon.rules import State
from sim.games.game import Checkpoint, Event
from sim.live.messages import Act, Frame, Question
from sim.scene.resolve import EGG, LIZARD
from sim.view.dragon import pages
from sim.view.dragon.advice import advice
from sim.view.dragon.dressing import DragonDressing
from sim.view.dragon.guide import Guide
from sim.view.dragon.hints import Hints
from sim.view.dragon.marker import Marker
from sim.view.dragon.pincher import PincherControls
from sim.view.orbit import Orbit
from sim.view.pages import Choices
from sim.view.seat import Desk, Seat
from sim.view.widgets import BAD, GOLD, GOOD, INK, Layer

_TONES = {"removed": GOOD, "fell": BAD, "missed": GOLD}
_BETWEEN_SNORES_S = 6.5
_SNORE_LOUDNESS = 0.14
_UNANSWERED_S = 0.6  # a click that has started no grip by now was on nothing


class DragonSeat(Seat):
    help = pages.HELP
    waiting = "Building the pile…"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._stage = desk.tableau.stage
        self._marker = Marker(self._stage)
        self._pincher = PincherControls(desk.base)
        self._checkpoint: Checkpoint | None = None
        self._state: State | None = None
        self._hints: Hints | None = None
        self._sent: Pointer | None = None
        self._gripping = self._in_control = False
        self._stage_shown: Stage | None = None
        self._unanswered_s = 0.0
        dressing = desk.tableau.dressing
        assert isinstance(dressing, DragonDressing), "the table is dressed for its scene"
        self._eye, self._awake, self._next_snore_s = dressing.eye, False, 1.0
        self._guide = Guide(desk) if desk.match.guided else None
        corner = desk.hud.anchor(1, -1)
        self._for_turns, self._for_laying = corner.attach_new_node("turns"), corner.attach_new_node("laying")
        desk.hud.button(self._for_turns, "Hint", (-0.14, 0.175), 0.22, self._toggle_hints)
        desk.hud.button(self._for_laying, "Place the rest for me", (-0.29, 0.175), 0.52, self._lay_the_rest)
        self._for_laying.hide()
        desk.keys.on("hint", self._toggle_hints)

    @property
    def holding(self) -> bool:
        return self._pincher.pressed

    def destroy(self) -> None:
        self._pincher.destroy()
        self.desk.speaker.stop("snore")
        if self._guide:
            self._guide.destroy()
        self._drop_hints()

    def begin(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, self._state, self._gripping = checkpoint, state_of(checkpoint), False
        self._pincher.new_turn()
        self._drop_hints()
        (self._for_laying if self._state.laying else self._for_turns).show()
        (self._for_turns if self._state.laying else self._for_laying).hide()
        if self._guide:
            self._guide.begin(checkpoint)

    def hear(self, event: Event) -> None:
        if event.kind in ("gripped", "missed") and not self._in_control:  # a bot's jaws
            self.desk.speaker.play("pincher", 0.5)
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
        ignored = self._pincher.pressed and frame.stage in (None, Stage.HOVERING)
        self._unanswered_s = self._unanswered_s + seconds if ignored else 0
        if self._unanswered_s > _UNANSWERED_S:
            self._pincher.unlatch()
        self._point_out(frame)
        self._make_noises(frame, seconds)
        if self._guide and self._guide.dismissed:
            self._guide.destroy()
            self._guide = None
        if self._guide:
            self._guide.update(frame, self._gripping, orbit, seconds)
        if self._hints and frame.stage is Stage.HOVERING:
            return self._hints.legend(self.desk.base.settings.colour_blind)
        if self._guide:
            return ""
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
        aim = frame.aim if self._laying or frame.stage in (Stage.HOVERING, Stage.DESCENDING) else None
        wanted = aim.piece if aim and aim.piece in layout.names(EGG if self._laying else LIZARD) else None
        if self._hints:
            self._hints.update()
        self._stage.recolour(wanted, self._hints.tints if self._hints else {})
        tips = frame.poses[-1, 2] - layout.shapes["jaw"].below() if aim else 0
        self._marker.show(aim if aim and aim.piece else None, tips)

    @property
    def _laying(self) -> bool:
        return bool(self._state and self._state.laying)

    def _make_noises(self, frame: Frame, seconds: float) -> None:
        speaker = self.desk.speaker
        if frame.stage is Stage.CLOSING and self._stage_shown is not Stage.CLOSING:
            speaker.play("pincher", 0.5)
        self._stage_shown = frame.stage
        awake = bool(self._eye and self._eye.is_open)
        if awake and not self._awake:
            speaker.stop("snore")
            speaker.play("snort", 0.5)
        self._awake = awake
        self._next_snore_s = 1.0 if awake else self._next_snore_s - seconds
        if self._next_snore_s < 0:
            self._next_snore_s = _BETWEEN_SNORES_S
            speaker.play("snore", _SNORE_LOUDNESS)

    def _lay_the_rest(self) -> None:
        if self._checkpoint and self._laying:
            self.desk.send(Act(self._checkpoint.moves, THE_REST))

    def _toggle_hints(self) -> None:
        if self._hints:
            self._drop_hints()
        elif self._checkpoint and self._in_control and not self._laying:
            self._hints = Hints(Question(self._stage.layout, self.desk.match.seed, self._checkpoint))

    def _drop_hints(self) -> None:
        if self._hints:
            self._hints.destroy()
            self._hints = None
