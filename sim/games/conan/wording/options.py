"""What an action would do, with its exact odds: in full, and in brief for a choice card."""

from collections.abc import Sequence

from sim.games.conan import forecast, odds
from sim.games.conan.rules import (
    HEROES,
    ConanAction,
    Kind,
    Rules,
    State,
    Step,
    conditions,
    defending,
    handling,
    moving,
    rolling,
    turns,
)
from sim.games.conan.rules.roster import Pool, plural
from sim.games.conan.rules.state import Deed
from sim.games.conan.wording.captions import dice_words, label, name
from sim.games.conan.wording.glossary import about_card, about_spell
from sim.spelling import listed

_ATTACKS = (Kind.MELEE, Kind.RANGED)


def percent(chance: float) -> str:
    """Write a chance as a percentage, never rounding a possibility to 0% or 100%."""
    if 1e-12 < chance < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < chance < 1 - 1e-12 else f"{chance:.0%}"


def detail(rules: Rules, state: State, action: ConanAction) -> str:
    """Return a sentence or two on what a legal action would do, with its odds if it rolls dice."""
    if plan := rules.planned(state, action):
        return (_attack if plan[0].target else _manipulation)(rules, state, *plan)
    if state.step == Step.GUARD:
        return _guard(rules, state, action)
    if action.spell:
        return about_spell(rules, action.spell)
    if action.kind in (Kind.AGGRESSIVE, Kind.CAUTIOUS):
        back = min(turns.recovery(rules, state, action.kind), state.gems_of(action.actor).fatigue)
        may = "may move and act" if action.kind == Kind.AGGRESSIVE else "may only guard and reroll"
        return (
            f"{name(rules, action.actor)} gets {plural(back, 'gem')} back from Fatigue, and {may} this turn."
        )
    if action.kind in (Kind.PICK_UP, Kind.TAKE, Kind.KEEP, Kind.CATCH, Kind.GIVE, Kind.BURN, Kind.POISON):
        return about_card(rules, action.cards[-1])
    return _other(rules, state, action)


def _rolls(rules: Rules, state: State, model: str, dice: Pool, penalty: int = 0) -> str:
    jinx = ", with no rerolls because of Jinx" if rolling.jinxed(rules, state, model) and dice else ""
    less = f", less {plural(penalty, 'success')}" if penalty else ""
    return f"Rolls {dice_words(forecast.usable(rules, state, model, dice))}{jinx}{less}"


def _harm(chances: odds.Chances, life: int) -> str:
    if life == 1:
        return f"{percent(sum(chances[1:]))} to kill, {odds.mean(chances):.1f} damage on average"
    kills = f", {percent(sum(chances[life:]))} to kill" if sum(chances[life:]) else ""
    return f"{percent(sum(chances[1:]))} to wound{kills}, {odds.mean(chances):.1f} damage on average"


def _attack(rules: Rules, state: State, deed: Deed, dice: Pool) -> str:
    flat, armour = defending.flat_defence(rules, state, deed), defending.defence_dice(rules, state, deed)
    defences = [f"defence {flat}"] * bool(flat) + [f"armour of {dice_words(armour)}"] * bool(armour)
    harm = _harm(forecast.attack(rules, state, deed, dice), state.model(deed.target).life)
    against = " and ".join(defences) or "no armour"
    text = f"{_rolls(rules, state, deed.actor, dice, deed.penalty)}, against {against}. "
    text += f"{'No guard is allowed' if deed.kind == 'withering' else 'If not guarded'}: {harm}."
    if defending.pierces(rules, deed):
        return f"{text} The Javelin is used up."
    if deed.kind == "ranged" and any(rules.cards[card].thrown for card in deed.cards):
        return f"{text} The weapon lands in the target's area."
    return text


def _manipulation(rules: Rules, state: State, deed: Deed, dice: Pool) -> str:
    needed = handling.needed(rules, state, deed)
    hindered = f" ({deed.penalty} of them for the enemies here)" if deed.penalty else ""
    aim = "open the chest" if deed.kind == "chest" else "get there"
    return (
        f"{_rolls(rules, state, deed.actor, dice)} and needs {plural(needed, 'success')}{hindered}: "
        f"{percent(forecast.manipulation(rules, state, deed, dice))} to {aim}."
    )


