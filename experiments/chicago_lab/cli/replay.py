"""`chicago replay`.

The page is one file, and needs no server or network. In Python it is `chicago_lab.write_replay`.

### Keys of the replay page

| to | keys | touch |
|---|---|---|
| step | ← → | swipe the table, or the buttons and the slider |
| go to the previous or next round | ↑ ↓, Page Up, Page Down | the double arrows |
| go to the start or end | Home, End | the outer buttons |
| play by itself | Space | the play button |
| change the view | V | the menu at the top |
| go to the next or previous mark of a review | N, P | the review's buttons |
"""

from pathlib import Path
from typing import Annotated

import typer


def command(
    record: Annotated[Path, typer.Argument(help="A game's record, or a saved game.")],
    out: Annotated[
        Path | None, typer.Option(help="The page to write.  [default: beside the record]")
    ] = None,
    seat: Annotated[
        int | None,
        typer.Option(help="Open on this seat's view, from 0, and review only its moves."),
    ] = None,
    review: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Mark where this agent would have moved otherwise."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a file that is not a replay page.")
    ] = False,
    show: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Write a web page that steps through a game."""
    import webbrowser

    from chicago_lab.web.replay import write_replay

    if samples := sorted(record.glob("samples/game-*.json")):
        raise ValueError(f"{record} is a folder; name one of its games, such as {samples[0]}")
    out = out or record.parent / f"{record.stem}.html"
    page = write_replay(record, out, seat=seat, review=review, overwrite=overwrite, progress=True)
    print(f"Wrote {page}")
    if show:
        webbrowser.open(page.resolve().as_uri())
