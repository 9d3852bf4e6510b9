"""Moves and commands as people type them."""

from collections.abc import Container
from typing import Any

from chicago_env.cards.notation import CARDS, parse_cards, words_of
from chicago_env.checks import suggestion
from chicago_lab.play.bots import move_text


def _meanings(**spellings: str) -> dict[str, str]:
    return {word: name for name, others in spellings.items() for word in (name, *others.split())}


COMMANDS = _meanings(
    hint="h advice",
    help="? commands",
    scores="s score sheet",
    table="t look hand",
    log="l history",
    rules="",
    quit="q exit save",
)
_VERBS = _meanings(
    keep="k none stand stay hold 0",
    discard="d drop throw swap exchange",
    play="p lead",
    chicago="c call y yes chicago!",
    roll="r",
    all="a",
) | _meanings(**{"pass": "n no"})
_ANSWERS = {
    "open": _meanings(take="y yes keep k accept", refuse="n no r pass"),
    "choice": _meanings(score="points", reset="r zero"),
}


def command_in(line: str, moves: Container[str] = ()) -> str | None:
    """A legal move comes first, since `score` is both."""
    text = " ".join(words_of(line.lower()))
    return None if text in moves else COMMANDS.get(text)


def typed_move(view: Any, line: str) -> str:
    """The legal move that a line stands for; else `ValueError` says why it is refused."""
    move = _spelt_out(view, words_of(line.lower()))
    try:
        return move_text(view, move)
    except ValueError as error:
        raise ValueError(str(error).removeprefix(f"illegal move {move!r}: ")) from None


def _spelt_out(view: Any, words: list[str]) -> str:
    if not words:
        return next(iter(view.moves)) if len(view.moves) == 1 else ""
    verb, rest = _VERBS.get(words[0]), words[1:]
    if "roll" in view.moves:
        return "roll" if verb == "roll" and not rest else ""
    if view.phase in _ANSWERS:
        return _ANSWERS[view.phase].get(" ".join(words).removesuffix(" it"), "")
    if view.phase == "call":
        answer = {"p": "pass", "call chicago": "chicago"}.get(" ".join(words))
        return answer or (verb if verb in ("chicago", "pass") and not rest else "")
    if verb in (None, "all"):
        verb, rest = "discard" if view.phase == "discard" else "play", words
    if view.phase == "trick":
        return f"play {' '.join(_cards(view, rest))}" if verb == "play" else ""

    if verb in ("keep", "pass") and not rest:
        return "keep"
    if verb not in ("keep", "discard"):
        return ""
    cards = _cards(view, rest)
    if verb == "keep" and set(cards) <= set(view.hand):
        cards = [card for card in view.hand if card not in cards]
    return f"discard {' '.join(cards)}" if cards or not rest else "keep"


def _cards(view: Any, words: list[str]) -> list[str]:
    """Cards by name, or by their places in the hand."""
    if words in (["all"], ["a"], ["none"], ["nothing"]):
        return list(view.hand) if words[0] in ("all", "a") else []
    names = []
    for word in words:
        if word.isascii() and word.isdigit():
            if not all(1 <= int(digit) <= len(view.hand) for digit in word):
                raise ValueError(
                    "your hand has no such place; to name a card, give its suit too, as in '9h'"
                )
            names += [view.hand[int(digit) - 1] for digit in word]
        elif word.isalpha() and len(word) > 3 and not set(word[1::2]) <= set("cdhs"):
            raise ValueError(f"unknown word {word[:30]!r}; {_nearest(word)}")
        elif word != "and":
            names.append(word[:40])
    return [CARDS[number] for number in parse_cards(names)]


def _nearest(word: str) -> str:
    hint = suggestion(word, [*COMMANDS.values(), *_VERBS.values()])
    return hint if hint.endswith("?") else "type 'help' for what you can say"
