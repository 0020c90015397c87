"""What a choice card offers: a few options, each with a choice of gems. Needs no Panda3D."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from sim.games.conan import forecast, odds, wording
from sim.games.conan.answers import likeness
from sim.games.conan.rules import ConanAction, Kind, Rules, State, Step, rolling
from sim.games.conan.rules.roster import plural
from sim.games.conan.wording import options, reasons
from sim.games.conan.wording.captions import roll_aim
from sim.games.conan.wording.glossary import about_card

_NO_WOUND = 0.05  # A card shows fewer wounds than this as 0.0.


class ClickPlan(NamedTuple):
    """An action, and the move that must come first if the model is not there yet."""

    action: ConanAction
    move: ConanAction | None = None
    together: int = 0  # So many models of the tile are to make this attack, one after another.

    def start(self, rules: Rules, state: State) -> State:
        """Return the state in which the action itself is taken."""
        return rules.apply(state, self.move) if self.move else state


class CardOption(NamedTuple):
    """One line of a card. Its plans differ only in their gems, the fewest first."""

    text: str
    plans: tuple[ClickPlan, ...]


class ShownDie(NamedTuple):
    """A die as a card shows it, with its reroll if it may have one."""

    colour: str
    successes: int
    reroll: ConanAction | None = None


class CardOffer(NamedTuple):
    """The contents of a card."""

    title: str
    options: tuple[CardOption, ...] = ()
    note: str = ""
    dice: tuple[ShownDie, ...] = ()
    item: str | None = None  # an item or a spell to picture
    closable: bool = True  # a question is not
    opened: int | None = None  # the option whose gems are shown, if not the first that has any


class CardButton(NamedTuple):
    """A button on a card. It commits to a plan, or shows another option's gems, or closes the card."""

    kind: Literal["option", "gems", "die", "close"]
    number: int = 0  # The index of its option or die.
    plan: ClickPlan | None = None

    @property
    def name(self) -> str:
        """The name of its widget."""
        gems = f": {self.plan.action.gems}◆" if self.plan and self.kind == "gems" else ""
        return f"card {self.kind} {self.number}{gems}"


def opened(offer: CardOffer) -> int | None:
    """Return the option whose gems are shown, or None if none has a choice of them."""
    several = (index for index, option in enumerate(offer.options) if len(option.plans) > 1)
    return next(several, None) if offer.opened is None else offer.opened


def buttons(offer: CardOffer) -> list[CardButton]:
    """Return a card's buttons, from the top. A die that may not be rerolled has no plan."""
    found = [CardButton("close")] * offer.closable
    found += [CardButton("die", n, die.reroll and ClickPlan(die.reroll)) for n, die in enumerate(offer.dice)]
    for index, option in enumerate(offer.options):
        found.append(CardButton("option", index, option.plans[0] if len(option.plans) == 1 else None))
        if index == opened(offer):
            found += [CardButton("gems", index, plan) for plan in option.plans]
    return found


def options_of(rules: Rules, state: State, plans: Iterable[ClickPlan]) -> tuple[CardOption, ...]:
    """Gather plans into options, in their order."""
    groups: dict[ClickPlan, list[ClickPlan]] = {}
    for plan in plans:
        groups.setdefault(plan._replace(action=plan.action._replace(gems=0)), []).append(plan)
    return tuple(CardOption(_caption(rules, state, group[0]), tuple(group)) for group in groups.values())


def _caption(rules: Rules, state: State, plan: ClickPlan) -> str:
    text = options.caption(rules, state, plan.action)
    if not plan.move:
        whom = "both" if plan.together == 2 else f"all {plan.together}"
        return f"{text} with {whom} together" if plan.together else text
    verb = "Teleport" if plan.move.kind == Kind.TELEPORT else "Move"
    cost = f" ({plural(plan.move.gems, 'gem')})" * bool(plan.move.gems)
    return f"{verb}{cost}, {text[0].lower()}{text[1:]}"


def describe(rules: Rules, state: State, plan: ClickPlan) -> tuple[str, str]:
    """Return what a plan would do, with its odds, and the special rules that bear on it."""
    start, action = plan.start(rules, state), plan.action
    way = f"Goes to {wording.name(rules, plan.move.area)}. " if plan.move else ""
    notes = [reasons.why_action(rules, state, plan.move)] if plan.move else []
    notes += [reasons.why_action(rules, start, action), options.stranded(rules, start, action)]
    return way + wording.detail(rules, start, action), " ".join(filter(None, notes))


def question(rules: Rules, state: State, legal: Sequence[ConanAction]) -> CardOffer | None:
    """Return the card for any step but the main phase."""
    if state.step == Step.ACT or not legal:
        return None
    deed, answers = state.deed, [a for a in legal if a.kind not in (Kind.REROLL, Kind.REINFORCE)]
    if state.step == Step.GUARD:  # the card with most free rerolls first, and no guard last
        answers = [a for a in answers if not a.gems or _may_help(rules, state, a)]
        answers.sort(key=lambda a: (not a.gems, -rules.cards[a.card].guard.count("*") if a.card else 0))
    if state.step == Step.STRIKE:  # Of like targets, the card lists only the first.
        keys = [likeness(rules, state, action.target) for action in answers]
        answers = [answers[keys.index(key)] for key in dict.fromkeys(keys)]
    offer = CardOffer(
        options.title(rules, state),
        options_of(rules, state, map(ClickPlan, answers)),
        reasons.why_deed(rules, state, deed) if deed and state.step != Step.KEEP else "",
        closable=False,
    )
    if state.step == Step.STANCE:
        return offer._replace(note="A resting hero may only defend this turn. Bright gems can be spent.")
    if state.step == Step.GUARD and state.active and rules.is_hero(legal[0].actor):
        stands = "With Guards on Ask, your answer also stands for like blows in this turn."
        return offer._replace(note=f"{offer.note} {stands}".strip())
    if state.step == Step.REROLL:
        note = f"{roll_aim(rules, state)} Click a die to reroll it. {offer.note}".strip()
        return offer._replace(dice=_dice(rules, state, legal), note=note)
    if deed and state.step in (Step.KEEP, Step.CATCH):
        return offer._replace(item=deed.cards[0], note=about_card(rules, deed.cards[0]))
    if deed and state.step == Step.STRIKE:
        return offer._replace(note=reasons.why_strike(rules, deed))
    if state.step == Step.REINFORCE:
        return offer._replace(note="Click a lit area to bring a dead Pict back there.")
    return offer


def _may_help(rules: Rules, state: State, guard: ConanAction) -> bool:
    """Say whether a guard can save its model's life, and one of a gem less is not safe enough already."""
    life = state.model(guard.actor).life
    if not any(forecast.guard(rules, state, guard)[:life]):
        return False
    weaker = forecast.guard(rules, state, guard._replace(gems=guard.gems - 1))
    return guard.gems == 1 or any(weaker[life:]) or odds.mean(weaker) >= _NO_WOUND


def _dice(rules: Rules, state: State, legal: Sequence[ConanAction]) -> tuple[ShownDie, ...]:
    rerolls = {action.die: action for action in legal if action.kind == Kind.REROLL}
    return tuple(
        ShownDie(die.colour, rolling.shown(rules, die), rerolls.get(index))
        for index, die in enumerate(rolling.roll_of(state).dice)
    )
