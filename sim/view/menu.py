"""The first screen: choose a scene, players and eggs, or an earlier game."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.errors import InputError
from sim.games.dreaming_dragon.rules import MAX_PLAYERS
from sim.games.game import Player
from sim.games.players import BOT_PREFIX, seat_players, seating
from sim.live.link import Link
from sim.live.messages import Building, Match
from sim.replay import shelf
from sim.replay.recording import Recording
from sim.scene.load import built_in_scenes, load_scene
from sim.scene.resolve import resolve
from sim.scene.schema import DREAMING_DRAGON, ConanScene, DragonScene, SandboxScene
from sim.view import pages
from sim.view.dragon.lesson import lesson_match
from sim.view.screen import Shell, TimeLapse
from sim.view.seats import seat_for
from sim.view.settings_page import SettingsPages
from sim.view.tableau import Tableau
from sim.view.widgets import BAD, DARK, FAINT, GOLD, Label, Layer, panel

_PERSON, _NOBODY = "person", "nobody"
_RECENT = 6
_LEFT, _RIGHT = 0.1, 1.22


@dataclass
class Choices:
    """What the menu shows, kept for the next time that it opens."""

    scene: str = DREAMING_DRAGON
    kinds: list[str] = field(default_factory=lambda: [_PERSON, "careful", _NOBODY, _NOBODY])
    names: list[str] = field(default_factory=lambda: [f"Player {seat + 1}" for seat in range(MAX_PLAYERS)])
    eggs: int | None = None  # None: as the scene says
    eggs_by_hand: bool = False
    first: int = 0  # among those who play
    game: str = DREAMING_DRAGON  # that the kinds are for
    referee: bool = True

    def seat_for(self, game: str) -> None:
        if seating(game) != seating(self.game):
            seats = seating(game)
            self.kinds, self.first = [_PERSON, seats.opponent, *[_NOBODY] * (seats.counts[-1] - 2)], 0
        self.game = game

    def players(self) -> list[Player]:
        entries = zip(self.kinds, self.names, strict=False)
        listed = [name if kind == _PERSON else BOT_PREFIX + kind for kind, name in entries if kind != _NOBODY]
        return seat_players(listed, self.game)


class Earlier(NamedTuple):
    """A line in the list of recent games."""

    path: Path
    when: str
    what: str
    unfinished: bool

    @classmethod
    def of(cls, recording: Recording) -> "Earlier":
        setup, last = recording.setup, recording.history[-1]
        scores = recording.game.standing(last)
        when = f"{datetime.fromtimestamp(recording.path.stat().st_mtime):%d %b, %H:%M}"
        unfinished = bool(scores) and not recording.game.is_over(last)
        return cls(recording.path, when, " · ".join(scores) or setup.scene.name, unfinished)


class MenuScreen:
    def __init__(self, shell: Shell, choices: Choices, complaint: str = "") -> None:
        self._shell, self._choices = shell, choices
        self._scenes = {name: load_scene(name) for name in built_in_scenes()}
        self._earlier = [Earlier.of(recording) for recording in islice(shelf.recent(), _RECENT)]
        # A real pile builds itself behind the menu.
        backdrop = self._scenes[DREAMING_DRAGON]
        self._link = Link(Match(backdrop, shelf.fresh_seed(), (Player(name="menu"),)))
        self._tableau = Tableau(shell.base, shell.lighting, backdrop, resolve(backdrop))
        self._orbit = replace(
            self._tableau.dressing.first_view(np.empty(0)), target=(0, -20, 30), pitch_deg=38
        ).zoomed(1.25)
        self._lapse = TimeLapse()
        self._layer = Layer(shell.base)
        self._draw(complaint)
        shell.title("")

    def destroy(self) -> None:
        self._layer.destroy()
        self._tableau.destroy()
        self._link.close()

    def update(self, seconds: float) -> None:
        self._lapse.frames.extend(
            report.poses for report in self._link.reports() if isinstance(report, Building)
        )
        if (poses := self._lapse.advance(seconds)) is not None:
            self._tableau.show(poses)
        self._tableau.stage.look(self._orbit.panned(-0.19 * self._orbit.distance_mm, 0))

    def _replace_layer(self, layer: Layer) -> None:
        self._layer.destroy()
        self._layer = layer

    def _draw(self, complaint: str = "") -> None:
        self._replace_layer(layer := Layer(self._shell.base, half_height=0.97))
        page, scene = layer.anchor(-1, 0), self._scenes[self._choices.scene]
        panel(page, (0.04, 1.28, -0.95, 0.95), DARK + "ee", 0.04)
        Label(page, "Dragon Tabletop", (0.66, 0.79), 0.105, GOLD, align="centre", bold=True)
        self._row(page, "Scene", 0.65)
        layer.button(page, f"{scene.name}  ›", (0.85, 0.65), 0.74, self._next_scene)
        if isinstance(scene, DragonScene):
            self._draw_players(page)
            self._row(page, "Eggs", 0.0)
            eggs = scene.eggs.count if self._choices.eggs is None else self._choices.eggs
            layer.button(page, "−", (0.54, 0), 0.12, partial(self._change, eggs=max(eggs - 1, 0)))
            Label(page, str(eggs), (0.69, -0.018), 0.052, align="centre", bold=True)
            layer.button(page, "+", (0.84, 0), 0.12, partial(self._change, eggs=min(eggs + 1, 15)))
            by_hand = self._choices.eggs_by_hand
            flip = partial(self._change, eggs_by_hand=not by_hand)
            layer.button(page, "By hand  ›" if by_hand else "Ready laid  ›", (1.07, 0), 0.3, flip)
            Label(page, "Who last saw a lizard? They start.", (_LEFT, -0.125), 0.042, FAINT)
            self._starter = layer.button(page, self._starter_name(), (0.66, -0.21), 1.12, self._next_starter)
        elif isinstance(scene, ConanScene):
            if self._choices.referee:
                self._draw_players(page)
            self._row(page, "Referee", 0.0)
            caption = "On: the rules are enforced" if self._choices.referee else "Off: move anything"
            flip = partial(self._change, referee=not self._choices.referee)
            layer.button(page, f"{caption}  ›", (0.85, 0), 0.74, flip)
        Label(page, complaint, (_LEFT, -0.315), 0.036, BAD, wrap=_RIGHT - _LEFT)
        layer.button(page, "Start", (0.66, -0.52), 1.12, self._start, main=True)
        if last := next((game for game in self._earlier if game.unfinished), None):
            layer.button(
                page, f"Continue: {last.what}", (0.66, -0.63), 1.12, partial(self._shell.resume, last.path)
            )
        layer.button(page, "Learn to play", (0.375, -0.74), 0.55, self._learn)
        layer.button(page, "Settings", (0.945, -0.74), 0.55, self._settings)
        if self._shell.settings.offer_lesson:
            self._offer_lesson()
        others: pages.Choices = (
            ("Recent games", self._draw_recent),
            ("Help", self._help),
            ("Quit", self._shell.quit),
        )
        for column, (text, act) in enumerate(others):
            layer.button(page, text, (0.28 + 0.38 * column, -0.84), 0.36, act)

    def _offer_lesson(self) -> None:
        card = self._layer.anchor(1, 1)
        panel(card, (-1.0, -0.05, -0.42, -0.05), DARK + "ee", 0.04)
        Label(card, "New here?", (-0.95, -0.15), 0.058, GOLD, bold=True)
        Label(card, "A guided first turn takes a minute.", (-0.95, -0.23), 0.044, fit=0.86)
        self._layer.button(card, "Show me", (-0.745, -0.335), 0.41, self._learn, main=True)
        self._layer.button(
            card, "No, thanks", (-0.305, -0.335), 0.41, lambda: self._draw(self._stop_offering())
        )

    def _stop_offering(self) -> str:
        settings = self._shell.settings
        return self._shell.change(settings.but(offer_lesson=False)) if settings.offer_lesson else ""

    def _learn(self) -> None:
        self._stop_offering()
        self._shell.play(lesson_match())

    def _settings(self) -> None:
        SettingsPages(self._shell, self._replace_layer, self._draw).general()

    def _row(self, page: Any, text: str, y: float) -> None:
        Label(page, text, (_LEFT, y - 0.015), 0.042, FAINT)

    def _draw_players(self, page: Any) -> None:
        seats = seating(self._choices.game)
        for row, heading in enumerate(seats.roles or ["Players"]):
            self._row(page, heading, 0.54 - 0.22 * row)
        for seat, kind in enumerate(self._choices.kinds):
            y = 0.44 - (0.22 if seats.roles else 0.1) * seat
            caption = f"{kind.capitalize()} bot" if kind in seats.bots else kind.capitalize()
            self._layer.button(page, f"{caption}  ›", (0.32, y), 0.44, partial(self._next_kind, seat))
            if kind == _PERSON:
                self._layer.entry(
                    page, self._choices.names[seat], (0.57, y), 0.65, partial(self._rename, seat)
                )

    def _draw_recent(self) -> None:
        self._replace_layer(layer := Layer(self._shell.base))
        page = layer.anchor()
        panel(page, (-1.2, 1.2, -0.6, 0.62), DARK + "f0", 0.04)
        Label(page, "Recent games", (0, 0.48), 0.07, GOLD, align="centre", bold=True)
        if not self._earlier:
            Label(
                page, "Every game is recorded, and will be listed here.", (0, 0), colour=FAINT, align="centre"
            )
        for row, game in enumerate(self._earlier):
            y = 0.33 - 0.12 * row
            Label(page, game.when, (-1.12, y - 0.015), 0.04, FAINT)
            Label(page, game.what, (-0.77, y - 0.015), fit=1.25)
            layer.button(page, "Watch", (0.68, y), 0.26, partial(self._shell.watch, game.path))
            if game.unfinished:
                layer.button(page, "Continue", (0.98, y), 0.3, partial(self._shell.resume, game.path))
        layer.button(page, "Back", (0, -0.49), 0.5, self._draw, main=True)

    def _help(self) -> None:
        self._replace_layer(
            pages.help_page(self._shell.base, seat_for(self._scenes[self._choices.scene]).help, self._draw)
        )

    def _change(self, **changes: object) -> None:
        vars(self._choices).update(changes)
        self._draw()

    def _next_scene(self) -> None:
        scene = _after(list(self._scenes), self._choices.scene)
        self._choices.seat_for(self._scenes[scene].game)
        self._change(scene=scene, eggs=None)

    def _next_kind(self, seat: int) -> None:
        seats = seating(self._choices.game)
        kinds = (_PERSON, *seats.bots, *[_NOBODY] * (not seats.roles))
        self._choices.kinds[seat] = _after(kinds, self._choices.kinds[seat])
        self._change(first=0)

    def _next_starter(self) -> None:
        self._change(first=self._choices.first + 1)

    def _rename(self, seat: int, name: str) -> None:
        self._choices.names[seat] = name
        if self._choices.game == DREAMING_DRAGON:
            self._starter.say(self._starter_name())

    def _starter_name(self) -> str:
        try:
            players = self._choices.players()
        except InputError:
            return "…"
        return f"{players[self._choices.first % len(players)].name}  ›"

    def _start(self) -> None:
        choices = self._choices
        scene = load_scene(choices.scene, [] if choices.eggs is None else [f"eggs.count={choices.eggs}"])
        if isinstance(scene, DragonScene):
            scene = scene.but(eggs=scene.eggs.but(by_hand=choices.eggs_by_hand))
        if isinstance(scene, ConanScene):
            scene = scene.but(referee=choices.referee)
        try:
            players = [] if isinstance(scene, SandboxScene) else choices.players()
        except InputError as error:
            self._draw(str(error) if set(choices.kinds) != {_NOBODY} else "Choose at least one player.")
            return
        first = choices.first % max(len(players), 1)
        seated = (*players[first:], *players[:first])
        self._shell.play(Match(scene, shelf.fresh_seed(), seated, shelf.default_path(scene.game)))


def _after(options: list[str] | tuple[str, ...], current: str) -> str:
    return options[(options.index(current) + 1) % len(options)]
