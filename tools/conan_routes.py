"""Finds the clicks on Conan's table that take an action without the list of all actions. Needs no window."""

from collections.abc import Iterator, Sequence

from sim.games.conan.rules import ConanAction, Kind, Rules, State
from sim.games.conan.table.pieces import ITEM, MODEL, named
from sim.games.conan.view.input import offers
from sim.games.conan.view.input.clicks import Choosing, subject
from sim.games.conan.view.input.offers import CardButton, ClickPlan
from sim.games.conan.view.input.things import SPELL

Route = list[str | CardButton]  # things on the table, and buttons


def route(rules: Rules, state: State, plan: ClickPlan, legal: Sequence[ConanAction]) -> Route | None:
    """Return the clicks that commit to a plan whichever model was chosen before, or None if none do."""
    for things in _ways_in(state, plan.action):
        if found := _tried(rules, state, plan, things, legal):
            return found
    return None


def _ways_in(state: State, action: ConanAction) -> Iterator[list[str]]:
    yield []  # a question's card is open already
    actor, thing = [named(MODEL, action.actor)] * bool(action.actor), subject(state, action)
    yield [thing] if action.kind == Kind.REINFORCE else [*actor, thing]
    if action.spell or action.card:
        yield [*actor, named(SPELL, action.spell) if action.spell else named(ITEM, action.card), thing]


def _tried(
    rules: Rules, state: State, plan: ClickPlan, things: list[str], legal: Sequence[ConanAction]
) -> Route | None:
    committed: list[ClickPlan] = []
    choosing = Choosing(rules, state, legal, None, committed.append, lambda reason: None)
    clicks: Route = [*things]
    for thing in things:
        choosing.click(thing)
    while (offer := choosing.offer) and not committed:
        buttons = offers.buttons(offer)
        button = next((button for button in buttons if button.plan == plan), None) or next(
            (b for b in buttons if b.kind == "option" and plan in offer.options[b.number].plans), None
        )
        if not button:
            break
        clicks.append(button)
        choosing.press(button)
    return clicks if committed == [plan] else None
