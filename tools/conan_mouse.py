"""Makes Conan decisions in the real window with the mouse, for the tests and the benchmark."""

from collections import deque
from pathlib import Path

from sim.core.records import Checkpoint
from sim.engine.geometry import Vector
from sim.games.conan.position import Position
from sim.games.conan.rules import Action, Kind, Rules, State
from sim.games.conan.schema.scene import ConanScene
from sim.games.conan.table.decision import ways
from sim.games.conan.table.pieces import MODEL, named
from sim.games.conan.table.places import dice_of
from sim.games.conan.view import action_buttons
from sim.games.conan.view.action_buttons import Chip, Selection
from sim.games.conan.view.camera import table_camera
from sim.replay.recording import open_recording
from tools.desktop import Window, wait_for

_SETTLE_S = 0.4  # for the window to catch up with the recording


class ConanMouse:
    """A player of Conan that reads the game from its recording, and acts only through the window."""

    def __init__(self, window: Window, recording: Path) -> None:
        self.window, self._path = window, recording
        scene = wait_for(lambda: open_recording(recording), "the recording").setup.scene
        assert isinstance(scene, ConanScene)
        self.rules = Rules(scene)

    @property
    def checkpoint(self) -> Checkpoint:
        """The start of the present move, read afresh from the recording."""
        return wait_for(lambda: open_recording(self._path), "the recording").history[-1]

    @property
    def state(self) -> State:
        """The rules' state at the start of the present move."""
        return Position.of(self.checkpoint).state

    def pixel(self, point: Vector) -> tuple[float, float]:
        """Return the pixel at which the default camera shows a point, given in mm."""
        return table_camera(self.window.size).pixel(point, self.window.size)

    def drag(self, piece: str, to: tuple[float, float], release: bool = True) -> None:
        """Drag a piece to a point on the table, and let it go unless `release` is false."""
        x, y, z = self.checkpoint.pieces[piece][:3]
        start, end = self.pixel((x, y, z + 24)), self.pixel((*to, 0))
        self.window.point(*start)
        self.window.do("mousedown", 1, "sleep", 0.2)
        for fraction in (0.3, 0.6, 1):
            self.window.point(*(a + (b - a) * fraction for a, b in zip(start, end, strict=True)))
        if release:
            self.window.do("mouseup", 1)

    def decide(self, action: Action) -> State:
        """Play an action with the mouse, wait for it to be recorded, and return the new state.

        It drags for a move, clicks the die itself for a reroll, and uses the panel for the rest.
        """
        before, state = self.checkpoint, self.state
        self.window.point(5, 5, _SETTLE_S)
        if action.area and action.actor and ways(self.rules, state, action.actor).get(action.area) == action:
            self.drag(named(MODEL, action.actor), self._room_in(action.area))
        elif action.kind is Kind.REROLL and action.die is not None:
            self.window.click(*self.pixel(before.pieces[dice_of(state.roll)[action.die]][:3]))
        else:
            for chip in self.route(state, action):
                self.window.click(*self.middle(chip))
        wait_for(lambda: self.checkpoint.moves > before.moves, f"{action} to be played", 40)
        return self.state

    def middle(self, chip: Chip) -> tuple[float, float]:
        """Return the pixel at the middle of one of the panel's buttons."""
        (left, right, bottom, top), (width, height) = chip.box, self.window.size
        return width + (left + right) * height / 4, -(bottom + top) * height / 4

    def route(self, state: State, action: Action) -> list[Chip]:
        """Return the fewest buttons that lead to an action, whichever tab is open."""
        legal = self.rules.legal(state)
        actors = action_buttons.actors(state, legal)
        start = Selection(action.actor or actors[0]) if actors else Selection()
        tab = [
            chip
            for chip in action_buttons.chips(self.rules, state, legal, start)
            if actors and chip.does == start
        ]
        routes = deque([(start, tab[:1])])
        seen = {start}
        while routes:
            looking, route = routes.popleft()
            for chip in action_buttons.chips(self.rules, state, legal, looking):
                if chip.does == action:
                    return [*route, chip]
                if isinstance(chip.does, Selection) and chip.does not in seen:
                    seen.add(chip.does)
                    routes.append((chip.does, [*route, chip]))
        raise LookupError(f"no button leads to {action}")

    def _room_in(self, area: int) -> tuple[float, float]:
        taken = {pose[:2] for pose in self.checkpoint.pieces.values()}
        return next(spot for spot in self.rules.areas[area].spots_mm if spot not in taken)
