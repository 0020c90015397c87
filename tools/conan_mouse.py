"""Plays Conan in the real window with the mouse, for the tests and for looking at whole games.

`python -m tools.conan_mouse Ann,bot:tactician FOLDER` plays the people's seats as the tactician would, and
saves screenshots in the folder. Each `guest` among the players joins from a window of its own, on loopback.
"""

import argparse
import sys
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.games.conan import seats
from sim.games.conan.position import Position
from sim.games.conan.rules import ConanAction, Kind, Rules, State, Step
from sim.games.conan.schema import ConanScene
from sim.games.conan.table.pieces import MODEL, named
from sim.games.conan.view.hud import action_buttons, side_panel
from sim.games.conan.view.hud.action_buttons import Chip, Listing
from sim.games.conan.view.input.offers import ClickPlan
from sim.games.conan.view.input.things import AREA, kind_of, portrait_of
from sim.games.conan.wording.hints import suggestion
from sim.view.app import App
from tools import probe
from tools.conan_routes import route
from tools.desktop import Window, wait_for, xvfb
from tools.probe import Pixel

_OFFSETS = np.array(sorted(product(range(-60, 61, 3), repeat=2), key=np.linalg.norm))
_AROUND = np.array([(0, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)])


class Seen(NamedTuple):
    """What a window shows: the move, its position, and the seats for which it may be made there."""

    move: int
    position: Position
    seats: tuple[int, ...]


def _scene(app: App) -> ConanScene | None:
    screen: Any = app.screen
    return screen._match.scene if probe.frame(app) else None


def _seen(app: App) -> Seen:
    screen: Any = app.screen
    started = screen._started
    return Seen(
        started.checkpoint.moves, Position.of(started.checkpoint), started.seats * screen.frame.accepts_input
    )


def _pixel_of(app: App, thing: str) -> Pixel | None:
    """Return a pixel at which the pointer is on a thing, as near to its middle as may be."""
    screen: Any = app.screen
    controls, frame, camera, size = screen._controls, screen.frame, probe.camera(app), app.window.size
    middle = controls._status.things.pixel_of(thing) or controls._things.pixel(
        thing, frame.poses, camera, size
    )
    widgets = probe.widgets(app)
    for pixel in np.round(middle + _OFFSETS) if middle else ():
        is_open = (
            (pixel > 0).all() and (pixel < size).all() and not any(each.covers(pixel) for each in widgets)
        )
        if is_open and all(controls._thing_at(at, frame, camera) == thing for at in pixel + _AROUND):
            return pixel[0], pixel[1]
    return None


def _area_under(app: App, model: str) -> str:
    screen: Any = app.screen
    at = screen.frame.poses[screen.table_view.renderer.layout.rows[model]]
    return named(AREA, screen._match.scene.board.area_at(*at[:2]))


