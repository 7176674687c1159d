import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from fastapi.testclient import TestClient

from verlan.errors import InputError
from verlan.formats.jsonl import to_json
from verlan.server.api import create_app, load_models
from verlan.server.schema import Results
from verlan.store import Model

POSTS = ["jadore ce film :) tu vien ?", "", "  ", "<b>😂</b>\r\nc t bien\x00"]


@pytest.fixture(scope="module")
def client(pipelines):
    return TestClient(create_app(pipelines))


@pytest.mark.parametrize("stage", ["tokenize", "normalize", "tag", "parse"])
@pytest.mark.parametrize("lang", ["fr", "en"])
def test_the_api_gives_what_the_library_gives(client, pipelines, stage, lang):
    answer = client.post(f"/api/{stage}", json={"texts": POSTS, "lang": lang}).json()
    assert answer == {"documents": [to_json(pipelines[lang](post, until=stage)) for post in POSTS]}


@pytest.mark.parametrize("stage", ["tokenize", "parse"])
def test_answers_are_as_openapi_describes_them(client, stage):
    response = client.post(
        f"/api/{stage}", json={"texts": POSTS, "lang": "fr", "svg": True, "noisiness": True}
    )
    post = Results.model_validate_json(response.content).documents[0]
    assert post.noisiness > 0 and post.sentences[0].svg.startswith("<svg")
    assert (post.sentences[0].normalized_svg is not None) == (stage == "parse")
    paths = {"/api/{stage}", "/api/models", "/api/meanings/{lang}", "/health"}
    assert set(client.get("/openapi.json").json()["paths"]) == paths


FRENCH, ENGLISH = "je sais pas si tu vien demain", "i dont kno why ppl r so mad"
GERMAN = "ich habe heute leider keine Zeit für dich"


@pytest.mark.parametrize("named", [{}, {"lang": "auto"}])
def test_each_post_is_read_in_its_own_language_unless_one_is_named(client, pipelines, named):
    texts = [FRENCH, GERMAN, ENGLISH, " ", f"{FRENCH} soir"]
    response = client.post("/api/tag", json={"texts": texts, **named})
    Results.model_validate_json(response.content)
    answers = response.json()["documents"]
    assert [answer.pop("language") for answer in answers] == ["fr", "de", "en", None, "fr"]
    assert answers.pop(1) == {"text": GERMAN, "sentences": []}
    read = zip(["fr", "en", "en", "fr"], texts[:1] + texts[2:], strict=True)
    assert answers == [to_json(pipelines[lang](text, until="tag")) for lang, text in read]


def test_a_single_model_reads_every_post_unless_asked_to_tell_languages_apart(pipelines):
    alone = TestClient(create_app({"mine": pipelines["fr"]}))

    def read(**named):
        answer = alone.post("/api/tokenize", json={"texts": [FRENCH, GERMAN], **named}).json()
        return [(post.get("language"), bool(post["sentences"])) for post in answer["documents"]]

    assert read() == [(None, True), (None, True)]
    assert read(lang="auto") == [("fr", True), ("de", False)]


def test_the_labels_of_a_model_are_explained(client):
    meanings = client.get("/api/meanings/fr").json()
    assert (meanings["tags"]["NC"], meanings["entities"]["PER"][0]) == (["common noun", "chat"], "person")
    assert client.get("/api/meanings/de").json() == {"detail": "lang: choose among en, fr."}


def test_a_request_chooses_its_layers(client):
    body = {"texts": ["il dort"], "lang": "fr", "layers": ["dependencies"]}
    (sentence,) = client.post("/api/parse", json=body).json()["documents"][0]["sentences"]
    assert list(sentence) == ["tokens", "words", "ud_words"]
    assert "dependencies" in client.get("/api/models").json()[0]["layers"]
    assert client.post("/api/parse", json=body | {"layers": ["rhymes"]}).status_code == 422


def test_given_tokens_are_kept_and_one_model_needs_no_name(pipelines):
    alone = TestClient(create_app({"fr": pipelines["fr"]}))
    (post,) = alone.post("/api/tag", json={"texts": ["j'adore ça"], "tokenized": True}).json()["documents"]
    assert [token["text"] for token in post["sentences"][0]["tokens"]] == ["j'adore", "ça"]


