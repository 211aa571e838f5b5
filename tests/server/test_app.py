import json
import logging
import tempfile
import unicodedata

import pytest

import dokhae

FACT, WHO = "훈민정음은 세종이 만들었다.", "훈민정음은 누가 만들었나?"
ASKED = {"question": WHO, "context": FACT}


def best(response):
    assert response.status_code == 200, response.text
    return next((answer["text"] for answer in response.json()["answers"]), None)


def upload(client, files, question=WHO, **fields):
    parts = [("files", each) for each in files]
    return client.post("/upload", data={"question": question, **fields}, files=parts)


def test_the_reply_is_what_ask_prints(client, cli):
    text = f"😀 \x9b{FACT} 거북선은 이순신이 만들었다."
    response = client.post("/ask", json={"question": WHO, "context": text, "top_k": 3})
    assert response.text + "\n" == cli("ask", WHO, "--text", text, "--top-k", 3, "--json").out
    assert best(response) == "세종"


def test_no_answer_and_the_options(client):
    asked = {"question": "대통령은 누구인가?", "context": "사과는 빨갛다."}
    assert best(client.post("/ask", json=asked)) is None
    forced = asked | {"always_answer": True, "max_answer_length": 2}
    assert len(best(client.post("/ask", json=forced))) <= 2


def test_half_a_surrogate_pair_is_text(client):
    body = json.dumps({"question": WHO, "context": "\ud83d " + FACT})
    response = client.post("/ask", content=body, headers={"Content-Type": "application/json"})
    assert response.json()["answers"][0]["start"] == 8


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"question": WHO}, "context: is missing"),
        ({"context": FACT}, "question: Field required"),
        (ASKED | {"question": " \u200b"}, "question: is empty"),
        (ASKED | {"question": "왜" * 2001}, "at most 2000"),
        (ASKED | {"top_k": 0}, "top_k: "),
        (ASKED | {"hops": 5}, "hops: "),
        (ASKED | {"choices": ["a"]}, "choices: cannot choose among 1"),
        (ASKED | {"choices": ["a"] * 17}, "at most 16"),
        (ASKED | {"choices": ["a", "b" * 501]}, "at most 500"),
        (ASKED | {"context": ["a.txt"]}, "context: "),
        ({"question": WHO, "path": "a.txt"}, "path: Extra inputs"),
        ([ASKED], "the body: "),
    ],
)
def test_a_bad_request_gets_one_line(client, body, message):
    response = client.post("/ask", json=body)
    assert response.status_code == 422
    assert message in response.json()["detail"]
    assert len(response.text) < 200


@pytest.mark.parametrize(
    ("kind", "body", "message"),
    [
        ("application/json", '{"question": ', "not valid JSON"),
        ("application/json", "[" * 100_000, "body"),
        ("application/json", json.dumps(ASKED, ensure_ascii=False).encode("cp949"), "body"),
        ("application/x-www-form-urlencoded", json.dumps(ASKED), "Content-Type"),
    ],
    ids=["cut", "deep", "cp949", "form"],
)
def test_a_body_that_is_not_json(client, kind, body, message):
    response = client.post("/ask", content=body, headers={"Content-Type": kind})
    assert response.status_code in (400, 422)
    assert message in response.json()["detail"]


def test_a_context_or_a_file_name_is_never_a_path(client, notice, tmp_path):
    assert best(client.post("/ask", json={"question": WHO, "context": str(notice)})) != "세종"
    for name in (str(tmp_path / "a.txt"), str(notice), "../a.txt"):
        response = upload(client, [(name, "훈민정음은 정인지가 만들었다.".encode())])
        assert (best(response), response.json()["answers"][0]["source"]) == ("정인지", name)
    assert not list(tmp_path.iterdir())
    assert client.get("/app.py").status_code == 404


