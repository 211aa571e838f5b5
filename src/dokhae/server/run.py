"""Listening on an address, and never beyond this machine without a key."""

import logging
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

import uvicorn

from dokhae.errors import InputError
from dokhae.server.app import create_app
from dokhae.storage import StrPath

log = logging.getLogger(__name__)

_SECONDS_TO_FINISH = 30


def serve(
    paths: StrPath | Iterable[StrPath] | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    api_key: str | None = None,
    allow_host: Iterable[str] | None = None,
    **options: Any,
) -> None:
    """Answer questions over HTTP until interrupted. Other options are `create_app`'s.

    A `host` that other machines can reach needs an `api_key`. Port 0 takes any free port.
    """
    with _listen(host, port, api_key) as listener:
        address, port, *_ = listener.getsockname()
        names = [*(allow_host or ()), *([] if host in (address, "localhost") else [host])]
        app = create_app(paths, api_key=api_key, allow_host=names, **options)
        config = uvicorn.Config(
            app,
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        shown = f"[{host}]" if ":" in host else host
        with suppress(KeyboardInterrupt):
            log.info("serving on http://%s:%d (Ctrl+C stops)", shown, port)
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int, api_key: str | None) -> socket.socket:
    """The port is taken before any slow loading, so that a busy one is reported at once."""
    if not 0 <= port <= 65535:
        raise InputError(f"port is {port}; give 0 to 65535")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0])  # IPv4, if there is one
        if api_key is None and not ip_address(address[0]).is_loopback:
            raise InputError(
                f"host {host} can be reached from other machines, so it needs an API key; "
                "set DOKHAE_API_KEY, or leave out --host"
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise InputError(
            f'cannot listen on "{host}", port {port}: {error}; give another --host or --port'
        ) from None
    # Headers and body are two writes; without this the second waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
