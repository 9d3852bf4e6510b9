"""The conversation with the person, from the first deal to the saved file."""

import contextlib
import functools
import os
import secrets
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from chicago_agents.plugins.errors import PluginError
from chicago_agents.registry.resolve import BUILT_INS, resolve
from chicago_env.cards.rules import has_full_size
from chicago_env.events import printable
from chicago_env.records import Record
from chicago_env.rendering.guide import house_rules
from chicago_lab.analysis.explaining import explain_hint
from chicago_lab.play.bots import STAND_IN, check_game
from chicago_lab.play.match import Match, advice, new_game, resumed_game
from chicago_lab.play.rivals import EARLIER_RIVALS, fingerprints_of, newcomers
from chicago_lab.play.saved import (
    DEFAULT_FILE,
    GameFile,
    SavedGame,
    load_game,
    unused_path,
)
from chicago_lab.terminal.screen import Screen
from chicago_lab.terminal.shorthand import command_in, typed_move

MAX_PAUSE = 10.0
_ROUNDS_AFTER_A_ROUND = 3
_PATIENCE_SECONDS = 3.0


def play_game(
    rivals: Sequence[Any] = (),
    *,
    game: str | None = None,
    players: int | None = None,
    rules: Any = None,
    seat: int | None = None,
    seed: int | None = None,
    hint: Any = "champion",
    save: str | os.PathLike[str] | None = None,
    resume: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    colour: bool | None = None,
    pause: float = 0.4,
) -> Record:
    """Play a game in the terminal, and return its `Record` when it ends or you leave.

    - `rivals`: an agent for each other seat, or one for all of them; by default, `heuristic`.
    - `game`: `"cards"`, which is the default, or `"dice"`.
    - `players`: the number of seats; by default, yours and one for each rival.
    - `rules`: a preset's name, a mapping of house rules, a `Rules` or a `DiceRules`.
    - `seat`: yours; by default 0.
    - `seed`: gives the deals of `env.reset(seed=...)`, and fixes the rivals' random choices too; by
      default it is random.
    - `hint`: the agent that gives hints.
    - `save`: the file in which the game is kept as it goes; by default, `chicago-game.json`.
    - `resume`: the file of a saved game to go on with. It keeps its own game, players, rules, seat
      and seed.
    - `overwrite`: let `save` replace an existing file.
    - `colour`: by default true in a terminal, unless `NO_COLOR` is set. Without colour, the table
      is plain ASCII.
    - `pause`: the seconds before a rival moves. With 0, the next round is also dealt without
      asking.

    [`chicago play`](commands.md#chicago-play) lists what you can type, and how games are saved.
    """
    rivals = list(rivals) if isinstance(rivals, list | tuple) else [rivals]
    if not 0 <= pause <= MAX_PAUSE:
        raise ValueError(f"pause must be from 0 to {MAX_PAUSE:g} seconds, not {pause}")
    if not (isinstance(hint, str) and hint in BUILT_INS):
        hint = resolve(hint)  # a built-in is loaded only if a hint is wanted
    if resume is None:
        file = GameFile(Path(save or unused_path(DEFAULT_FILE)), overwrite)
        seed = secrets.randbits(63) if seed is None else seed
        start = functools.partial(
            new_game, rivals, game or "cards", players, rules, seat or 0, seed
        )
    else:
        fixed = {"game": game, "players": players, "rules": rules, "seat": seat, "seed": seed}
        if given := [name for name, value in fixed.items() if value is not None]:
            raise ValueError(f"a saved game keeps its own {given[0]}; leave that option out")
        saved, path = _saved_game(Path(resume)), Path(save or resume)
        file = GameFile(path, overwrite or path.resolve() == Path(resume).resolve())
        start = functools.partial(resumed_game, saved, rivals)
    with _explaining_a_wait("Getting ready"):
        saved, agents = start()
        for agent in dict.fromkeys(agents):
            check_game(agent, saved.record.rules, saved.record.players)
        match = Match(saved, agents, gap="..")
    # The browser counts past games by these, and knows an earlier release's rivals by name.
    fingerprints = fingerprints_of(a for a in dict.fromkeys(agents) if a.name not in EARLIER_RIVALS)
    if resume is None and save is None and _is_saved_game(DEFAULT_FILE):
        print(f"(An earlier game waits: chicago play --resume {DEFAULT_FILE})")
    screen = Screen(match.record.labels, match.seat, colour)
    _Session(match, file, screen, hint, pause, newcomers(fingerprints, match.record.note)).run()
    return match.record


def _is_saved_game(path: Path) -> bool:
    try:
        return isinstance(load_game(path), SavedGame)
    except (ValueError, OSError):
        return False


def _saved_game(path: Path) -> SavedGame:
    saved = load_game(path)
    if isinstance(saved, Record):
        what = "a finished game" if saved.finished else "a record, which lacks the deals to come"
        raise ValueError(f"{path} is {what}; watch it with: chicago replay {_quoted(path)}")
    return saved


def _quoted(argument: Path | str) -> str:
    text = printable(str(argument))
    return subprocess.list2cmdline([text]) if os.name == "nt" else shlex.quote(text)


