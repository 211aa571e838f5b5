"""The routes. No request names a path: it brings its own text or files, or asks those served."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, File, Request, Response
from fastapi.exceptions import RequestValidationError

from dokhae import __version__
from dokhae.errors import InputError
from dokhae.reading.asking import Reply, as_json_object
from dokhae.server.guard import Guard, Rules, host_name
from dokhae.server.schema import BATCH, Health, Question, Refusal, Upload, UploadReply
from dokhae.server.workers import Workers
from dokhae.storage import StrPath, listed
from dokhae.terminal import inert_json

_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/results.js": ("results.js", "text/javascript"),
    "/words.js": ("words.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_app(
    paths: StrPath | Iterable[StrPath] | None = None,
    *,
    model: StrPath | None = None,
    api_key: str | None = None,
    allow_host: Iterable[str] | None = None,
    queue: int = 64,
    max_upload: int = 64,
    **reader_options: Any,
) -> FastAPI:
    """Return the ASGI application, with its model and documents loaded.

    Args:
        paths: Files, folders or an index, for questions that bring no context.
        api_key: What clients must send as a bearer token.
        allow_host: Names, other than localhost, that the Host header may give.
        queue: The most requests in hand at once.
        max_upload: The largest upload, in MiB.
        reader_options: With `model`, these are `Reader`'s.
    """
    rules = Rules(api_key, frozenset(map(host_name, allow_host or ())), queue, max_upload)
    paths = listed(paths or ())
    workers = Workers(paths, model, **reader_options)
    # FastAPI's two pages of documentation load their scripts from outside.
    app = FastAPI(title="dokhae", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, rules)
    app.add_exception_handler(InputError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)
    guarded: dict[str, Any] = {
        "responses": {status: {"model": Refusal} for status in (400, 401, 403, 408, 413, 422, 503)},
        "openapi_extra": {"security": [{"key": []}]} if api_key else None,
    }

    @app.post("/ask", response_model=Reply, **guarded)
    async def ask(question: Question) -> Response:
        """Answer one question, from its context or else from the served documents."""
        return _json((await workers.ask([question]))[0])

    @app.post("/batch", response_model=list[Reply], **guarded)
    async def batch(questions: Annotated[list[Question], Body(max_length=BATCH)]) -> Response:
        """Answer a list of questions. The replies are in the same order."""
        return _json(await workers.ask(questions))

    @app.post("/upload", response_model=UploadReply, **guarded)
    async def upload(form: Annotated[Upload, File()]) -> Response:
        """Answer one question from the files sent with it."""
        return _json(await workers.ask_files(form))

    @app.get("/health", response_model=Health)
    async def health() -> Response:
        """Answers at once, even when the queue is full."""
        return _json(Health("ok", __version__, bool(paths), api_key is not None))

    for route, (name, kind) in _PAGE.items():
        content = (Path(__file__).with_name("page") / name).read_bytes()
        page = Response(content, 200, _HEADERS, kind)
        app.router.add_route(route, page, ["GET"], include_in_schema=False)  # type: ignore[arg-type]
    app.openapi()["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return app


def _json(value: object, status: int = 200) -> Response:
    text = inert_json(json.dumps(value, ensure_ascii=False, default=as_json_object))
    return Response(text, status, _HEADERS, "application/json")


async def _refuse(request: Request, error: Exception) -> Response:
    """FastAPI's own reply would be a list, and would repeat the whole of the bad input."""
    if not isinstance(error, RequestValidationError):
        return _json(Refusal(str(error)), 422)
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"][1:]))[:100] or "the body"
    if isinstance(error.body, bytes):
        detail = 'the body is not marked as JSON; send "Content-Type: application/json"'
    elif first["type"] == "json_invalid":
        detail = f"the body is not valid JSON at character {place}; mend it"
    else:
        detail = f"{place}: {first['msg'].removeprefix('Value error, ')}"
    return _json(Refusal(detail), 422)