def test_half_an_emoji_comes_back_as_it_was_sent(client):
    body = json.dumps({"texts": ["coupé \ud83d"], "lang": "fr", "svg": True, "noisiness": True})
    response = client.post("/api/parse", content=body, headers={"Content-Type": "application/json"})
    assert response.json()["documents"][0]["text"] == "coupé \ud83d"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"texts": ["a"], "lang": "de"}, 422, "lang: choose among en, fr"),
        ({"texts": "a", "lang": "fr"}, 422, "texts: Input should be a valid list"),
        ({"texts": ["a", None], "lang": "fr"}, 422, "texts[1]: Input should be a valid string"),
        ({"text": "a"}, 422, "texts: Field required"),
        ({"texts": [], "language": "fr"}, 422, "language: not a field"),
        (["a"], 422, "Send an object"),
        ("", 422, "Send an object"),
        ('{"texts": [', 422, "not JSON"),
        ({"texts": [""] * 1001, "lang": "fr"}, 413, "1,001 posts; the limit is 1,000"),
        ({"texts": ["a" * 100_001] * 2, "lang": "fr"}, 413, "the limit is 200,000"),
        ({"texts": ["a" * 20_001], "lang": "fr", "svg": True}, 413, "with drawings is 20,000"),
    ],
)
def test_a_refusal_names_its_cause(client, body, status, cause):
    content = body if isinstance(body, str) else json.dumps(body)
    response = client.post("/api/parse", content=content, headers={"Content-Type": "application/json"})
    assert response.status_code == status and cause in response.json()["detail"]


def test_a_form_and_an_unknown_stage_are_refused_with_advice(client):
    assert "application/json" in client.post("/api/parse", data={"texts": "a"}).json()["detail"]
    assert "'parse'" in client.post("/api/analyse", json={"texts": []}).json()["detail"]


def test_concurrent_clients_each_get_their_own_answer(pipelines, serving):
    posts = [f"g vu {number} film hier" for number in range(20)]
    expected = [{"documents": [to_json(pipelines["fr"](post))]} for post in posts]
    with (
        serving(create_app(pipelines)) as url,
        httpx2.Client(base_url=url, timeout=120, trust_env=False) as http,
        ThreadPoolExecutor(20) as pool,
    ):
        answers = pool.map(lambda post: http.post("/api/parse", json={"texts": [post], "lang": "fr"}), posts)
        assert [answer.json() for answer in answers] == expected


def test_two_models_cannot_share_a_name(tmp_path):
    shutil.copytree(Model.open("fr").folder, tmp_path / "fr")
    with pytest.raises(InputError, match="already served as fr"):
        load_models(["fr", str(tmp_path / "fr")], normalize=False)


def test_the_command_serves_a_model_folder_behind_a_token_and_stops_quietly(tmp_path):
    shutil.copytree(Model.open("fr").folder, tmp_path / "mine")
    command = [sys.executable, "-m", "verlan", "serve", "--port", "0", "--model", str(tmp_path / "mine")]
    token = "0123456789abcdef"
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env={**os.environ, "VERLAN_TOKEN": token}
    ) as server:
        try:
            url = next(
                found[0] for line in server.stderr if (found := re.search(r"http://127.0.0.1:\d+", line))
            )
            with httpx2.Client(base_url=url, timeout=120, trust_env=False) as http:
                assert http.get("/health").json() == {"status": "ok"}
                assert http.get("/api/models").status_code == 401
                models = http.get("/api/models", headers={"Authorization": f"Bearer {token}"}).json()
                assert models == [
                    {"name": "mine", "language": "fr", "title": "mine", "layers": models[0]["layers"]}
                ]
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0 and "Traceback" not in server.stderr.read()
        finally:
            server.kill()


def test_a_missing_extra_is_named():
    code = "import sys; sys.modules['fastapi'] = None; from verlan.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", code, "serve"], capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 2 and ".[server]" in result.stderr and "Traceback" not in result.stderr


def test_a_request_chooses_its_changes(client):
    def ask(**options):
        return client.post("/api/normalize", json={"texts": ["bcp de fievre"], "lang": "fr", **options})

    (post,) = Results.model_validate_json(ask(changes=["accent"], alternatives=1).content).documents
    assert post.normalized == "bcp de fièvre"
    assert post.sentences[0].tokens[0].alternatives[0].text == "beaucoup"
    assert ask(min_confidence=1).json()["documents"][0]["normalized"] == "bcp de fievre"
    assert ask(changes=["accents"]).status_code == ask(min_confidence=2).status_code == 422
