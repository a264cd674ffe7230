from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textklas

TEXTS = ["Aplikasinya bagus 👍", "", "pengiriman lama banget", "@akun"]


def expected(model, texts):
    tagged = model.tag(texts).astype(object)
    return {"results": tagged.where(tagged.notna(), None).to_dict("records")}


@pytest.mark.parametrize("texts", [TEXTS, [], TEXTS * 2_000], ids=["few", "none", "many"])
def test_predict_equals_tag(serve, model, texts):
    assert serve().post("/predict", json={"texts": texts}).json() == expected(model, texts)


def test_any_text_is_tagged_and_explained(serve, model):
    client = serve()

    @settings(derandomize=True, deadline=None, max_examples=30)
    @given(st.text())
    def check(text):
        assert client.post("/predict", json={"texts": [text]}).json() == expected(model, [text])
        assert client.post("/explain", json={"text": text}).json() == model.explain(text).to_dict()

    check()


def test_clients_at_once_get_their_own_answers(serve, model):
    client = serve()
    batches = [[f"bagus {'tidak ' * n}lama"] * (1 + n % 2 * 2_000) for n in range(24)]
    with ThreadPoolExecutor(12) as pool:
        answers = pool.map(lambda texts: client.post("/predict", json={"texts": texts}), batches)
        assert [answer.json() for answer in answers] == [expected(model, b) for b in batches]


def test_it_describes_itself(serve):
    client = serve()
    assert client.get("/health").json() == {"status": "ok"}
    details = client.get("/model").json()
    assert details["classes"] == ["negatif", "netral", "positif"]
    assert details["limits"]["batch_texts"] == 10_000
    paths = client.get("/openapi.json").json()["paths"]
    assert set(paths) == {"/predict", "/explain", "/tag", "/monitor", "/model", "/health"}
    body = paths["/predict"]["post"]["requestBody"]["content"]["application/json"]
    assert body["schema"]["required"] == ["texts"]
    assert client.get("/docs").status_code == 404


def test_malformed_bodies_get_a_4xx_with_advice(serve):
    client, deep = serve(), b"[" * 100_000
    for body, status in [
        (b"", 400),
        (b'{"texts": ["a"', 400),
        (b'{"texts": ["\\ud83d"]}', 400),
        (b'{"texts": ["\\udc00 a"]}', 400),
        (b'{"texts": ["\xff"]}', 400),
        (b'{"\xff": 1}', 400),
        (b"{}", 422),
        (b'{"texts": "a"}', 422),
        (b'{"texts": [1, null]}', 422),
        (deep, 422),
        (b'{"texts": ' + deep, 422),
        (b'{"other": ' + deep, 422),
    ]:
        answer = client.post("/predict", content=body)
        assert answer.status_code == status, body[:30]
        assert '{"texts": [' in answer.json()["detail"]


def test_limits_are_stated_when_passed(serve):
    client = serve(body_bytes=1_000, batch_texts=3, explain_characters=5)
    for answer, limit in [
        (client.post("/predict", json={"texts": ["a" * 1_000]}), "1,000 bytes"),
        (client.post("/predict", content=iter([b" " * 600] * 2)), "1,000 bytes"),
        (client.post("/predict", json={"texts": ["a"] * 4}), "3 texts"),
        (client.post("/explain", json={"text": "panjang"}), "5 characters"),
    ]:
        assert answer.status_code == 413
        assert limit in answer.json()["detail"]
    assert client.post("/predict", json={"texts": ["a"] * 3}).status_code == 200


def test_an_entity_model_gives_spans_and_refuses_what_needs_labels(serve):
    client, text = serve(textklas.load("entitas")), "😡 Pak Joko Widodo tiba di Medan"
    results = client.post("/predict", json={"texts": [text, ""]}).json()["results"]
    assert [text[e["start"] : e["end"]] for e in results[0]["entities"]] == ["Joko Widodo", "Medan"]
    assert results[1] == {"entities": []}
    file = f"text\n{text}\n".encode()
    row = client.post("/tag?name=a.csv&format=jsonl", content=file).json()
    assert (row["PER"], row["ORG"], row["entities"]) == (
        "Joko Widodo",
        None,
        results[0]["entities"],
    )
    for refused in (
        client.post("/explain", json={"text": text}),
        client.post("/monitor", content=file),
    ):
        assert (refused.status_code, "finds entities" in refused.text) == (422, True)
    assert client.get("/openapi.json").is_success
