"""The review's web server. It listens on loopback, and serves nothing but pages and boxes of the session's scans."""

import asyncio
import json
import os
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from aiohttp import web

from bip3d.errors import Bip3dError, for_command_line
from bip3d.review.session import Session
from bip3d.visualization.page import scene_page
from data_shards.errors import DataError
from data_shards.sources.parsing import parsing

_HOST, _MAX_REQUEST = "127.0.0.1", 16 << 20
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}
# While the server runs, this file holds its port and token. After a kill they are used again, so that open tabs can
# still save.
_ADDRESS = ".address"


def serve(session: Session, port: int) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    listener, token = _listen(path := session.folder / _ADDRESS, port)
    port = listener.getsockname()[1]
    path.unlink(missing_ok=True)
    path.touch(0o600, exist_ok=False)
    path.write_text(json.dumps([port, token]))
    advice = f"To train on the corrections: {session.command}"
    print(f"Open http://{_HOST}:{port}/{token}/\nEach change is saved in {session.folder}. Ctrl-C ends this.")
    print(advice, flush=True)
    web.run_app(_application(session, token), sock=listener, print=None, access_log=None, shutdown_timeout=2)
    path.unlink(missing_ok=True)


def _listen(path: Path, port: int) -> tuple[socket.socket, str]:
    with suppress(OSError, TypeError, ValueError):
        if (state := path.lstat()).st_uid == os.getuid() and not state.st_mode & 0o077:
            last_port, token = json.loads(path.read_bytes())
            return socket.create_server((_HOST, port or last_port)), token
    try:
        return socket.create_server((_HOST, port)), secrets.token_urlsafe(24)
    except OSError as error:
        raise Bip3dError(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}") from error


def _application(session: Session, token: str) -> web.Application:
    scenery = lru_cache(maxsize=3)(session.scenery)

    @web.middleware
    async def guard(
        request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        if not secrets.compare_digest(request.match_info.get("token", "").encode(errors="replace"), token.encode()):
            raise web.HTTPForbidden(text="Open the whole address that `bip3d review` printed.")
        try:
            response = await handler(request)
        except (Bip3dError, DataError) as error:
            response = web.Response(status=400, text=for_command_line(error))
        response.headers.update(_HEADERS)
        return response

    def scan_number(text: str) -> int:
        if not (text.isdecimal() and len(text) < 10 and int(text) < len(session.scans)):
            raise web.HTTPNotFound(text="There is no such scan.")
        return int(text)

    async def page(request: web.Request) -> web.Response:
        if "scan" not in request.query:  # With the scan in the address, reloading stays on it.
            raise web.HTTPFound(f"?scan={session.first()}")
        number = scan_number(request.query["scan"])
        shown, name = await asyncio.to_thread(scenery, number), session.scans[number].corrections.scan
        review = session.progress() | {"scan": number, "command": session.command}
        return web.Response(
            text=scene_page(name, shown, session.items(number), review=review), content_type="text/html"
        )

    async def exchange(request: web.Request) -> web.Response:
        number, body = scan_number(request.match_info["scan"]), await request.read()
        if session.scans[number].world_to_user is None:
            await asyncio.to_thread(scenery, number)
        with parsing("the request"):  # Nothing is awaited from here on, so two requests never interleave.
            content = json.loads(body)
            tab, changes, known = str(content["tab"])[:64] or "-", list(content["changes"]), content["revision"]
        refused = session.apply(number, tab, changes)
        news = session.progress() | {"items": session.items(number)} if changes or known != session.revision else {}
        return web.json_response(news | {"refused": refused})

    application = web.Application(middlewares=[guard], client_max_size=_MAX_REQUEST)
    application.add_routes([web.get("/{token}/", page), web.post("/{token}/scans/{scan}", exchange)])
    return application
