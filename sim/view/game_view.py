"""What a game tells the registry about how it is shown and played in the window."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sim.engine.layout import Layout
from sim.session.match import Match
from sim.view.input.play_controls import PlayControls
from sim.view.render.lighting import Finish
from sim.view.render.overlay import GameOverlay
from sim.view.render.pieces import PieceRenderer
from sim.view.sound import Cue, Voice
from sim.view.ui.pages import Help


@dataclass(frozen=True)
class GameView:
    """Everything that the window needs from a game. Only `controls` is required.

    `controls`, `help`, `overlay` and `preload` are given a scene of that game.
    """

    controls: Callable[[Any], type[PlayControls]]
    # Gives the help of a scene that has rules of its own. Any other has the help of its controls.
    help: Callable[[Any], Help] | None = None
    overlay: Callable[[PieceRenderer, Any], GameOverlay] = lambda renderer, scene: GameOverlay(renderer)
    # Fills the caches that make `overlay` quick. It runs on another thread, so it must leave Panda3D alone.
    preload: Callable[[Any, Layout], object] = lambda scene, layout: None
    lesson: Callable[[], Match] | None = None  # a guided first game
    # How each kind of piece looks and sounds. A kind that is not listed is plastic.
    finishes: Mapping[str, Finish] = field(default_factory=dict)
    voices: Mapping[str, Voice] = field(default_factory=dict)
    # The sound of each kind of event. A key such as "fell egg" is for those that name a piece of some kind.
    cues: Mapping[str, Cue] = field(default_factory=dict)
    # The colour to draw in place of each of the game's own, as `#rrggbb`, with the colour-blind palette.
    colour_blind: Mapping[str, str] = field(default_factory=dict)

    def help_for(self, scene: Any) -> Help:
        """Return the text of the help page for a scene of this game."""
        return self.help(scene) if self.help else self.controls(scene).help
