"""Servers on other addresses are only described to the guard: every socket here is on 127.0.0.1."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx2
import pytest
from fastapi import FastAPI, Request
from fastapi.testclient import TestClient

from verlan.errors import InputError
from verlan.server.guard import HEADERS, Guard, listen, protect

TOKEN = "0123456789abcdef"


def echo_app():
    app = FastAPI()

    @app.api_route("/{path:path}", methods=["GET", "POST"])
    async def echo(request: Request):
        return {"size": len(await request.body()), "query": request.url.query}

    return app


def client(public=(), **settings):
    return TestClient(protect(echo_app(), Guard(**settings), public=public), base_url="http://127.0.0.1:8000")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "lab.example"])
def test_any_address_but_loopback_needs_a_token(host):
    with pytest.raises(InputError, match="VERLAN_TOKEN"):
        Guard(host=host)
    assert TOKEN not in repr(Guard(host=host, token=TOKEN))


@pytest.mark.parametrize(
    "settings", [{"token": "short"}, {"token": ""}, {"token": "é" * 20}, {"port": 70000}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        Guard(**settings)


@pytest.mark.parametrize(
    ("settings", "host", "status"),
    [
        ({}, "127.0.0.1:8000", 200),
        ({}, "LocalHost:9000", 200),
        ({}, "[::1]:8000", 200),
        ({}, "lab.example", 400),
        ({}, "localhost.example:8000", 400),
        ({}, "lab.example@localhost", 400),
        ({}, "192.0.2.1", 400),
        ({}, "", 400),
        ({"allowed_hosts": ("Lab.example",)}, "lab.example:443", 200),
        ({"host": "0.0.0.0", "token": TOKEN}, "192.0.2.1:8000", 200),
        ({"host": "0.0.0.0", "token": TOKEN}, "lab.example:8000", 400),
    ],
)
def test_host(settings, host, status):
    response = client(**settings).get("/", headers={"Host": host, "Authorization": f"Bearer {TOKEN}"})
    assert response.status_code == status
    assert all(response.headers[name] == value for name, value in HEADERS.items())


@pytest.mark.parametrize(
    ("origin", "status"),
    [
        ("http://127.0.0.1:8000", 200),
        ("http://127.0.0.1:8001", 403),
        ("http://lab.example", 403),
        ("null", 403),
    ],
)
def test_origin(origin, status):
    assert client().post("/", headers={"Origin": origin}).status_code == status


@pytest.mark.parametrize(
    ("path", "authorization", "status"),
    [
        ("/api", f"Bearer {TOKEN}", 200),
        ("/api", f"bearer {TOKEN}", 200),
        ("/api", f"Bearer {TOKEN}0", 401),
        ("/api", "", 401),
        ("/api?token=é", "", 401),
        ("/", "", 200),
        ("/health", "", 200),
        ("/healthy", "", 401),
        ("/static/base.css", "", 200),
    ],
)
def test_token(path, authorization, status):
    guarded = client(public=("/", "/health", "/static/"), token=TOKEN)
    assert guarded.get(path, headers={"Authorization": authorization}).status_code == status


def test_a_link_with_the_token_signs_a_browser_in_and_leaves_the_address_bar():
    browser = client(token=TOKEN)
    response = browser.get(f"/page?a=1&token={TOKEN}")
    assert response.json()["query"] == "a=1"
    assert "httponly" in response.history[0].headers["set-cookie"].lower()
    assert browser.post("/api").status_code == 200


@pytest.mark.parametrize(("site", "status"), [("same-origin", 200), ("same-site", 403), ("cross-site", 403)])
def test_behind_a_proxy_that_changes_host_the_browser_tells_whose_page_asks(site, status):
    headers = {"Origin": "https://lab.example:8443", "Sec-Fetch-Site": site}
    assert client().post("/", headers=headers).status_code == status


@pytest.mark.parametrize(
    ("headers", "is_secure"),
    [
        ({"Host": "lab.example", "Sec-Fetch-Site": "none"}, True),
        ({"Host": "lab.example"}, False),
        ({"Host": "localhost:8000", "Sec-Fetch-Site": "none"}, False),
    ],
)
def test_a_token_that_came_by_tls_is_sent_back_only_by_tls(headers, is_secure):
    guarded = client(token=TOKEN, allowed_hosts=("lab.example",))
    response = guarded.get(f"/?token={TOKEN}", headers=headers, follow_redirects=False)
    assert ("secure" in response.headers["set-cookie"].lower()) == is_secure


def test_a_redirect_names_neither_scheme_nor_host():
    app = FastAPI()
    app.get("/page")(lambda: None)
    guarded = TestClient(
        protect(app, Guard(token=TOKEN)), base_url="http://localhost", follow_redirects=False
    )
    assert guarded.get(f"http://localhost//lab.example/?token={TOKEN}").headers["location"] == "/lab.example/"
    assert guarded.get("/page/?a=1").headers["location"] == "/page?a=1"


def test_a_browser_is_refused_with_a_page_in_which_what_it_sent_stays_text():
    guarded, browser = client(token=TOKEN), {"Accept": "text/html,application/xhtml+xml"}
    page = guarded.get("/", headers={**browser, "Host": "<b>"})
    assert page.status_code == 400 and "&lt;b&gt;" in page.text and "<b>" not in page.text
    assert "<form" in guarded.get("/", headers=browser).text
    assert "Bearer" in guarded.get("/", headers={"Accept": "text/html, */*"}).json()["detail"]


def test_a_body_over_the_limit_is_refused_whether_or_not_it_declares_its_size():
    guarded = client(largest_body=10)
    assert guarded.post("/", content=b"x" * 10).json()["size"] == 10
    for content in (b"x" * 11, iter([b"x" * 6] * 2)):
        response = guarded.post("/", content=content)
        assert (response.status_code, response.json()["detail"]) == (
            413,
            "The request is over the limit of 10 bytes.",
        )


def test_requests_past_the_limit_are_refused_until_a_place_is_free(serving):
    app, entered, leave = FastAPI(), threading.Event(), threading.Event()

    @app.get("/")
    def wait():
        entered.set()
        leave.wait(30)

    with (
        serving(app, most_requests=1) as url,
        ThreadPoolExecutor(1) as pool,
        httpx2.Client(trust_env=False) as http,
    ):
        first = pool.submit(http.get, url, timeout=30)
        assert entered.wait(30)
        refused = http.get(url, timeout=30)
        leave.set()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert first.result().status_code == http.get(url, timeout=30).status_code == 200


def test_a_stalled_upload_gives_its_place_back(serving):
    with (
        serving(echo_app(), body_seconds=0.05) as url,
        socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=30) as connection,
    ):
        connection.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nhalf")
        assert connection.recv(100).startswith(b"HTTP/1.1 408")


def test_a_port_in_use_is_named():
    with listen(Guard(port=0)) as taken, pytest.raises(InputError, match=r"port \d+: Address already in use"):
        listen(Guard(port=taken.getsockname()[1]))
