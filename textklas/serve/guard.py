"""Who may use the server, and what it lets out when something fails."""

import asyncio
import hmac
import ipaddress
import logging
import re
import traceback
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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


def is_loopback(host: str) -> bool:
    """No name is looked up: whoever owns one can point it anywhere."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """Middleware that refuses other sites, and asks for `token` except on `public` paths."""

    def __init__(self, app: ASGIApp, token: str | None, public: Collection[str]) -> None:
        self.app, self.token, self.public = app, token, public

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
            await (self._refusal(scope) or self.app)(scope, receive, send_guarded)
        except asyncio.CancelledError:  # The server is stopping, which needs no traceback.
            return
        except Exception as error:
            # An exception's message may quote a text, so only its type and place are logged.
            place = traceback.extract_tb(error.__traceback__)[-1]
            logging.getLogger("textklas").error(
                "A request failed: %s in %s:%s.", type(error).__name__, place.filename, place.lineno
            )
            if not started:
                await _answer(500, "The server failed. See its log.")(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        name = _HOST.fullmatch(host)
        # A site that points its own name at this machine still has no token.
        if not self.token and not (name and is_loopback(name[1] or name[2])):
            return _answer(403, "Use localhost or 127.0.0.1, or start the server with --token.")
        if _is_cross_site(headers, host) and (scope["method"], scope["path"]) != ("GET", "/"):
            return _answer(403, "Other web sites may not use this server. Open its own page.")
        if self.token and scope["path"] not in self.public:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            matches = hmac.compare_digest(given.encode(), self.token.encode())
            if not (matches and scheme.lower() == "bearer"):
                return _answer(401, "Send the server's token as `Authorization: Bearer TOKEN`.")
        return None


def _is_cross_site(headers: Headers, host: str) -> bool:
    """Browsers set these headers, and a page cannot change them. Other clients send neither."""
    if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return True
    return headers.get("origin") not in (None, f"http://{host}", f"https://{host}")


def _answer(status: int, detail: str) -> JSONResponse:
    challenge = {"www-authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"detail": detail}, status, challenge)
