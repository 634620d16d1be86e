"""The live server's guards, tried on a server of the test's own."""

import httpx
import pytest
from planted import themed_texts

import firth
from firth.explore.server import MOST_BYTES, listen


@pytest.fixture(scope="module")
def model():
    return firth.LDA(3, max_iter=20).fit(firth.Corpus.from_texts(themed_texts(12)[0], metadata={"n": range(12)}))


@pytest.fixture
def client(model, serve, tmp_path):
    model.save(tmp_path / "m.firth")
    address = httpx.URL(serve(tmp_path / "m.firth"))
    headers = {"X-Firth-Token": address.params["token"]}
    with httpx.Client(base_url=address.copy_with(query=None), headers=headers, trust_env=False) as client:
        yield client


def test_it_listens_on_loopback_only():
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_it_answers_only_its_own_page(client, serve, tmp_path):
    token, port, before = client.headers["X-Firth-Token"], client.base_url.port, (tmp_path / "m.firth").read_bytes()
    change = {"step": {"action": "hide", "topic": 0}}
    strangers = [{"Host": f"elsewhere.invalid:{port}"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1"}]
    for headers in [*strangers, {"X-Firth-Token": ""}, {"X-Firth-Token": token[:-1]}]:
        assert client.post("/api/change", json=change, headers=headers).status_code == 403
    for headers in strangers:
        assert client.get("/", params={"token": token}, headers=headers).status_code == 403
    for wrong in ("", "é", httpx.URL(serve(tmp_path / "m.firth")).params["token"]):
        assert "whole address" in client.get("/", params={"token": wrong}).text
    assert (tmp_path / "m.firth").read_bytes() == before

    own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert client.get("/", params={"token": token}, headers=own).headers["X-Frame-Options"] == "DENY"
    assert client.post("/api/change", json=change, headers=own).status_code == 200
    assert firth.load(tmp_path / "m.firth").curated().hidden == [0]


def test_it_serves_no_file_and_takes_no_large_request(client):
    for path in ("/m.firth", "/web/main.js", "/%2e%2e/m.firth", "/api/", "/api/opening", "/api/_curate"):
        assert client.post(path, json={}).status_code == client.get(path + "/").status_code == 404
    large = b" " * (MOST_BYTES + 1)
    assert client.post("/api/infer", content=large).status_code == 413
    assert client.post("/api/infer", content=iter([large])).status_code == 413


def test_a_bad_question_is_refused_in_words(client):
    for body in (b"", b"[1]", b"\xff", b'{"other": 1}', b"[" * 100_000):
        assert client.post("/api/word", content=body).status_code == 400
    refused = [
        ("part", {"name": ["m.firth"]}),
        ("topic", {"topic": 3}),
        ("document", {"row": -1}),
        ("word", {"word": 7}),
        ("infer", {"text": "a" * 200_001}),
        ("change", {"step": {"action": "delete"}}),
        ("undo", {}),
        ("documents", {"n": 10**6}),
        ("documents", {"n": 1, "topics": [-1]}),
        ("documents", {"n": 1, "filters": [{"column": 1, "test": "is", "value": ""}]}),
        ("documents", {"n": 1, "filters": [{"column": 0, "test": "from", "value": "soon"}]}),
    ]
    for question, details in refused:
        assert list(client.post(f"/api/{question}", json=details).json()) == ["refusal"], details
    assert client.post("/api/infer", content=rb'{"text": "river \ud83d"}').json()["answer"]["nTokens"] == 1