def _guard(rules: Rules, state: State, action: ConanAction) -> str:
    deed = rolling.deed_of(state)
    target = defending.target_of(deed)
    dice = defending.defence_dice(rules, state, deed, action.gems, action.card)
    chances, life = forecast.guard(rules, state, action), state.model(target).life
    if not dice:
        fatal = ", and dies" if len(chances) > life else ""
        return f"{name(rules, target)} takes {plural(len(chances) - 1, 'wound')}{fatal}."
    dies = f", {percent(sum(chances[life:]))} to die" if sum(chances[life:]) else ""
    return (
        f"{_rolls(rules, state, target, dice)}, against {len(chances) - 1} damage: {percent(chances[0])} "
        f"to escape unhurt{dies}, {odds.mean(chances):.1f} wounds on average."
    )


def _other(rules: Rules, state: State, action: ConanAction) -> str:
    match action.kind:
        case Kind.MOVE:
            bought = f", {action.gems} of them bought with gems" if action.gems else ""
            way = f" It goes through {', '.join(name(rules, a) for a in action.path[:-1])}."
            walls = f" It breaks {plural(len(action.wrecks), 'wall')} for good."
            return f"Takes {action.mp} MP{bought}.{way * (len(action.path) > 1)}{walls * bool(action.wrecks)}"
        case Kind.REROLL if action.die is not None:
            die = rolling.roll_of(state).dice[action.die]
            faces, now = rules.faces[die.colour], rolling.shown(rules, die)
            better, worse = sum(face > now for face in faces) / 6, sum(face < now for face in faces) / 6
            return f"This die shows {now}: {percent(better)} to do better, {percent(worse)} to do worse."
        case Kind.ACCEPT:
            return f"Settles for {plural(rolling.successes(rules, rolling.roll_of(state)), 'success')}."
        case Kind.STRIKE:
            deed = rolling.deed_of(state).replace(target=action.target)
            harm = defending.unstopped(rules, state.replace(deed=deed))
            return f"If not guarded, {name(rules, action.target)} takes {plural(harm, 'wound')}."
        case Kind.ACTIVATE:
            return (
                f"{_activation(rules, state, action.tile or '')} The tile goes to the dear end of the River."
            )
        case Kind.DREDGE:
            return "Takes this dead tile out for good, so those behind it cost less. The gems are destroyed."
        case Kind.REINFORCE if action.actor:
            return f"Uses {plural(rules.tile_of(action.actor).reinforcement_cost or 0, 'point')}."
        case Kind.END_TURN if state.side == HEROES:
            return "The Overlord plays next. Gems left in Reserve can pay for guarding."
        case Kind.END_TURN if state.marker >= rules.scenario.last_turn:
            return "This is the last turn, so the Overlord wins."
        case Kind.END_TURN:
            return "The heroes play next. Gems left in Reserve can pay for guarding."
    if action.card:
        return f"{name(rules, action.card)} is left on the ground, where a hero can pick it up for 1 gem."
    return "The points that are left are lost."


def _activation(rules: Rules, state: State, tile: str) -> str:
    if tile not in rules.units:
        return f"Brings back dead Picts worth {plural(rules.scene.overlord.reinforcement_points, 'point')}."
    if tile in state.face_down:
        return "Its models are dead, so nothing acts."
    return "Each of its models may move and attack once; the first attack ends the free movement of all."


def _names_of(rules: Rules, things: Sequence[str]) -> str:
    """Join the names of some things, as in "Conan, Bêlit and Pelias"."""
    return listed([name(rules, thing) for thing in things])


def caption(rules: Rules, state: State, action: ConanAction) -> str:
    """Return an action's caption on a card whose title has named its target."""
    text, target = label(rules, state, action), name(rules, action.target)
    if action.kind in (Kind.AGGRESSIVE, Kind.CAUTIOUS):
        back = min(turns.recovery(rules, state, action.kind), state.gems_of(action.actor).fatigue)
        return f"{'Act' if action.kind == Kind.AGGRESSIVE else 'Rest'}, and recover {plural(back, 'gem')}"
    if action.kind == Kind.REINFORCE:
        return f"Bring back {name(rules, action.actor)}"
    if action.kind == Kind.CAST:
        return f"Cast {name(rules, action.spell)}"
    weapons = [card for card in state.held_by(action.actor) if rules.cards[card].melee]
    if action.kind == Kind.MELEE and action.second_card and len(weapons) == 2:
        return "Attack with both weapons"
    if action.kind in _ATTACKS:
        return text.replace(f" at {target}", "").replace(f" {target}", "")
    return text


