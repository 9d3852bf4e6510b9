"""The server's addresses: its pages, and the JSON that the table's page exchanges with it."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from chicago_env.cards.rules import Rules
from chicago_env.checks import whole_number
from chicago_env.events import in_a_list, printable
from chicago_env.records.documents import check_fields, parse_document
from chicago_env.rendering import guide as wording
from chicago_env.rendering.labels import short_labels
from chicago_lab.play.rivals import LABEL_WIDTH, Rival, rival_labels
from chicago_lab.web.pages import render
from chicago_lab.web.serve.address import way_to_root
from chicago_lab.web.serve.history import PastGame, standings
from chicago_lab.web.serve.menu import Menu
from chicago_lab.web.serve.room import Room
from chicago_lab.web.serve.table import Table
from chicago_lab.web.steps import table_data

MAX_BODY_BYTES = 16_384


def _room(request: Request) -> Room:
    return request.app.state.room


async def _table(request: Request) -> Table:
    return await _room(request).table(request.state.visitor, request.path_params["name"])


async def _games(request: Request) -> tuple[list[PastGame], list[str]]:
    return await _room(request).games(request.state.visitor)


async def _fields(request: Request, needed: Collection[str], **defaults: Any) -> dict[str, Any]:
    try:
        body = parse_document(await request.body())
        check_fields("it", body, needed, defaults)
        whole_number("at", body.get("at", 0), 0)
    except (ValueError, ClientDisconnect) as error:
        raise HTTPException(400, f"The request is refused: {error}") from None
    return defaults | body


def _labels(names: Sequence[str]) -> dict[str, str]:
    shown = short_labels([printable(name) for name in names], LABEL_WIDTH)
    return dict(zip(names, shown, strict=True))


def _line_up_namer(games: Sequence[PastGame]) -> Callable[[Sequence[Rival]], str]:
    labels = rival_labels(rival for game in games for rival in game.rivals)

    def line_up(rivals: Sequence[Rival]) -> str:
        counts = Counter(labels[rival.identity] for rival in rivals)
        return in_a_list([f"{n} × " * (n > 1) + label for label, n in counts.items()])

    return line_up


def _rules_title(rules: Rules) -> str:
    return (wording.preset_name(rules) or "house").replace("-", " ").capitalize()


def _page(request: Request, template: str, **values: Any) -> str:
    root = way_to_root(request.scope["path"])
    return render(template, root=root, wording=wording, rules_title=_rules_title, **values)


async def _lobby(request: Request) -> Response:
    menu, (games, _) = _room(request).menu, await _games(request)
    page = _page(
        request,
        "lobby",
        menu=menu,
        labels=_labels(list(menu.agents)),
        rules=next(iter(menu.rules.values())),
        games=[game for game in games if game.outcome == "unfinished"],
        line_up=_line_up_namer(games),
        out_of_sight="" if games else await _room(request).out_of_sight(request.state.visitor),
    )
    return HTMLResponse(page)


async def _guide(request: Request) -> Response:
    asked = await _fields(request, ["rules"], changes={})
    try:
        rules = _room(request).menu.chosen_rules(asked["rules"], asked["changes"])
    except ValueError as error:
        raise HTTPException(400, str(error)) from None
    guide = _page(request, "guide", rules=rules)
    return JSONResponse({"guide": guide, "told": wording.house_rules(rules)})


async def _past(request: Request) -> Response:
    games, unread = await _games(request)
    history = _room(request).history(request.state.visitor)
    page = _page(
        request,
        "past",
        games=games,
        unread=unread,
        unmeasured=len(await asyncio.to_thread(history.unmeasured, games)),
        standings=standings(games, history.luck),
        line_up=_line_up_namer(games),
        fingerprinted=any(rival.fingerprints for game in games for rival in game.rivals),
        out_of_sight=await _room(request).out_of_sight(request.state.visitor),
    )
    return HTMLResponse(page)


async def _game(request: Request) -> Response:
    table = await _table(request)
    record = table.saved.record
    data = table_data(record, table.labels) | {"seat": table.saved.seat}
    return HTMLResponse(_page(request, "game", data=data, rules=record.rules))


async def _review(request: Request) -> Response:
    return HTMLResponse(await (await _table(request)).review())


async def _start(request: Request) -> Response:
    room = _room(request)
    asked = await _fields(request, ["rivals"], rules=next(iter(room.menu.rules)), changes={})
    return JSONResponse({"name": await room.start_game(request.state.visitor, **asked)}, 201)


async def _state(request: Request) -> Response:
    since = request.query_params.get("since", "0")
    if not (since.isascii() and since.isdigit() and len(since) < 10):
        raise HTTPException(400, "since must be a number of steps")
    table = await _table(request)
    await table.let_rivals_reply()
    return JSONResponse(table.state(int(since)))


async def _cautions(request: Request) -> Response:
    return JSONResponse({"cautions": await (await _table(request)).cautions()})


async def _luck(request: Request) -> Response:
    luck = await _room(request).luck(request.state.visitor, request.path_params["name"])
    return JSONResponse({"luck": luck and luck.sentence()})


async def _measure(request: Request) -> Response:
    await _fields(request, [])
    return JSONResponse({"left": await _room(request).measure_one_more(request.state.visitor)})


async def _move(request: Request) -> Response:
    asked, table = await _fields(request, ["at", "move"]), await _table(request)
    await table.move(**asked)
    return JSONResponse(table.state(asked["at"]))


async def _hint(request: Request) -> Response:
    asked, table = await _fields(request, ["at"]), await _table(request)
    return JSONResponse(await table.hint(**asked))


async def _retry(request: Request) -> Response:
    asked, table = await _fields(request, ["at"]), await _table(request)
    await table.let_rivals_reply(again=True)
    return JSONResponse(table.state(asked["at"]))


async def _give_up(request: Request) -> Response:
    asked, table = await _fields(request, ["at"]), await _table(request)
    await table.give_up()
    return JSONResponse(table.state(asked["at"]))


def _refusal(request: Request, error: Any) -> Response:
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"error": printable(error.detail)}, error.status_code, error.headers)
    page = _page(request, "refusal", reason=error.detail)
    return HTMLResponse(page, error.status_code, error.headers)


_ROUTES = [
    Route("/", _lobby),
    Route("/games", _past),
    Route("/games/{name}", _game),
    Route("/games/{name}/review", _review),
    Route("/api/guide", _guide, methods=["POST"]),
    Route("/api/games", _start, methods=["POST"]),
    Route("/api/games/{name}", _state),
    Route("/api/games/{name}/cautions", _cautions),
    Route("/api/games/{name}/luck", _luck),
    Route("/api/luck", _measure, methods=["POST"]),
    Route("/api/games/{name}/move", _move, methods=["POST"]),
    Route("/api/games/{name}/hint", _hint, methods=["POST"]),
    Route("/api/games/{name}/retry", _retry, methods=["POST"]),
    Route("/api/games/{name}/give-up", _give_up, methods=["POST"]),
]


def build_app(folder: Path, menu: Menu) -> Starlette:
    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        with contextlib.closing(Room(folder, menu)) as room:
            app.state.room = room
            warming_up = asyncio.create_task(room.thinkers.warm_up())
            yield
            warming_up.cancel()

    return Starlette(
        routes=_ROUTES,
        exception_handlers={HTTPException: _refusal},
        lifespan=lifespan,
        max_body_size=MAX_BODY_BYTES,
    )
