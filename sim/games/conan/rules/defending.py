"""An attack from the moment its power is fixed: Guard, armour, wounds, death and what follows a death."""

from collections.abc import Iterator

from sim.games.conan.rules import conditions, gems, river, rolling, turns
from sim.games.conan.rules.actions import Action, Kind
from sim.games.conan.rules.attacking import TWO_HANDED
from sim.games.conan.rules.roster import Pool, Roster, plural, pool
from sim.games.conan.rules.state import HEROES, Deed, State, Step


def target_of(deed: Deed) -> str:
    assert deed.target
    return deed.target


def pierces(cast: Roster, deed: Deed) -> bool:
    """Whether this is a Javelin thrown at the Dragon."""
    javelin = any(cast.cards[card].special == "javelin" for card in deed.cards)
    return javelin and deed.kind == "ranged" and deed.target == cast.dragon


def flat_defence(cast: Roster, state: State, deed: Deed) -> int:
    """What the target takes off the attack's power without rolling."""
    target = target_of(deed)
    if deed.kind == "withering":
        return 0
    armour = 0 if cast.is_hero(target) or pierces(cast, deed) else cast.tile_of(target).armour
    return armour + (deed.kind == "ranged" and conditions.has_skill(cast, state, target, "untouchable"))


def unstopped(cast: Roster, state: State) -> int:
    """The damage that the attack under way does if no defence die succeeds."""
    deed = rolling.deed_of(state)
    return max(0, (deed.power or 0) - flat_defence(cast, state, deed))


def defence_dice(cast: Roster, state: State, deed: Deed, count: int = 0, card: str | None = None) -> Pool:
    """With a Guard of so many gems, and one card."""
    target = target_of(deed)
    if deed.kind == "withering":
        return ()
    if not cast.is_hero(target):
        return pool(*[cast.scene.overlord.guard] * count)
    armours = [pool(cast.cards[worn].armour) for worn in state.held_by(target)]
    best = max(armours, key=lambda dice: sum(sum(cast.faces[die[0]]) for die in dice), default=())
    return pool(*[cast.scene.heroes[target].guard] * count, cast.cards[card].guard if card else "", *best)


def threaten(cast: Roster, state: State, power: int) -> State:
    deed = rolling.deed_of(state).replace(power=power)
    state = state.replace(deed=deed, step=Step.GUARD)
    if deed.kind == "sets-bite" and (purse := state.gems_of(deed.target)).reserve:
        state = state.with_gems(deed.target, gems.tired(purse, 1))
        state = state.telling(f"The venom tires {cast.names[deed.target]}: 1 gem goes to Fatigue.")
    if deed.kind == "withering" or not unstopped(cast, state):
        return resolve(cast, state, 0)
    return state


def guards(cast: Roster, state: State) -> Iterator[Action]:
    """A dodge is offered only for want of a card, since it is never better."""
    deed = rolling.deed_of(state)
    yield Action(Kind.DECLINE, deed.target)
    melee = deed.kind in ("melee", "beyond")
    held = state.held_by(deed.target)
    cards: list[str | None] = [c for c in held if cast.cards[c].guard and (melee or cast.cards[c].shield)]
    for card in cards or [None]:
        for count in range(1, state.gems_of(deed.target).reserve + 1):
            yield Action(Kind.GUARD, deed.target, card=card, gems=count)


def guard(cast: Roster, state: State, action: Action) -> State:
    deed = rolling.deed_of(state)
    target = target_of(deed)
    if action.gems:
        card = f" with {cast.names[action.card]}" if action.card else ""
        state = gems.spend(state, target, "guard", action.gems)
        state = state.telling(f"{cast.names[target]} guards{card}, for {plural(action.gems, 'gem')}.")
    dice = defence_dice(cast, state, deed, action.gems, action.card)
    return rolling.begin(state, target, dice) if dice else resolve(cast, state, 0)


