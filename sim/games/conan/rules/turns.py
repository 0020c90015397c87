"""The order of play: stances, the start and end of each side's turn, and the end of the game."""

from collections.abc import Collection, Iterator

from sim.games.conan.rules import conditions, gems
from sim.games.conan.rules.actions import ConanAction, Kind
from sim.games.conan.rules.roster import ConanRoster, plural
from sim.games.conan.rules.state import HEROES, OVERLORD, Model, Side, State, Step


def undecided(roster: ConanRoster, state: State) -> list[str]:
    """Return the living heroes who have yet to choose a stance this turn."""
    return [hero for hero in conditions.living_heroes(roster, state) if not state.hero(hero).stance]


def recovery(roster: ConanRoster, state: State, stance: Kind) -> int:
    """Return the gems that a stance recovers, which depends on how many heroes are dead."""
    scenario = roster.scenario
    table = scenario.aggressive_recovery if stance == Kind.AGGRESSIVE else scenario.cautious_recovery
    return table[min(len(roster.heroes) - len(conditions.living_heroes(roster, state)), len(table) - 1)]


def stances(roster: ConanRoster, state: State) -> Iterator[ConanAction]:
    """Yield the next undecided hero's two stances: Aggressive, then Cautious."""
    hero = undecided(roster, state)[0]
    yield ConanAction(Kind.AGGRESSIVE, hero)
    yield ConanAction(Kind.CAUTIOUS, hero)


def take_stance(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """Set a hero's stance and recover its gems. The main phase begins once every hero has one."""
    before = state.gems_of(action.actor)
    after = gems.recovered(before, recovery(roster, state, action.kind))
    state = state.with_hero(action.actor, gems=after, stance=action.kind.value)
    back = plural(after.reserve - before.reserve, "gem")
    state = state.with_message(f"{roster.names[action.actor]} is {action.kind.title()} and recovers {back}.")
    return state if undecided(roster, state) else state.replace(step=Step.ACT)


def refreshed(state: State, fresh: Collection[str]) -> State:
    """Begin a turn or an activation for these models, and end any Magical Dizziness that they cast."""
    models = (
        Model(m.id, m.area, m.life, eel_skin=m.eel_skin, dizzied_by=m.dizzied_by) if m.id in fresh else m
        for m in state.models
    )
    return state.replace(
        models=tuple(m.replace(dizzied_by=None) if m.dizzied_by in fresh else m for m in models)
    )


def end_turn(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """End one side's turn and begin the other's, or end the game if that was the last.

    Both sides clear their boxes, since one's End phase is followed at once by the other's Start.
    """
    ending, scenario = state.side, roster.scenario
    if ending == OVERLORD and state.marker >= scenario.last_turn:
        return finish(state, OVERLORD, f"The Overlord wins: the Dragon has outlived round {state.marker}.")
    state = refreshed(state, [model for model in roster.profiles if roster.side(model) != ending])
    state = state.replace(
        models=tuple(model.replace(eel_skin=False) if model.eel_skin else model for model in state.models),
        heroes=tuple(hero.replace(gems=gems.cleared(hero.gems)) for hero in state.heroes),
        overlord=gems.cleared(state.overlord),
        turns=state.turns + 1,
        active=None,
        activations=0,
    )
    if ending == OVERLORD:
        heroes = tuple(hero.replace(stance=None) for hero in state.heroes)
        state = state.replace(heroes=heroes, side=HEROES, step=Step.STANCE)
        return state.with_message(f"Round {state.round} of {scenario.last_turn}: the heroes' turn.")
    rested = gems.recovered(state.overlord, roster.scene.overlord.recovery)
    back = plural(rested.reserve - state.overlord.reserve, "gem")
    state = state.replace(overlord=rested, side=OVERLORD, marker=state.marker + 1)
    state = state.with_message(f"Round {state.round} of {scenario.last_turn}: the Overlord recovers {back}.")
    if state.marker in scenario.poison_shed_on and state.poison:
        state = state.replace(poison=state.poison - 1)
        state = state.with_message(f"The Dragon sheds a poison token, which leaves {state.poison}.")
    return state


def resume_main_phase(roster: ConanRoster, state: State) -> State:
    """Go back to the main phase after a deed or a question, unless a hero is overloaded or all are dead."""
    if not conditions.living_heroes(roster, state):
        return finish(state, OVERLORD, "The Overlord wins: every hero is dead.")
    return state.replace(
        step=Step.UNLOAD if conditions.overloaded(roster, state) else Step.ACT, deed=None, points=0
    )


def finish(state: State, winner: Side, line: str) -> State:
    """End the game with this winner, and log the line that says why."""
    return state.replace(step=Step.OVER, winner=winner, turns=state.turns + 1, deed=None).with_message(line)