class ConanMouse:
    """A player of Conan that reads what the window shows, and acts only through the mouse."""

    def __init__(self, window: Window) -> None:
        self.window = window
        self.rules = Rules(wait_for(lambda: window.ask(_scene), "the game"))

    @property
    def seen(self) -> Seen:
        """What the window shows now."""
        return self.window.ask(_seen)

    @property
    def state(self) -> State:
        """The rules' state, once this window is asked to decide or the game is over."""
        wait_for(lambda: (now := self.seen).seats or now.position.state.winner, "a decision")
        return self.seen.position.state

    def pixel_of(self, thing: str) -> Pixel:
        """Wait until the camera is still, and return a pixel on a thing, or raise LookupError."""
        wait_for(lambda: self.window.ask(probe.camera_is_still), "the camera to be still")
        if pixel := self.window.ask(_pixel_of, thing):
            return pixel
        raise LookupError(f"{thing} cannot be seen")

    def drag(self, thing: str, onto: str) -> None:
        """Drag a model or a card onto another thing."""
        start, end = self.pixel_of(thing), self.pixel_of(onto)
        self.window.point(*start)
        self.window.send("mousedown", 1)
        for fraction in (0.3, 0.6, 1):
            self.window.point(*(a + (b - a) * fraction for a, b in zip(start, end, strict=True)))
        if kind_of(thing) == MODEL:
            wait_for(lambda: self.window.ask(_area_under, thing) == onto, f"{thing} to be over {onto}")
        self.window.send("mouseup", 1)

    def played(self, act: Callable[[], object], moves: int = 1) -> State:
        """Do something with the mouse, wait for so many moves to be played, and return the state then."""
        before = wait_for(lambda: now if (now := self.seen).seats else None, "the decision").move
        self.window.point(5, 5)
        act()
        after = wait_for(lambda: now if (now := self.seen).move >= before + moves else None, "the move", 60)
        return after.position.state

    def on_the_table(self, plan: ClickPlan, before_click: Callable[[], object] = lambda: None) -> State:
        """Play a plan by clicking on the pieces and the choice cards, or raise LookupError."""
        clicks = route(self.rules, self.state, plan, self._legal())
        if clicks is None:
            raise LookupError(f"no clicks on the table lead to {plan}")

        def click() -> None:
            for each in clicks:
                pixel = self.pixel_of(each) if isinstance(each, str) else self.window.widget(each.name).at()
                self.window.point(5, 5)
                self.window.point(*pixel)
                before_click()
                self.window.send("click", 1)

        return self.played(click, 1 + bool(plan.move))

    def in_the_panel(self, action: ConanAction) -> State:
        """Play an action of the main phase by the side panel's buttons, and confirm it if need be."""
        names = [side_panel.END]
        if action.kind != Kind.END_TURN:
            names = [side_panel.ALL_ACTIONS, *(chip.name for chip in self._chips_to(action))]

        def click() -> None:
            for name in ["card close 0"] * self.window.has("card close 0") + names:
                self.window.point(5, 5)
                self.window.press(name)
            if self.window.shows("Not everyone has acted"):
                self.window.press("card option 0")

        return self.played(click)

    def play_as_the_tactician(self, before_click: Callable[[], object]) -> bool:
        """Make the present decision for this window's first seat, and say whether the table sufficed."""
        _, position, (seat, *_) = self.seen
        own = [hero for hero in self.rules.heroes if position.seat_of(hero) == seat]
        state = position.state
        action = suggestion(self.rules, seats.left_to(state, own))
        if action.kind == Kind.END_TURN:
            if state.side == "heroes" and len(self.seen.seats) > 1:
                self.window.click(*self.pixel_of(portrait_of(own[0])))
            self.in_the_panel(action)
            return True
        try:
            self.on_the_table(ClickPlan(action), before_click)
        except LookupError:
            if state.step != Step.ACT:
                raise
            self.in_the_panel(action)
            return False
        return True

    def _legal(self) -> list[ConanAction]:
        _, position, own = self.seen
        options = seats.options(self.rules, position)
        return [
            *dict.fromkeys(does for seat, does in options if seat in own and isinstance(does, ConanAction))
        ]

    def _chips_to(self, action: ConanAction) -> list[Chip]:
        """Return the fewest buttons that lead to an action, whichever tab is open."""
        state, legal = self.state, self._legal()
        start = Listing(action.actor or next((each.actor for each in legal if each.actor), None))
        tabs = action_buttons.chips(self.rules, state, legal, start)[0]
        routes, seen = deque([(start, [chip for chip in tabs if chip.does == start])]), {start}
        while routes:
            looking, way = routes.popleft()
            for chip in (
                chip for line in action_buttons.chips(self.rules, state, legal, looking) for chip in line
            ):
                if chip.does == action:
                    return [*way, chip]
                if isinstance(chip.does, Listing) and chip.does not in seen:
                    seen.add(chip.does)
                    routes.append((chip.does, [*way, chip]))
        raise LookupError(f"no button leads to {action}")


def _open_windows(stack: ExitStack, players: str, size: tuple[int, int], more: list[str]) -> list[Window]:
    def opened(*words: str) -> Window:
        command = [sys.executable, "-m", "sim.cli", *words]
        window = stack.enter_context(Window(command, stack.enter_context(xvfb(size))))
        window.resize(size)
        return window

    guests = players.split(",").count("guest")
    if not guests:
        return [opened("play", "conan-dragon", "--players", players, *more)]
    host = opened("host", "conan-dragon", "--players", players, "--listen", "127.0.0.1:0", *more)
    assert host.process.stdout
    invitation = host.process.stdout.readline().strip()
    return [host, *(opened("join", invitation, "--name", f"Guest {n + 1}") for n in range(guests))]


def main() -> None:
    """Play a game, taking turns among the windows, and print how it went."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("players")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=99)
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720))
    asked, more = parser.parse_known_args()
    asked.folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        mice = deque(map(ConanMouse, _open_windows(stack, asked.players, tuple(asked.size), more)))
        mice[0].window.press("Hurry")
        on_the_table = []

        def awaited() -> ConanMouse | None:
            mice.rotate(-1)
            return mice[0] if (now := mice[0].seen).seats or now.position.state.winner else None

        while not (state := (mouse := wait_for(awaited, "a decision", 300)).state).winner:
            if state.round > asked.rounds:
                break
            path = asked.folder / f"{mouse.seen.move:03} {state.side} {state.step}.png"
            on_the_table.append(
                mouse.play_as_the_tactician(lambda: mouse.window.picture().save(path, compress_level=1))  # noqa: B023
            )
        if state.winner:
            mouse.window.wait_for_text("Well played")
        mouse.window.picture().save(asked.folder / "end.png")
        print(f"Round {state.round}, won by {state.winner}: {len(on_the_table)} decisions,", end=" ")
        print(f"of which {on_the_table.count(False)} needed the list of all actions.")


if __name__ == "__main__":
    from tools import conan_mouse  # The window must be able to import the questions by their module's name.

    conan_mouse.main()
