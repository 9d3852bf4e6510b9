"""The rules in plain words, for the terminal, the pages and `rules_text` alike."""

from collections.abc import Callable
from typing import Any

from chicago_env.cards.hands import CATEGORIES
from chicago_env.cards.notation import RANKS, SUIT_NAMES, SUITS
from chicago_env.cards.rules import PRESETS, Rules, RulesLike, as_rules
from chicago_env.cards.wording import NUMBERS, all_of
from chicago_env.dice.rules import DiceRules
from chicago_env.events import counted, in_a_list, sentence

# Made of the highest ranks and the first suits, so that each fits any deck that can make its hand.
_EXAMPLES = {
    "pair": "Ac Ad",
    "two_pair": "Kc Kd Ac Ad",
    "three_of_a_kind": "Ac Ad Ah",
    "straight": "Tc Jd Qc Kd Ac",
    "flush": "9d Td Qd Kd Ad",
    "full_house": "Kc Kd Ac Ad Ah",
    "four_of_a_kind": "Ac Ad Ah As",
    "straight_flush": "9c Tc Jc Qc Kc",
    "royal_flush": "Td Jd Qd Kd Ad",
}
_FOUR_OF_A_KIND = {
    "points": "four of a kind scores like any hand",
    "both": "four of a kind also resets the rivals' scores to 0",
    "choice": "four of a kind may reset the rivals' scores to 0 instead of scoring",
}


def _changed_hand_points(points: tuple[int, ...]) -> str:
    changes = zip(CATEGORIES[1:], points, Rules().hand_points, strict=True)
    listed = [f"{name} scores {new}" for name, new, old in changes if new != old]
    return in_a_list(listed).replace("_", " ") or "hands score as usual"


def _either(when_on: str, when_off: str) -> Callable[[Any], str]:
    return lambda value: when_off if value is None or value is False else when_on.format(value)


_PHRASES: dict[str, Callable[[Any], str]] = {
    "target": "the game is played to {}".format,
    "draws": lambda n: f"a round has {counted(n, 'draw')}",
    "no_draw_from": _either(
        "whoever starts a round with {} or more may not draw", "anyone may draw, at any score"
    ),
    "hand_points": _changed_hand_points,
    "last_trick_points": "the last trick scores {}".format,
    "deuce_bonus": lambda n: f"winning the last trick with a 2 scores {n or 'no'} more",
    "chicago_points": lambda n: f"a call of Chicago stakes {counted(n, 'point')}",
    "chicago_minimum": _either(
        "you may call once you have {} points", "anyone may call, at any score"
    ),
    "caller_leads": _either("the caller leads the first trick", "a call does not move the lead"),
    "chicago_adds_last_trick": _either(
        "a made call scores the last trick too", "a made call replaces the last trick's points"
    ),
    "chicago_scores_hand": _either(
        "the final hand scores after a made call", "no final hand scores after a made call"
    ),
    "win_at_round_end": _either(
        "the game is won only at the end of a round", "the game can be won in mid-round"
    ),
    "max_rounds": lambda n: f"the game stops with no winner after {counted(n, 'round')}",
    "open_card": _either(
        "a single new card comes face up, and may be refused", "every new card comes face down"
    ),
    "four_of_a_kind": _FOUR_OF_A_KIND.__getitem__,
    "ranks": lambda n: f"the deck has {n} ranks, from the ace down",
    "suits": lambda n: f"the deck has {in_a_list([f'{suit}s' for suit in SUIT_NAMES[:n]])}",
    "hand_size": lambda n: f"a hand has {NUMBERS[n]} cards",
    "rounds": lambda n: (
        f"the highest score after {counted(n, 'round')} wins" if n else "only the target wins"
    ),
    "dice": "{} dice are rolled".format,
    "rolls": lambda n: f"a turn has up to {counted(n, 'roll')}",
    "countdown": _either("the targets run from high to low", "the targets run from low to high"),
    "miss_penalty": lambda n: f"a turn without a hit costs {counted(n, 'point')}",
    "games": lambda n: f"the scores of {counted(n, 'game')} are added up",
}


def rule_phrase(field: str, value: Any) -> str:
    return _PHRASES[field](value)


def house_rules(rules: Any) -> str:
    """A sentence that tells each rule that is not the standard one; empty if all are."""
    standard = vars(type(rules)())
    changed = [rule_phrase(f, value) for f, value in vars(rules).items() if value != standard[f]]
    return f"House rules: {'; '.join(changed)}." if changed else ""


def preset_name(rules: Rules) -> str | None:
    return next((name for name in PRESETS if Rules.preset(name) == rules), None)