@contextlib.contextmanager
def _explaining_a_wait(doing: str) -> Iterator[None]:
    notice = f"({doing}. An agent's first use compiles it, which can take a minute.)"
    timer = threading.Timer(_PATIENCE_SECONDS, lambda: print(notice, file=sys.stderr))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


class _Leaving(Exception):
    pass


class _Session:
    def __init__(
        self, match: Match, file: GameFile, screen: Screen, hint: Any, pause: float, note: str
    ) -> None:
        """The record gains `note` with the next move, so a look at a game leaves it as it was."""
        self._note = note
        self._match, self._file, self._screen, self._adviser = match, file, screen, hint
        # Moves that come through a pipe need no pauses, and must not be spent on them.
        self._attended = sys.stdin.isatty() and sys.stdout.isatty()
        self._pause = pause if self._attended else 0
        self._have_moved: set[int | None] = set()

    def run(self) -> None:
        try:
            self._file.write(self._match.saved)
        except OSError as error:
            raise OSError(f"{error}; choose a file with --save") from None
        if self._attended:
            with contextlib.suppress(ImportError):
                import readline  # noqa: F401  (gives `input` editing and history)
        try:
            self._welcome()
            while not self._match.view.finished:
                self._step()
            self._screen.score_sheet(self._match.events)
        except (_Leaving, KeyboardInterrupt, EOFError):
            self._screen.lines([""])
        finally:
            self._file.write(self._match.saved)
            self._farewell()

    def _welcome(self) -> None:
        match, screen = self._match, self._screen
        record = match.record
        title = screen.style.bold("Chicago" if record.game == "cards" else "Chicago, the dice game")
        rivals = ", ".join(dict.fromkeys(map(printable, match.saved.rivals)))
        screen.say(f"{title}: you against {rivals}. Type 'help' for the commands.")
        if changes := house_rules(record.rules):
            screen.say(changes)
        for name in sorted(match.changed_rivals):
            screen.say(
                f"Note: {name} no longer makes the moves that it made, so its memory may differ. "
                "The game goes on as it was saved."
            )
        if match.events[-1].round > 1:
            screen.score_sheet(match.events, _ROUNDS_AFTER_A_ROUND)
        self._tell_round()

    def _tell_round(self) -> None:
        events = self._match.events
        starts = [i for i, event in enumerate(events) if event.kind == "round"]
        self._screen.tell(events[max(starts, default=0) :])

    def _step(self) -> None:
        match, screen, view = self._match, self._screen, self._match.view
        move = None
        if view.moves:
            screen.table(view)
            move = self._ask_move(view)
        elif view.turn is None:
            screen.score_sheet(match.events, _ROUNDS_AFTER_A_ROUND)
            if self._attended and self._pause:
                self._read("Press Enter for the next deal> ")
        else:
            time.sleep(self._pause)
        if not self._have_moved:
            match.add_note(self._note)
        first_move = view.turn not in self._have_moved and not view.moves
        self._have_moved.add(view.turn)
        with _explaining_a_wait("Thinking") if first_move else contextlib.nullcontext():
            events = match.advance(move)
        screen.tell(events)

    def _ask_move(self, view: Any) -> str:
        prompt = self._screen.question(view)
        while True:
            line = self._read(prompt)
            try:
                return typed_move(view, line)
            except ValueError as reason:
                self._screen.complain(reason)

    def _read(self, prompt: str) -> str:
        """The next line that is no command. The game is on disk while it waits."""
        self._file.write(self._match.saved)
        while True:
            try:
                line = input(prompt)
            except UnicodeDecodeError:
                self._screen.complain("that is not text in this terminal's encoding")
                continue
            if not sys.stdin.isatty():
                self._screen.lines([printable(line[:60])])
            command = command_in(line, self._match.view.moves)
            if command is None:
                return line
            self._obey(command)

    def _obey(self, command: str) -> None:
        match, screen = self._match, self._screen
        match command:
            case "quit":
                raise _Leaving
            case "hint":
                self._hint()
            case "scores":
                screen.score_sheet(match.events)
            case "table":
                screen.table(match.view)
            case "log":
                self._tell_round()
            case "rules":
                screen.rules(match.view)
            case _:
                screen.help(match.view)

    def _hint(self) -> None:
        if len(self._match.view.moves) < 2:
            self._screen.say("There is nothing to choose here.")
            return
        try:
            with _explaining_a_wait("Thinking"):
                self._adviser = resolve(self._adviser)
                name, opinion = advice(self._match.saved, self._adviser)
                why = explain_hint(self._match.view, opinion)
            self._screen.hint(name, opinion, why)
        except (ValueError, PluginError) as error:
            self._screen.complain(f"no hint: {printable(str(error))}")

    def _farewell(self) -> None:
        record, path = self._match.record, _quoted(self._file.path)
        if not record.finished:
            self._screen.lines(["Saved. To go on:", f"  chicago play --resume {path}"])
            return
        review = ""
        if record.game == "cards":
            review = f" --review {_quoted('champion' if has_full_size(record.rules) else STAND_IN)}"
        self._screen.lines(
            ["", "The record is saved. To watch it:", f"  chicago replay {path}{review}"]
        )
