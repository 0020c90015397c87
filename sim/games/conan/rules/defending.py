"""An attack from the moment its power is fixed: Guard, armour, wounds, death and what follows a death."""

from collections.abc import Iterator

from sim.games.conan.rules import conditions, gems, river, rolling, turns
from sim.games.conan.rules.actions import ConanAction, Kind
from sim.games.conan.rules.attacking import TWO_HANDED
from sim.games.conan.rules.roster import ConanRoster, Pool, plural, pool
from sim.games.conan.rules.state import HEROES, Deed, State, Step


def target_of(deed: Deed) -> str:
    """Return the target of a deed, which must have one."""
    assert deed.target
    return deed.target


def pierces(roster: ConanRoster, deed: Deed) -> bool:
    """Say whether this is a Javelin thrown at the Dragon, which ignores its armour."""
    javelin = any(roster.cards[card].special == "javelin" for card in deed.cards)
    return javelin and deed.kind == "ranged" and deed.target == roster.dragon


def flat_defence(roster: ConanRoster, state: State, deed: Deed) -> int:
    """Return what the target takes off the attack's power without rolling."""
    target = target_of(deed)
    if deed.kind == "withering":
        return 0
    armour = 0 if roster.is_hero(target) or pierces(roster, deed) else roster.tile_of(target).armour
    return armour + (deed.kind == "ranged" and conditions.has_skill(roster, state, target, "untouchable"))


def unstopped(roster: ConanRoster, state: State) -> int:
    """Return the damage that the attack under way does if no defence die succeeds."""
    deed = rolling.deed_of(state)
    return max(0, (deed.power or 0) - flat_defence(roster, state, deed))


def defence_dice(
    roster: ConanRoster, state: State, deed: Deed, count: int = 0, card: str | None = None
) -> Pool:
    """Return the dice that the target rolls: its armour, and a Guard of `count` gems with `card`."""
    target = target_of(deed)
    if deed.kind == "withering":
        return ()
    if not roster.is_hero(target):
        return pool(*[roster.scene.overlord.guard] * count)
    armours = [pool(roster.cards[worn].armour) for worn in state.held_by(target)]
    best = max(armours, key=lambda dice: sum(sum(roster.faces[die[0]]) for die in dice), default=())
    return pool(*[roster.scene.heroes[target].guard] * count, roster.cards[card].guard if card else "", *best)


def threaten(roster: ConanRoster, state: State, power: int) -> State:
    """Fix the attack's power and ask for a Guard, or resolve it at once if no Guard could matter."""
    deed = rolling.deed_of(state).replace(power=power)
    state = state.replace(deed=deed, step=Step.GUARD)
    if deed.kind == "sets-bite" and (purse := state.gems_of(deed.target)).reserve:
        state = state.with_gems(deed.target, gems.tired(purse, 1))
        state = state.with_message(f"The venom tires {roster.names[deed.target]}: 1 gem goes to Fatigue.")
    if deed.kind == "withering" or not unstopped(roster, state):
        return resolve(roster, state, 0)
    return state


def guards(roster: ConanRoster, state: State) -> Iterator[ConanAction]:
    """Yield the target's answers to an attack: no Guard, or one for each card and number of gems.

    A dodge is offered only if no card can guard, since it is never better.
    """
    deed = rolling.deed_of(state)
    yield ConanAction(Kind.DECLINE, deed.target)
    melee = deed.kind in ("melee", "beyond")
    held = state.held_by(deed.target)
    cards: list[str | None] = [c for c in held if roster.cards[c].guard and (melee or roster.cards[c].shield)]
    for card in cards or [None]:
        for count in range(1, state.gems_of(deed.target).reserve + 1):
            yield ConanAction(Kind.GUARD, deed.target, card=card, gems=count)


