"""What stands between the network and each application: who may ask, from where, and for how much.

``run(app, Guard(...))`` serves an application; ``protect(app, guard)`` is the same thing with no socket.
A refusal is JSON, ``{"detail": "one sentence"}``, like those of FastAPI; a browser gets it as a page.
"""

import asyncio
import os
import re
import secrets
import socket
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit, urlunsplit

import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from verlan.errors import InputError
from verlan.server.refusals import STYLE_SHEET, refusal, token_refusal

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Not no-referrer, under which a browser sends a page's own forms with "Origin: null".
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
"""On every response. Pages can hold no inline script, ``<style>`` or ``style`` attribute."""
_RAW_HEADERS = {name.lower().encode(): value.encode() for name, value in HEADERS.items()}

_TOKEN = re.compile(r"[A-Za-z0-9._~-]{16,}")
"""Too long to guess, and the same in a header, a link and a cookie."""


@dataclass(frozen=True, kw_only=True)
class Guard:
    """Where a server listens, and what it refuses."""

    host: str = "127.0.0.1"
    port: int = 8000
    """0 takes any free port."""
    token: str | None = field(default=None, repr=False)
    """Sent as ``Authorization: Bearer``, or once as ``?token=`` by a browser. Required beyond loopback."""
    allowed_hosts: tuple[str, ...] = ()
    """Other names that clients call the server by. An unknown name may be a web page rebinding its DNS."""
    largest_body: int = 4 * 2**20
    """In bytes: room for the largest batch, with every character escaped."""
    most_requests: int = 64
    """In progress at once. Past it, waiting would only grow memory and every client's delay."""
    body_seconds: float = 30
    """A client that stalls while sending must not hold its place for ever."""

    def __post_init__(self) -> None:
        if not 0 <= self.port < 2**16:
            raise InputError(f"{self.port}: not a port; choose from 0 to 65535")
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise InputError("a token must be 16 or more letters, digits or any of . _ ~ -")
        if self.token is None and not _is_loopback(self.host):
            raise InputError(
                f"listening on {self.host or 'every address'} opens the server to other machines, "
                "so it needs a token: set VERLAN_TOKEN to a secret of 16 characters or more"
            )

    def answers_to(self, name: str) -> bool:
        """Whether a request may call the server by this host name or address."""
        if _is_loopback(name) or name in map(str.lower, (self.host, *self.allowed_hosts)):
            return True
        return not _is_loopback(self.host) and _address(name) is not None


def protect(app: ASGIApp, guard: Guard, *, public: Collection[str] = ()) -> ASGIApp:
    """The application behind the guard. Paths in `public`, and under those that end in /, need no token."""
    return _Protected(app, guard, public)


