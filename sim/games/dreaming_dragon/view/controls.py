"""Playing Dreaming Dragon: the pincher, where it will land, the hints and the dragon's noises."""

from sim.core.pointer import GripPhase, Pointer
from sim.core.records import Checkpoint, Event
from sim.games.dreaming_dragon.control.egg_placement import THE_REST
from sim.games.dreaming_dragon.moves import state_of
from sim.games.dreaming_dragon.rules import State
from sim.games.dreaming_dragon.schema import DREAMING_DRAGON, EGG, LIZARD
from sim.games.dreaming_dragon.view import pages
from sim.games.dreaming_dragon.view.advice import advice
from sim.games.dreaming_dragon.view.guide import Guide
from sim.games.dreaming_dragon.view.hints import Hints
from sim.games.dreaming_dragon.view.overlay import DragonOverlay
from sim.live.protocol import Frame, HintRequest, PlayInput
from sim.view.input.pincher import PincherMouse
from sim.view.input.play_controls import PlayContext, PlayControls
from sim.view.render.aim_marker import AimMarker
from sim.view.render.orbit import Orbit
from sim.view.ui.pages import Buttons
from sim.view.ui.widgets import BAD, GOLD, GOOD, INK, Layer

_TONES = {"removed": GOOD, "fell": BAD, "missed": GOLD}
_BETWEEN_SNORES_S = 6.5
_SNORE_LOUDNESS = 0.14
_UNANSWERED_S = 0.6  # a click that has started no grip by now was on nothing


class DragonControls(PlayControls):
    help = pages.HELP
    waiting = "Building the pile…"

    def __init__(self, context: PlayContext) -> None:
        super().__init__(context)
        self._renderer = context.table_view.renderer
        self._marker = AimMarker(self._renderer)
        self._pincher = PincherMouse(context.window)
        self._checkpoint: Checkpoint | None = None
        self._state: State | None = None
        self._hints: Hints | None = None
        self._sent: Pointer | None = None
        self._gripping = self._in_control = False
        self._phase_shown: GripPhase | None = None
        self._unanswered_s = 0.0
        overlay = context.table_view.overlay
        assert isinstance(overlay, DragonOverlay), "the table is dressed for its scene"
        self._eye, self._awake, self._next_snore_s = overlay.eye, False, 1.0
        self._guide = Guide(context) if context.match.guided else None
        corner = context.hud.anchor(1, -1)
        self._for_turns, self._for_laying = corner.attach_new_node("turns"), corner.attach_new_node("laying")
        context.hud.button(self._for_turns, "Hint", (-0.14, 0.175), 0.22, self._toggle_hints)
        context.hud.button(
            self._for_laying, "Place the rest for me", (-0.29, 0.175), 0.52, self._lay_the_rest
        )
        self._for_laying.hide()
        context.keys.on("hint", self._toggle_hints)

    @property
    def holding(self) -> bool:
        return self._pincher.pressed

    def destroy(self) -> None:
        self._pincher.destroy()
        self.context.speaker.stop("snore")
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
            self.context.speaker.play("pincher", 0.5)
        if event.kind == "gripped":
            self._gripping = True
        elif event.kind != "over":
            self.context.say(event.text, _TONES.get(event.kind, INK))

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        pointer = self._pincher.pointer(orbit, seconds)
        if pointer and pointer != self._sent:
            self._sent = pointer
            self.context.send(pointer)
        self._in_control = frame.phase is not None
        self._gripping &= frame.phase is not GripPhase.HOVERING
        ignored = self._pincher.pressed and frame.phase in (None, GripPhase.HOVERING)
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
        if self._hints and frame.phase is GripPhase.HOVERING:
            return self._hints.legend(self.context.window.settings.colour_blind)
        if self._guide:
            return ""
        return advice(self._renderer.layout, self._state, frame, self._gripping) if self._state else ""

    def rest(self) -> None:
        self._in_control = self._pincher.pressed = False
        self._renderer.recolour(None, {})
        self._marker.show(None)

    def final_page(self, choices: Buttons) -> Layer | None:
        state = self._state
        return pages.final_page(self.context.window, state, choices) if state and state.over else None

    def _point_out(self, frame: Frame) -> None:
        layout = self._renderer.layout
        aim = frame.aim if self._laying or frame.phase in (GripPhase.HOVERING, GripPhase.DESCENDING) else None
        wanted = aim.piece if aim and aim.piece in layout.names(EGG if self._laying else LIZARD) else None
        if self._hints:
            self._hints.update()
        self._renderer.recolour(wanted, self._hints.tints if self._hints else {})
        tips = frame.poses[-1, 2] - layout.shapes["jaw"].below() if aim else 0
        self._marker.show(aim if aim and aim.piece else None, tips)

    @property
    def _laying(self) -> bool:
        return bool(self._state and self._state.laying)

    def _make_noises(self, frame: Frame, seconds: float) -> None:
        speaker = self.context.speaker
        if frame.phase is GripPhase.CLOSING and self._phase_shown is not GripPhase.CLOSING:
            speaker.play("pincher", 0.5)
        self._phase_shown = frame.phase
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
            self.context.send(PlayInput(self._checkpoint.moves, THE_REST))

    def _toggle_hints(self) -> None:
        if self._hints:
            self._drop_hints()
        elif self._checkpoint and self._in_control and not self._laying:
            self._hints = Hints(
                HintRequest(DREAMING_DRAGON, self._renderer.layout, self.context.match.seed, self._checkpoint)
            )

    def _drop_hints(self) -> None:
        if self._hints:
            self._hints.destroy()
            self._hints = None
