"""What a click or a dropped card does, and a person's progress through one decision. Needs no Panda3D."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from sim.games.conan import seats, wording
from sim.games.conan.rules import (
    HEROES,
    ConanAction,
    Kind,
    Rules,
    State,
    Step,
    attacking,
    conditions,
    defending,
    handling,
)
from sim.games.conan.table.decision import ways
from sim.games.conan.table.pieces import CHEST, DIE, ITEM, MODEL, TILE, TOKEN, TURN, key_of, named
from sim.games.conan.table.places import dice_of
from sim.games.conan.view.input import offers
from sim.games.conan.view.input.offers import CardButton, CardOffer, ClickPlan, options_of
from sim.games.conan.view.input.things import AREA, SPELL, ZONE, kind_of, owner_of
from sim.games.conan.wording import hints, options, reasons

TURN_TOKEN = named(TOKEN, TURN)
_WAYS = (Kind.MOVE, Kind.TELEPORT)
_AT_A_MODEL = (Kind.MELEE, Kind.RANGED, Kind.CAST, Kind.BURN, Kind.STRIKE)
_WITH_A_CARD = (Kind.POISON, Kind.BURN, Kind.GIVE, Kind.TAKE, Kind.DROP)

SeatOf = Callable[[str | None], int]  # This gives the seat that plays a model.


class Chosen(NamedTuple):
    """The model that the player has chosen, and the card or spell, as a thing, that it is about to use."""

    actor: str | None = None
    using: str | None = None


class Outcome(NamedTuple):
    """What a click comes to: a new focus, and at most one of a plan, a card and a refusal."""

    focus: Chosen
    plan: ClickPlan | None = None
    offer: CardOffer | None = None
    refusal: str = ""


def subject(state: State, action: ConanAction) -> str:
    """Return the thing that is clicked last, before any card, to take an action."""
    if action.kind == Kind.REROLL:
        return dice_of(state.roll)[action.die or 0]
    if action.kind in _AT_A_MODEL:
        return named(MODEL, action.target)
    if action.area:
        return named(CHEST if action.kind == Kind.OPEN else AREA, action.area)
    if action.cards and action.kind in (Kind.PICK_UP, *_WITH_A_CARD):
        return named(ITEM, action.cards[-1])
    if action.tile:
        return named(TILE, action.tile)
    return TURN_TOKEN if action.kind == Kind.END_TURN else named(MODEL, action.actor)


class Clicks:
    """The meaning of each thing at one decision of a person's."""

    def __init__(
        self, rules: Rules, state: State, legal: Sequence[ConanAction], seat_of: SeatOf = lambda model: 0
    ) -> None:
        self.rules, self.state, self.legal, self._seat_of = rules, state, legal, seat_of
        acting = (action.actor for action in legal if action.actor and state.step == Step.ACT)
        self.actors = list(dict.fromkeys(acting))
        self._plans: dict[Chosen, dict[str, list[ClickPlan]]] = {}

    def plans(self, focus: Chosen) -> dict[str, list[ClickPlan]]:
        """Return what can be done to each thing with this focus, the likeliest plan first."""
        if focus not in self._plans:
            found: dict[str, list[ClickPlan]] = {}
            for plan in sorted(self._candidates(focus), key=self._rank):
                found.setdefault(subject(self.state, plan.action), []).append(plan)
            self._plans[focus] = found
        return self._plans[focus]

    def areas(self, focus: Chosen) -> dict[int, ConanAction]:
        """Return the areas to light, each with the cheapest action that leads there."""
        found = self.plans(focus).items()
        return {int(key_of(thing)): plans[0].action for thing, plans in found if kind_of(thing) == AREA}

    def usable(self, focus: Chosen) -> list[str]:
        """Return the cards and spells that the chosen model can use now."""
        own = (action for action in self.legal if action.actor == focus.actor and self.actors)
        return list(dict.fromkeys(thing for action in own for thing in self._uses(action)))

    def click(self, focus: Chosen, thing: str | None) -> Outcome:
        """Return what a click on a thing, or on the bare table, comes to."""
        kind, plain = kind_of(thing), Chosen(focus.actor)
        if thing is None or thing == focus.using:
            return Outcome(plain)
        key = owner_of(thing) if kind == ZONE else key_of(thing)
        if self.actors and (kind == SPELL or (kind == ITEM and self.state.card(key).place != "area")):
            return self._take_up(focus, thing)
        if kind in (CHEST, ITEM) and self.actors:  # for whoever can reach it
            for other in (plain, *map(Chosen, self.actors)):
                if found := [plan for each in self._pile(thing) for plan in self.plans(other).get(each, ())]:
                    return self._offer(other, thing, found)
        if plans := self.plans(focus).get(thing):
            return self._offer(focus, thing, plans)
        if kind in (MODEL, ZONE) and key in self.actors:
            return Outcome(Chosen(key))
        tile = named(TILE, self.rules.profiles[key].tile) if kind == MODEL else ""
        if plans := self.plans(plain).get(tile):
            title = f"{wording.name(self.rules, key)} is not activated"
            return Outcome(plain, offer=self._card(title, plans))
        return Outcome(plain, refusal=self._why_not(focus, thing))

    def offer_again(self, focus: Chosen, thing: str) -> CardOffer | None:
        """Return the card that a thing opened at an earlier decision, as it is now, if it still has one."""
        if focus.actor not in self.actors:
            return None
        if thing == focus.using:
            return self._take_up(focus, thing).offer if thing in self.usable(focus) else None
        return self.click(focus, thing).offer if thing in self.plans(focus) else None

    def drop(self, focus: Chosen, card: str, thing: str | None) -> Outcome:
        """Return what comes of dragging a card onto a thing: a friend, an enemy, a weapon or an area."""
        if thing is None or thing == card:
            return Outcome(focus)
        held, kind, key = self.state.card(key_of(card)), kind_of(thing), key_of(thing)
        onto = owner_of(thing) if kind == ZONE else self.state.card(key).holder if kind == ITEM else key
        wanted = [
            (Kind.POISON, held.holder, None, key, held.id),
            (Kind.GIVE, held.holder, onto, held.id, None),
            (Kind.TAKE, onto, held.holder, held.id, None),
            (Kind.PICK_UP, onto, None, held.id, None),
        ]
        if held.place == "hero" and thing == named(AREA, self.state.model(str(held.holder)).area):
            wanted.append((Kind.DROP, held.holder, None, held.id, None))
        by_fields = {(a.kind, a.actor, a.target, a.card, a.second_card): a for a in self.legal}
        if action := next((by_fields[fields] for fields in wanted if fields in by_fields), None):
            return Outcome(focus, ClickPlan(action))
        using = self.holding(focus, card)
        if using.using and kind in (MODEL, AREA) and (plans := self.plans(using).get(thing)):
            return self._offer(using, thing, plans)
        return Outcome(focus, refusal=reasons.card_to(self.rules, self.state, held.id, str(onto)))

    def holding(self, focus: Chosen, thing: str) -> Chosen:
        """Return the focus with a card or a spell in hand: that of whoever can use it, if anyone."""
        users = [
            Chosen(actor) for actor in (focus.actor, *self.actors) if thing in self.usable(Chosen(actor))
        ]
        return users[0]._replace(using=thing) if users else Chosen(focus.actor)

    def confirmed(self, focus: Chosen, action: ConanAction) -> Outcome:
        """Return an action to take at once, or a card that first warns of what it would give up."""
        own = [a for a in self.legal if not a.actor or self._seat_of(a.actor) == self._seat_of(focus.actor)]
        warning = options.left_undone(self.rules, self.state, own, action)
        if not warning:
            return Outcome(focus, ClickPlan(action))
        (option,) = options_of(self.rules, self.state, [ClickPlan(action)])
        anyway = option._replace(text=f"{option.text} anyway")
        return Outcome(focus, offer=CardOffer("Not everyone has acted", (anyway,), warning))

    def _pile(self, thing: str) -> list[str]:
        """Return a chest or a card on the ground, and then the rest of the pile that it is in."""
        key = key_of(thing)
        area = int(key) if kind_of(thing) == CHEST else self.state.card(key).holder
        pile = [named(CHEST, area), *(named(ITEM, card) for card in self.state.held_by(area))]
        return sorted(pile, key=lambda other: other != thing)

    def _uses(self, action: ConanAction) -> list[str]:
        """Return the actor's own cards, or the spell, that an action uses."""
        if action.spell:
            return [named(SPELL, action.spell)]
        return [named(ITEM, card) for card in action.cards if self.state.card(card).holder == action.actor]

    def _candidates(self, focus: Chosen) -> Iterator[ClickPlan]:
        if not self.actors:
            asked = (Kind.REROLL, Kind.STRIKE, Kind.REINFORCE, Kind.DROP, Kind.ACTIVATE, Kind.DREDGE)
            yield from (ClickPlan(action) for action in self.legal if action.kind in (*asked, Kind.END_TURN))
            return
        own = [action for action in self.legal if action.actor == focus.actor]
        if focus.using:
            plans = [ClickPlan(action) for action in own if focus.using in self._uses(action)]
            plans += (
                plan for plan in self._after_moving(focus, own) if focus.using in self._uses(plan.action)
            )
        else:
            at_once = (*_WAYS, *_AT_A_MODEL, Kind.OPEN, Kind.PICK_UP)
            plans = [ClickPlan(a) for a in own if a.kind in at_once and a.target not in self.actors]
            plans += self._after_moving(focus, own)
        # One of two weapons is never better than both.
        pairs = {card for plan in plans if plan.action.second_card for card in plan.action.cards}
        for plan in plans:
            action = plan.action
            if action.kind != Kind.MELEE or action.second_card or action.card not in pairs:
                yield plan
        yield from (ClickPlan(action) for action in self.legal if action.actor is None)

    def _after_moving(self, focus: Chosen, own: Sequence[ConanAction]) -> Iterator[ClickPlan]:
        """Yield each attack, chest and card that is out of reach here, after the cheapest move to it."""
        rules, actor = self.rules, focus.actor or ""
        known = {(action.kind, subject(self.state, action)) for action in own}
        for move in ways(rules, self.state, actor).values():
            there, reached = rules.apply(self.state, move), set()
            actions = [*attacking.attacks(rules, there, actor)]
            if rules.is_hero(actor) and (move.area in there.chests or there.held_by(move.area)):
                manipulations = handling.manipulations(rules, there, actor)
                actions += (action for action in manipulations if action.kind in (Kind.OPEN, Kind.PICK_UP))
            for action in actions:
                key = action.kind, subject(there, action)
                if key not in known and not self._wasteful(action):
                    reached.add(key)
                    yield ClickPlan(action, move)
            known |= reached

    def _wasteful(self, action: ConanAction) -> bool:
        """Say whether an action throws a weapon away, other than a Javelin at the Dragon."""
        if action.kind != Kind.RANGED or not action.card or not self.rules.cards[action.card].thrown:
            return False
        return not defending.pierces(self.rules, attacking.planned(self.rules, self.state, action)[0])

    def _rank(self, plan: ClickPlan) -> tuple[object, ...]:
        action = plan.action
        if action.kind in _WAYS:
            return (0, action.gems, action.kind == Kind.TELEPORT, len(action.wrecks))
        return (1, self._wasteful(action), bool(plan.move), action.kind != Kind.RANGED)

    def _take_up(self, focus: Chosen, thing: str) -> Outcome:
        """Take a card or a spell in hand, and offer what can be done with it on the spot."""
        using, key = self.holding(focus, thing), key_of(thing)
        handled = [ClickPlan(a) for a in self.legal if a.kind in _WITH_A_CARD and key in a.cards]
        if using.using:  # The holder gives the card if possible; otherwise the other hero takes it.
            given = {plan.action.target for plan in handled if plan.action.kind == Kind.GIVE}
            handled = [p for p in handled if p.action.kind != Kind.TAKE or p.action.actor not in given]
        elif not handled:
            return Outcome(using, refusal=self._why_not(focus, thing))
        targets = {kind_of(other) for other in self.plans(using)} if using.using else set()
        steps = ["Click a model whose tag is marked to use it on that one."] * (MODEL in targets)
        steps += [f"Click a lit area to {'toss it' if kind_of(thing) == ITEM else 'go there'}."] * (
            AREA in targets
        )
        note = " ".join(steps)
        handled.sort(key=lambda plan: _WITH_A_CARD.index(plan.action.kind))
        offer = self._card(wording.name(self.rules, key), handled, note)
        return Outcome(using, offer=offer._replace(item=key))

    def _offer(self, focus: Chosen, thing: str, plans: Sequence[ClickPlan]) -> Outcome:
        kind, first = kind_of(thing), plans[0].action
        walks = [plan for plan in plans if plan.action.kind == Kind.MOVE]
        if kind == AREA and first.kind in _WAYS and len(walks) < 2:
            return Outcome(focus, plans[0])
        if len(plans) == 1 and (kind in (TILE, DIE, TOKEN) or self.state.step == Step.STRIKE):
            return (
                self.confirmed(focus, first) if first.kind != Kind.DREDGE else self._ask(focus, thing, plans)
            )
        if kind == MODEL and (moves := [plan.move for plan in plans if plan.move]):
            # The Overlord's models should all move before any attacks.
            move = ClickPlan(moves[0])
            plans = [move, *plans] if options.stranded(self.rules, self.state, first) else [*plans, move]
        elif first.kind in (Kind.MELEE, Kind.RANGED) and self.state.side != HEROES:
            count = len(seats.like_attacks(self.rules, self.state, first.target))
            plans = [*[ClickPlan(first, together=count)] * (count > 1), *plans]
        return self._ask(focus, thing, plans)

    def _ask(self, focus: Chosen, thing: str, plans: Sequence[ClickPlan]) -> Outcome:
        kind, key, actor = kind_of(thing), key_of(thing), plans[0].action.actor
        name = "The chest" if kind == CHEST else wording.name(self.rules, int(key) if kind == AREA else key)
        title = name[0].upper() + name[1:]
        if kind == MODEL:
            title += f" ({self.state.model(key).life} life)"
        if actor and self.actors:
            is_enemy = kind == MODEL and self.rules.side(key) != self.state.side
            title = f"{wording.name(self.rules, actor)}{' against' if is_enemy else ':'} {title}"
        return Outcome(focus, offer=self._card(title, plans))

    def _card(self, title: str, plans: Iterable[ClickPlan], note: str = "") -> CardOffer:
        return CardOffer(title, options_of(self.rules, self.state, plans), note)

    def _why_not(self, focus: Chosen, thing: str) -> str:
        rules, state, kind, key = self.rules, self.state, kind_of(thing), key_of(thing)
        if kind not in (MODEL, AREA, CHEST, TILE, ITEM, SPELL):
            return ""
        if state.step != Step.ACT:
            return "Answer the card first."
        if kind == TILE:
            return reasons.tile(rules, state, key)
        if kind == MODEL and rules.side(key) == state.side:
            is_anothers = key in conditions.may_act(rules, state) and rules.is_hero(key)
            return "That hero is not yours to play now." if is_anothers else reasons.idle(rules, state, key)
        if not focus.actor:
            return "Everyone is resting." if state.side == HEROES else "Activate a tile in the River first."
        if kind == SPELL or (kind == ITEM and state.card(key).place != "area"):
            holders = {state.card(key).holder} if kind == ITEM else _casters(rules, key)
            if holders & set(conditions.may_act(rules, state)) - set(self.actors) and state.side == HEROES:
                return "That hero is not yours to play now."
            return reasons.unusable(rules, state, key)
        if focus.using:
            return f"{wording.name(rules, key_of(focus.using))} cannot be used there."
        if kind == MODEL:
            return reasons.attack(rules, state, focus.actor, key)
        area = int(state.card(key).holder or 0) if kind == ITEM else int(key)
        if kind == AREA:
            return rules.why_not_move(state, focus.actor, area)
        return reasons.handling_in(rules, state, focus.actor, area)


