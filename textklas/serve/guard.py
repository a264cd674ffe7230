"""Who may use the server, and what it lets out when something fails."""

import asyncio
import hmac
import ipaddress
import logging
import re
import traceback
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from textklas.errors import TextklasError

Shortcuts = Mapping[str, Callable[[Request], Awaitable[Response]]]
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::\d+)?")
_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


@lru_cache(maxsize=16)
def is_loopback(host: str) -> bool:
    """No name is looked up: whoever owns one can point it anywhere."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass
class Guard:
    """Middleware that refuses other sites, and asks for `token` except on `public` paths.

    A POST to one of `shortcuts` skips FastAPI's layers, which take longer than tagging a text does.
    """

    app: ASGIApp
    token: str | None
    public: Collection[str]
    shortcuts: Shortcuts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        started = False

        async def send_guarded(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started, message["headers"] = True, [*message["headers"], *_HEADERS]
            await send(message)

        try:
            self._check(scope)
            shortcut = scope["method"] == "POST" and self.shortcuts.get(scope["path"])
            answer = await shortcut(Request(scope, receive)) if shortcut else self.app
            await answer(scope, receive, send_guarded)
        except asyncio.CancelledError:  # The server is stopping, which needs no traceback.
            return
        except Exception as error:
            failure = _failure(error)
            if not started:
                await failure(scope, receive, send_guarded)

    def _check(self, scope: Scope) -> None:
        headers = dict(reversed(scope["headers"]))  # Of two with one name, the first counts.
        host = headers.get(b"host", b"")
        name = _HOST.fullmatch(host.decode("latin-1"))
        # A site that points its own name at this machine still has no token.
        if not self.token and not (name and is_loopback(name[1] or name[2])):
            raise HTTPException(403, "Use localhost or 127.0.0.1, or give the server a --token.")
        if _is_cross_site(headers, host) and (scope["method"], scope["path"]) != ("GET", "/"):
            raise HTTPException(403, "Other web sites may not use this server. Open its own page.")
        if self.token and scope["path"] not in self.public:
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(given, self.token.encode()):
                advice = "Send the server's token as `Authorization: Bearer TOKEN`."
                raise HTTPException(401, advice, {"www-authenticate": "Bearer"})


def _is_cross_site(headers: Mapping[bytes, bytes], host: bytes) -> bool:
    """Browsers set these headers, and a page cannot change them. Other clients send neither."""
    if headers.get(b"sec-fetch-site", b"none") not in (b"none", b"same-origin"):
        return True
    return headers.get(b"origin") not in (None, b"http://" + host, b"https://" + host)


def _failure(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    if isinstance(error, TextklasError):
        return JSONResponse({"detail": str(error)}, 422)
    # An exception's message may quote a text, so only its type and place are logged.
    place = traceback.extract_tb(error.__traceback__)[-1]
    logging.getLogger("textklas").error(
        "A request failed: %s in %s:%s.", type(error).__name__, place.filename, place.lineno
    )
    return JSONResponse({"detail": "The server failed. See its log."}, 500)
