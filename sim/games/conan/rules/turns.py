"""The order of play: stances, the start and end of each side's turn, and the end of the game."""

from collections.abc import Collection, Iterator

from sim.games.conan.rules import gems, standing
from sim.games.conan.rules.actions import Action, Kind
from sim.games.conan.rules.cast import Cast, plural
from sim.games.conan.rules.state import HEROES, OVERLORD, Model, Side, State, Step


def undecided(cast: Cast, state: State) -> list[str]:
    return [hero for hero in standing.living_heroes(cast, state) if not state.hero(hero).stance]


def recovery(cast: Cast, state: State, stance: Kind) -> int:
    scenario = cast.scenario
    table = scenario.aggressive_recovery if stance == Kind.AGGRESSIVE else scenario.cautious_recovery
    return table[min(len(cast.heroes) - len(standing.living_heroes(cast, state)), len(table) - 1)]


def stances(cast: Cast, state: State) -> Iterator[Action]:
    hero = undecided(cast, state)[0]
    yield Action(Kind.AGGRESSIVE, hero)
    yield Action(Kind.CAUTIOUS, hero)


def take_stance(cast: Cast, state: State, action: Action) -> State:
    before = state.gems_of(action.actor)
    after = gems.recovered(before, recovery(cast, state, action.kind))
    state = state.with_hero(action.actor, gems=after, stance=action.kind.value)
    back = plural(after.reserve - before.reserve, "gem")
    state = state.telling(f"{cast.names[action.actor]} is {action.kind.title()} and recovers {back}.")
    return state if undecided(cast, state) else state.but(step=Step.ACT)


def refreshed(state: State, fresh: Collection[str]) -> State:
    """These models begin a turn or an activation, which ends any Magical Dizziness that they cast."""
    models = (
        Model(m.id, m.area, m.life, eel_skin=m.eel_skin, dizzied_by=m.dizzied_by) if m.id in fresh else m
        for m in state.models
    )
    return state.but(models=tuple(m.but(dizzied_by=None) if m.dizzied_by in fresh else m for m in models))


def end_turn(cast: Cast, state: State, action: Action) -> State:
    """Both sides clear their boxes, since one's End phase is followed at once by the other's Start."""
    ending, scenario = state.side, cast.scenario
    if ending == OVERLORD and state.marker >= scenario.last_turn:
        return finish(state, OVERLORD, f"The Overlord wins: the Dragon has outlived turn {state.marker}.")
    state = refreshed(state, [model for model in cast.profiles if cast.side(model) != ending])
    state = state.but(
        models=tuple(model.but(eel_skin=False) if model.eel_skin else model for model in state.models),
        heroes=tuple(hero.but(gems=gems.cleared(hero.gems)) for hero in state.heroes),
        overlord=gems.cleared(state.overlord),
        turns=state.turns + 1,
        active=None,
        activations=0,
    )
    if ending == OVERLORD:
        heroes = tuple(hero.but(stance=None) for hero in state.heroes)
        state = state.but(heroes=heroes, side=HEROES, step=Step.STANCE)
        return state.telling(f"Round {state.round} of {scenario.last_turn}: the heroes' turn.")
    rested = gems.recovered(state.overlord, cast.scene.overlord.recovery)
    back = plural(rested.reserve - state.overlord.reserve, "gem")
    state = state.but(overlord=rested, side=OVERLORD, marker=state.marker + 1)
    state = state.telling(f"Round {state.round} of {scenario.last_turn}: the Overlord recovers {back}.")
    if state.marker in scenario.poison_shed_on and state.poison:
        state = state.but(poison=state.poison - 1)
        state = state.telling(f"The Dragon sheds a poison token, which leaves {state.poison}.")
    return state


def carry_on(cast: Cast, state: State) -> State:
    """Back to the main phase, once a deed or a question is settled."""
    if not standing.living_heroes(cast, state):
        return finish(state, OVERLORD, "The Overlord wins: every hero is dead.")
    return state.but(step=Step.UNLOAD if standing.overloaded(cast, state) else Step.ACT, deed=None, points=0)


def finish(state: State, winner: Side, line: str) -> State:
    return state.but(step=Step.OVER, winner=winner, turns=state.turns + 1, deed=None).telling(line)
