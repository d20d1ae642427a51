"""Keeps other sites from using the server through a visitor's browser."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

THIS_COMPUTER = ("127.0.0.1", "localhost", "::1")


def guarded(app: ASGIApp, is_local: bool) -> ASGIApp:
    """A site can point a name of its own at 127.0.0.1, so a local server answers only to its own names."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_ours(Headers(scope=scope), is_local):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse("This page answers only at its own address.", 403)(scope, receive, send)

    return serve


def _is_ours(headers: Headers, is_local: bool) -> bool:
    host = headers.get("host", "")
    try:
        if is_local and urlsplit(f"//{host}").hostname not in THIS_COMPUTER:
            return False
        # A reverse proxy says by which name the visitor knows it.
        return "origin" not in headers or urlsplit(headers["origin"]).netloc in (
            host,
            headers.get("x-forwarded-host"),
        )
    except ValueError:
        return False
