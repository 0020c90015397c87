"""One decision at the table, and all that follows from it until somebody must decide again."""

from collections.abc import Generator

import numpy as np

from sim.core.inputs import Choice, Input
from sim.core.records import Checkpoint, Event
from sim.engine.fingers import Fingers
from sim.engine.inputs import Hold
from sim.engine.layout import ticks
from sim.engine.world import World
from sim.games.conan import seats
from sim.games.conan.position import Position
from sim.games.conan.rules import ConanAction, Kind, PendingDraw, Rules, State, Step, rolling
from sim.games.conan.rules.state import Deed
from sim.games.conan.table import animation, dice
from sim.games.conan.table.animation import Script
from sim.games.conan.table.pieces import DIE, MODEL, TILE, key_of, named
from sim.games.conan.table.places import Places, dice_of
from sim.games.conan.wording.reasons import why_action

_SHOW_DICE_S = 0.2  # The dice lie this long after a throw, so that players can read them.
_MAX_TOPPLING_TICKS = ticks(2)
_STANDING_TICKS = ticks(0.1)  # a model that keeps still so long is not toppling


def ways(rules: Rules, state: State, model: str) -> dict[int, ConanAction]:
    """Return the cheapest move or Teleportation to each area in reach: what a drag there would do."""
    found: dict[int, ConanAction] = {}
    going = [a for a in rules.legal(state) if a.actor == model and a.kind in (Kind.MOVE, Kind.TELEPORT)]
    for action in sorted(going, key=lambda a: (a.gems, a.kind is Kind.TELEPORT, len(a.wrecks), a.mp)):
        assert action.area, "a move has an end"
        found.setdefault(action.area, action)
    return found


class Decision:
    """One move of a refereed game: a choice, and the throws and animations that follow it.

    Only a chosen action, a model set down, or a die at rest reaches the rules; a knock never does.
    """

    def __init__(
        self, rules: Rules, places: Places, world: World, start: Checkpoint, rng: np.random.Generator
    ) -> None:
        self.world = world
        self.result: Checkpoint | None = None
        self.under_way = False
        self._rules, self._places, self._rng = rules, places, rng
        self._start = start
        self._position = Position.of(start)
        self._homes = start.pieces
        self._fingers = Fingers(world)
        self._script: Script | None = None

    @property
    def accepts_input(self) -> bool:
        """Whether the player has control, which is so until an action or a dropped model plays out."""
        return self._script is None

    def tick(self, given: Input | None) -> list[Event]:
        """Take a choice or a hold on a model, or go on with what one began, and advance by one tick."""
        if self._script is None:
            self._listen(given)
        events = next(self._script, None) if self._script else []
        if events is None:
            self._script = None
        if not self.result:
            self.world.tick()
        return events or []

    def _listen(self, given: Input | None) -> None:
        holds_a_model = isinstance(given, Hold) and given.piece in self.world.layout.names(MODEL)
        if dropped := self._fingers.steer(given if isinstance(given, Hold) and holds_a_model else None):
            self._script = self._dropped(dropped)
        elif isinstance(given, Choice) and not self._fingers.held:
            options = seats.options(self._rules, self._position)
            if given.option < len(options):
                self._script = self._play(options[given.option])

    def _dropped(self, piece: str) -> Script:
        state, model, at = self._position.state, key_of(piece), self.world.pose_of(piece)
        area = self._rules.scene.board.area_at(at[0], at[1])
        seat = self._position.seat_of(model)
        decides = seat in seats.deciders(self._rules, self._position)
        action = ways(self._rules, state, model).get(area or 0) if decides else None
        if not action and area != state.model(model).area:
            reason = self._rules.why_not_move(state, model, area) or "That hero is not yours to move now."
            yield [Event(kind="refused", text=reason, pieces=(piece,))]
        for _ in range(_MAX_TOPPLING_TICKS):
            if self.world.at_rest(for_ticks=_STANDING_TICKS):
                break
            yield []
        if action:
            self._homes = self._homes | {piece: at}
            yield from self._play(seats.Option(seat, action), dragged=True)
        else:
            yield from animation.arrange(self.world, self._homes)

    def _play(self, option: seats.Option, dragged: bool = False) -> Script:
        self.under_way = True
        self._position, action = seats.chosen(self._rules, self._position, option)
        if action:
            yield from self._act(action, dragged)
        self.result = self._position.checkpoint(self._start.moves + 1, self._homes)
        yield [Event(kind="over")] if self._position.state.winner else []

    def _act(self, action: ConanAction, dragged: bool) -> Script:
        rules, before = self._rules, self._position.state
        state, note = rules.apply(before, action), why_action(rules, before, action)
        deed = before.deed
        if deed and action.kind is Kind.STRIKE:
            deed = deed.replace(target=action.target)
        if before.step in (Step.ACT, Step.STRIKE, Step.REINFORCE) and (pieces := _involved(action)):
            yield [Event(kind="acted", pieces=pieces)]
        if action.spell and not state.deed:
            yield [Event(kind="conjured", pieces=_involved(action))]
        walks = action.kind is Kind.MOVE and not dragged
        yield from self._show(state, deed, note, action if walks else None)
        if action.wrecks:
            yield [Event(kind="wrecked")]
        while chance := rules.chance(state):
            deed = state.deed
            if isinstance(chance, PendingDraw):
                state = rules.drew(state, chance.cards[self._rng.integers(len(chance.cards))])
                yield [Event(kind="opened")]
            else:
                state = rules.rolled(state, (yield from self._throw(state, chance.dice)))
            yield from self._show(state, deed)

    def _show(
        self, state: State, deed: Deed | None, note: str = "", walk: ConanAction | None = None
    ) -> Script:
        """Bring the table and the log to a new state. `deed` was under way before it."""
        before, told = self._position.state, (*state.told, *filter(None, [note]))
        self._position = self._position.after(state, told)
        self._homes = self._places.homes(state, self._homes)
        for name in self.world.layout.names(DIE):
            if name in self.world.present and name not in self._homes:
                self.world.remove(name, wake=False)  # Dice that are no longer in the roll leave the table.
        was, now = animation.duel(deed), animation.duel(state.deed)
        landed = deed if was and was != now else None
        if landed:
            yield from animation.act_out(self.world, self._rules, landed, before, state)
        yield [Event(kind="told", text=" ".join(told))] if told else []
        if landed:
            yield from animation.aftermath(self.world, self._rules, before, state)
        if landed and now:  # a dying blow or a Circular Strike follows, with one target to choose from
            yield [Event(kind="acted", pieces=now)]
        if walk:
            model, way = named(MODEL, walk.actor), [self._rules.areas[area].dot_mm for area in walk.path[:-1]]
            yield from animation.walk(self.world, model, way, self._homes[model])
        yield from animation.arrange(self.world, self._homes)

    def _throw(self, state: State, which: tuple[int, ...]) -> Generator[list[Event], None, tuple[int, ...]]:
        names = dice_of(state.roll)
        yield [Event(kind="thrown", pieces=(named(MODEL, rolling.roll_of(state).model), *names))]
        faces = yield from dice.throw(self.world, [names[index] for index in which], self._rng)
        self.world.sleep()
        yield [Event(kind="rolled", pieces=(named(MODEL, rolling.roll_of(state).model), *names))]
        yield from animation.wait(_SHOW_DICE_S)
        return tuple(faces)


def _involved(action: ConanAction) -> tuple[str, ...]:
    """Return the model or tile that an action uses, and then any model that it is aimed at."""
    models = tuple(named(MODEL, model) for model in (action.actor, action.target) if model)
    return models or ((named(TILE, action.tile),) if action.tile else ())
