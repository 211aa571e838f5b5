"""Who may ask, and how much. Every check comes before a request's body is read."""

import asyncio
import re
from dataclasses import dataclass
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dokhae.errors import InputError, require_positive

JSON_MIB = 8
SILENCE_SECONDS = 30


@dataclass(frozen=True)
class Rules:
    api_key: str | None
    hosts: frozenset[str | None]
    queue: int
    max_upload: int

    def __post_init__(self) -> None:
        require_positive(queue=self.queue, max_upload=self.max_upload)
        if self.api_key is not None and not re.fullmatch("[!-~]{16,}", self.api_key):
            raise InputError("the API key is unfit; give 16 or more ASCII characters, no spaces")

    def admits(self, host: str) -> bool:
        """A stranger's page can point its own name at this server, but not an address."""
        name = host_name(host)
        if name is None or name == "localhost" or name in self.hosts:
            return name is not None
        try:
            return ip_address(name).is_loopback or self.api_key is not None
        except ValueError:
            return False


def host_name(address: str) -> str | None:
    """The name in `name:port` or in a URL, in lower case."""
    try:
        return urlsplit(address if "://" in address else f"//{address}").hostname
    except ValueError:
        return None


class Guard:
    """ASGI middleware. A GET gives the page, the health or the schema, so it needs no key."""

    def __init__(self, app: ASGIApp, rules: Rules) -> None:
        self._app, self._rules = app, rules
        self._in_hand = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, asks = Headers(scope=scope), scope["method"] not in ("GET", "HEAD")
        mib = self._rules.max_upload if scope["path"].endswith("/upload") else JSON_MIB
        try:
            if not self._rules.admits(headers.get("host", "")):
                raise HTTPException(400, "the Host header is unknown; give it to --allow-host")
            if asks:
                self._check(headers, mib)
        except HTTPException as refusal:
            reply = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            return await reply(scope, receive, send)
        self._in_hand += asks
        try:
            await self._app(scope, _limited(receive, mib) if asks else receive, send)
        finally:
            self._in_hand -= asks

    def _check(self, headers: Headers, mib: int) -> None:
        # Any page may make a browser post a form. A proxy may have rewritten the Host header.
        origin = headers.get("origin")
        if origin and origin.partition("://")[2] != headers["host"]:  # noqa: SIM102
            if host_name(origin) not in self._rules.hosts - {None}:
                raise HTTPException(403, "another site's page may not ask; use this server's own")
        scheme, _, key = headers.get("authorization", "").partition(" ")
        if self._rules.api_key is not None and not (
            scheme.lower() == "bearer"
            and compare_digest(key.encode(), self._rules.api_key.encode())
        ):
            raise HTTPException(
                401,
                'the API key is missing or wrong; send "Authorization: Bearer KEY"',
                {"WWW-Authenticate": "Bearer"},
            )
        _check_size(int(headers.get("content-length", 0)), mib)
        if self._in_hand >= self._rules.queue:
            raise HTTPException(503, "the queue is full; try again shortly", {"Retry-After": "1"})


def _check_size(size: int, mib: int) -> None:
    if size > mib << 20:
        raise HTTPException(413, f"the request is over the limit of {mib} MiB; split it")


def _limited(receive: Receive, mib: int) -> Receive:
    """A chunked body states no length, and a stalled one would keep its place in the queue."""
    size = 0

    async def limited() -> Message:
        nonlocal size
        try:
            async with asyncio.timeout(SILENCE_SECONDS):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, "the request's body stopped coming; send it again") from None
        size += len(message.get("body", b""))
        _check_size(size, mib)
        return message

    return limited