def _casters(rules: Rules, spell: str) -> set[str | int | None]:
    return {model for model, profile in rules.profiles.items() if spell in profile.spells}


class _Reading(NamedTuple):
    """What a player was looking at on a card that a click opened, and has not yet acted on."""

    focus: Chosen
    thing: str  # the one that was clicked
    option: str = ""  # the text of the option whose gems they asked to see


class Choosing:
    """Turns clicks into a plan, which it gives to `commit`. `refuse` is told why a click did nothing."""

    def __init__(
        self,
        rules: Rules,
        state: State,
        legal: Sequence[ConanAction],
        actor: str | None,
        commit: Callable[[ClickPlan], object],
        refuse: Callable[[str], object],
        seat_of: SeatOf = lambda model: 0,
    ) -> None:
        self.clicks = Clicks(rules, state, legal, seat_of)
        actors = self.clicks.actors
        self.focus = Chosen(actor if actor in actors or not actors else actors[0])
        self.advised: ConanAction | None = None
        self._commit, self._refuse = commit, refuse
        self._question = offers.question(rules, state, legal)
        self._opened: CardOffer | None = None
        self._reading: _Reading | None = None

    @property
    def offer(self) -> CardOffer | None:
        """The card to show: one that a click opened, or else the question that must be answered."""
        return self._opened or self._question

    def choose(self, actor: str | None) -> None:
        """Choose a model, and close any card."""
        self.focus, self._opened, self._reading = Chosen(actor), None, None

    def go_on_from(self, earlier: "Choosing") -> None:
        """Open again a card that another player's action interrupted, once there are actions to choose."""
        if not (reading := earlier._reading) or earlier.clicks.state.turns != self.clicks.state.turns:
            return
        if not self.clicks.actors:
            self._reading = reading
        elif offer := self.clicks.offer_again(reading.focus, reading.thing):
            shown = (number for number, each in enumerate(offer.options) if each.text == reading.option)
            self.focus, self._reading = reading.focus, reading
            self._opened = offer._replace(opened=next(shown, None))

    def close(self) -> bool:
        """Close any card that a click opened, put down what is in hand, and say whether there was either."""
        was_open = bool(self._opened or self.focus.using)
        self.choose(self.focus.actor)
        return was_open

    def take(self, card: str) -> None:
        """Take a card in hand to drag it, and close any that is open."""
        self.focus, self._opened, self._reading = self.clicks.holding(self.focus, card), None, None

    def click(self, thing: str | None) -> None:
        """Act on a click on the table. With a card open, one on the ground only closes it."""
        if self._opened and kind_of(thing) == AREA and not self.focus.using and self.clicks.actors:
            thing = None
        self._follow(self.clicks.click(self.focus, thing), thing)

    def drop(self, card: str, thing: str | None) -> None:
        """Act on a card that was dragged onto a thing."""
        self._follow(self.clicks.drop(Chosen(self.focus.actor), card, thing), thing)

    def press(self, button: CardButton) -> None:
        """Act on a click on a part of the card."""
        if button.plan:
            self._reading = None
            self._commit(button.plan)
        elif button.kind == "close":
            self.close()
        elif button.kind == "option" and self._opened:
            self._opened = self._opened._replace(opened=button.number)
            if self._reading:
                self._reading = self._reading._replace(option=self._opened.options[button.number].text)
        elif button.kind == "option" and self._question:
            self._question = self._question._replace(opened=button.number)

    def ask_for(self, action: ConanAction) -> None:
        """Take an action from the panel. If it gives something up, a card asks first."""
        self._follow(self.clicks.confirmed(self.focus, action))

    def advise(self) -> str:
        """Find the suggested action, choose its model, open its card if it has one, and return the hint."""
        clicks = self.clicks
        own = seats.left_to(clicks.state, {action.actor for action in clicks.legal})
        action = self.advised = hints.suggestion(clicks.rules, own)
        if clicks.actors and action.actor:
            self.choose(action.actor)
            if action.kind == Kind.TELEPORT:
                self.focus = Chosen(action.actor, named(SPELL, action.spell))
            outcome = clicks.click(self.focus, subject(clicks.state, action))
            if outcome.offer:
                self._follow(outcome)
        for index, option in enumerate(self.offer.options if self.offer else ()):
            if len(option.plans) > 1 and ClickPlan(action) in option.plans:
                self.press(CardButton("option", index))
        return hints.hint(clicks.rules, clicks.state, action)

    def aim(self) -> tuple[str, ...]:
        """Return the attacker and the target of the card that a click opened, if it is about an attack."""
        plans = (option.plans[0] for option in self._opened.options) if self._opened else ()
        attack = next(
            (p.action for p in plans if p.action.kind in (Kind.MELEE, Kind.RANGED, Kind.CAST)), None
        )
        return (named(MODEL, attack.actor), named(MODEL, attack.target)) if attack else ()

    def _follow(self, outcome: Outcome, thing: str | None = None) -> None:
        self.focus, self._opened = outcome.focus, outcome.offer
        self._reading = _Reading(outcome.focus, thing) if thing and outcome.offer else None
        if outcome.plan:
            self._commit(outcome.plan)
        elif outcome.refusal:
            self._refuse(outcome.refusal)
