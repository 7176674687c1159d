"""The workbench's API, through a real server."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from verlan.annotate.importing import add_posts, raw_posts
from verlan.annotate.project import Project
from verlan.server.workbench import api, create_app

httpx = pytest.importorskip("httpx2")


def make_project(path, model="fr", **options):
    project = Project.create(path, model, **options)
    add_posts(project, raw_posts(project, [("1", "jsuis là"), ("2", "il dort")], "forum"))
    return project


@pytest.fixture(scope="module")
def served(tmp_path_factory, serving):
    with (
        make_project(tmp_path_factory.mktemp("workbench") / "p.db", double=True) as project,
        serving(create_app(project)) as url,
        httpx.Client(base_url=url, headers={"X-Annotator": project.invite("ana")}, trust_env=False) as client,
    ):
        yield project, client


def test_every_route_needs_a_link_that_has_not_been_revoked(served):
    project, client = served
    headers = {"X-Annotator": project.invite("gone")}
    assert client.get("/api/session", headers=headers).json()["name"] == "gone"
    project.revoke("gone")
    for route in api.routes:
        for refused in (headers, {"X-Annotator": ""}):
            assert (
                client.request(*route.methods, route.path.format(post=1), headers=refused).status_code == 401
            )


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("GET", "/posts/9", None, 404, "no post 9"),
        ("GET", f"/posts/{10**30}", None, 422, "post"),
        ("GET", "/posts?order=id;", None, 422, "order"),
        ("GET", "/search?pattern=NP <", None, 422, "pattern"),
        ("POST", "/posts/1/edits", {"revision": 99, "action": "finish"}, 409, "another tab"),
        ("POST", "/posts/1/edits", {"action": "finish"}, 422, "revision"),
        ("POST", "/posts/1/edits", {"revision": 1, "action": "undo"}, 422, "nothing to undo"),
        (
            "POST",
            "/posts/1/edits",
            {"revision": 1, "action": "take", "difference": 0},
            422,
            "no such difference",
        ),
        ("POST", "/posts/1/edits", {"revision": 1, "action": "respell", "text": "a" * 501}, 422, "limit"),
        ("POST", "/posts/1/comments", {"text": " "}, 422, "1 to 5,000"),
        ("POST", "/posts/1/adjudication", None, 403, "Only an adjudicator"),
        ("POST", "/posts/1/reading", {"name": "ben"}, 403, "Only an adjudicator"),
        ("POST", "/posts/1/release", {"name": "ben"}, 403, "Only an adjudicator"),
        ("GET", "/search?pattern=NP&state=odd", None, 422, "state"),
        ("POST", "/labels", {"kind": "tag", "name": "NEW"}, 403, "Only an adjudicator"),
    ],
)
def test_a_refusal_names_its_cause(served, method, path, body, status, cause):
    response = served[1].request(method, f"/api{path}", json=body)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_another_origin_cannot_edit(served):
    _, client = served
    edit = {"revision": 2, "action": "finish"}
    assert (
        client.post("/api/posts/2/edits", json=edit, headers={"Origin": "http://example.org"}).status_code
        == 403
    )
    assert client.get("/api/posts/2").json()["validated"] == 0


def test_an_acknowledged_edit_survives_the_server_being_killed(tmp_path, serving):
    path = tmp_path / "p.db"
    # A shipped model that is being rebuilt would keep the server from starting.
    make_project(path, Path(__file__).parents[1] / "released" / "model").close()
    command = [sys.executable, "-m", "verlan", "annotate", "serve", str(path), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = ""
            while "#key=" not in said and (line := server.stderr.readline()):
                said += line
            assert "#key=" in said, said
            url, secret = re.search(r"(http\S+)/#key=(\S+)", said).groups()
            edit = {"revision": 2, "action": "relabel", "start": 1, "end": 2, "text": "ET"}
            options = {"headers": {"X-Annotator": secret}, "trust_env": False, "timeout": 60}
            answer = httpx.post(f"{url}/api/posts/2/edits", json=edit, **options)
            assert answer.status_code == 200, answer.text
            saved = answer.json()
        finally:
            server.kill()
    assert [file.name for file in tmp_path.iterdir()] == ["p.db"]
    with Project(path) as project, serving(create_app(project)) as url:
        assert httpx.get(f"{url}/api/posts/2", **options).json() == saved
    assert (saved["words"][1]["label"], saved["history"][0]["author"]) == ("ET", "owner")
