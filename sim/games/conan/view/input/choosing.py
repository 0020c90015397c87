"""A person's progress through one decision: the model chosen, the card open, the hint. Needs no Panda3D."""

from collections.abc import Callable, Sequence

from sim.games.conan.rules import Action, Kind, Rules, State
from sim.games.conan.table.pieces import MODEL, named
from sim.games.conan.view.input import offers
from sim.games.conan.view.input.clicks import Chosen, Clicks, Outcome, subject
from sim.games.conan.view.input.offers import CardButton, CardOffer, ClickPlan
from sim.games.conan.view.input.things import AREA, SPELL, kind_of
from sim.games.conan.wording import hints


class Choosing:
    """Turns clicks into a plan, which it gives to `commit`. `refuse` is told why a click did nothing."""

    def __init__(
        self,
        rules: Rules,
        state: State,
        legal: Sequence[Action],
        actor: str | None,
        commit: Callable[[ClickPlan], object],
        refuse: Callable[[str], object],
    ) -> None:
        self.clicks = Clicks(rules, state, legal)
        actors = self.clicks.actors
        self.focus = Chosen(actor if actor in actors or not actors else actors[0])
        self.advised: Action | None = None
        self._commit, self._refuse = commit, refuse
        self._question = offers.question(rules, state, legal)
        self._opened: CardOffer | None = None

    @property
    def offer(self) -> CardOffer | None:
        """The card to show: one that a click opened, or else the question that must be answered."""
        return self._opened or self._question

    def choose(self, actor: str | None) -> None:
        """Choose a model, and close any card."""
        self.focus, self._opened = Chosen(actor), None

    def take(self, card: str) -> None:
        """Take a card in hand to drag it, and close any that is open."""
        self.focus, self._opened = self.clicks.holding(self.focus, card), None

    def click(self, thing: str | None) -> None:
        """Act on a click on the table. With a card open, one on the ground only closes it."""
        if self._opened and kind_of(thing) == AREA and not self.focus.using and self.clicks.actors:
            thing = None
        self._follow(self.clicks.click(self.focus, thing))

    def drop(self, card: str, thing: str | None) -> None:
        """Act on a card that was dragged onto a thing."""
        self._follow(self.clicks.drop(Chosen(self.focus.actor), card, thing))

    def press(self, button: CardButton) -> None:
        """Act on a click on a part of the card."""
        if button.plan:
            self._commit(button.plan)
        elif button.kind == "close":
            self.choose(self.focus.actor)
        elif button.kind == "option" and self._opened:
            self._opened = self._opened._replace(opened=button.number)
        elif button.kind == "option" and self._question:
            self._question = self._question._replace(opened=button.number)

    def ask_for(self, action: Action) -> None:
        """Take an action from the panel. If it gives something up, it must be asked for twice."""
        outcome = self.clicks.confirmed(self.focus, action)
        self._follow(outcome if outcome.offer != self._opened else Outcome(self.focus, ClickPlan(action)))

    def advise(self) -> str:
        """Find the suggested action, choose its model, open its card if it has one, and return the hint."""
        clicks = self.clicks
        action = self.advised = hints.suggestion(clicks.rules, clicks.state)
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

    def _follow(self, outcome: Outcome) -> None:
        self.focus, self._opened = outcome.focus, outcome.offer
        if outcome.plan:
            self._commit(outcome.plan)
        elif outcome.refusal:
            self._refuse(outcome.refusal)