def figure(rules: Rules, state: State, action: ConanAction) -> tuple[str, str]:
    """Return the one figure by which an action's odds are judged, and what it is. Both may be empty."""
    if state.step == Step.GUARD:
        chances = forecast.guard(rules, state, action)
        if state.model(action.actor).life == 1:
            return _short(chances[0]), "chance to survive"
        return f"{odds.mean(chances):.1f}", "wounds to expect"
    plan = rules.planned(state, action)
    if not plan:
        return "", ""
    deed, dice = plan
    if not deed.target:
        return _short(forecast.manipulation(rules, state, deed, dice)), "chance to succeed"
    chances = forecast.attack(rules, state, deed, dice)
    if state.model(deed.target).life == 1:
        return _short(sum(chances[1:])), "chance to kill"
    return f"{odds.mean(chances):.1f}", "wounds" + " if not guarded" * (deed.kind != "withering")


def _short(chance: float) -> str:
    return percent(chance).replace("under ", "<").replace("over ", ">")


def title(rules: Rules, state: State) -> str:
    """Return the title of the card that asks a question, at any step but the main phase."""
    if state.step == Step.STANCE:
        return f"{name(rules, turns.undecided(rules, state)[0])}: act or rest?"
    if state.step == Step.UNLOAD:
        return f"{name(rules, conditions.overloaded(rules, state)[0])} carries too much"
    if state.step == Step.REINFORCE:
        return f"Reinforcements: {plural(state.points, 'point')} left"
    deed = rolling.deed_of(state)
    actor = name(rules, deed.actor)
    match state.step:
        case Step.GUARD:
            return f"{actor} hits {name(rules, deed.target)}: power {deed.power}"
        case Step.STRIKE:
            return f"Whom does {actor} strike?"
        case Step.KEEP:
            return f"{actor} finds {name(rules, deed.cards[0])}"
        case Step.CATCH:
            return f"Catch {name(rules, deed.cards[0])}?"
    roll = rolling.roll_of(state)
    return rolled(rules, roll.model, deed.target, rolling.successes(rules, roll))


def rolled(rules: Rules, model: str, target: str | None, successes: int | None) -> str:
    """Say who rolls, what for, and how well once that is known. `target` is that of any attack."""
    verb = "rolls" if target is None else "defends" if model == target else f"attacks {name(rules, target)}"
    return f"{name(rules, model)} {verb}" + ("" if successes is None else f": {plural(successes, 'success')}")


def stranded(rules: Rules, state: State, action: ConanAction) -> str:
    """Warn that a unit's attack would end the free movement of others that have not moved yet."""
    if state.side == HEROES or not rules.planned(state, action):
        return ""
    others = [
        unit
        for unit in conditions.may_act(rules, state)
        if unit != action.actor and not state.model(unit).walked and moving.base_mp(rules, state, unit)
    ]
    return f"The first attack ends the free movement of {_names_of(rules, others)}." if others else ""


def left_undone(rules: Rules, state: State, legal: Sequence[ConanAction], action: ConanAction) -> str:
    """Say what would be given up by ending the turn or activating another tile, or nothing."""
    if action.kind not in (Kind.END_TURN, Kind.ACTIVATE):
        return ""
    acting = conditions.may_act(rules, state)
    if state.side == HEROES:
        own = (hero for hero in acting if any(other.actor == hero for other in legal))
        idle = [hero for hero in own if not (state.model(hero).walked or _has_acted(state, hero))]
        return (
            f"{_names_of(rules, idle)} {'have' if len(idle) > 1 else 'has'} not moved or acted."
            if idle
            else ""
        )
    if armed := [unit for unit in acting if any(a.actor == unit and a.kind in _ATTACKS for a in legal)]:
        return f"{_names_of(rules, armed)} can still attack."
    unused = not state.activations and any(other.kind == Kind.ACTIVATE for other in legal)
    return "No tile has been activated." * (action.kind == Kind.END_TURN and unused)


def _has_acted(state: State, hero: str) -> bool:
    return bool(state.gems_of(hero).exerted.keys() - {"guard", "reroll"})