def scoring_hands(rules: Rules) -> list[tuple[str, int, list[str]]]:
    """The name, the points and an example of each hand that these rules allow, lowest first."""
    deck = {rank + suit for rank in RANKS[-rules.ranks :] for suit in SUITS[: rules.suits]}
    return [
        (name.replace("_", " "), points, cards)
        for name, points in zip(CATEGORIES[1:], rules.hand_points, strict=True)
        if set(cards := _EXAMPLES[name].split()) <= deck and len(cards) <= rules.hand_size
    ]


def guide(rules: Rules) -> dict[str, str]:
    """How to play by these rules: paragraphs under their headings."""

    def told(*fields: str, only_if: object = True) -> list[str]:
        return [sentence(rule_phrase(f, getattr(rules, f))) for f in fields if only_if]

    size, tricks = NUMBERS[rules.hand_size], f"{all_of(rules.hand_size)} tricks"
    sections = {
        "The aim": [
            *(told("rounds") if rules.rounds else [f"Be the first to reach {rules.target}."]),
            *told("win_at_round_end", only_if=rules.win_at_round_end),
            f"Each round, you make a poker hand of {size} cards and then play it out in tricks.",
            *told("ranks", only_if=rules.ranks < len(RANKS)),
            *told("suits", only_if=rules.suits < len(SUITS)),
        ],
        "The draws": [
            *told("draws"),
            "In a draw you discard as many cards as you like, and get as many new ones.",
            *told("open_card", only_if=rules.open_card),
            *told("no_draw_from", only_if=rules.no_draw_from is not None and rules.rounds != 1),
        ],
        "The best hand": [
            "The best poker hand scores "
            + ("after each draw but the last, and again " if rules.draws > 1 else "")
            + "when the tricks are over. If the best hands tie exactly, nobody scores.",
            "Hands are announced for you. If you break up one that has just scored, it is shown."
            * (rules.draws > 1),
            *told("four_of_a_kind", only_if=rules.four_of_a_kind != "points"),
        ],
        "The tricks": [
            "Each player plays a card, and must follow the suit that was led if they can. The "
            "highest card of that suit takes the trick, and its player leads the next. Aces are "
            "high and there are no trumps.",
            f"Only the last trick scores: {counted(rules.last_trick_points, 'point')}.",
            *told("deuce_bonus", only_if=rules.deuce_bonus),
        ],
        "Calling Chicago": [
            f"Before the tricks you may promise to take {tricks}. That wins "
            f"{counted(rules.chicago_points, 'point')}; lose one trick, and you lose as many and "
            "the round is over.",
            *told("chicago_minimum", only_if=rules.chicago_minimum is not None),
            *told("caller_leads", only_if=rules.caller_leads),
            *told("chicago_adds_last_trick"),
            *told("chicago_scores_hand", only_if=not rules.chicago_scores_hand),
        ],
    }
    return {title: " ".join(filter(None, parts)) for title, parts in sections.items()}


def rules_text(rules: RulesLike | DiceRules = None) -> str:
    """Return the rules of either game in plain English, with the notation of cards and moves.

    It suits a language model's prompt, together with `View.text`. For the dice game, give a
    `DiceRules`.

    ```python
    import chicago_env

    assert chicago_env.rules_text("swedish").startswith("The aim: Be the first to reach 52.")
    ```
    """
    if isinstance(rules, DiceRules):
        told = (sentence(rule_phrase(field, value)) for field, value in vars(rules).items())
        aim = "Each round has a target. A roll whose dice add up to it scores that many points."
        return " ".join([aim, *told, "The highest total wins, and the only move is 'roll'."])
    rules = as_rules(rules)
    hands = [f"{name} {points}" for name, points, _ in scoring_hands(rules)]
    suits = [f"{suit} ({name}s)" for suit, name in zip(SUITS, SUIT_NAMES, strict=True)]
    answers = ["'pass' or 'chicago'"] + ["'take' or 'refuse'"] * rules.open_card
    answers += ["'score' or 'reset'"] * (rules.four_of_a_kind == "choice")
    sections = guide(rules) | {
        "Points for hands, from the lowest": f"{', '.join(hands)}.",
        "Turns": "The seat to the dealer's left, which has the next number, draws and calls first "
        "and leads the first trick. The deal then passes to it. "
        + sentence(rule_phrase("max_rounds", rules.max_rounds))
        * (not rules.rounds),
        "Notation": f"A card is its rank and its suit. From the lowest, the ranks are "
        f"{' '.join(RANKS[-rules.ranks :])}. The suits are {in_a_list(suits[: rules.suits])}. "
        "A move is 'keep', or 'discard' and the cards; "
        f"{'; '.join(answers)}; or 'play' and a card.",
    }
    return "\n\n".join(f"{title}: {text.strip()}" for title, text in sections.items())