def resolve(cast: Roster, state: State, rolled: int) -> State:
    deed = rolling.deed_of(state)
    target, defence = state.model(deed.target), flat_defence(cast, state, deed) + rolled
    damage = max(0, (deed.power or 0) - defence)
    outcome = f"takes {plural(damage, 'wound')}" if damage else "is unhurt"
    state = state.telling(f"Power {deed.power} against defence {defence}: {cast.names[target.id]} {outcome}.")
    if damage:
        state = state.with_model(target.id, life=max(0, target.life - damage))
        if cast.is_hero(target.id):
            state = state.with_gems(target.id, gems.wounded(state.gems_of(target.id), damage))
        if target.id == cast.dragon:
            state = _poison(cast, state, deed)
    state = _let_fly(cast, state, deed)
    if damage < target.life:
        return turns.carry_on(cast, state)
    return _kill(cast, state, deed, damage - target.life)


def _poison(cast: Roster, state: State, deed: Deed) -> State:
    for elixir in [under for card in deed.cards for under in state.held_by(card)]:
        poison = min(state.poison + 1, cast.scenario.poison_limit)
        state = state.with_card(elixir, "gone").replace(poison=poison)
        state = state.telling(f"The Elixir is spent, and the Dragon has {plural(poison, 'poison token')}.")
    return state


def _let_fly(cast: Roster, state: State, deed: Deed) -> State:
    for card in deed.cards if deed.kind == "ranged" else ():
        if pierces(cast, deed):
            for gone in (card, *state.held_by(card)):
                state = state.with_card(gone, "gone").telling(f"{cast.names[gone]} leaves the game.")
        elif cast.cards[card].thrown:
            state = state.with_card(card, "area", deed.area)
            state = state.telling(f"{cast.names[card]} lands in {cast.names[deed.area]}.")
    return state


def _kill(cast: Roster, state: State, deed: Deed, surplus: int) -> State:
    dead = target_of(deed)
    avenges = (
        conditions.has_skill(cast, state, dead, "attack-from-beyond") and cast.scenario.attack_from_beyond
    )
    state = state.with_model(dead, area=None, eel_skin=False, dizzied_by=None)
    state = state.telling(f"{cast.names[dead]} dies.")
    for card in state.held_by(dead):
        state = state.with_card(card, "area", deed.area)
    if not cast.is_hero(dead):
        state = river.bury(cast, state, dead)
    if dead == cast.dragon:
        return turns.finish(state, HEROES, "The heroes win: the Dragon is dead.")
    if avenges:
        state = state.replace(deed=Deed("beyond", dead, deed.area), step=Step.STRIKE)
    elif surplus and sweeps(cast, state, deed):
        state = state.replace(deed=deed.replace(target=None, power=surplus), step=Step.STRIKE)
    return state if state.step == Step.STRIKE and strikes(cast, state) else turns.carry_on(cast, state)


def sweeps(cast: Roster, state: State, deed: Deed) -> bool:
    two_handed = any(cast.cards[card].encumbrance >= TWO_HANDED for card in deed.cards)
    return (
        deed.kind == "melee"
        and two_handed
        and conditions.has_skill(cast, state, deed.actor, "circular-strike")
    )


def strikes(cast: Roster, state: State) -> list[Action]:
    deed = rolling.deed_of(state)
    if deed.kind == "beyond":
        targets = conditions.within_reach(cast, state, deed.actor, deed.area)
    else:
        targets = conditions.enemies(cast, state, deed.actor, deed.area)
    return [Action(Kind.STRIKE, deed.actor, target) for target in targets]


def strike(cast: Roster, state: State, action: Action) -> State:
    deed = rolling.deed_of(state).replace(target=action.target, area=conditions.area_of(state, action.target))
    state, actor, target = state.replace(deed=deed), cast.names[deed.actor], cast.names[deed.target]
    if deed.power is None:
        state = state.telling(f"{actor} strikes a dying blow at {target}.")
        return rolling.begin(state, deed.actor, pool(cast.scenario.attack_from_beyond))
    return threaten(cast, state.telling(f"{actor}'s blow sweeps on into {target}."), deed.power)