def test_a_batch_is_its_questions_asked_alone(connect, notice):
    client = connect(notice)
    kinds = [ASKED, ASKED | {"top_k": 3}, {"question": "휴관일은?"}, ASKED | {"context": ""}]
    alone = [client.post("/ask", json=each).json() for each in kinds]
    assert alone[3]["answers"] == []  # an empty context does not mean the served documents
    assert client.post("/batch", json=kinds * 9).json() == alone * 9
    assert client.post("/batch", json=[]).json() == []
    assert client.post("/batch", json=[ASKED, {}]).json()["detail"].startswith("1.question: ")
    assert "at most 1000" in client.post("/batch", json=[ASKED] * 1001).json()["detail"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_uploads_are_read_as_files_are(client, encoding, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    name = unicodedata.normalize("NFD", "지점.CSV")
    table = "지점,직원 수\r\n서울,30명\r\n부산,12명\r\n".encode(encoding)
    files = [("a.txt", FACT.encode()), (name, table)]
    reply = upload(client, files, "부산 지점의 직원 수는?", with_text="true").json()
    [answer] = reply["answers"]
    assert (answer["text"], answer["source"]) == ("12명", name)
    assert list(reply["texts"]) == [name]
    assert reply["texts"][name][answer["start"] : answer["end"]] == "12명"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([("a.txt", FACT.encode()), ("빈.txt", b"")], "빈.txt: is empty"),
        ([("cut.pdf", b"%PDF-1.4\n")], "cut.pdf: is truncated"),
        ([("a.txt", b"one"), ("a.txt", b"two")], "a.txt: two files"),
        ([], "files: Field required"),
    ],
)
def test_a_bad_upload_is_named(client, files, message):
    response = upload(client, files)
    assert (response.status_code, response.json()["detail"][: len(message)]) == (422, message)


def test_an_upload_is_read_once_and_its_warnings_are_passed_on(client, monkeypatch):
    calls = []

    def read(data, path):
        calls.append(path)
        logging.getLogger("dokhae.documents.pdf").warning("%s: 1 of 2 pages are images", path)
        return dokhae.Document(data.decode())

    monkeypatch.setattr("dokhae.server.uploads.parse_document", read)
    for who in ("세종", "세종", "정인지"):
        response = upload(client, [("scan.txt", f"훈민정음은 {who}이 만들었다.".encode())])
        assert best(response) == who
        assert response.json()["warnings"] == ["scan.txt: 1 of 2 pages are images"]
        assert response.json()["texts"] == {}
    assert len(calls) == 2


@pytest.mark.parametrize("indexed", [False, True])
def test_served_documents_follow_their_files(connect, cli, tmp_path, monkeypatch, indexed):
    monkeypatch.setattr("dokhae.server.served._REST", 0)
    folder = tmp_path / "files"
    (folder / "inner").mkdir(parents=True)
    (folder / "a.txt").write_text(FACT, "utf-8")
    path = tmp_path / "index" if indexed else folder
    if indexed:
        dokhae.Index.build(folder, path)
    client = connect(path)
    response = client.post("/ask", json={"question": WHO})
    assert response.json() == json.loads(cli("ask", WHO, path, "--json").out)
    assert best(response) == "세종"

    (folder / "a.txt").write_text("훈민정음은 정인지가 만들었다.", "utf-8")
    assert best(client.post("/ask", json={"question": WHO})) == "정인지"
    (folder / "inner" / "b.txt").write_text("거북선은 이순신이 만들었다.", "utf-8")
    if indexed:
        dokhae.Index.build(folder, path)
    assert best(client.post("/ask", json={"question": "거북선은 누가 만들었나?"})) == "이순신"


def test_a_served_file_that_is_gone_is_not_quoted(connect, tmp_path, monkeypatch):
    monkeypatch.setattr("dokhae.server.served._REST", 0)
    file = tmp_path / "a.txt"
    file.write_text(FACT, "utf-8")
    client = connect(file)
    file.unlink()
    response = client.post("/ask", json={"question": WHO})
    assert response.status_code == 503
    assert "a.txt" not in response.text
    file.write_text(FACT, "utf-8")
    assert best(client.post("/ask", json={"question": WHO})) == "세종"


def test_health_and_openapi(client):
    assert client.get("/health").json()["status"] == "ok"
    schema = client.get("/openapi.json").json()
    assert set(schema["paths"]) == {"/ask", "/batch", "/upload", "/health"}
    answer = client.post("/ask", json=ASKED).json()["answers"][0]
    assert list(schema["components"]["schemas"]["Answer"]["properties"]) == [*answer, "support"]
    assert list(schema["paths"]["/upload"]["post"]["requestBody"]["content"]) == [
        "multipart/form-data"
    ]


def test_choices_and_hops_are_what_ask_prints(client, connect, cli, notice):
    choices, flags = ["정조", "세종"], ["--choice", "정조", "--choice", "세종"]
    served = connect(notice).post("/ask", json={"question": WHO, "choices": choices})
    assert served.text + "\n" == cli("ask", WHO, notice, *flags, "--json").out
    sent = upload(client, [("a.txt", FACT.encode())], choices=choices)
    assert [answer["text"] for answer in sent.json()["answers"]] == ["세종", "정조"]
    hopped = client.post("/ask", json=ASKED | {"hops": 2})
    assert hopped.text + "\n" == cli("ask", WHO, "--text", FACT, "--hops", 2, "--json").out
    assert hopped.json()["answers"][0]["support"][0]["text"] == FACT