def guard(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """Pay for the Guard, if any, and begin the defence roll; with no dice to roll, resolve the attack."""
    deed = rolling.deed_of(state)
    target = target_of(deed)
    if action.gems:
        card = f" with {roster.names[action.card]}" if action.card else ""
        state = gems.spend(state, target, "guard", action.gems)
        state = state.with_message(f"{roster.names[target]} guards{card}, for {plural(action.gems, 'gem')}.")
    dice = defence_dice(roster, state, deed, action.gems, action.card)
    return rolling.begin(state, target, dice) if dice else resolve(roster, state, 0)


def resolve(roster: ConanRoster, state: State, rolled: int) -> State:
    """Deal the attack's damage after `rolled` defence successes, and apply any poison and death."""
    deed = rolling.deed_of(state)
    target, defence = state.model(deed.target), flat_defence(roster, state, deed) + rolled
    damage = max(0, (deed.power or 0) - defence)
    outcome = f"takes {plural(damage, 'wound')}" if damage else "is unhurt"
    state = state.with_message(
        f"Power {deed.power} against defence {defence}: {roster.names[target.id]} {outcome}."
    )
    if damage:
        state = state.with_model(target.id, life=max(0, target.life - damage))
        if roster.is_hero(target.id):
            state = state.with_gems(target.id, gems.wounded(state.gems_of(target.id), damage))
        if target.id == roster.dragon:
            state = _poison(roster, state, deed)
    state = _land_thrown_weapons(roster, state, deed)
    if damage < target.life:
        return turns.resume_main_phase(roster, state)
    return _kill(roster, state, deed, damage - target.life)


def _poison(roster: ConanRoster, state: State, deed: Deed) -> State:
    for elixir in [under for card in deed.cards for under in state.held_by(card)]:
        poison = min(state.poison + 1, roster.scenario.poison_limit)
        state = state.with_card(elixir, "gone").replace(poison=poison)
        state = state.with_message(
            f"The Elixir is spent, and the Dragon has {plural(poison, 'poison token')}."
        )
    return state


def _land_thrown_weapons(roster: ConanRoster, state: State, deed: Deed) -> State:
    """Put each thrown weapon in the target's area, or out of the game if it pierced the Dragon."""
    for card in deed.cards if deed.kind == "ranged" else ():
        if pierces(roster, deed):
            for gone in (card, *state.held_by(card)):
                state = state.with_card(gone, "gone").with_message(f"{roster.names[gone]} leaves the game.")
        elif roster.cards[card].thrown:
            state = state.with_card(card, "area", deed.area)
            state = state.with_message(f"{roster.names[card]} lands in {roster.names[deed.area]}.")
    return state


def _kill(roster: ConanRoster, state: State, deed: Deed, surplus: int) -> State:
    dead = target_of(deed)
    avenges = (
        conditions.has_skill(roster, state, dead, "attack-from-beyond") and roster.scenario.attack_from_beyond
    )
    state = state.with_model(dead, area=None, eel_skin=False, dizzied_by=None)
    state = state.with_message(f"{roster.names[dead]} dies.")
    for card in state.held_by(dead):
        state = state.with_card(card, "area", deed.area)
    if not roster.is_hero(dead):
        state = river.flip_dead_tile(roster, state, dead)
    if dead == roster.dragon:
        return turns.finish(state, HEROES, "The heroes win: the Dragon is dead.")
    if avenges:
        state = state.replace(deed=Deed("beyond", dead, deed.area), step=Step.STRIKE)
    elif surplus and sweeps(roster, state, deed):
        state = state.replace(deed=deed.replace(target=None, power=surplus), step=Step.STRIKE)
    return (
        state
        if state.step == Step.STRIKE and strikes(roster, state)
        else turns.resume_main_phase(roster, state)
    )


def sweeps(roster: ConanRoster, state: State, deed: Deed) -> bool:
    """Say whether Circular Strike would carry this attack on after a kill."""
    two_handed = any(roster.cards[card].encumbrance >= TWO_HANDED for card in deed.cards)
    return (
        deed.kind == "melee"
        and two_handed
        and conditions.has_skill(roster, state, deed.actor, "circular-strike")
    )


def strikes(roster: ConanRoster, state: State) -> list[ConanAction]:
    """Return an action for each target of a Circular Strike or an Attack from Beyond."""
    deed = rolling.deed_of(state)
    if deed.kind == "beyond":
        targets = conditions.within_reach(roster, state, deed.actor, deed.area)
    else:
        targets = conditions.enemies(roster, state, deed.actor, deed.area)
    return [ConanAction(Kind.STRIKE, deed.actor, target) for target in targets]


def strike(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """Carry a Circular Strike into the chosen target, or begin the roll of an Attack from Beyond."""
    deed = rolling.deed_of(state).replace(target=action.target, area=conditions.area_of(state, action.target))
    state, actor, target = state.replace(deed=deed), roster.names[deed.actor], roster.names[deed.target]
    if deed.power is None:
        state = state.with_message(f"{actor} strikes a dying blow at {target}.")
        return rolling.begin(state, deed.actor, pool(roster.scenario.attack_from_beyond))
    return threaten(roster, state.with_message(f"{actor}'s blow sweeps on into {target}."), deed.power)
