"""The window: shows one screen at a time, until it is closed."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sim import registry
from sim.core.definition import lay_out_for_play
from sim.engine.layout import Layout
from sim.errors import InputError
from sim.live.orders import Prepare
from sim.live.scene_watch import Revision
from sim.live.transport import Standby, Transport
from sim.net.guest import Guest
from sim.net.hosting import Hosting
from sim.replay.recording import Recording, open_recording
from sim.replay.storage import Claim
from sim.scene.paths import sections_with_models
from sim.scene.schema import Scene
from sim.session.match import Match
from sim.stages import stages_shown_by
from sim.view.input import keys
from sim.view.input.devices import MouseAndKeys
from sim.view.render import meshes
from sim.view.render.canvas import Canvas
from sim.view.render.lighting import Lighting, light_up
from sim.view.render.orbit import Orbit
from sim.view.screens.menu.screen import MenuScreen
from sim.view.screens.menu.state import MenuState
from sim.view.screens.play.screen import PlayScreen
from sim.view.screens.screen import Screen
from sim.view.screens.viewer import ViewerScreen
from sim.view.settings import CHANGED, Settings, SettingsFile
from sim.view.sound import Speaker
from sim.view.ui import palette
from sim.view.ui.layout import Page, Text
from sim.view.ui.widgets import GOLD, plain
from sim.view.window import TITLE, open_window

_FRAME_S = 1 / 60
_IDLE_FRAME_S = 1 / 8
_LIVELY_S = 0.5  # The window counts as idle once nothing has changed for so long.
_LONGEST_FRAME_S = 0.25  # Through a longer stall, animations pause rather than jump.
_PRELOAD_S = 10.0  # After waiting so long for the preloader, the window lays the scene out itself.


class Preloader:
    """Lays out a scene and loads its models and pictures on another thread, while the player is choosing."""

    def __init__(self, lighting: Lighting) -> None:
        self._lighting = lighting
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._latest: tuple[Scene, Future[Layout]] | None = None

    def start(self, scene: Scene) -> None:
        """Start on a scene, unless it has the user's models, which can be slow and can change meanwhile."""
        if not (self._future_for(scene) or sections_with_models(scene.model_dump(mode="json"))):
            self._latest = scene, self._thread.submit(self._load, scene)

    def layout(self, scene: Scene) -> Layout:
        """Return the layout on which a scene is played, whether or not it was preloaded."""
        future = self._future_for(scene)
        if future and wait([future], _PRELOAD_S).done:
            return future.result()
        return lay_out_for_play(scene)

    def _future_for(self, scene: Scene) -> Future[Layout] | None:
        return self._latest[1] if self._latest and self._latest[0] == scene else None

    def _load(self, scene: Scene) -> Layout:
        layout = lay_out_for_play(scene)
        for model, shape in {(piece.look.model, piece.shape) for piece in layout.pieces if piece.look}:
            # A collider's mesh is not kept, but the library that makes it is then loaded.
            self._lighting.model(model) if model else meshes.of_collider(layout.shapes[shape])
        registry.view(scene.game).preload(scene, layout)
        return layout


