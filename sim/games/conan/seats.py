"""Which seats may decide, what each may choose, and what a choice settles among the players.

The rules know two sides. Here the heroes' side is shared out: its players act in any order, each for their
own heroes, and its turn ends when all have said that they are done.
"""

from collections.abc import Container, Iterator
from itertools import product
from typing import NamedTuple, get_args

from numpy.random import Generator

from sim.games.conan.bots import BOTS, choose
from sim.games.conan.position import Answered, Habit, Position, Standing
from sim.games.conan.rules import HEROES, ConanAction, Kind, Rules, State, Step, attacking, conditions
from sim.games.conan.rules.defending import unstopped

END_TURN = ConanAction(Kind.END_TURN)


class Call(NamedTuple):
    """A request that the bot in a hero's seat play now, and not after the people."""

    seat: int


class Volley(NamedTuple):
    """An attack, to be followed by that of every other model of the tile that can attack the same hero."""

    first: ConanAction


class Option(NamedTuple):
    """Something that one seat may choose. For a hero's seat, ending the turn means being done."""

    seat: int
    does: ConanAction | Call | Volley | Standing


def still_to_play(rules: Rules, position: Position) -> list[int]:
    """Return the seats that have a hero who may act this turn, and are not done."""
    seats = dict.fromkeys(map(position.seat_of, conditions.may_act(rules, position.state)))
    return [seat for seat in seats if seat not in position.agreed.done]


def deciders(rules: Rules, position: Position) -> list[int]:
    """Return the seats that may make the next decision: one bot's, or one or more people's."""
    state = position.state
    if rules.decider(state) != HEROES:
        return [len(position.seats) - 1] * (state.winner is None)
    if state.step == Step.ACT:
        seats = still_to_play(rules, position) or [0]
        if position.agreed.called in seats:
            return [position.agreed.called]
    else:
        seats = list(dict.fromkeys(position.seat_of(a.actor) for a in rules.legal(state) if a.actor))
    return [seat for seat in seats if not position.seats[seat].bot] or seats[:1]


def options(rules: Rules, position: Position) -> list[Option]:
    """Return all that may be chosen, in the fixed order by which recordings number it.

    The first seat's actions come first, in the rules' order. With two seats, those are all the legal ones.
    """
    seats, legal = deciders(rules, position), rules.legal(position.state)
    found = [
        Option(seat, action)
        for seat in seats
        for action in legal
        if action.actor is None or position.seat_of(action.actor) == seat
    ]
    people = (seat for seat in seats if not position.seats[seat].bot)
    return found + [Option(seat, does) for seat in people for does in _requests(rules, position, legal)]


def _requests(
    rules: Rules, position: Position, legal: tuple[ConanAction, ...]
) -> Iterator[Standing | Call | Volley]:
    for guards, rerolls in product(get_args(Habit), repeat=2):
        yield Standing(guards=guards, rerolls=rerolls)
    if position.state.step == Step.ACT and position.state.side == HEROES:
        yield from (Call(seat) for seat in still_to_play(rules, position) if position.seats[seat].bot)
    elif position.state.step == Step.ACT:
        attacks = (action for action in legal if action.kind in (Kind.MELEE, Kind.RANGED))
        yield from (Volley(a) for a in attacks if len(like_attacks(rules, position.state, a.target)) > 1)


def like_attacks(rules: Rules, state: State, hero: str | None) -> list[ConanAction]:
    """Return an attack on a hero for each model of the active tile that can still make one."""
    attacks = (
        next((action for action in attacking.attacks(rules, state, unit) if action.target == hero), None)
        for unit in conditions.may_act(rules, state)
    )
    return list(filter(None, attacks))


def chosen(rules: Rules, position: Position, option: Option) -> tuple[Position, ConanAction | None]:
    """Return the position with what an option settles among the players, and any action for the rules."""
    (seat, does), state, agreed = option, position.state, position.agreed
    match does:
        case Standing():
            return position.agreeing(standing=agreed.standing | {seat: does}), None
        case Call(bot):
            return position.agreeing(called=bot), None
        case Volley(first):
            return position.agreeing(volley=first.target), first
    if does.kind == Kind.END_TURN and set(still_to_play(rules, position)) - {seat}:
        told = f"{position.seats[seat].name} is done."
        return position.agreeing(done=(*agreed.done, seat), called=None).after(state, (told,)), None
    if does.kind == Kind.END_TURN:
        return position.agreeing(done=(), called=None, answered={}, volley=None), does
    if state.step == Step.GUARD and state.active and does.actor and rules.is_hero(does.actor):
        answer, before = (
            Answered(harm=unstopped(rules, state), gems=does.gems, card=does.card),
            agreed.answered,
        )
        if does.actor not in before or answer.harm > before[does.actor].harm:
            return position.agreeing(answered=before | {does.actor: answer}), does
    if state.step == Step.ACT and agreed.volley and does.target != agreed.volley:
        return position.agreeing(volley=None), does
    return position, does


def left_to(state: State, heroes: Container[str | None]) -> State:
    """Return a state in which a bot, which plays every hero who may act, would play only these."""
    if state.side == HEROES and state.step in (Step.ACT, Step.CATCH):
        for hero in state.heroes:
            if hero.id not in heroes:
                state = state.with_hero(hero.id, stance="cautious")
    return state


def bots_choice(kind: str, rules: Rules, position: Position, rng: Generator) -> Option:
    """Return what a kind of bot chooses for the first seat that may decide."""
    seat = deciders(rules, position)[0]
    own = [hero for hero in rules.heroes if position.seat_of(hero) == seat]
    return Option(seat, choose(kind, rules, left_to(position.state, own), rng))


def check(rules: Rules, position: Position) -> None:
    """Raise ValueError unless the seats, and what their players have settled, fit the game."""
    agreed, count = position.agreed, len(position.seats)
    if count not in (2, len(rules.heroes) + 1) or any(p.bot not in (None, *BOTS) for p in position.seats):
        raise ValueError("its seats do not fit the game")
    seats = {*agreed.done, *agreed.standing, agreed.called or 0}
    heroes = {*agreed.answered, *filter(None, [agreed.volley])}
    if not (seats <= set(range(count)) and heroes <= set(rules.heroes)):
        raise ValueError("it speaks of a seat or a hero that the game lacks")
