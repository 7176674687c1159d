"""The manual's examples run, its links resolve, and its references are complete.

CONTRIBUTING.md says how each kind of block is treated.
"""

import inspect
import re
import shlex
import shutil
import subprocess
import warnings
from contextlib import chdir
from dataclasses import fields
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE, OutputChecker
from functools import cache
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command
from typer.testing import CliRunner

import verlan
from verlan.cli import app
from verlan.languages import built_in_languages, load_language
from verlan.languages.meanings import meanings_of
from verlan.languages.shapes import Identity, LabelScheme

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md"), *ROOT.glob("treebanks/*/*.md")])
BY_A_MODEL = ("python model", "console model")
RUN = ("python", "console", "console sample", *BY_A_MODEL)
OPTION = re.compile(r"(?<![\w-])--?[a-z][\w-]*")


def read(page):
    return page.read_text("utf-8")


def tokens(page):
    return MarkdownIt().enable("table").parse(read(page))


def blocks(page, *kinds):
    return [token for token in tokens(page) if token.type == "fence" and token.info in kinds]


def pages_with(*kinds):
    pages = [page for page in PAGES if not kinds or blocks(page, *kinds)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def options_by_command(command, name=()):
    if not hasattr(command, "commands"):
        names = (spelling for one in command.params for spelling in (*one.opts, *one.secondary_opts))
        return {name: set(filter(OPTION.fullmatch, names))}
    found = (options_by_command(one, (*name, word)) for word, one in command.commands.items())
    return {name: options for each in found for name, options in each.items()}


OPTIONS = options_by_command(get_command(app))


def run_command(line):
    """`verlan` runs in this process, which saves a second each time."""
    output = ""
    for stage in line.split(" | "):
        program, *arguments = shlex.split(stage, comments=True)
        if program == "verlan":
            result = CliRunner().invoke(app, arguments, input=output, catch_exceptions=False)
            assert result.exit_code == 0, f"{line}\n{result.output}"
            output = result.stdout
        else:
            output = subprocess.check_output([program, *arguments], input=output, encoding="utf-8")
    return output


def run_transcript(block):
    """Each command, with whether its output is as shown, and that output."""
    for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.content, re.MULTILINE):
        output = run_command(line)
        if block.info == "console sample":
            yield line, bool(output) == bool(shown), output
        else:
            yield line, OutputChecker().check_output(shown, output, ELLIPSIS | NORMALIZE_WHITESPACE), output


def run_script(block, page, namespace):
    """The same for each line that prints and shows its output. Tracebacks have the page's line numbers."""
    printed = {}

    def record(*values, **_):
        printed.setdefault(inspect.currentframe().f_back.f_lineno, []).append(" ".join(map(str, values)))

    script = "\n" * (block.map[0] + 1) + block.content
    namespace["print"] = record
    exec(compile(script, page, "exec"), namespace)
    for number, line in enumerate(script.splitlines(), 1):
        if promise := re.fullmatch(r" *print\(.*\)  # (.*)", line):
            yield line, printed.get(number) == [promise[1]], printed.get(number)


@pytest.fixture(scope="module")
def run_page(tmp_path_factory):
    """Runs a page's examples, once. Returns whether each one that a model decides is as shown."""

    @cache
    def run(page):
        namespace, decided = {}, []
        with chdir(shutil.copytree(DOCS / "examples", tmp_path_factory.mktemp("page") / "examples")):
            for block in blocks(page, *RUN):
                is_script = block.info.startswith("python")
                examples = run_script(block, page, namespace) if is_script else run_transcript(block)
                for line, same, output in examples:
                    message = f"{page.name}: {line}\nnow gives {output}"
                    if block.info not in BY_A_MODEL:
                        assert same, message
                    elif not same:
                        warnings.warn(message, stacklevel=1)
                        decided.append((message, "as shown"))
                    else:
                        decided.append(("as shown", "as shown"))
        return decided

    return run


@pages_with(*RUN)
def test_the_examples_of_a_page_do_what_it_says(page, run_page):
    run_page(page)


def test_most_examples_that_a_model_decides_are_as_shown(run_page, assert_rate):
    assert_rate([one for page in PAGES if blocks(page, *BY_A_MODEL) for one in run_page(page)], 0.85)


@pages_with("sh")
def test_the_commands_that_are_not_run_have_real_options(page):
    script = "".join(block.content for block in blocks(page, "sh")).replace("\\\n", "")
    for line in re.findall(r"(?:^|\| )verlan (.*?)(?: \| |$)", script, re.MULTILINE):
        words = shlex.split(line, comments=True)
        (options,) = [options for name, options in OPTIONS.items() if tuple(words[: len(name)]) == name]
        assert set(filter(OPTION.fullmatch, words)) <= options | {"--help"}, line


def anchors(page):
    """As GitHub makes them."""
    found = tokens(page)
    titles = (found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = (child.attrGet("href") or child.attrGet("src") for child in inline)
    return [target for target in targets if target and "://" not in target]


def test_links_resolve():
    broken = []
    for page in PAGES:
        for link in links(page):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken, "\n".join(broken)


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in DOCS.glob("*.md")} <= set(links(ROOT / "README.md"))


def test_the_command_reference_has_every_option_and_no_other():
    documented = {}
    for title, body in re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", read(DOCS / "commands.md"), re.MULTILINE):
        for command in re.findall(r"`(\w+)`", title):
            if (command,) in OPTIONS:
                documented[command,] = set(OPTION.findall(body))
            else:  # A group: a row for each of its commands, continued by rows with an empty first cell.
                for name, rows in re.findall(r"^\| `(\w+)(.*\n(?:\| \|.*\n)*)", body, re.MULTILINE):
                    documented[command, name] = set(OPTION.findall(rows))
    for stage in ("parse", "tag", "tokenize"):
        documented[stage,].discard("--suggest-rules")  # They share the section of `normalize`.
    assert documented == OPTIONS


def code_words(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return {word for child in inline if child.type == "code_inline" for word in child.content.split()}


def test_the_api_reference_has_every_option_and_field():
    classes = verlan.Document, verlan.Sentence, verlan.Token, verlan.Word
    names = {
        *inspect.signature(verlan.load).parameters,
        *(one.name for own in classes for one in fields(own) if one.init),
    }
    assert not names - code_words(DOCS / "api.md")


@pytest.mark.parametrize("code", built_in_languages())
def test_every_label_is_explained_and_the_manual_says_what_pages_say(code):
    language = load_language(code)
    scheme, meanings = language.read("scheme", LabelScheme), meanings_of(language)
    assert set(meanings["tags"]) == {*scheme.tags, *scheme.piece_tags}
    assert set(meanings["phrases"]) == {*scheme.phrases, "ROOT"}
    assert set(meanings["functions"]) == set(scheme.functions)

    sections = dict(re.findall(r"^## (.+)\n((?:(?!## ).*\n)*)", read(DOCS / "tags.md"), re.MULTILINE))
    text = sections[language.read("language", Identity).name] + sections["Every language"]
    rows = re.findall(r"^\| (?:``` |`)(\S+?)(?: ```|`) \| (.+) \| ?(.*) \|$", text, re.MULTILINE)
    assert set(rows) == {(label, *entry) for kind in meanings.values() for label, entry in kind.items()}