def listen(guard: Guard) -> socket.socket:
    """The socket to serve on. Connections wait on it until the server starts."""
    try:
        family = socket.AF_INET6 if ":" in guard.host else socket.AF_INET
        listener = socket.create_server((guard.host, guard.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(f"cannot listen on {guard.host}, port {guard.port}: {cause}") from error
    # Inherited by each connection. Without it, a small reply waits 40 ms for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """The URL of a listening socket, with no final slash."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp, guard: Guard, *, public: Collection[str] = ()) -> uvicorn.Server:
    """A server of the protected application. It logs no request, since links hold secrets."""
    config = uvicorn.Config(
        protect(app, guard, public=public),
        log_level="warning",
        access_log=False,
        use_colors=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)


def run(
    app: ASGIApp,
    guard: Guard,
    *,
    public: Collection[str] = (),
    announce: Callable[[str], object] | None = None,
) -> None:
    """Serve until interrupted. `announce` is given the server's URL once it can be reached."""
    with listen(guard) as listener, suppress(KeyboardInterrupt):
        if announce:
            announce(address_of(listener))
        server_for(app, guard, public=public).run([listener])


class _Protected:
    def __init__(self, app: ASGIApp, guard: Guard, public: Collection[str]) -> None:
        self.app, self.guard, self.public = app, guard, frozenset({*public, STYLE_SHEET})
        self.public_folders = tuple(path for path in public if path.endswith("/") and path != "/")
        self.in_progress = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = [
                    (name, _on_this_server(value.decode("latin-1")).encode("latin-1"))
                    if name == b"location"
                    else (name, value)
                    for name, value in message.get("headers", ())
                ]
                message["headers"] = [pair for pair in own if pair[0] not in _RAW_HEADERS] + [
                    *_RAW_HEADERS.items()
                ]
            await send(message)

        request = Request(scope, receive)
        if answer := self._check_place(request) or self._check_token(request) or self._check_load(request):
            return await answer(scope, receive, send_with_headers)
        self.in_progress += 1
        try:
            body = await self._read_body(request)
            if isinstance(body, Response):
                return await body(scope, receive, send_with_headers)
            unread: list[Message] = [{"type": "http.request", "body": body}]

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            await self.app(scope, replay, send_with_headers)
        finally:
            self.in_progress -= 1

    def _check_place(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if not (name := _host_name(request)) or not self.guard.answers_to(name):
            return refusal(request, 400, f"This server does not answer to {host!r}; see --allow-host.")
        # A proxy may have changed Host, but the browser knows the page's origin, and no page can forge this.
        if origin is None or request.headers.get("sec-fetch-site") == "same-origin":
            return None
        if origin.lower() not in (f"http://{host}", f"https://{host}"):
            return refusal(request, 403, f"Requests from pages of another origin ({origin}) are refused.")
        return None

    def _check_token(self, request: Request) -> Response | None:
        token, path = self.guard.token, request.scope["path"]
        if token is None:
            return None

        def is_token(offered: str) -> bool:
            return secrets.compare_digest(offered.encode(), token.encode())

        # Cookies ignore ports, and two servers may run on one machine.
        cookie = f"verlan-token-{request.headers['host'].rpartition(':')[2].strip(']')}"
        if request.method == "GET" and is_token(request.query_params.get("token", "").strip()):
            response = RedirectResponse(request.url.remove_query_params("token"), 303)
            response.set_cookie(cookie, token, httponly=True, secure=_came_by_tls(request))
            return response
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if (scheme.lower() == "bearer" and is_token(bearer)) or is_token(request.cookies.get(cookie, "")):
            return None
        if path in self.public or path.startswith(self.public_folders):
            return None
        return token_refusal(request)

    def _check_load(self, request: Request) -> Response | None:
        if self.in_progress < self.guard.most_requests:
            return None
        detail = f"The server is at its limit of {self.guard.most_requests} requests at once; try again."
        return refusal(request, 503, detail, {"Retry-After": "1"})

    async def _read_body(self, request: Request) -> bytes | Response:
        body, limit = bytearray(), self.guard.largest_body
        try:
            async with asyncio.timeout(self.guard.body_seconds):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > limit:
                        return refusal(request, 413, f"The request is over the limit of {limit:,} bytes.")
        except (TimeoutError, ClientDisconnect):
            detail = f"The request did not arrive within {self.guard.body_seconds:g} seconds."
            return refusal(request, 408, detail)
        return bytes(body)


def _host_name(request: Request) -> str:
    """`Host` without its port, or empty if it is malformed."""
    named = re.fullmatch(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", request.headers.get("host", "").lower())
    return named[1] or named[2] if named else ""


def _came_by_tls(request: Request) -> bool:
    """A proxy may not say that it added TLS, but browsers send Sec-Fetch-Site only by TLS or to loopback."""
    name = _host_name(request)
    is_local = _is_loopback(name) or name.endswith(".localhost")
    return request.url.scheme == "https" or ("sec-fetch-site" in request.headers and not is_local)


def _on_this_server(url: str) -> str:
    """The target of a redirect without its scheme and host, which only a proxy's client knows."""
    parts = urlsplit(url)
    return urlunsplit(("", "", "/" + parts.path.lstrip("/"), parts.query, ""))


@lru_cache(maxsize=16)
def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"
