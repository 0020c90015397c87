"""The dice on the table: throwing, rerolling and counting them."""

from collections.abc import Iterator, Sequence

from sim.games.conan.rules import conditions, gems
from sim.games.conan.rules.actions import ConanAction, Kind
from sim.games.conan.rules.roster import ConanRoster, Pool, plural
from sim.games.conan.rules.state import Deed, Die, Roll, State, Step

COLOURS = {"R": "red", "O": "orange", "Y": "yellow"}


def roll_of(state: State) -> Roll:
    """Return the roll on the table, which must exist."""
    assert state.roll
    return state.roll


def deed_of(state: State) -> Deed:
    """Return the deed under way, which must exist."""
    assert state.deed
    return state.deed


def begin(state: State, model: str, dice: Pool) -> State:
    """Start a roll of these dice for a model, and wait for them to be thrown."""
    roll = Roll(model, tuple(Die(colour=die[0], star="*" in die) for die in dice))  # type: ignore[arg-type]
    return state.replace(roll=roll, step=Step.THROW)


def in_the_air(roll: Roll) -> tuple[int, ...]:
    """Return the indices of the dice that have yet to land."""
    return tuple(index for index, die in enumerate(roll.dice) if die.face is None)


def shown(roster: ConanRoster, die: Die) -> int:
    """Return the successes that a die shows, or 0 while it is being thrown."""
    return 0 if die.face is None else roster.faces[die.colour][die.face]


def successes(roster: ConanRoster, roll: Roll) -> int:
    """Return the successes that a roll shows in all."""
    return sum(shown(roster, die) for die in roll.dice)


def landed(roster: ConanRoster, state: State, faces: Sequence[int]) -> State:
    """Give each thrown die its face and offer rerolls, or raise ValueError if the faces do not fit."""
    roll = roll_of(state)
    thrown = in_the_air(roll)
    if len(faces) != len(thrown) or not all(face in range(6) for face in faces):
        raise ValueError(f"this throw needs {plural(len(thrown), 'face')}, each from 0 to 5")
    dice = list(roll.dice)
    for index, face in zip(thrown, faces, strict=True):
        dice[index] = dice[index].replace(face=int(face))
    roll = roll.replace(dice=tuple(dice))
    values = ", ".join(f"{COLOURS[dice[index].colour]} {shown(roster, dice[index])}" for index in thrown)
    name, total = roster.names[roll.model], plural(successes(roster, roll), "success")
    if len(thrown) < len(dice):
        line = f"The new roll is {values}. With the dice that were kept, {name} has {total}."
    else:
        line = f"{name} rolls {values}: {total}."
    return state.replace(roll=roll, step=Step.REROLL).with_message(line)


def jinxed(roster: ConanRoster, state: State, model: str) -> bool:
    """Say whether an enemy with Jinx in the model's area denies it rerolls."""
    return bool(conditions.enemy_with(roster, state, model, state.model(model).area, "jinx"))


def free_rerolls(roll: Roll, colour: str) -> int:
    """Return the free rerolls that a roll has left for dice of one colour."""
    return sum(die.star - die.had_free_reroll for die in roll.dice if die.colour == colour)


def rerolls(roster: ConanRoster, state: State) -> Iterator[ConanAction]:
    """Yield a reroll for each die that could do better, if it is free or the roller can pay."""
    roll = roll_of(state)
    if jinxed(roster, state, roll.model):
        return
    for index, die in enumerate(roll.dice):
        cost = int(die.had_free_reroll or free_rerolls(roll, die.colour) < 1)
        if shown(roster, die) < max(roster.faces[die.colour]) and cost <= state.gems_of(roll.model).reserve:
            yield ConanAction(Kind.REROLL, roll.model, die=index, gems=cost)


def reroll(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """Pay for a reroll unless it is free, and wait for that die to be thrown again."""
    roll = roll_of(state)
    dice = tuple(
        die.replace(face=None, had_free_reroll=die.had_free_reroll or not action.gems)
        if index == action.die
        else die
        for index, die in enumerate(roll.dice)
    )
    state = gems.spend(state, roll.model, "reroll", action.gems).replace(
        roll=roll.replace(dice=dice), step=Step.THROW
    )
    return state.with_message(
        f"{roster.names[roll.model]} rerolls a die {'for 1 gem' if action.gems else 'for free'}."
    )
