"""Says what the pointer is on, and shows it large if it is printed."""

from sim.games.conan import wording
from sim.games.conan.rules import Kind, Rules, State
from sim.games.conan.table import pieces as kinds
from sim.games.conan.table.floor_plan import OVERLORD
from sim.games.conan.table.pieces import key_of
from sim.games.conan.view.clicks import Clicks, Focus
from sim.games.conan.view.prints import artwork, cards
from sim.games.conan.view.things import AREA, SPELL, TRACK, ZONE, kind_of, owner_of
from sim.games.conan.view.tooltip import Tip
from sim.games.conan.wording import surprises

_ZONES = {
    "reserve": "Reserve\nGems that can be spent now.",
    "fatigue": "Fatigue\nSpent gems. Some come back to the Reserve at the start of each turn.",
    "wounds": "Lost gems\nEach wound takes a gem for good, and a hero with none left is dead.",
    "recovery": "Recovery\nSo many of the Overlord's gems come back from Fatigue each turn.",
}
_POISON = (
    "Poison\nEach token on the second Dragon tile takes a die from the Dragon's attack. "
    "One wears off whenever the turn token reaches a token on the track."
)
_BOX = "\nGems spent on this lie here until the turn ends, and then go to Fatigue."
_PRINTED_S, _LINGER_S = 0.2, 0.7


def delay_s(thing: str) -> float:
    """Return how long the pointer must stay on a thing before it is explained in full.

    It crosses models and areas on the way to every click, so those wait longest.
    """
    return _LINGER_S if kind_of(thing) in (kinds.MODEL, kinds.CHEST, AREA) else _PRINTED_S


def explanation(rules: Rules, state: State, thing: str) -> str:
    """Return a tooltip's text for a thing, with its title on the first line, or nothing."""
    kind, key = kind_of(thing), key_of(thing)
    if kind == kinds.CHEST:
        needs = rules.scenario.chest_difficulty
        return (
            f"A chest\nIt holds a card. A hero in its area opens it with {needs} successes of Manipulation."
        )
    if kind in (kinds.MODEL, kinds.TILE, kinds.ITEM, SPELL, AREA):
        return wording.explain(rules, state, rules.dragon if key == kinds.SECOND_DRAGON else key)
    if kind == kinds.TOKEN and key != kinds.TURN:
        return _POISON if key.startswith(kinds.POISON) else _ZONES[key]
    if thing == TRACK or kind == kinds.TOKEN:
        return f"The turn track\nThe heroes must kill the Dragon by round {rules.scenario.last_turn}."
    if kind != ZONE:
        return ""
    name = key.partition(" ")[2]
    if name in ("portrait", "items"):
        return wording.explain(rules, state, owner_of(thing))
    return _ZONES.get(name) or name.capitalize() + _BOX


def click_hint(clicks: Clicks, focus: Focus, thing: str) -> str:
    """Return what a click on a thing would do, or nothing."""
    rules, state, outcome = clicks.rules, clicks.state, clicks.click(focus, thing)
    if plan := outcome.plan:
        action = plan.action
        costs = [f"{action.mp} MP"] * (action.kind == Kind.MOVE) + [f"{action.gems}◆"] * bool(action.gems)
        cost = f", for {' and '.join(costs)}" * bool(costs)
        why = surprises.why_action(rules, state, action)
        return f"Click: {wording.label(rules, state, action)}{cost}. {why}".strip()
    if outcome.offer and kind_of(thing) == kinds.ITEM and outcome.focus.using:
        return "Click to use it, or drag it to a friend or an enemy."
    if outcome.offer:
        verbs = {SPELL: "cast it", kinds.CHEST: "open it", kinds.MODEL: "attack"}
        enemy = kind_of(thing) != kinds.MODEL or rules.side(key_of(thing)) != state.side
        return f"Click to {verbs.get(kind_of(thing), 'choose') if enemy else 'activate its tile'}."
    chooses = outcome.focus.actor != focus.actor
    return f"Click to play {wording.name(rules, outcome.focus.actor)}." * chooses


def tip(rules: Rules, state: State, thing: str, click: str, in_full: bool) -> Tip | None:
    """Return the tooltip for a thing. Until it is due in full, it has only the name and the click."""
    text, kind, key = explanation(rules, state, thing), kind_of(thing), key_of(thing)
    if not in_full:
        brief = text.partition("\n")[0] if kind in (kinds.MODEL, kinds.CHEST) else ""
        return Tip(brief, click) if brief or (click and kind == AREA) else None
    scene = rules.scene
    if kind == kinds.ITEM:
        return Tip(text, click, cards.item(rules.cards[key]).image, 0.5)
    if kind == SPELL:
        return Tip(text, click, cards.spell(rules.spells[key]).image, 0.5)
    if kind == kinds.TILE:
        tile = kinds.dragon_tile(scene) if key == kinds.SECOND_DRAGON else key
        return Tip(text, click, artwork.tile(scene, tile).image, 0.66)
    if kind == ZONE and thing != TRACK:
        owner = owner_of(thing)
        return Tip(text, click, artwork.sheet_in_play(rules, state, owner), 0.7 if owner == OVERLORD else 0.9)
    return Tip(text, click) if text or click else None
