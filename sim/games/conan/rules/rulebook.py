"""The rules' entry point: whose decision it is, what they may do, and what comes of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from sim.games.conan.rules import (
    attacking,
    conditions,
    defending,
    handling,
    magic,
    moving,
    river,
    rolling,
    turns,
    validation,
)
from sim.games.conan.rules.actions import ConanAction, Kind, PendingDraw, PendingRoll
from sim.games.conan.rules.roster import ConanRoster, Pool, pool
from sim.games.conan.rules.state import OVERLORD, Deed, Side, State, Step


class Rules(ConanRoster):
    """The rules of one scene. `apply`, `rolled` and `drew` raise ValueError for what cannot happen now."""

    def decider(self, state: State) -> Side | None:
        """Return the side that must decide, or None while chance decides and once the game is over."""
        match state.step:
            case Step.THROW | Step.DRAW | Step.OVER:
                return None
            case Step.REROLL:
                return self.side(rolling.roll_of(state).model)
            case Step.GUARD:
                return self.side(defending.target_of(rolling.deed_of(state)))
            case Step.STRIKE:
                return self.side(rolling.deed_of(state).actor)
        return state.side

    def legal(self, state: State) -> tuple[ConanAction, ...]:
        """Return the legal actions, in the fixed order by which recordings number them."""
        return tuple(_CHOICES[state.step](self, state)) if state.step in _CHOICES else ()

    def apply(self, state: State, action: ConanAction) -> State:
        """Return the state after a legal action, and after any forced answers that follow it."""
        if action not in self._candidates(state, action):
            raise ValueError(f"{action.kind} is not legal now")
        return self.apply_unchecked(state, action)

    def apply_unchecked(self, state: State, action: ConanAction) -> State:
        """Do as `apply` does with an action that is known to be legal, in a fraction of the time."""
        return self._apply_forced(_EFFECTS[action.kind](self, state.replace(told=()), action))

    def chance(self, state: State) -> PendingRoll | PendingDraw | None:
        """Return the throw or draw that the state is waiting for, or None."""
        if state.step == Step.THROW:
            return PendingRoll(rolling.in_the_air(rolling.roll_of(state)))
        return PendingDraw(handling.deck(state)) if state.step == Step.DRAW else None

    def rolled(self, state: State, faces: Sequence[int]) -> State:
        """Return the state after a throw. `faces` has a face, 0 to 5, for each die of the `PendingRoll`."""
        if state.step != Step.THROW:
            raise ValueError("no dice are being thrown")
        return self._apply_forced(rolling.landed(self, state.replace(told=()), faces))

    def drew(self, state: State, card: str) -> State:
        """Return the state after this card comes out of the opened chest."""
        if state.step != Step.DRAW or card not in handling.deck(state):
            raise ValueError(f"{card} cannot be drawn now")
        return self._apply_forced(handling.draw(self, state.replace(told=()), card))

    def check(self, state: State) -> None:
        """Raise ValueError if the state is impossible."""
        validation.check(self, state)

    def why_not_move(self, state: State, model: str, area: int | None) -> str:
        """Return a sentence on why a model may not walk to an area, or an empty one if it may."""
        return moving.why_not(self, state, model, area)

    def planned(self, state: State, action: ConanAction) -> tuple[Deed, Pool] | None:
        """Return the deed that an action would begin and its actor's dice, or None if it rolls none."""
        if action.kind in (Kind.MELEE, Kind.RANGED):
            return attacking.planned(self, state, action)
        if action.kind in (Kind.OPEN, Kind.TOSS):
            return handling.planned(self, state, action)
        if action.spell in magic.HARMFUL:
            return magic.planned(self, state, action)
        if action.kind == Kind.STRIKE and state.deed and state.deed.kind == "beyond":
            return state.deed.replace(target=action.target), pool(self.scenario.attack_from_beyond)
        return None

    def _candidates(self, state: State, action: ConanAction) -> Iterable[ConanAction]:
        """Return the legal actions, less those of other models, which are slow to list."""
        if state.step != Step.ACT:
            return self.legal(state)
        if action.actor in conditions.may_act(self, state):
            return chain(
                _model_actions(self, state, action.actor), moving.breaches(self, state, action.actor)
            )
        return _side_actions(self, state)

    def _apply_forced(self, state: State) -> State:
        """Answer each question that has only one answer."""
        while state.step != Step.ACT and len(answers := self.legal(state)) == 1:
            state = _EFFECTS[answers[0].kind](self, state, answers[0])
        return state


