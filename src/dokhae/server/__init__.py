"""The HTTP API and the web page. Needs the `serve` extra."""

from dokhae.server.app import create_app
from dokhae.server.run import serve

__all__ = ["create_app", "serve"]
