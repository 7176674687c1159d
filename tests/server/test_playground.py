import pytest

from verlan.formats.jsonl import read_jsonl
from verlan.server.api import create_app, load_models

expect = pytest.importorskip("playwright.sync_api", reason="browser tests need the playwright package").expect
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def pipelines():
    return load_models(())


@pytest.fixture(scope="module")
def tab(browser, serving, pipelines):
    with serving(create_app(pipelines)) as url, browser.new_context(base_url=url, locale="fr-FR") as context:
        yield context.new_page(), url


@pytest.fixture
def page(tab):
    """The playground, which must keep to its security policy and to its own server."""
    page, url = tab
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    page.on("request", lambda request: url in request.url or problems.append(request.url))
    page.set_viewport_size({"width": 1200, "height": 900})
    page.goto("/")
    page.wait_for_selector(".tree")
    yield page
    assert problems == []


def paste(page, document):
    page.fill("#post", document.text)
    expect(page.locator("#standard")).to_have_text(document.normalized)


def leaves(page):
    return page.locator(".leaf > text:not(.gloss)").all_text_contents()


def saved(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    return download.value.path()


def test_a_post_is_shown_in_both_views_and_downloads(page, pipelines):
    document = pipelines["fr"]("jadore ce film")
    (sentence,) = document.sentences
    paste(page, document)
    assert page.locator(".link .norm").all_text_contents() == ["j'adore", "ce", "film"]
    assert leaves(page) == ["jadore", "ce", "film"]
    expect(page.locator("#noisiness output")).to_have_text(
        f"{pipelines['fr'].noisiness.score(document.text):.1f}"
    )
    assert saved(page, "Brackets").read_text("utf-8") == f"{sentence.tree}\n"
    assert next(read_jsonl(saved(page, "JSON"))).sentences[0].tree == sentence.tree
    page.get_by_role("button", name="Standard").click()
    assert leaves(page) == ["j'", "adore", "ce", "film"]
    assert saved(page, "SVG").read_text("utf-8") == sentence.normalized_tree._repr_svg_()


def test_markup_stays_text_and_hovering_lights_the_right_characters_after_emoji(page, pipelines):
    document = pipelines["fr"]("😂👨‍👩‍👧 <b>ok</b> <img src=x onerror=alert(1)>\n🇫🇷 le chat dort")
    paste(page, document)
    assert page.locator("main b, main img").count() == 0
    assert leaves(page) == [token.text for sentence in document.sentences for token in sentence.tokens]
    phrase, card = document.sentences[-1].tree.phrases()[-2], page.locator(".sentence").last
    card.locator(".phrase").nth(-2).hover()
    assert page.locator("#mirror mark").text_content() == document.text[slice(*phrase.span)]
    assert tuple(card.locator(".link.lit .typed").all_text_contents()) == phrase.leaves
    page.hover(".brand")
    expect(page.locator("mark, .lit")).to_have_count(0)


def test_a_long_sentence_scrolls_inside_a_narrow_page_and_its_words_do_not_touch(page, pipelines):
    page.set_viewport_size({"width": 360, "height": 700})
    paste(page, pipelines["fr"]("je vois " + " et ".join(["la maison de mon WWW 😂"] * 9)))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    gaps = page.locator(".tree").first.evaluate(
        """tree => [...tree.querySelectorAll('.leaf > text:not(.gloss)')].map(text => text.getBBox())
           .flatMap((box, i, boxes) => i ? [box.x - boxes[i - 1].x - boxes[i - 1].width] : [])"""
    )
    assert min(gaps) > 0
    page.get_by_role("button", name="Whole tree").first.click()
    assert page.locator(".tree").first.bounding_box()["width"] < 360


def test_the_language_can_change_and_a_refusal_is_shown(page, pipelines):
    page.get_by_role("button", name="English").click()
    expect(page.locator("#standard")).to_have_text(pipelines["en"](page.input_value("#post")).normalized)
    page.fill("#post", "a " * 10_001)
    expect(page.get_by_role("alert")).to_contain_text("the limit with drawings is 20,000")
    expect(page.locator(".tree")).to_have_count(0)


def test_the_reference_lists_the_api_and_can_call_it(page):
    page.get_by_role("link", name="API").click()
    page.locator("#analyse").get_by_role("button", name="Try it").click()
    expect(page.locator("#analyse pre")).to_contain_text('"tree": "(ROOT (SENT')
    expect(page.locator("#Token")).to_contain_text("code points")
