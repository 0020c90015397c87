"""Makes Conan decisions in the real window with the mouse, for the tests."""

from collections import deque
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np

from sim.core.records import Checkpoint
from sim.engine.geometry import Array
from sim.games.conan.position import Position
from sim.games.conan.rules import ConanAction, Rules, State
from sim.games.conan.schema import ConanScene
from sim.games.conan.table.pieces import MODEL, named
from sim.games.conan.view.hud import action_buttons
from sim.games.conan.view.hud.action_buttons import Chip, Listing
from sim.games.conan.view.input.offers import ClickPlan
from sim.games.conan.view.input.things import AREA, Things, kind_of
from sim.replay.recording import open_recording
from tools import probe
from tools.conan_routes import route
from tools.desktop import Window, wait_for

_OFFSETS = np.array(sorted(product(range(-60, 61, 3), repeat=2), key=np.linalg.norm))


class ConanMouse:
    """A player of Conan that reads the game from its recording, and acts only through the window."""

    def __init__(self, window: Window, recording: Path) -> None:
        self.window, self._path = window, recording
        setup = wait_for(lambda: open_recording(recording), "the recording").setup
        assert isinstance(setup.scene, ConanScene)
        self.rules = Rules(setup.scene)
        self._things, self._rows = Things(self.rules, setup.layout), setup.layout.rows

    @property
    def checkpoint(self) -> Checkpoint:
        """The start of the present move, read afresh from the recording."""
        return wait_for(lambda: open_recording(self._path), "the recording").history[-1]

    @property
    def state(self) -> State:
        """The rules' state at the start of the present move."""
        return Position.of(self.checkpoint).state

    def pixel_of(self, thing: str) -> tuple[float, float]:
        """Return a pixel at which the pointer is on a thing, as near to its middle as may be."""
        size, poses, camera = self.window.size, self._poses(), self.window.ask(probe.camera)
        middle = self._things.pixel(thing, poses, camera, size)
        for offset in _OFFSETS if middle else ():
            pixel = np.round(middle + offset)
            around = (pixel + step for step in ((0, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)))
            if all(self._things.at(poses, camera, at, size) == thing for at in around):
                return pixel[0], pixel[1]
        raise LookupError(f"{thing} cannot be seen")

    def drag(self, thing: str, onto: str) -> None:
        """Drag a model or a card onto another thing."""
        start, end = self.pixel_of(thing), self.pixel_of(onto)
        self.window.point(*start)
        self.window.send("mousedown", 1)
        for fraction in (0.3, 0.6, 1):
            self.window.point(*(a + (b - a) * fraction for a, b in zip(start, end, strict=True)))
        if kind_of(thing) == MODEL:
            wait_for(lambda: self._area_under(thing) == onto, f"{thing} to be over {onto}")
        self.window.send("mouseup", 1)

    def played(self, act: Callable[[], object], moves: int = 1) -> State:
        """Do something with the mouse, wait for so many moves to be recorded, and return the new state."""
        before = self.checkpoint.moves
        self.window.wait_for_frame(lambda frame: frame.move == before and frame.accepts_input, "the decision")
        self.window.point(5, 5)
        act()
        wait_for(lambda: self.checkpoint.moves >= before + moves, "the move to be played", 60)
        return self.state

    def on_the_table(self, plan: ClickPlan, before_click: Callable[[], object] = lambda: None) -> State:
        """Play a plan by clicking on the pieces and their cards, and return the new state."""
        clicks = route(self.rules, self.state, plan)
        if clicks is None:
            raise LookupError(f"no clicks on the table lead to {plan}")

        def click() -> None:
            for each in clicks:
                pixel = self.pixel_of(each) if isinstance(each, str) else self.window.widget(each.name).at()
                self.window.point(*pixel)
                before_click()
                self.window.click(*pixel)

        return self.played(click, 1 + bool(plan.move))

    def in_the_panel(self, action: ConanAction) -> State:
        """Play an action by the side panel's buttons, and return the new state."""

        def click() -> None:
            for chip in self._chips_to(action):
                self.window.press(chip.name)

        return self.played(click)

    def _chips_to(self, action: ConanAction) -> list[Chip]:
        """Return the fewest buttons that lead to an action, whichever tab is open."""
        state = self.state
        legal = self.rules.legal(state)
        actors = action_buttons.actors(state, legal)
        start = Listing(action.actor or actors[0]) if actors else Listing()
        tab = [
            chip for chip in action_buttons.chips(self.rules, state, legal, start).tabs if chip.does == start
        ]
        routes = deque([(start, tab)])
        seen = {start}
        while routes:
            looking, route = routes.popleft()
            for chip in action_buttons.chips(self.rules, state, legal, looking).each():
                if chip.does == action:
                    return [*route, chip]
                if isinstance(chip.does, Listing) and chip.does not in seen:
                    seen.add(chip.does)
                    routes.append((chip.does, [*route, chip]))
        raise LookupError(f"no button leads to {action}")

    def _area_under(self, model: str) -> str | None:
        frame = self.window.ask(probe.frame)
        return frame and named(AREA, self.rules.scene.board.area_at(*frame.poses[self._rows[model], :2]))

    def _poses(self) -> Array:
        pieces = self.checkpoint.pieces
        return np.array([pieces.get(name, (np.nan,) * 7) for name in self._rows])
