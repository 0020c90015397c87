"""The dice on the table: throwing, rerolling and counting them."""

from collections.abc import Iterator, Sequence

from sim.games.conan.rules import conditions, gems
from sim.games.conan.rules.actions import Action, Kind
from sim.games.conan.rules.roster import Pool, Roster, plural
from sim.games.conan.rules.state import Deed, Die, Roll, State, Step

COLOURS = {"R": "red", "O": "orange", "Y": "yellow"}


def roll_of(state: State) -> Roll:
    assert state.roll
    return state.roll


def deed_of(state: State) -> Deed:
    assert state.deed
    return state.deed


def begin(state: State, model: str, dice: Pool) -> State:
    roll = Roll(model, tuple(Die(colour=die[0], star="*" in die) for die in dice))  # type: ignore[arg-type]
    return state.replace(roll=roll, step=Step.THROW)


def in_the_air(roll: Roll) -> tuple[int, ...]:
    return tuple(index for index, die in enumerate(roll.dice) if die.face is None)


def shown(cast: Roster, die: Die) -> int:
    return 0 if die.face is None else cast.faces[die.colour][die.face]


def successes(cast: Roster, roll: Roll) -> int:
    return sum(shown(cast, die) for die in roll.dice)


def landed(cast: Roster, state: State, faces: Sequence[int]) -> State:
    roll = roll_of(state)
    thrown = in_the_air(roll)
    if len(faces) != len(thrown) or not all(face in range(6) for face in faces):
        raise ValueError(f"this throw needs {plural(len(thrown), 'face')}, each from 0 to 5")
    dice = list(roll.dice)
    for index, face in zip(thrown, faces, strict=True):
        dice[index] = dice[index].replace(face=int(face))
    roll = roll.replace(dice=tuple(dice))
    values = ", ".join(f"{COLOURS[dice[index].colour]} {shown(cast, dice[index])}" for index in thrown)
    line = f"{cast.names[roll.model]} rolls {values}: {plural(successes(cast, roll), 'success')} in all."
    return state.replace(roll=roll, step=Step.REROLL).telling(line)


def jinxed(cast: Roster, state: State, model: str) -> bool:
    return bool(conditions.enemy_with(cast, state, model, state.model(model).area, "jinx"))


def free_rerolls(roll: Roll, colour: str) -> int:
    return sum(die.star - die.had_free_reroll for die in roll.dice if die.colour == colour)


def rerolls(cast: Roster, state: State) -> Iterator[Action]:
    """One for each die that could do better."""
    roll = roll_of(state)
    if jinxed(cast, state, roll.model):
        return
    for index, die in enumerate(roll.dice):
        cost = int(die.had_free_reroll or free_rerolls(roll, die.colour) < 1)
        if shown(cast, die) < max(cast.faces[die.colour]) and cost <= state.gems_of(roll.model).reserve:
            yield Action(Kind.REROLL, roll.model, die=index, gems=cost)


def reroll(cast: Roster, state: State, action: Action) -> State:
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
    return state.telling(
        f"{cast.names[roll.model]} rerolls a die {'for 1 gem' if action.gems else 'for free'}."
    )
