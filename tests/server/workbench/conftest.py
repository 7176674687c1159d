"""A project, its server, and a browser window for each of its annotators."""

from functools import cache
from pathlib import Path

import pytest
from typer.testing import CliRunner

from verlan.annotate.project import Project
from verlan.cli import app
from verlan.neural.engine import NeuralEngine
from verlan.pipeline import load
from verlan.server.workbench import create_app
from verlan.tree import Bracket, Tree

loaded_once = cache(load)

# Waiting for a selector polls, which would add a tenth of a second to each key.
SETTLED = """new Promise((resolve, reject) => {
  const main = document.querySelector("main");
  const check = () => main.ariaBusy === "false" && resolve();
  new MutationObserver(check).observe(main, { attributes: true });
  AbortSignal.timeout(60_000).onabort = () => reject(new Error("The page is still busy."));
  check();
})"""


class Tab:
    """One person's window, on a small laptop. It fails the test if a script does.

    Its clock stands still until a test moves it, so a busy machine is never taken for a server that hangs.
    """

    def __init__(self, browser, link, **options):
        self.context = browser.new_context(viewport={"width": 1366, "height": 650}, **options)
        self.page, self.errors = self.context.new_page(), []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.clock.install(time=0)
        self.page.clock.pause_at(3600)
        self.page.goto(link)
        self.settle()

    def settle(self):
        self.page.evaluate(SETTLED)
        assert not self.errors

    def send(self, keys):
        """Without waiting for the server. A part in quotes is typed."""
        for key in keys.split():
            if key.startswith("'"):
                self.page.keyboard.type(key.strip("'").replace("~", " "))
            else:
                self.page.keyboard.press(key)

    def rush(self, keys):
        self.send(keys)
        self.settle()

    def press(self, keys):
        """Seeing what each key does before pressing the next."""
        for key in keys.split():
            self.rush(key)

    def click(self, selector, **options):
        self.page.locator(selector).first.click(**options)
        self.settle()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def text(self, selector):
        return self.page.locator(selector).text_content()


@pytest.fixture(autouse=True)
def plain_engine(monkeypatch):
    """Its tree has what was pinned and no more, so that nothing here rests on what a model decides."""
    analyse = NeuralEngine.analyse

    def tree_of(request):
        words = tuple(request.words)
        tags = tuple((request.tags or {}).get(at, "NC") for at in range(len(words)))
        return Tree(words, tags, tuple(dict.fromkeys([Bracket("SENT", 0, len(words)), *request.brackets])))

    def plainly(engine, requests, layers):
        pairs = zip(requests, analyse(engine, requests, layers), strict=True)
        return [one._replace(tree=tree_of(request)) if one.tree else one for request, one in pairs]

    monkeypatch.setattr(NeuralEngine, "analyse", plainly)


@pytest.fixture
def new_tab(browser):
    """Opens a link in a window of its own."""
    tabs = []

    def open_link(link, **options):
        tabs.append(Tab(browser, link, **options))
        return tabs[-1]

    yield open_link
    for tab in tabs:
        tab.context.close()


@pytest.fixture
def verlan(tmp_path, monkeypatch):
    """Runs a command on a new project, with the files given as keywords: ``a_mrg`` is ``a.mrg``."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("verlan.pipeline.load", loaded_once)

    def run(command, *arguments, **files):
        for name, content in files.items():
            Path(name.replace("_", ".")).write_text(content, encoding="utf-8")
        result = CliRunner().invoke(app, ["annotate", command, "p.db", *arguments], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout.strip()

    run("init", "--lang", "fr", "--double")
    return run


@pytest.fixture
def visit(verlan, new_tab, serving):
    """Opens a tab by the link of an annotator, who is invited the first time."""
    links = {}
    with Project("p.db") as project, serving(create_app(project)) as url:

        def open_tab(name, *options):
            if name not in links:
                links[name] = verlan("invite", name, "--url", f"{url}/", *options)
            return new_tab(links[name])

        yield open_tab