class App:
    """The application: it owns the window, the settings and the sound, and runs the current screen."""

    def __init__(self, quality: str | None = None) -> None:
        """Open the window. With no quality, the saved one is used."""
        self._file = SettingsFile()
        settings = self._file.load()
        if self._file.notice:
            print(f"Warning: {self._file.notice}", file=sys.stderr)
        self.window = open_window(on_screen=True)
        self.window.on_close = self.quit
        self.lighting = light_up(self.window, quality or settings.quality)
        self.speaker = Speaker(self.window)
        self.canvas = Canvas(self.window, has_shadows=self.lighting.quality == "high")
        self._apply(settings)
        self._keys = MouseAndKeys(self.window)
        self._keys.on("full_screen", self._flip_full_screen)
        self._standby, self._preloader = Standby(), Preloader(self.lighting)
        self.screen: Screen | None = None
        self._next: Callable[[], Screen] | None = None
        self._claims = ExitStack()  # Holds the claim on the present game's recording.
        self._menu_state: MenuState | None = None
        self._screens_made = 0
        self._done = False
        self._title = TITLE
        gc.freeze()  # A collection that went through every library's objects would cost several frames.

    @property
    def settings(self) -> Settings:
        """The settings in force."""
        return self.window.settings

    def change(self, settings: Settings) -> str:
        """Apply and save new settings. Return a notice, if there is anything to say."""
        self._apply(settings)
        try:
            return self._file.save(settings)
        except InputError as error:
            return f"{error} The change lasts until you quit."

    def take_notice(self) -> str:
        """Return what was wrong with the settings file, the first time only."""
        notice, self._file.notice = self._file.notice, ""
        return notice

    def run(self, each_frame: Callable[[float], object] = lambda seconds: None) -> None:
        """Update and draw the screen until the player quits.

        While nothing changes, nothing is drawn and the screen is seldom updated.
        `each_frame` is told how many seconds of work each update took.
        """
        polled = updated = lively = time.monotonic()
        try:
            while not self._done:
                time.sleep(max(polled + _FRAME_S - time.monotonic(), 0))
                polled = time.monotonic()
                touched, idle = self.canvas.listen(), polled - lively > _LIVELY_S
                if idle and not touched and polled - updated < _IDLE_FRAME_S:
                    continue
                seconds, updated = (_FRAME_S if idle and touched else polled - updated), polled
                self.window.task_mgr.step()
                is_new = self._change_screen()
                if self.screen:
                    self.screen.update(min(seconds, _LONGEST_FRAME_S))
                if is_new:
                    self.canvas.warm_up()
                if self.canvas.draw() or touched:
                    lively = polled
                each_frame(time.monotonic() - polled)
        finally:
            self._standby.close()
            if self.screen:
                self.screen.destroy()
            self._claims.close()

    def join(self, match: Match, claim: Claim, transport: Transport, layout: Layout) -> None:
        """Play a match whose simulation was started early, to build the pile while the window opened."""

        def screen() -> Screen:
            self._claims.enter_context(claim)
            return PlayScreen(self, match, transport, layout)

        self._next = screen

    def prepare(self, order: Prepare) -> Transport:
        """Get a game ready in the background, until the screen changes, and return its transport."""
        self._preloader.start(order.scene)
        return self._standby.prepare(order)

    def play(self, match: Match) -> None:
        """Start a match from the next frame, on a prepared table if one fits. It is always recorded."""
        standby = self._standby
        self._next = lambda: self._play_screen(match, standby.start, self._preloader.layout)

    def replace_table(self, revision: Revision, view: Orbit) -> None:
        """Start a match of a scene that was just saved, from the next frame, seen from a view."""
        # A table that was prepared may have older models. A screen that the player has asked for comes first.
        self._next = self._next or (
            lambda: self._play_screen(revision.match, Transport, lambda scene: revision.layout, view)
        )

    def share(self, link: Hosting | Guest) -> None:
        """Sit at a table that this window hosts, or to which it has been admitted, from the next frame."""
        if isinstance(link, Hosting):
            match, layout = link.plan.match, link.plan.layout
        else:
            setup = link.setup()
            assert setup, "the guest has been admitted"
            match, layout = Match(setup.scene, setup.seed, (), contest=setup.contest), setup.layout
        self._next = lambda: PlayScreen(self, match, link, layout)

    def resume(self, recording: Path) -> None:
        """Go on with a recorded game, from the next frame."""

        def screen() -> Screen:
            opened = open_recording(recording)
            match = self._claimed(Match.resuming(opened))
            return PlayScreen(self, match, Transport(match), opened.setup.layout)

        self._next = screen

    def watch(self, recording: Path | Recording) -> None:
        """Show a recording in the replay viewer, from the next frame."""
        self._next = lambda: ViewerScreen(
            self, open_recording(recording) if isinstance(recording, Path) else recording
        )

    def menu(self, problem: str = "") -> None:
        """Show the menu from the next frame, with a problem to report if there is one."""
        state = self._menu_state = self._menu_state or MenuState()
        self._next = lambda: MenuScreen(self, state, problem or self.take_notice())

    def refuse(self, reason: str) -> None:
        """Say why a game cannot go on: on the command line if that asked for it, and else in the menu."""
        if self._screens_made <= 1:
            raise InputError(reason)
        if self._next is None:
            self.menu(reason)

    def title(self, text: str) -> None:
        """Put some text before the product's name in the title bar."""
        title = f"{plain(text)} – {TITLE}" if text else TITLE
        if title != self._title:
            self._title = title
            self.window.set_title(title)

    def quit(self) -> None:
        """End `run` after this frame."""
        self._done = True

    def _play_screen(
        self,
        match: Match,
        start: Callable[[Match], Transport],
        lay_out: Callable[[Scene], Layout],
        view: Orbit | None = None,
    ) -> Screen:
        recorded = self._claimed(match)
        with ExitStack() as on_failure:
            transport = on_failure.enter_context(closing(start(recorded)))
            with match.noting_files():
                layout = lay_out(match.scene)
            made = PlayScreen(self, recorded, transport, layout, view)
            on_failure.pop_all()
        return made

    def _claimed(self, match: Match) -> Match:
        """Claim a match's recording until the screen changes, and return the match with its file's name."""
        match, claim = match.claimed()
        self._claims.enter_context(claim)
        return match

    def _apply(self, settings: Settings) -> None:
        if settings.full_screen != self.settings.full_screen:
            self.window.fill_screen(settings.full_screen)
        if self.window.keyboard and not settings.keys:
            settings = settings.replace(keys=keys.for_layout(self.window.keyboard.symbols))
        self.window.settings = settings
        palette.choose(settings.colour_blind)
        self.speaker.set_volume(settings.volume)
        self.window.messenger.send(CHANGED)

    def _flip_full_screen(self) -> None:
        self.change(self.settings.replace(full_screen=not self.settings.full_screen))

    @contextmanager
    def _waiting_page(self, doing: str) -> Iterator[None]:
        """Say what slow work, such as preparing a user's model, is holding up the next screen."""
        heading = Text("Setting up…", 0.07, GOLD, align="centre", bold=True)
        page = Page(self.window).show(heading, Text(doing, align="centre", wrap=True), width=1.3)
        try:
            self.canvas.draw()
            yield
        finally:
            page.destroy()

    def _change_screen(self) -> bool:
        """Swap in the screen that was asked for, and say whether there was one.

        It is done between frames, so that no screen is destroyed inside one of its own buttons.
        """
        if make := self._next:
            if self.screen:
                self.screen.destroy()
            self._claims.close()
            self.screen = self._next = None
            gc.collect()  # Python cannot see how large the old screen's textures are, and would not hurry
            self._screens_made += 1
            prepared, self._standby = self._standby, Standby()
            try:
                # Closing spares a game that the new screen has started.
                with closing(prepared), stages_shown_by(self._waiting_page):
                    self.screen = make()
            except InputError as error:
                self.refuse(str(error))
        return make is not None
