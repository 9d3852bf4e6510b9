"""`chicago play`.

```console
chicago play champion --players 4
chicago play basic bot.py:MyBot --seat 1 --rules swedish --rule target=30
chicago play --game dice --players 5 --rule dice=3
```

The table fits 80 columns. Moves can also come through a pipe, one a line, and there are then no
pauses. In Python it is `chicago_lab.play_game`.

### What you can type

Letter case and commas do not matter, and `10d`, `Td` and `10♦` are the same card. A bare digit is a
place in your hand, not a rank. A refused move is explained, and you are asked again.

| to | type |
|---|---|
| discard | `2c Td`, `d 2c td`, `discard 2c, 10d`, `1 3`, `all` |
| discard all but some | `keep As Ad`, `k 4 5` |
| discard nothing | `keep`, `k` |
| call Chicago, or not | `chicago` or `y`; `pass` or `n` |
| take or refuse an open card | `take` or `y`; `refuse` or `n` |
| use four of a kind | `score`; `reset` or `r` |
| play a card | `As`, `play As`, `5`; Enter plays a forced card |
| roll the dice | Enter, `roll`, `r` |
| get a hint | `hint`, `h` |
| see the scores, the table, this round's events, the rules | `scores`, `table`, `log`, `rules` |
| list the commands | `help`, `?` |
| save and leave | `quit`, `q`, Ctrl-C, or the end of input |

A hint is the move that the `--hint` agent would make from your view. If that agent estimates the
value of moves, the hint also gives its best estimates and its reasons, and says when other moves
are as good. A model that mixes its moves gives its likeliest one, in reviews too. Asking changes
nothing in the game. If the agent cannot play the rules, as `champion` cannot a small game,
`search(discards=sampled, goal=points)` stands in.

### Saving and going on

Whenever the game waits for you, it is written to `chicago-game.json`, or to the first free name
such as `chicago-game-2.json`, so even a closed terminal loses nothing. If something else changes
the file during the game, the game moves to a new name.

```console
chicago play --resume chicago-game.json
chicago play --resume chicago-game.json bots/moved.py:MyBot  # with other rivals
```

A resumed game has the same cards to come, and the same moves from its rivals, as if you had never
left. A plug-in's memory is rebuilt by asking it for its past moves again, with the same `seed`. If
it now answers differently, you are told, and the saved moves stand. Resuming runs the plug-ins that
the file names, so read its `rivals` line before you resume a game from somebody else.

The file's format is `chicago-saved-game`, version 3. It holds a `Record`, with the `seed`, your
`seat`, the `rivals`, and the `folder` that their paths start from. When the game ends, the file
becomes a plain record.
"""

from pathlib import Path
from typing import Annotated

import typer

from chicago_lab.cli.rule_options import HouseRules, Preset, chosen_rules


def command(
    rivals: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="AGENT",
            help="Your rivals: one for each other seat, or one for all.  [default: heuristic]",
        ),
    ] = None,
    game: Annotated[str | None, typer.Option(help="cards or dice.  [default: cards]")] = None,
    players: Annotated[
        int | None, typer.Option(help="Seats, with yours.  [default: you and the rivals]")
    ] = None,
    rules: Preset = None,
    rule: HouseRules = None,
    seat: Annotated[int | None, typer.Option(help="Your seat.  [default: 0]")] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes the deals.  [default: random]")] = None,
    hint: Annotated[str, typer.Option(metavar="AGENT", help="Who gives hints.")] = "champion",
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to keep the game.  [default: chicago-game.json]"),
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Go on with a saved game.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let --save replace an existing file.")
    ] = False,
    colour: Annotated[
        bool | None,
        typer.Option(
            "--color/--no-color",
            "--colour/--no-colour",
            help="[default: in a terminal, unless NO_COLOR is set]",
            show_default=False,
        ),
    ] = None,
    pause: Annotated[
        float, typer.Option(help="Seconds before a rival moves; 0 also deals without asking.")
    ] = 0.4,
) -> None:
    """Play either game in the terminal, against any agents."""
    from chicago_lab.terminal.session import play_game

    play_game(
        rivals or [],
        game=game,
        players=players,
        rules=chosen_rules(rules, rule, rivals if (game or "cards").lower() == "cards" else None),
        seat=seat,
        seed=seed,
        hint=hint,
        save=save,
        resume=resume,
        overwrite=overwrite,
        colour=colour,
        pause=pause,
    )
