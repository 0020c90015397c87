"""The numbers by which a bot prices what its model of the game leaves out."""

from typing import NamedTuple

from sim.games.conan.rules import HEROES, OVERLORD


class Weights(NamedTuple):
    """What things are worth to a bot, in wounds on the Dragon unless a comment says otherwise.

    The defaults are the tactician's.
    """

    frailty: float = 0.8  # see damage_model.HeroStats
    victory: float = 12.0
    life: float = 0.1  # each of a hero's, over what the model says
    pict: float = 0.9  # a living one, with several turns ahead of it
    menace: float = 0.0  # besides, for each wound that it could deal next turn from a cheap tile
    blocker: float = 2.0  # besides, for each hero that it holds
    hinderer: float = 0.4  # besides, for each hero that it slows
    blocked_mp: float = 4.0  # MP: being held by a warrior is like this much more way to go
    guard_price: float = 1.0  # a factor on the worth of the gems that a Guard takes
    reroll_price: float = 1.0  # and of the gem that a reroll takes
    # The heroes' own.
    hero_gem: float = 0.02  # one kept in Reserve, over what the model says
    rest: float = 0.0  # a Cautious stance, over what the model says
    guarded: float = 1.0  # a wound on the Dragon that the Overlord has a gem to guard against
    danger: float = 0.0  # the fraction of the wounds that threaten an area which a hero there expects
    haste: float = 0.2  # each MP nearer the Dragon, over what the model says
    chest: float = 1.8  # an unknown card, with turns left to use it
    find: float = 2.0  # a Javelin, the Fetish or the Elixir
    javelin_kept: float = 1.2  # one that is saved for a better throw
    fetish: float = 0.7  # each gem that it adds to the cost of the Dragon's tile
    poison: float = 2.0  # a poisoned weapon that is sure to wound
    jinx: float = 0.4  # standing where the Dragon loses its rerolls
    # The Overlord's own.
    overlord_gem: float = 0.55  # one that the next recovery will not replace
    guard_gem: float = 1.0  # besides, if a tile takes one that the Dragon is about to need
    guard_gems: float = 2.0  # gems: the most that are so held back
    approach: float = 0.15  # each MP that a Pict comes nearer to a hero
    obstruction: float = 1.0  # a factor on what a hero loses by being held up
    flight: float = 1.0  # a factor on what the heroes lose by the Dragon's moving
    cheaper: float = 0.15  # the Dragon's tile sliding down one slot
    dizziness: float = 0.3


TACTICIAN = Weights()
# Found by varying the weights at random over a few thousand games, and following the trend of the results.
STRATEGIST = {
    HEROES: Weights(
        frailty=2.0,
        life=0.15,
        pict=0.05,
        blocker=2.4,
        hinderer=0.55,
        guard_price=1.2,
        reroll_price=1.1,
        hero_gem=0.2,
        rest=-0.4,
        guarded=1.1,
        danger=0.3,
        haste=0.5,
        chest=1.1,
        javelin_kept=2.0,
        fetish=0.95,
        jinx=0.75,
    ),
    OVERLORD: Weights(
        frailty=2.3,
        life=0.2,
        pict=0.1,
        menace=0.15,
        guard_price=0.8,
        reroll_price=1.2,
        overlord_gem=0.55,
        guard_gem=1.0,
        guard_gems=6,
        approach=0.13,
        obstruction=0.85,
        flight=2.2,
        cheaper=0.35,
        dizziness=1.0,
    ),
}
