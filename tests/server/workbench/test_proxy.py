"""Both applications behind nginx with TLS, set up as the manual says, on loopback."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from verlan.annotate.project import Project
from verlan.server import api, workbench

pytestmark = pytest.mark.skipif(not shutil.which("nginx"), reason="the proxy tests need `nginx` on PATH")

MANUAL = Path(__file__).parents[3] / "docs" / "server.md"
NAME = "lab.localhost"
"""Browsers resolve it to loopback by themselves, and the server knows it only by ``--allow-host``."""
TOKEN = "0123456789abcdef"
FOLDERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@pytest.fixture
def behind_nginx(serving, tmp_path):
    """``with behind_nginx(app) as url``: the proxy's address, whose certificate is self-signed."""
    key, certificate, settings = (tmp_path / name for name in ("key.pem", "certificate.pem", "nginx.conf"))
    openssl = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={NAME}"
    subprocess.run([*openssl.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)

    @contextmanager
    def serve(app):
        with (
            serving(app, token=TOKEN, allowed_hosts=(NAME,)) as url,
            socket.create_server(("127.0.0.1", 0)) as listener,
        ):
            port = listener.getsockname()[1]
            site = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
            for directive, value in {
                "listen": f"127.0.0.1:{port} ssl",
                "server_name": NAME,
                "ssl_certificate": certificate,
                "ssl_certificate_key": key,
                "proxy_pass": url,
            }.items():
                site = re.sub(rf"\b{directive} [^;]*", f"{directive} {value}", site)
            # Its worker may run as another user, so it is given no need to write in these folders.
            files = "".join(f"{name}_temp_path {name}; " for name in FOLDERS) + "proxy_max_temp_file_size 0;"
            settings.write_text(f"daemon off; pid nginx.pid; events {{}} http {{ {files} {site} }}")
            # nginx takes over the socket named in its environment, so there is no start to wait for.
            listener.setblocking(False)
            with subprocess.Popen(
                ["nginx", "-p", tmp_path, "-c", settings, "-e", "stderr"],
                env={**os.environ, "NGINX": f"{listener.fileno()};"},
                pass_fds=[listener.fileno()],
            ) as nginx:
                try:
                    yield f"https://{NAME}:{port}"
                finally:
                    nginx.terminate()

    return serve


def test_an_invitation_leads_to_a_saved_edit(verlan, new_tab, behind_nginx):
    verlan("import", "a.mrg", "--review", a_mrg="(SENT (I oui))")
    with Project("p.db") as project, behind_nginx(workbench.create_app(project)) as url:
        ana = new_tab(verlan("invite", "ana", "--url", f"{url}/?token={TOKEN}"), ignore_https_errors=True)
        assert ana.page.url == f"{url}/#/queue"
        ana.press("n t 'adv' Enter")
    assert verlan("export", "--unfinished") == "(SENT (ADV oui))"


def test_the_playground_asks_for_the_token_and_keeps_it_for_tls(browser, pipelines, behind_nginx):
    with (
        behind_nginx(api.create_app(pipelines)) as url,
        browser.new_context(ignore_https_errors=True) as tabs,
    ):
        page = tabs.new_page()
        assert page.goto(f"{url}/#text=le+chat&lang=fr").status == 401
        page.get_by_label("Token").fill(TOKEN)
        page.keyboard.press("Enter")
        page.wait_for_selector(".tree .leaf:has-text('chat')")
        assert page.url.startswith(f"{url}/#")
        assert [cookie["secure"] for cookie in tabs.cookies()] == [True]
