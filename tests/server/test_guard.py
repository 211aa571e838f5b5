import asyncio
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from dokhae import read_document
from dokhae.reading.asking import as_json_object
from dokhae.server import create_app

KEY = "0123456789abcdef"
ASKED = {"question": "훈민정음은 누가 만들었나?", "context": "훈민정음은 세종이 만들었다."}
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def locked(connect):
    return connect(api_key=KEY, allow_host=["QA.example.org"], max_upload=1)


@pytest.mark.parametrize(
    ("host", "without_key", "with_key"),
    [
        ("localhost:8000", 200, 200),
        ("127.0.0.1:8000", 200, 200),
        ("[::1]:8000", 200, 200),
        ("192.0.2.1:8000", 400, 200),
        ("qa.example.org", 400, 200),
        ("other.example.org", 400, 400),
        ("localhost.example.org", 400, 400),
        ("127.0.0.1.example.org", 400, 400),
        ("[", 400, 400),
        ("", 400, 400),
    ],
)
def test_the_host_header(client, locked, host, without_key, with_key):
    statuses = [each.get("/", headers={"Host": host}).status_code for each in (client, locked)]
    assert statuses == [without_key, with_key]


@pytest.mark.parametrize(
    ("origin", "status"),
    [
        ("http://127.0.0.1", 200),
        ("https://qa.example.org", 200),
        ("http://127.0.0.1:9000", 403),
        ("https://other.example.org", 403),
        ("null", 403),
    ],
)
def test_another_page_may_not_ask(locked, origin, status):
    headers = {"Origin": origin, "Authorization": f"Bearer {KEY}"}
    assert locked.post("/ask", json=ASKED, headers=headers).status_code == status


@pytest.mark.parametrize("sent", [b"", b"Bearer ", b"Bearer 0123", KEY.encode(), "열쇠".encode()])
def test_every_question_needs_the_key(locked, sent):
    routes = locked.get("/openapi.json").json()["paths"]
    for route in set(routes) - {"/health"}:
        assert routes[route]["post"]["security"] == [{"key": []}]
        assert locked.post(route, json=ASKED, headers={"Authorization": sent}).status_code == 401
    assert locked.get("/health").json()["needs_key"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--host", "0.0.0.0"], "needs an API key"),
        (["--host", "0"], "needs an API key"),
        (["--host", "::"], "needs an API key"),
        (["--host", "192.0.2.1"], "needs an API key"),
        (["--host", "0.0.0.0", "--api-key", "short"], "16 or more"),
        (["--host", "0.0.0.0", "--api-key", ""], "16 or more"),
        (["--host", "0.0.0.0", "--api-key", KEY, "missing.txt"], "missing.txt: No such file"),
        (["--port", "70000"], "0 to 65535"),
        (["--queue", "0"], "queue is 0"),
    ],
)
def test_it_does_not_start(cli, monkeypatch, arguments, message):
    # Whatever address is asked for, this test opens none.
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: socket.socket())
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: pytest.fail("it started"))
    monkeypatch.setenv("DOKHAE_API_KEY", "")
    result = cli("serve", *arguments)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert message in result.err


def test_a_busy_port(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--port", taken.getsockname()[1])
    assert result.status == 2
    assert "another --host or --port" in result.err


def test_the_size_limits(locked):
    key = {"Authorization": f"Bearer {KEY}"}
    stated = locked.post("/ask", content=b" " * (8 << 20) + b"1", headers=key | JSON)
    chunked = locked.post("/batch", content=iter([b" " * (1 << 20)] * 9), headers=key | JSON)
    upload = locked.post("/upload", files={"files": b"a" * (1 << 20)}, headers=key)
    assert [each.status_code for each in (stated, chunked, upload)] == [413] * 3
    assert "8 MiB" in chunked.text
    assert "1 MiB" in upload.text


def test_a_full_queue_refuses_then_recovers(monkeypatch):
    app, release = create_app(queue=2), threading.Event()
    monkeypatch.setattr("dokhae.Reader.ask_many", lambda *_, **__: release.wait(20) and [[]])
    monkeypatch.setattr("dokhae.server.guard.SILENCE_SECONDS", 0.05)

    async def stalled():
        yield b"{"
        await asyncio.sleep(20)

    async def scenario(client):
        asking = [asyncio.create_task(client.post("/ask", json=ASKED)) for _ in range(3)]
        refused = await next(asyncio.as_completed(asking))
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert (await client.get("/health")).status_code == 200
        release.set()
        assert sorted(r.status_code for r in await asyncio.gather(*asking)) == [200, 200, 503]
        for _ in range(2):
            assert (await client.post("/ask", content=stalled(), headers=JSON)).status_code == 408
        assert (await client.post("/ask", json=ASKED)).status_code == 200

    transport = httpx2.ASGITransport(app)
    asyncio.run(scenario(httpx2.AsyncClient(transport=transport, base_url="http://localhost")))


def test_sixteen_clients_each_get_their_own_answer_and_ctrl_c_is_quiet(start, reader, notice):
    server, document = start(notice), read_document(notice)

    def ask(year):
        question, text = "탑은 언제 세워졌나?", f"탑은 {year}년에 세워졌다."
        # A short text, the served documents, and a text long enough to be searched.
        context = [text, None, text + "\n\n" + " " * 5000][year % 3]
        question = question if context else "휴관일은 언제인가?"
        reply = client.post("/ask", json={"question": question, "context": context}).json()
        return reply["answers"], question, context or document

    client = httpx2.Client(base_url=server.url, trust_env=False, timeout=60)
    with client, ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(ask, range(1900, 1932)))
    for answers, *pair in replies:
        assert answers == [as_json_object(answer) for answer in reader.ask(*pair)] != []
    server.process.send_signal(signal.SIGINT)
    assert (server.process.wait(20), server.process.stderr.read()) == (0, "")