def _model_actions(roster: ConanRoster, state: State, model: str) -> Iterator[ConanAction]:
    yield from moving.moves(roster, state, model)
    yield from attacking.attacks(roster, state, model)
    yield from magic.teleports(roster, state, model)
    yield from magic.targeted(roster, state, model)
    if roster.is_hero(model):
        yield from handling.manipulations(roster, state, model)


def _side_actions(roster: ConanRoster, state: State) -> Iterator[ConanAction]:
    """Yield the main phase's actions that belong to no model."""
    if state.side == OVERLORD:
        yield from river.choices(roster, state)
    yield ConanAction(Kind.END_TURN)


def _main_phase(roster: ConanRoster, state: State) -> Iterator[ConanAction]:
    for model in conditions.may_act(roster, state):
        yield from _model_actions(roster, state, model)
    yield from _side_actions(roster, state)
    # These come last, so that the other actions keep the numbers that they have in format 1 recordings.
    for model in conditions.may_act(roster, state):
        yield from moving.breaches(roster, state, model)


def successes_needed(roster: ConanRoster, state: State) -> int | None:
    """Return the successes that the roll on the table needs, or None for an attack, which has no limit."""
    deed = rolling.deed_of(state)
    if deed.kind in ("chest", "toss"):
        return handling.needed(roster, state, deed)
    return None if deed.power is None else defending.unstopped(roster, state)


def _rerolls(roster: ConanRoster, state: State) -> Iterator[ConanAction]:
    roll, goal = rolling.roll_of(state), successes_needed(roster, state)
    if goal is None or rolling.successes(roster, roll) < goal:
        yield from rolling.rerolls(roster, state)
    yield ConanAction(Kind.ACCEPT, roll.model)


def _accept(roster: ConanRoster, state: State, action: ConanAction) -> State:
    deed, successes = rolling.deed_of(state), rolling.successes(roster, rolling.roll_of(state))
    if deed.kind in ("chest", "toss"):
        return handling.conclude(roster, state, successes)
    if deed.power is None:
        return defending.threaten(roster, state, max(0, successes - deed.penalty))
    return defending.resolve(roster, state, successes)


def _decline(roster: ConanRoster, state: State, action: ConanAction) -> State:
    return (
        defending.guard(roster, state, action)
        if state.step == Step.GUARD
        else turns.resume_main_phase(roster, state)
    )


_CHOICES: dict[Step, Callable[[ConanRoster, State], Iterable[ConanAction]]] = {
    Step.STANCE: turns.stances,
    Step.ACT: _main_phase,
    Step.REROLL: _rerolls,
    Step.GUARD: defending.guards,
    Step.STRIKE: defending.strikes,
    Step.KEEP: handling.keeps,
    Step.CATCH: handling.catches,
    Step.UNLOAD: lambda roster, state: handling.drops(state, conditions.overloaded(roster, state)[0]),
    Step.REINFORCE: river.reinforcements,
}
_EFFECTS: dict[Kind, Callable[[ConanRoster, State, ConanAction], State]] = {
    **dict.fromkeys((Kind.AGGRESSIVE, Kind.CAUTIOUS), turns.take_stance),
    **dict.fromkeys((Kind.MELEE, Kind.RANGED), attacking.attack),
    **dict.fromkeys((Kind.TELEPORT, Kind.CAST), magic.cast_spell),
    **dict.fromkeys((Kind.OPEN, Kind.TOSS), handling.attempt),
    **dict.fromkeys((Kind.PICK_UP, Kind.GIVE, Kind.TAKE, Kind.DROP), handling.handle),
    **dict.fromkeys((Kind.BURN, Kind.POISON, Kind.KEEP, Kind.CATCH), handling.handle),
    Kind.MOVE: moving.move,
    Kind.ACTIVATE: river.activate,
    Kind.DREDGE: river.dredge,
    Kind.REINFORCE: river.reinforce,
    Kind.END_TURN: turns.end_turn,
    Kind.REROLL: rolling.reroll,
    Kind.ACCEPT: _accept,
    Kind.GUARD: defending.guard,
    Kind.STRIKE: defending.strike,
    Kind.DECLINE: _decline,
}
